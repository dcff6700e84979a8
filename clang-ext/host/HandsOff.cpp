#include "clang-ext/host/HandsOff.h"

#include "image/OpenACC.h"
#include "image/Registration.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <map>

namespace aclang::frontend {
namespace {

using image::acc::Directive;
using image::acc::Tag;
using llvm::CallBase;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

constexpr llvm::StringLiteral ompBegin = "__tgt_target_data_begin_mapper";
constexpr llvm::StringLiteral ompEnd = "__tgt_target_data_end_mapper";
constexpr llvm::StringLiteral ompRegion = "__tgt_target_kernel";
constexpr llvm::StringLiteral accBegin = "__oclrt_acc_begin";
constexpr llvm::StringLiteral accEnd = "__oclrt_acc_end";

llvm::StringRef calleeOf(const CallBase &call) {
  return call.getCalledFunction() != nullptr ? call.getCalledFunction()->getName() : "";
}

std::optional<uint64_t> constantAt(const CallBase &call, uint64_t position) {
  const auto *constant = position < call.arg_size()
                             ? dyn_cast<llvm::ConstantInt>(call.getArgOperand(position))
                             : nullptr;
  return constant != nullptr ? std::optional(constant->getZExtValue()) : std::nullopt;
}

const Value *objectAt(const CallBase &call, unsigned position) {
  return llvm::getUnderlyingObject(call.getArgOperand(position));
}

/// Whether the maps neither copy what is present already, nor show the host a device's address.
bool arePlainMaps(const Value *flags) {
  constexpr uint64_t always = 0x4;
  constexpr uint64_t deletes = 0x8;
  constexpr uint64_t returnsAddress = 0x40;
  constexpr uint64_t isPrivate = 0x80;
  const auto *global = dyn_cast<llvm::GlobalVariable>(flags);
  if (global == nullptr || !global->hasInitializer())
    return isa<llvm::ConstantPointerNull>(flags);
  for (unsigned i = 0;
       const llvm::Constant *each = global->getInitializer()->getAggregateElement(i); ++i)
    if ((each->getUniqueInteger().getZExtValue() &
         (always | deletes | returnsAddress | isPrivate)) != 0)
      return false;
  return true;
}

/// What is stored in a field of Clang's block of arguments.
const Value *fieldOf(const Value *block, uint64_t field) {
  for (const llvm::User *user : block->users())
    if (const auto *place = dyn_cast<llvm::GetElementPtrInst>(user);
        place != nullptr && place->getNumIndices() == 2 && place->hasOneUse() &&
        place->hasAllConstantIndices() &&
        llvm::cast<llvm::ConstantInt>(place->getOperand(2))->equalsInt(field))
      if (const auto *store = dyn_cast<llvm::StoreInst>(place->user_back()))
        return store->getValueOperand();
  return block;
}

/// For a data construct or a region, on the default device and with no mappers.
bool isPlainOpenMP(const CallBase &call) {
  constexpr unsigned block = 5;
  constexpr unsigned flagsField = 5;
  constexpr unsigned mappersField = 7;
  auto field = [&](unsigned number) {
    // A data construct has the block's fields as its own arguments, one place later.
    return calleeOf(call) == ompRegion ? fieldOf(call.getArgOperand(block), number)
                                       : call.getArgOperand(number + 1);
  };
  const Value *flags = field(flagsField);
  const Value *mappers = field(mappersField);
  return constantAt(call, 1) == ~uint64_t{0} && arePlainMaps(flags) &&
         isa<llvm::ConstantPointerNull>(mappers);
}

bool isPlainOpenACC(const CallBase &call, Directive directive) {
  constexpr uint64_t wordsToRank = 6;
  constexpr uint64_t wordsPerDimension = 4;
  if (constantAt(call, 1) != static_cast<uint64_t>(directive))
    return false;
  for (uint64_t at = 4; std::optional<uint64_t> word = constantAt(call, at); ++at) {
    auto tag = static_cast<Tag>(*word & image::acc::tagMask);
    std::optional<uint64_t> rank = constantAt(call, at + wordsToRank);
    if (tag == Tag::End)
      return true;
    if (tag == Tag::Region)
      ++at;
    else if (tag >= Tag::Copy && tag < Tag::Copied && rank &&
             (*word & (image::acc::AlwaysIn | image::acc::AlwaysOut)) == 0)
      at += wordsToRank + *rank * wordsPerDimension;
    else
      return false;
  }
  return false;
}

/// The variable in which an OpenACC construct keeps its handle, if it has no `if` clause.
const Value *handleOf(const CallBase &call) {
  const auto *store = call.hasOneUse() ? dyn_cast<llvm::StoreInst>(call.user_back()) : nullptr;
  return store != nullptr ? store->getPointerOperand() : nullptr;
}

/// What the call that starts a data construct shares with the one that ends it, or null.
const Value *keyOfBegin(const CallBase &call) {
  if (calleeOf(call) == accBegin)
    return isPlainOpenACC(call, Directive::Data) ? handleOf(call) : nullptr;
  return calleeOf(call) == ompBegin && isPlainOpenMP(call) ? objectAt(call, 3) : nullptr;
}

const Value *keyOfEnd(const CallBase &call) {
  if (calleeOf(call) == accEnd)
    return call.getArgOperand(0);
  return calleeOf(call) == ompEnd ? objectAt(call, 3) : nullptr;
}

/// `enter data` and `exit data` make the same calls, but each has arrays of its own.
bool isStructured(const CallBase &call) {
  std::map<llvm::StringRef, bool> isCalled;
  for (const llvm::User *place : objectAt(call, 3)->users())
    for (const llvm::User *user : place->users())
      if (const auto *other = dyn_cast<CallBase>(user))
        isCalled[calleeOf(*other)] = true;
  return isCalled[ompBegin] && isCalled[ompEnd];
}

class Search {
public:
  explicit Search(const llvm::DataLayout &layout) : layout(layout) {}

  /// Whether all code from `first` is harmless: up to the end with this key, or with none, to the
  /// end of the function.
  bool isHarmlessFrom(const Instruction *first, const Value *key) {
    std::vector<const Instruction *> open = {first};
    llvm::SmallPtrSet<const llvm::BasicBlock *, 32> seen;
    while (!open.empty()) {
      const Instruction *step = open.back();
      open.pop_back();
      const auto *call = dyn_cast<CallBase>(step);
      if (key != nullptr && call != nullptr && keyOfEnd(*call) == key)
        continue;
      if (!isHarmless(*step) || (key != nullptr && isa<llvm::ReturnInst>(step)))
        return false;
      if (!step->isTerminator())
        open.push_back(step->getNextNode());
      else
        for (const llvm::BasicBlock *next : successorsOf(*step))
          if (seen.insert(next).second)
            open.push_back(&next->front());
    }
    return true;
  }

private:
  /// Leaves out unwinding, and the host's version of a region, which the runtime prepares for.
  static std::vector<const llvm::BasicBlock *> successorsOf(const Instruction &last) {
    if (const auto *invoke = dyn_cast<llvm::InvokeInst>(&last))
      return {invoke->getNormalDest()};
    if (const auto *branch = dyn_cast<llvm::BranchInst>(&last);
        branch != nullptr && branch->isConditional() && asksIfLeftToHost(branch->getCondition()))
      return {branch->getSuccessor(1)};
    return {llvm::succ_begin(&last), llvm::succ_end(&last)};
  }

  static bool asksIfLeftToHost(const Value *condition) {
    const auto *test = dyn_cast<llvm::ICmpInst>(condition);
    if (test == nullptr || test->getPredicate() != llvm::ICmpInst::ICMP_NE)
      return false;
    if (const auto *call = dyn_cast<CallBase>(test->getOperand(0)))
      return calleeOf(*call) == ompRegion;
    const auto *number = dyn_cast<llvm::PtrToIntInst>(test->getOperand(0));
    const auto *load =
        number != nullptr ? dyn_cast<llvm::LoadInst>(number->getOperand(0)) : nullptr;
    return load != nullptr && llvm::any_of(load->getPointerOperand()->users(), [](auto *user) {
             const auto *store = dyn_cast<llvm::StoreInst>(user);
             const auto *call =
                 store != nullptr ? dyn_cast<CallBase>(store->getValueOperand()) : nullptr;
             return call != nullptr && calleeOf(*call) == accBegin;
           });
  }

  /// Whether it points into a variable that is too small to be lent, or that never changes.
  bool isSafe(const Value *pointer) const {
    const Value *object = llvm::getUnderlyingObject(pointer);
    uint64_t size = 0;
    if (const auto *local = dyn_cast<llvm::AllocaInst>(object))
      size = local->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
    const auto *global = dyn_cast<llvm::GlobalVariable>(object);
    if (global != nullptr && global->getValueType()->isSized())
      size = layout.getTypeAllocSize(global->getValueType());
    return (size > 0 && size < image::smallestLoan) || isa<llvm::ConstantPointerNull>(object) ||
           (global != nullptr && global->isConstant());
  }

  bool isHarmless(const Instruction &step) {
    if (const auto *call = dyn_cast<CallBase>(&step))
      return isHarmless(*call);
    if (step.isAtomic() || step.isVolatile())
      return false;
    if (const auto *load = dyn_cast<llvm::LoadInst>(&step))
      return isSafe(load->getPointerOperand());
    if (const auto *store = dyn_cast<llvm::StoreInst>(&step))
      return isSafe(store->getPointerOperand());
    return !step.mayReadOrWriteMemory();
  }

  bool isHarmless(const CallBase &call) {
    llvm::StringRef name = calleeOf(call);
    if (name == ompBegin || name == ompEnd)
      return isPlainOpenMP(call) && isStructured(call);
    if (name == ompRegion)
      return isPlainOpenMP(call);
    if (name == accBegin)
      return isPlainOpenACC(call, Directive::Compute) || isPlainOpenACC(call, Directive::Data);
    if (name == accEnd || call.doesNotAccessMemory() || call.isLifetimeStartOrEnd() ||
        call.isDebugOrPseudoInst() || name.starts_with("llvm.stack"))
      return true;
    const llvm::Function *callee = call.getCalledFunction();
    if (callee != nullptr && !callee->isDeclaration() && !callee->isInterposable()) {
      // Recursion finds `false` here.
      if (auto [known, isNew] = functions.try_emplace(callee, false); isNew)
        known->second = isHarmlessFrom(&callee->front().front(), nullptr);
      return functions.at(callee);
    }
    bool usesOnlyArguments =
        isa<llvm::MemIntrinsic>(call) ||
        llvm::is_contained({"printf", "puts", "omp_get_wtime", "clock", "clock_gettime",
                            "gettimeofday", "sqrt", "sqrtf", "exp", "log", "pow", "sin", "cos"},
                           name);
    return usesOnlyArguments && llvm::all_of(call.args(), [&](const Value *argument) {
             return !argument->getType()->isPointerTy() || isSafe(argument);
           });
  }

  const llvm::DataLayout &layout;
  std::map<const llvm::Function *, bool> functions;
};

} // namespace

void markHandsOffConstructs(llvm::Module &module) {
  Search search(module.getDataLayout());
  std::vector<CallBase *> found;
  for (llvm::StringRef name : {ompBegin, accBegin})
    if (llvm::Function *begin = module.getFunction(name))
      for (llvm::User *user : begin->users()) {
        auto *call = dyn_cast<CallBase>(user);
        const Value *key = call != nullptr ? keyOfBegin(*call) : nullptr;
        if (key != nullptr && (name == accBegin || isStructured(*call)) &&
            search.isHarmlessFrom(call, key))
          found.push_back(call);
      }
  for (CallBase *call : found) {
    llvm::IRBuilder<> builder(call);
    builder.CreateCall(module.getOrInsertFunction("__oclrt_hands_off", builder.getVoidTy()))
        ->setDoesNotThrow();
  }
}

} // namespace aclang::frontend
