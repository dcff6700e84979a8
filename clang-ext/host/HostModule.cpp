#include "clang-ext/host/HostModule.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace aclang::frontend {
namespace {

constexpr llvm::StringLiteral infoName = "omp_offload.info";
/// Ahead of the program's own constructors, which may offload.
constexpr int registrationPriority = 100;
/// Constructors of one priority run in order, so one more with this follows the file's own.
constexpr int defaultPriority = 65535;

enum class EntryKind : uint8_t { Region, Variable };

uint64_t numberAt(const llvm::MDNode &node, unsigned position) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(position))->getZExtValue();
}

std::string textAt(const llvm::MDNode &node, unsigned position) {
  return llvm::cast<llvm::MDString>(node.getOperand(position))->getString().str();
}

std::vector<const llvm::MDNode *> entriesOf(const llvm::Module &module, EntryKind kind) {
  std::vector<const llvm::MDNode *> entries;
  if (const llvm::NamedMDNode *info = module.getNamedMetadata(infoName))
    for (const llvm::MDNode *node : info->operands())
      if (numberAt(*node, 0) == static_cast<uint64_t>(kind))
        entries.push_back(node);
  return entries;
}

/// The parent that Clang records is not enough: for a lambda, it is the function around that.
std::vector<std::string> holdersOf(const llvm::GlobalValue *value) {
  std::vector<std::string> holders;
  while (value != nullptr) {
    auto user = llvm::find_if(value->users(), llvm::IsaPred<llvm::Instruction>);
    if (user == value->user_end())
      break;
    value = llvm::cast<llvm::Instruction>(*user)->getFunction();
    if (llvm::is_contained(holders, value->getName()))
      break;
    holders.push_back(value->getName().str());
  }
  return holders;
}

/// Builds the structs of image/Registration.h.
class Embedder {
public:
  explicit Embedder(llvm::Module &module) : module(module), builder(module.getContext()) {}

  void run(const std::vector<HostRegion> &regions, const DeviceCode &code, const Symbols &symbols,
           const IsInitializedLate &isLate) {
    removeClangsEntries();
    std::vector<llvm::Constant *> regionTable;
    for (size_t i = 0; i < regions.size(); ++i) {
      llvm::GlobalVariable *id = module.getGlobalVariable(regions[i].id, true);
      llvm::Function *host = module.getFunction(regions[i].entry);
      ir::expect(id != nullptr && (host != nullptr || regions[i].entry.empty()),
                 "a region's host code is missing");
      // Clang makes it weak, so one file compiled twice with different macros would share kernels.
      id->setLinkage(llvm::GlobalValue::InternalLinkage);
      id->setConstant(false);
      if (host != nullptr && code.racesOnHost[i])
        keepToOneThread(*host);
      regionTable.push_back(id);
      if (host != nullptr)
        regionTable.push_back(callerOf(*host));
      else
        regionTable.push_back(llvm::ConstantPointerNull::get(builder.getPtrTy()));
    }
    Sizes early;
    Sizes late;
    for (const auto &[symbol, bytes] : residents())
      (isLate(symbol) ? late : early)[symbol] = bytes;
    enroll(code.image, table(regionTable), describe(symbols, early), registrationPriority);
    // The runtime copies a variable's first value when it is registered.
    if (!late.empty())
      enroll(code.emptyImage, table({}), describe({}, late), defaultPriority);
    keepForLink(code);
    if (llvm::NamedMDNode *info = module.getNamedMetadata(infoName))
      info->eraseFromParent();
  }

  void addAutomatic(llvm::ArrayRef<llvm::Constant *> ids, const AutomaticCode &code) {
    std::vector<llvm::Constant *> regionTable;
    for (llvm::Constant *id : ids)
      regionTable.insert(regionTable.end(),
                         {id, llvm::ConstantPointerNull::get(builder.getPtrTy())});
    Symbols symbols;
    for (const std::string &symbol : code.symbols)
      symbols[symbol] = false;
    enroll(code.image, table(regionTable), describe(symbols, {}), registrationPriority);
  }

  void addLinked(const DeviceCode &code) {
    enroll(code.image, llvm::ConstantPointerNull::get(builder.getPtrTy()), {},
           registrationPriority);
    keepForLink(code);
  }

private:
  using Sizes = std::map<std::string, uint64_t>;

  void enroll(const std::string &image, llvm::Constant *regions,
              llvm::ArrayRef<llvm::Constant *> globals, int priority) {
    llvm::Constant *registration = table({text(image), builder.getInt64(image.size()), regions,
                                          table(globals), builder.getInt64(globals.size() / 3)});
    llvm::appendToGlobalCtors(module, callWith("__oclrt_register", registration), priority);
    llvm::appendToGlobalDtors(module, callWith("__oclrt_unregister", registration),
                              registrationPriority);
  }

  void keepForLink(const DeviceCode &code) {
    if (code.unit.empty())
      return;
    auto *unit = llvm::cast<llvm::GlobalVariable>(text(code.unit));
    unit->setSection(unitSection);
    unit->setAlignment(llvm::Align(1));
    std::vector<llvm::GlobalValue *> kept = {unit};
    for (const std::string &symbol : code.exports) {
      kept.push_back(llvm::GlobalAlias::create(llvm::GlobalValue::WeakAnyLinkage,
                                               concat(exportPrefix, symbol), unit));
      kept.back()->setVisibility(llvm::GlobalValue::HiddenVisibility);
    }
    llvm::appendToUsed(module, kept);
  }

  llvm::Constant *constant(llvm::Constant *value, const char *name) {
    return new llvm::GlobalVariable(module, value->getType(), true,
                                    llvm::GlobalValue::PrivateLinkage, value,
                                    llvm::Twine("aclang.") + name);
  }

  llvm::Constant *table(llvm::ArrayRef<llvm::Constant *> fields) {
    return constant(llvm::ConstantStruct::getAnon(module.getContext(), fields), "table");
  }

  llvm::Constant *text(llvm::StringRef bytes) {
    return constant(llvm::ConstantDataArray::getString(module.getContext(), bytes), "bytes");
  }

  llvm::Function *callWith(llvm::StringRef callee, llvm::Constant *argument) {
    llvm::Function *function = startFunction(module, builder, "aclang." + callee);
    function->setDoesNotThrow();
    builder.CreateCall(module.getOrInsertFunction(callee, builder.getVoidTy(), builder.getPtrTy()),
                       argument);
    builder.CreateRetVoid();
    return function;
  }

  /// Every argument of a host version is a pointer or a 64-bit integer.
  llvm::Function *callerOf(llvm::Function &host) {
    llvm::Function *function =
        startFunction(module, builder, host.getName() + ".from_array", builder.getPtrTy());
    std::vector<llvm::Value *> arguments;
    for (const llvm::Argument &parameter : host.args())
      arguments.push_back(builder.CreateLoad(
          parameter.getType(), builder.CreateConstGEP1_64(builder.getPtrTy(), function->getArg(0),
                                                          parameter.getArgNo())));
    builder.CreateCall(&host, arguments)->setIsNoInline();
    builder.CreateRetVoid();
    return function;
  }

  void keepToOneThread(llvm::Function &host) {
    llvm::FunctionCallee get =
        module.getOrInsertFunction("omp_get_max_active_levels", builder.getInt32Ty());
    llvm::FunctionCallee set = module.getOrInsertFunction(
        "omp_set_max_active_levels", builder.getVoidTy(), builder.getInt32Ty());
    builder.SetInsertPointPastAllocas(&host);
    llvm::Value *levels = builder.CreateCall(get);
    builder.CreateCall(set, builder.getInt32(0));
    for (llvm::BasicBlock &block : host)
      if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) {
        builder.SetInsertPoint(block.getTerminator());
        builder.CreateCall(set, levels);
      }
    if (llvm::Function *setTeams = module.getFunction("__kmpc_push_num_teams"))
      for (llvm::User *user : setTeams->users())
        if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
            call != nullptr && call->getFunction()->getName().starts_with(host.getName()))
          call->setArgOperand(2, builder.getInt32(1));
  }

  /// They are for libomptarget, and refer to region ids that are about to become local.
  void removeClangsEntries() {
    std::vector<llvm::GlobalVariable *> entries;
    for (llvm::GlobalVariable &global : module.globals())
      if (global.getSection() == "llvm_offload_entries")
        entries.push_back(&global);
    llvm::removeFromUsedLists(
        module, [&](llvm::Constant *used) { return llvm::is_contained(entries, used); });
    for (llvm::GlobalVariable *entry : entries)
      entry->eraseFromParent();
  }

  llvm::Constant *addressOf(const std::string &symbol, bool isRequired) {
    llvm::GlobalValue *value = module.getNamedValue(symbol);
    if (value == nullptr)
      value = module.getOrInsertGlobal(symbol, builder.getInt8Ty());
    if (!isRequired && value->isDeclaration() && !value->hasNUsesOrMore(1)) {
      value->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
      value->setDSOLocal(!value->hasDefaultVisibility());
    }
    return value;
  }

  /// The `declare target` variables that this file defines, other than `link` ones.
  Sizes residents() const {
    Sizes sizes;
    for (const llvm::MDNode *entry : entriesOf(module, EntryKind::Variable)) {
      constexpr uint64_t linkFlag = 1;
      const llvm::GlobalVariable *global = module.getNamedGlobal(textAt(*entry, 1));
      if (global != nullptr && !global->isDeclaration() && (numberAt(*entry, 2) & linkFlag) == 0)
        sizes[textAt(*entry, 1)] = module.getDataLayout().getTypeAllocSize(global->getValueType());
    }
    return sizes;
  }

  std::vector<llvm::Constant *> describe(Symbols symbols, Sizes residentBytes) {
    for (const auto &[symbol, bytes] : residentBytes)
      symbols[symbol] = true;
    std::vector<llvm::Constant *> fields;
    for (const auto &[symbol, isRequired] : symbols)
      fields.insert(fields.end(), {text(symbol), addressOf(symbol, isRequired),
                                   builder.getInt64(residentBytes[symbol])});
    return fields;
  }

  llvm::Module &module;
  llvm::IRBuilder<> builder;
};

} // namespace

llvm::Function *startFunction(llvm::Module &module, llvm::IRBuilderBase &builder,
                              const llvm::Twine &name, llvm::ArrayRef<llvm::Type *> parameters) {
  auto *function = llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(builder.getVoidTy(), parameters, false),
      llvm::GlobalValue::InternalLinkage, 0, name, &module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  builder.SetCurrentDebugLocation({});
  return function;
}

std::vector<HostRegion> findHostRegions(const llvm::Module &module) {
  std::map<uint64_t, HostRegion> inOrder;
  for (const llvm::MDNode *node : entriesOf(module, EntryKind::Region)) {
    HostRegion region{.line = static_cast<unsigned>(numberAt(*node, 4))};
    uint64_t count = numberAt(*node, 5);
    region.entry =
        concat(entryPrefix.data(), std::hex, numberAt(*node, 1), "_", numberAt(*node, 2), std::dec,
               "_", textAt(*node, 3), "_l", region.line, count > 0 ? concat("_", count) : "");
    region.id = "." + region.entry + ".region_id";
    region.holders = holdersOf(module.getGlobalVariable(region.id, true));
    region.holders.push_back(textAt(*node, 3));
    inOrder[numberAt(*node, 6)] = region;
  }
  std::vector<HostRegion> regions;
  regions.reserve(inOrder.size());
  for (const auto &[order, region] : inOrder)
    regions.push_back(region);
  return regions;
}

void declareResident(llvm::Module &module, const std::string &symbol) {
  llvm::IRBuilder<> builder(module.getContext());
  auto number = [&](uint32_t value) {
    return llvm::ConstantAsMetadata::get(builder.getInt32(value));
  };
  module.getOrInsertNamedMetadata(infoName)->addOperand(llvm::MDNode::get(
      module.getContext(), {number(static_cast<uint32_t>(EntryKind::Variable)),
                            llvm::MDString::get(module.getContext(), symbol), number(0)}));
}

void adaptDefaultMemorySpace(llvm::Module &module) {
  constexpr uint64_t numberInHeader = 99;
  llvm::Function *callee = module.getFunction("omp_init_allocator");
  if (callee == nullptr)
    return;
  for (llvm::User *user : callee->users()) {
    auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call == nullptr || call->getCalledFunction() != callee || call->arg_empty() ||
        !call->getArgOperand(0)->getType()->isIntegerTy(64))
      continue;
    llvm::IRBuilder<> builder(call);
    llvm::Value *space = call->getArgOperand(0);
    llvm::Value *own = builder.CreateLoad(
        space->getType(), module.getOrInsertGlobal("omp_default_mem_space", space->getType()));
    call->setArgOperand(
        0, builder.CreateSelect(builder.CreateICmpEQ(space, builder.getInt64(numberInHeader)), own,
                                space));
  }
}

bool usesRuntime(const llvm::Module &module) {
  return module.getNamedMetadata(infoName) != nullptr ||
         llvm::any_of(module, [](const llvm::Function &function) {
           return function.getName().starts_with("__tgt_") ||
                  function.getName().starts_with("__oclrt_acc_");
         });
}

bool hasHostOnlyRegions(const llvm::Module &module) {
  return llvm::any_of(module, [](const llvm::Function &function) {
    return function.getName().starts_with(entryPrefix);
  });
}

void embedDeviceCode(llvm::Module &module, const std::vector<HostRegion> &regions,
                     const DeviceCode &code, const Symbols &symbols,
                     const IsInitializedLate &isLate) {
  Embedder(module).run(regions, code, symbols, isLate);
}

void embedAutomaticCode(llvm::Module &module, std::span<llvm::Constant *const> ids,
                        const AutomaticCode &code) {
  Embedder(module).addAutomatic({ids.data(), ids.size()}, code);
}

std::string makeObject(const std::vector<DeviceCode> &code, const std::string &tripleName) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllAsmPrinters();
  llvm::Triple triple(tripleName);
  std::string failure;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, failure);
  ir::expect(target != nullptr, failure);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  std::unique_ptr<llvm::TargetMachine> machine(
      target->createTargetMachine(triple, "", "", options, llvm::Reloc::PIC_));

  llvm::LLVMContext context;
  llvm::Module module("aclang-linked", context);
  module.setTargetTriple(triple);
  module.setDataLayout(machine->createDataLayout());
  Embedder embedder(module);
  for (const DeviceCode &each : code)
    embedder.addLinked(each);

  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream out(bytes);
  llvm::legacy::PassManager passes;
  ir::expect(!machine->addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile),
             "LLVM cannot write objects for this machine");
  passes.run(module);
  return bytes.str().str();
}

} // namespace aclang::frontend
