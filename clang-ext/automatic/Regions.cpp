#include "clang-ext/automatic/Regions.h"

#include "clang-ext/DeviceParse.h"
#include "clang-ext/automatic/Lowering.h"
#include "clang-ext/host/Callees.h"
#include "clang-ext/host/HostModule.h"
#include "clang-ext/lower/HostSemantics.h"

#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace aclang::frontend::automatic {
namespace {

using Kind = Capture::Kind;

/// Scalars go by value or as copies, so that the host's can stay in registers.
llvm::Value *callRuntime(llvm::CallBase &attempt, const Candidate &candidate, llvm::Constant *id,
                         bool isForced) {
  llvm::IRBuilder<> builder(&attempt);
  llvm::IRBuilder<> atEntry(&*attempt.getFunction()->getEntryBlock().begin());
  // As a struct, it is not taken for one of the program's arrays.
  llvm::Type *listType = llvm::StructType::get(
      builder.getContext(),
      std::vector<llvm::Type *>(candidate.captures.size(), builder.getInt64Ty()));
  llvm::AllocaInst *words = atEntry.CreateAlloca(listType);
  std::vector<std::pair<llvm::AllocaInst *, llvm::Value *>> copies;
  for (auto [position, capture] : llvm::enumerate(candidate.captures)) {
    llvm::Value *word = attempt.getArgOperand(position + 1);
    if (capture.kind == Kind::Value || capture.kind == Kind::Copy) {
      clang::QualType type = capture.variable->getType();
      const auto *storage = llvm::dyn_cast<llvm::AllocaInst>(word);
      llvm::Type *held =
          storage != nullptr
              ? storage->getAllocatedType()
              : builder.getIntNTy(candidate.parent->getASTContext().getTypeSize(type));
      llvm::Value *value = builder.CreateLoad(held, word);
      if (capture.kind == Kind::Copy) {
        copies.emplace_back(atEntry.CreateAlloca(held), word);
        builder.CreateStore(value, copies.back().first);
      }
      word = capture.kind == Kind::Copy ? copies.back().first : value;
    }
    builder.CreateStore(word, builder.CreateStructGEP(listType, words, position));
  }
  llvm::Value *hasRun = callHook(builder, runHook, {id, words, builder.getInt64(isForced ? 1 : 0)},
                                 attempt.getType());
  for (auto [copy, variable] : copies)
    builder.CreateStore(builder.CreateLoad(copy->getAllocatedType(), copy), variable);
  return hasRun;
}

void sayWhyNot(ModuleLowering &unit, const Candidate &candidate, const ir::UserError &cause,
               ir::Diagnostics &diagnostics) {
  ir::Location location = unit.location(candidate.stmt->getBeginLoc());
  if (!llvm::isa<clang::ForStmt>(candidate.stmt))
    diagnostics.missed(location, concat("the loop stays on the host: ", cause.message,
                                        cause.location && cause.location.line != location.line
                                            ? concat(" (", cause.location.str(), ")")
                                            : ""));
}

} // namespace

void addRegions(clang::CompilerInstance &compiler, llvm::Module &module,
                const std::vector<Candidate> &candidates, const OffloadHooks &hooks) {
  std::vector<std::vector<llvm::CallBase *>> attempts(candidates.size());
  llvm::Function *attempt = module.getFunction(attemptSymbol);
  if (attempt != nullptr)
    for (llvm::User *user : attempt->users()) {
      auto *call = llvm::cast<llvm::CallBase>(user);
      attempts[llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue()].push_back(
          call);
    }

  HostSemantics semantics;
  ModuleLowering unit(compiler.getASTContext());
  unit.forHost = &semantics;
  unit.sharesHostMemory = true;
  AutomaticSource automatic{.source = sourceWithFlagsOf(compiler)};
  std::vector<size_t> lowered;
  // By candidate: the nearest region that is it or holds it.
  std::vector<std::optional<size_t>> regions;
  for (auto [number, candidate] : llvm::enumerate(candidates)) {
    regions.push_back(candidate.outer ? regions[*candidate.outer] : std::nullopt);
    if (candidate.isEnclosed)
      sayWhyNot(unit, candidate, {{}, "it stands inside another directive"}, *hooks.diagnostics);
    if (attempts[number].empty())
      continue;
    try {
      BodyLowering body(unit);
      std::vector<ir::Var> parameters = bindCaptures(body, candidate.captures);
      unit.addRegion(lowerHostCode(body, *candidate.stmt, parameters), *candidate.parent);
      automatic.candidates.push_back({llvm::isa<clang::ForStmt>(candidate.stmt), regions.back()});
      regions.back() = lowered.size();
      lowered.push_back(number);
    } catch (const ir::UserError &error) {
      sayWhyNot(unit, candidate, error, *hooks.diagnostics);
    } catch (const std::logic_error &error) {
      sayWhyNot(unit, candidate, {{}, concat("internal error: ", error.what())},
                *hooks.diagnostics);
    }
  }
  automatic.source.module = unit.takeModule();
  automatic.source.allowsContraction &= unit.allowsContraction;
  automatic.endings = std::move(semantics.endings);

  AutomaticCode code =
      lowered.empty() ? AutomaticCode() : hooks.compileAutomatic(std::move(automatic));
  llvm::Type *byte = llvm::Type::getInt8Ty(module.getContext());
  std::vector<llvm::Constant *> ids;
  for (size_t region : code.kept) {
    ids.push_back(new llvm::GlobalVariable(module, byte, false, llvm::GlobalValue::InternalLinkage,
                                           llvm::Constant::getNullValue(byte), "aclang.region"));
    for (llvm::CallBase *call : attempts[lowered[region]])
      call->replaceAllUsesWith(callRuntime(*call, candidates[lowered[region]], ids.back(),
                                           hooks.autoOffload == AutoOffload::Always));
  }
  for (const std::vector<llvm::CallBase *> &calls : attempts)
    for (llvm::CallBase *call : calls) {
      call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
  if (attempt != nullptr)
    attempt->eraseFromParent();
  if (!ids.empty())
    embedAutomaticCode(module, ids, code);
}

} // namespace aclang::frontend::automatic
