#include "clang-ext/host/Callees.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace aclang::frontend {
namespace {

using image::automatic::Event;
using image::automatic::Origin;

/// Empty unless the callee is outside the module.
llvm::StringRef externalName(const llvm::CallBase &call) {
  const llvm::Function *callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclarationForLinker() ? callee->getName() : "";
}

/// These call back only through pointers to the program's own functions.
const llvm::Regex &touchesNothing() {
  static const llvm::Regex names(
      "^(__kmpc_|__oclrt_(auto|check)_|__oclrt_(un)?register$|__cxa_(guard_|atexit$|thread_atexit$)"
      "|"
      "omp_(get_(wtime|wtick|thread_num|num_[a-z]*|max_threads|level)|set_num_threads|in_parallel)$"
      "|"
      "(s?rand|s?random|[dlms]rand48|clock|getpid|u?sleep|atexit|__errno_location|MPI_Wtime|"
      "fflush|putchar|fputc|putc|_?[eE]xit|abort|__assert_fail)$|"
      "_ZNSt6chrono.*3nowEv$|_ZNSt8ios_base4Init|_ZNKSt5ctypeIcE|_ZNSaIcE)");
  return names;
}

const llvm::Regex &readsArguments() {
  static const llvm::Regex names(
      "^((__)?f?printf(_chk)?|f?puts|fwrite(_unlocked)?|p?write(64)?|str(n?len|n?cmp|r?chr|str)|"
      "mem(cmp|chr)|bcmp|ato(i|f|ll?)|getenv|perror|fopen(64)?)$");
  return names;
}

const llvm::Regex &updatesArguments() {
  static const llvm::Regex names(
      "^((__)?(sn?printf|mem(cpy|move|set)|strn?(cpy|cat)|fread|read|fgets)(_chk)?|pread(64)?|"
      "(__isoc(99|23)_)?([sf]?scanf|strto(d|f|u?ll?))|qsort|gettimeofday|clock_gettime|time|"
      "getrusage|rand_r|[ejn]rand48|sincosf?|frexpf?|modff?|fclose|fseek|ftell|rewind|feof|ferror|"
      "fgetc|getc|omp_[a-z_]*lock|__atomic_[a-z_0-9]*)$|"
      "^(_ZNSo|_ZSt(16__ostream_insert|4endl|5flush)|_ZStlsISt11char_traitsIcEE|"
      "_ZNK?St(9basic_ios|8ios_base|6locale|12__basic_file|13basic_filebuf|14basic_[io]fstream|"
      "13basic_fstream|"
      "7__cxx11(15basic_stringbuf|19basic_ostringstream)))");
  return names;
}

bool hasPointerArgument(const llvm::CallBase &call) {
  return llvm::any_of(
      call.args(), [](const llvm::Use &given) { return given->getType()->isPtrOrPtrVectorTy(); });
}

const llvm::Regex &isArithmetic() {
  static const llvm::Regex names(
      "^(c?(a?(sin|cos|tan)h?|atan2|exp(2|10|m1)?|log(2|10|1p|b)?|sqrt|cbrt|pow|abs|arg)|erfc?|[lt]"
      "gamma|"
      "hypot|[jy][01n]|l?l?(round|rint)|f(mod|dim|ma|max|min)|remainder|ldexp|scalbl?n|ilogb|"
      "next(after|toward))[fl]?$|^__(mul|div)[sdx]c3$");
  return names;
}

Reach reachOfMpi(llvm::StringRef name) {
  static const llvm::Regex keeps("^MPI_(I[a-z_]+|.*_init|Win_.*|Put|Get|Accumulate|File_i.*)$");
  static const llvm::Regex reads("^MPI_([BRS]?[sS]end|Barrier)$");
  static const llvm::Regex updates(
      "^MPI_(Recv|Sendrecv.*|Bcast|(All)?([rR]educe|[gG]atherv?|toallv?)|Scatterv?|"
      "Wait.*|Test.*|Comm_(rank|size))$");
  if (keeps.match(name))
    return Reach::KeepsArguments;
  if (reads.match(name))
    return Reach::ReadsArguments;
  return updates.match(name) ? Reach::UpdatesArguments : Reach::Anything;
}

Reach reachOfIntrinsic(const llvm::IntrinsicInst &call) {
  using namespace llvm::Intrinsic;
  if (call.isAssumeLikeIntrinsic() || llvm::isa<llvm::MemIntrinsic>(call) ||
      llvm::is_contained({prefetch, stackrestore, vastart, vaend, vacopy}, call.getIntrinsicID()))
    return Reach::Nothing;
  // A gather's base may be far from what it reads.
  if (call.getCalledFunction()->getName().contains("gather") ||
      call.getCalledFunction()->getName().contains("scatter"))
    return Reach::Anything;
  return call.onlyReadsMemory() ? Reach::ReadsArguments : Reach::UpdatesArguments;
}

} // namespace

llvm::CallInst *callHook(llvm::IRBuilderBase &builder, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value *> arguments, llvm::Type *result) {
  std::vector<llvm::Type *> types;
  for (const llvm::Value *argument : arguments)
    types.push_back(argument->getType());
  llvm::CallInst *call = builder.CreateCall(
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(
          name,
          llvm::FunctionType::get(result != nullptr ? result : builder.getVoidTy(), types, false)),
      arguments);
  call->setDoesNotThrow();
  return call;
}

bool Callees::isTracked(const llvm::Function &function) {
  return !function.isDeclarationForLinker() && !function.hasFnAttribute(llvm::Attribute::Naked);
}

std::optional<HeapCall> Callees::heapCallOf(const llvm::CallBase &call) {
  static const llvm::Regex allocates("^_Zn[wa]m(St11align_val_t)?(RKSt9nothrow_t)?$");
  static const llvm::Regex deletes("^_Zd[la]Pvm?(St11align_val_t)?(RKSt9nothrow_t)?$");
  static const llvm::StringMap<HeapCall> calls = {
      {"malloc", {.size = {0}}},
      {"valloc", {.size = {0}}},
      {"calloc", {.size = {0, 1}}},
      {"memalign", {.size = {1}}},
      {"aligned_alloc", {.size = {1}}},
      {"posix_memalign", {.size = {2}, .isIndirect = true}},
      {"realloc", {.size = {1}, .frees = true}},
      {"reallocarray", {.size = {1, 2}, .frees = true}},
      {"free", {.frees = true}}};
  llvm::StringRef name = externalName(call);
  std::optional<HeapCall> found;
  if (auto known = calls.find(name); known != calls.end())
    found = known->second;
  else if (allocates.match(name))
    found = {.origin = Origin::New, .size = {0}};
  else if (deletes.match(name))
    found = {.origin = Origin::New, .frees = true};
  if (!found)
    return std::nullopt;
  // Old C may declare these with other types.
  auto has = [&](unsigned position, bool isPointer) {
    return position < call.arg_size() &&
           call.getArgOperand(position)->getType()->isPointerTy() == isPointer;
  };
  bool fits = llvm::all_of(found->size, [&](unsigned position) { return has(position, false); }) &&
              (!(found->frees || found->isIndirect) || has(0, true)) &&
              (found->size.empty() || call.getType()->isPointerTy() != found->isIndirect);
  return fits ? found : std::nullopt;
}

std::optional<Event> Callees::eventOf(const llvm::CallBase &call) {
  llvm::StringRef name = externalName(call);
  if (llvm::is_contained({"pthread_create", "thrd_create", "__kmpc_fork_teams"}, name) ||
      name.contains("6thread15_M_start_thread") || name.starts_with("aio_") ||
      name.starts_with("_ZN3tbb"))
    return Event::StartsThreads;
  if (name == "exit")
    return Event::Exits;
  if (name.contains("longjmp") || call.hasFnAttr(llvm::Attribute::ReturnsTwice))
    return Event::Unwinds;
  return std::nullopt;
}

Reach Callees::reachOf(const llvm::CallBase &call) {
  const llvm::Function *callee = call.getCalledFunction();
  // The link may choose another file's copy of an inline function.
  if (callee != nullptr && isTracked(*callee))
    return callee->isStrongDefinitionForLinker() ? Reach::Nothing : Reach::Anything;
  if (call.doesNotAccessMemory() || heapCallOf(call))
    return Reach::Nothing;
  if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call))
    return reachOfIntrinsic(*intrinsic);
  llvm::StringRef name = externalName(call);
  // With MPI_BOTTOM, a datatype says where the data is.
  if (name.empty() || (name.starts_with("MPI_") && call.arg_size() > 0 &&
                       llvm::isa<llvm::ConstantPointerNull>(call.getArgOperand(0))))
    return Reach::Anything;
  return reachOf(name, hasPointerArgument(call));
}

Reach Callees::reachOf(llvm::StringRef name, bool takesPointers) {
  static const llvm::Regex strings(
      "^_ZNK?St7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE|^_ZStlsIcSt11char_"
      "traitsIcESaIcEE");
  if (touchesNothing().match(name) || (!takesPointers && isArithmetic().match(name)))
    return Reach::Nothing;
  if (readsArguments().match(name))
    return Reach::ReadsArguments;
  // A stream keeps a buffer that it is given.
  if (updatesArguments().match(name) && !name.contains("setbuf"))
    return Reach::UpdatesArguments;
  if (strings.match(name))
    return Reach::UpdatesStrings;
  return name.starts_with("MPI_") ? reachOfMpi(name) : Reach::Anything;
}

bool Callees::mayLaunch(const llvm::Instruction &instruction) const {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call))
    return false;
  const llvm::Function *callee = call->getCalledFunction();
  if (callee != nullptr && isTracked(*callee) && !callee->isInterposable())
    return mayLaunch(*callee);
  // What the library throws is on no path that matters, and leaves nothing on a device.
  llvm::StringRef name = externalName(*call);
  return name == runHook || (reachOf(*call) == Reach::Anything && !name.contains("__throw_") &&
                             !name.starts_with("__cxa_"));
}

Callees::Callees(const llvm::Module &module) {
  std::vector<const llvm::Function *> waiting;
  auto add = [&](const llvm::Function *function) {
    if (launchers.insert(function).second)
      waiting.push_back(function);
  };
  for (const llvm::Function &function : module)
    if (llvm::any_of(llvm::instructions(function),
                     [&](const auto &each) { return mayLaunch(each); }))
      add(&function);
  while (!waiting.empty()) {
    const llvm::Function *callee = waiting.back();
    waiting.pop_back();
    for (const llvm::User *user : callee->users())
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(user);
          call != nullptr && call->getCalledFunction() == callee)
        add(call->getFunction());
  }
}

} // namespace aclang::frontend
