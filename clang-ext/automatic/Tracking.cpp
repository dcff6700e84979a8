#include "clang-ext/automatic/Tracking.h"

#include "clang-ext/automatic/Checks.h"
#include "clang-ext/automatic/Objects.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace aclang::frontend::automatic {
namespace {

using image::automatic::Event;
using llvm::dyn_cast;
using llvm::Instruction;

/// Whether any data is on a device.
llvm::Value *loadWatching(Instruction *before) {
  llvm::IRBuilder<> builder(before);
  llvm::LoadInst *flag = builder.CreateLoad(
      builder.getInt8Ty(),
      before->getModule()->getOrInsertGlobal("__oclrt_auto_watching", builder.getInt8Ty()));
  flag->setAtomic(llvm::AtomicOrdering::Acquire);
  return builder.CreateIsNotNull(flag);
}

Instruction *rarely(llvm::Value *condition, Instruction *before) {
  return llvm::SplitBlockAndInsertIfThen(
      condition, before, false,
      llvm::MDBuilder(before->getContext()).createUnlikelyBranchWeights());
}

void announce(llvm::IRBuilderBase &builder, Event event) {
  callHook(builder, "__oclrt_auto_event", {builder.getInt64(static_cast<uint64_t>(event))});
}

bool addsExitHandler(const llvm::CallBase &call) {
  return call.getCalledOperand()->getName().ends_with("atexit") && call.arg_size() > 0 &&
         !call.getArgOperand(0)->getName().starts_with("_ZNSt8ios_base4Init");
}

/// The optimiser has concluded these from code that called nothing.
void forgetEffects(llvm::Function &function) {
  function.removeFnAttr(llvm::Attribute::Memory);
  function.removeFnAttr(llvm::Attribute::NoSync);
  for (llvm::Argument &parameter : function.args())
    for (auto kind :
         {llvm::Attribute::ReadOnly, llvm::Attribute::WriteOnly, llvm::Attribute::Captures})
      parameter.removeAttr(kind);
}

class FunctionTracker {
public:
  FunctionTracker(llvm::Function &function, const Callees &callees)
      : function(function), callees(callees) {}

  void run() {
    if (callees.mayLaunch(function))
      arrays = findStackArrays(function);
    llvm::Function *watched =
        isWorthTwoVersions() ? llvm::CloneFunction(&function, copies) : nullptr;
    track(watched != nullptr ? *watched : function, true);
    if (watched == nullptr)
      return;
    watched->setName(function.getName() + ".watched");
    watched->setLinkage(llvm::GlobalValue::InternalLinkage);
    watched->setComdat(function.getComdat());
    watched->removeFnAttr(llvm::Attribute::AlwaysInline);
    watched->addFnAttr(llvm::Attribute::NoInline);
    track(function, false);
    divertTo(*watched);
  }

private:
  /// If nothing is on a device when such a function starts, nothing is until it returns.
  bool isWorthTwoVersions() const {
    constexpr int64_t fewAccesses = 4;
    return !callees.mayLaunch(function) && !function.isVarArg() && !function.hasOptNone() &&
           !function.isPresplitCoroutine() &&
           llvm::none_of(function, [](const auto &block) { return block.hasAddressTaken(); }) &&
           llvm::count_if(llvm::instructions(function), [](const Instruction &instruction) {
             return instruction.mayReadOrWriteMemory();
           }) > fewAccesses;
  }

  void divertTo(llvm::Function &watched) {
    Instruction *start = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    Instruction *end = rarely(loadWatching(start), start);
    llvm::IRBuilder<> builder(end);
    if (llvm::DISubprogram *scope = function.getSubprogram())
      builder.SetCurrentDebugLocation(llvm::DILocation::get(function.getContext(), 0, 0, scope));
    std::vector<llvm::Value *> arguments;
    for (llvm::Argument &parameter : function.args())
      arguments.push_back(&parameter);
    llvm::CallInst *call = builder.CreateCall(&watched, arguments);
    call->setCallingConv(watched.getCallingConv());
    call->setAttributes(watched.getAttributes().removeFnAttributes(function.getContext()));
    call->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
    end->eraseFromParent();
  }

  void track(llvm::Function &version, bool isWatched) {
    std::vector<llvm::CallBase *> calls;
    std::vector<Instruction *> exits;
    std::vector<Check> checks;
    announceOffsetPointers(version);
    if (isWatched)
      checks = planChecks(version, callees, [&](const llvm::Value &object) {
        const auto *global = dyn_cast<llvm::GlobalVariable>(&object);
        return global != nullptr ? mayChangeOnDevice(*global) : llvm::is_contained(arrays, &object);
      });
    for (Instruction &instruction : llvm::instructions(version)) {
      if (auto *call = dyn_cast<llvm::CallBase>(&instruction))
        calls.push_back(call);
      if (llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(instruction) &&
          instruction.getParent()->getTerminatingMustTailCall() == nullptr)
        exits.push_back(&instruction);
    }
    insert(checks);
    for (llvm::CallBase *call : calls)
      trackCall(*call, isWatched);
    announceStackArrays(version, arrays);
    for (Instruction *exit : exits)
      trackExit(*exit);
    forgetEffects(version);
    if (!version.hasSection())
      version.setSection(image::automatic::codeSection);
  }

  static void insert(const std::vector<Check> &checks) {
    llvm::DenseMap<Instruction *, llvm::Value *> watching;
    for (const Check &check : checks)
      if (!watching.contains(check.since))
        watching[check.since] = loadWatching(check.since);
    llvm::DenseMap<Instruction *, Instruction *> guarded;
    for (const Check &check : checks) {
      Instruction *&end = guarded[check.before];
      end = end != nullptr ? end : rarely(watching[check.since], check.before);
      llvm::IRBuilder<> builder(end);
      llvm::Value *touch = builder.getInt64(static_cast<uint64_t>(check.touch));
      if (check.kind == Check::Kind::Range)
        callHook(
            builder, "__oclrt_auto_touch",
            {check.pointer, builder.CreateZExtOrTrunc(check.bytes, builder.getInt64Ty()), touch});
      else if (check.kind == Check::Kind::String)
        callHook(builder, "__oclrt_auto_touch_string", {check.pointer});
      else
        callHook(builder,
                 check.kind == Check::Kind::Object ? "__oclrt_auto_touch_object"
                                                   : "__oclrt_auto_touch_around",
                 {check.pointer, touch});
    }
  }

  static void leave(Instruction *before,
                    llvm::function_ref<llvm::Value *(llvm::IRBuilder<> &)> to) {
    llvm::IRBuilder<> builder(rarely(loadWatching(before), before));
    callHook(builder, "__oclrt_auto_leave", {to(builder)});
  }

  static void trackCall(llvm::CallBase &call, bool isWatched) {
    if (std::optional<HeapCall> heap = Callees::heapCallOf(call))
      return announceHeapCall(call, *heap);
    Reach reach = Callees::reachOf(call);
    if (reach == Reach::Anything && isWatched)
      leave(&call, [&](llvm::IRBuilder<> &builder) -> llvm::Value * {
        return call.isInlineAsm() || call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic
                   ? llvm::ConstantPointerNull::get(builder.getPtrTy())
                   : call.getCalledOperand();
      });
    llvm::IRBuilder<> builder(&call);
    for (llvm::Value *argument : call.args())
      if (reach == Reach::KeepsArguments && argument->getType()->isPointerTy())
        callHook(builder, "__oclrt_auto_expose", {argument});
    if (addsExitHandler(call))
      callHook(builder, "__oclrt_auto_exit_handler", {});
    if (std::optional<Event> event = Callees::eventOf(call))
      announce(builder, *event);
  }

  /// The caller may be code that aclang did not compile. A team's threads launch nothing.
  void trackExit(Instruction &exit) {
    if (function.getName() == "main") {
      llvm::IRBuilder<> builder(&exit);
      return announce(builder, Event::Exits);
    }
    if (!callees.mayLaunch(function) || function.getName().contains(".omp_outlined") ||
        (function.hasLocalLinkage() && !function.hasAddressTaken()))
      return;
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.addFnAttr(llvm::Attribute::NoInline);
    leave(&exit, [&](llvm::IRBuilder<> &builder) -> llvm::Value * {
      if (llvm::isa<llvm::ResumeInst>(exit))
        return llvm::ConstantPointerNull::get(builder.getPtrTy());
      return builder.CreateIntrinsic(builder.getPtrTy(), llvm::Intrinsic::returnaddress,
                                     {builder.getInt32(0)});
    });
  }

  llvm::Function &function;
  const Callees &callees;
  std::vector<llvm::AllocaInst *> arrays;
  llvm::ValueToValueMapTy copies;
};

} // namespace

void exposeStreamBuffers(llvm::Module &module) {
  static const llvm::Regex keepers("^_ZNSt15basic_streambufI.*E(4set[gp]|9pubsetbuf)E");
  std::vector<llvm::CallBase *> calls;
  for (llvm::Function &function : module)
    if (keepers.match(function.getName()))
      for (llvm::User *user : function.users())
        if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
            call != nullptr && call->getCalledFunction() == &function)
          calls.push_back(call);
  for (llvm::CallBase *call : calls) {
    llvm::IRBuilder<> builder(call);
    callHook(builder, "__oclrt_auto_expose", {call->getArgOperand(1)});
  }
}

void trackHostCode(llvm::Module &module) {
  std::vector<llvm::Function *> functions;
  for (llvm::Function &function : module) {
    // A copy that is only for inlining would bring its accesses in unannounced.
    if (function.hasAvailableExternallyLinkage())
      function.deleteBody();
    if (Callees::isTracked(function))
      functions.push_back(&function);
  }
  Callees callees(module);
  for (llvm::Function *function : functions)
    FunctionTracker(*function, callees).run();
  announceGlobals(module);
}

} // namespace aclang::frontend::automatic
