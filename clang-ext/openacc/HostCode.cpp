#include "clang-ext/openacc/HostCode.h"

#include "clang-ext/Messages.h"
#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/Declarations.h"
#include "clang-ext/openacc/Records.h"
#include "ir/Diagnostics.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

namespace aclang::frontend::openacc {

using clang::Expr;
using clang::Stmt;
using image::acc::Directive;
using image::acc::Tag;
using llvm::dyn_cast;
using llvm::isa;

namespace {

class FunctionRewriter {
public:
  FunctionRewriter(clang::FunctionDecl &function, std::vector<HostConstruct> &constructs)
      : function(function), context(function.getASTContext()), constructs(constructs),
        regions(computeConstructsOf(function)), captures(findCaptures(function)),
        build(context, function, {}) {}

  /// Inner directives come first, so that `host_data` sees the names in their clauses.
  void rewrite(Stmt *&stmt) {
    const auto *construct = dyn_cast<Construct>(stmt);
    // These read the statement as the user wrote it.
    std::vector<const Expr *> privates =
        construct != nullptr ? privatesOf(*construct) : std::vector<const Expr *>();
    ast::forEachChild(*stmt, [&](Stmt *&child) { rewrite(child); });
    build.where = stmt->getBeginLoc();
    if (const auto *declarations = dyn_cast<clang::DeclStmt>(stmt);
        declarations != nullptr && isa<clang::OpenACCDeclareDecl>(*declarations->decl_begin()))
      stmt = declare(*llvm::cast<clang::OpenACCDeclareDecl>(*declarations->decl_begin()));
    if (construct == nullptr ||
        isa<clang::OpenACCAtomicConstruct, clang::OpenACCCacheConstruct>(stmt))
      return;
    if (!privates.empty())
      bodyOf(*construct) = preserving(privates, bodyOf(*construct));
    if (computeKindOf(stmt) != Compute::None)
      compute(*construct);
    else if (isa<clang::OpenACCDataConstruct>(stmt))
      bodyOf(*construct) = build.block(
          {build.declare(handle(call(*construct, Directive::Data))), bodyOf(*construct)});
    else if (isa<clang::OpenACCHostDataConstruct>(stmt))
      hostData(*construct);
    else if (!isLoop(stmt))
      stmt = build.full(call(*construct, standaloneDirective(*construct)));
  }

private:
  static Directive standaloneDirective(const Construct &construct) {
    using Kind = clang::OpenACCDirectiveKind;
    static const std::map<Kind, Directive> directives = {{Kind::EnterData, Directive::EnterData},
                                                         {Kind::ExitData, Directive::ExitData},
                                                         {Kind::Update, Directive::Update},
                                                         {Kind::Wait, Directive::Wait},
                                                         {Kind::Init, Directive::Init},
                                                         {Kind::Shutdown, Directive::Shutdown},
                                                         {Kind::Set, Directive::Set}};
    return directives.at(construct.getDirectiveKind());
  }

  /// Null if the directive always applies to the device.
  Expr *conditionOf(const Construct &construct) const {
    const auto *given = firstOf<clang::OpenACCIfClause>(construct.clauses());
    Expr *holds = given != nullptr ? build.truth(given->getConditionExpr()) : nullptr;
    const auto *self = firstOf<clang::OpenACCSelfClause>(construct.clauses());
    if (self == nullptr || computeKindOf(&construct) == Compute::None)
      return holds;
    Expr *isLocal =
        self->hasConditionExpr() ? build.truth(self->getConditionExpr()) : build.word(1);
    return build.choice(isLocal, build.word(uint64_t{0}), holds != nullptr ? holds : build.word(1));
  }

  Expr *call(const Construct &construct, Directive directive,
             const std::function<void(Records &)> &addMore = {}) const {
    Records records(build);
    Records waits(build);
    if (const auto *wait = dyn_cast<clang::OpenACCWaitConstruct>(&construct))
      records.addWaits(wait->getDevNumExpr(), wait->getQueueIdExprs());
    for (const clang::OpenACCClause *clause : construct.clauses()) {
      records.add(*clause);
      // The host's version must not overtake what the device's would have waited for.
      if (directive == Directive::Compute && isa<clang::OpenACCWaitClause>(clause))
        waits.add(*clause);
    }
    if (addMore)
      addMore(records);
    Expr *condition = conditionOf(construct);
    if (condition == nullptr)
      return records.call(directive);
    return build.choice(
        condition, records.call(directive),
        waits.isEmpty() ? build.null() : build.sequence(waits.call(Directive::Wait), build.null()));
  }

  /// A variable that ends the handle however its scope is left.
  clang::VarDecl &handle(Expr *begin) const {
    clang::VarDecl &variable = build.local(context.VoidPtrTy, begin);
    variable.addAttr(clang::CleanupAttr::CreateImplicit(
        context, &build.function("__oclrt_acc_end", context.VoidTy,
                                 {context.getPointerType(context.VoidPtrTy)})));
    return variable;
  }

  void compute(const Construct &construct) {
    auto region = captures.find(&construct);
    if (region == captures.end())
      return refuse(context, construct.getBeginLoc(),
                    "a compute construct cannot stand inside another");
    WantedRegion wanted{&function, context.getSourceManager().getPresumedLineNumber(build.where),
                        llvm::find(regions, &construct) - regions.begin()};
    for (const Capture &capture : region->second.captures)
      wanted.arguments += signatureOf(capture);
    std::string id = concat("__aclang_region_", constructs.size());
    constructs.push_back({id, wanted});
    warnAboutLostStores(region->second);

    clang::VarDecl &result = handle(call(construct, Directive::Compute, [&](Records &records) {
      for (const Expr *item : region->second.reducedSections)
        records.add(Tag::Copy, 0, sectionOf(build, item));
      records.add(Tag::Region, {build.addressOf(build.use(build.external(id, context.CharTy)))});
      for (const Capture &capture : region->second.captures)
        records.add(capture);
    }));
    Expr *isLeftToHost = build.binary(clang::BO_NE, build.word(build.use(result)),
                                      build.word(uint64_t{image::acc::hasRun}));
    bodyOf(construct) =
        build.block({build.declare(result), build.when(isLeftToHost, bodyOf(construct))});
  }

  void warnAboutLostStores(const RegionCaptures &region) const {
    for (const clang::DeclRefExpr *store : region.lostStores)
      warn(context.getDiagnostics(), store->getLocation(),
           concat("'", store->getDecl()->getNameAsString(),
                  "' is read after this region, but its new value stays on the device, because it ",
                  "is 'firstprivate'; name it in 'copy' or 'reduction'"));
  }

  /// What the host's version must leave as it found it.
  std::vector<const Expr *> privatesOf(const Construct &construct) const {
    std::vector<const Expr *> items;
    for (const auto *clause : allOf<clang::OpenACCPrivateClause>(construct.clauses()))
      for (const Expr *item : clause->getVarList())
        if (usesOf(bodyOf(construct), context).variables.contains(arrayOf(item)) ||
            arrayOf(item) == nullptr)
          items.push_back(item);
    if (isLoop(&construct))
      for (const Stmt *loop : associatedLoops(construct))
        if (const Expr *counter = counterOf(loop))
          items.push_back(counter);
    if (auto region = captures.find(&construct); region != captures.end())
      for (const Capture &capture : region->second.captures)
        if (capture.isChangedPrivately)
          items.push_back(capture.expr);
    return items;
  }

  Stmt *preserving(const std::vector<const Expr *> &items, Stmt *body) const {
    clang::QualType address = context.VoidPtrTy;
    clang::FunctionDecl &copy =
        build.function("memcpy", address, {address, address, context.LongLongTy});
    std::vector<Stmt *> before;
    std::vector<Stmt *> after = {body};
    auto keep = [&](clang::QualType type, Expr *value) {
      clang::VarDecl &variable = build.local(type, value);
      before.push_back(build.declare(variable));
      return build.use(variable);
    };
    for (const Expr *item : items) {
      auto [start, bytes] = rangeOf(item);
      start = build.address(keep(address, start));
      clang::QualType buffer;
      if (std::optional<llvm::APSInt> size = bytes->getIntegerConstantExpr(context)) {
        buffer = context.getConstantArrayType(context.CharTy, *size, nullptr, {}, 0);
      } else {
        bytes = build.word(keep(context.LongLongTy, bytes));
        buffer = context.getVariableArrayType(
            context.CharTy, build.binary(clang::BO_Add, bytes, build.word(1)), {}, 0);
      }
      Expr *saved = build.address(keep(buffer, nullptr));
      before.push_back(build.call(copy, {saved, start, bytes}));
      after.push_back(build.call(copy, {start, saved, bytes}));
    }
    llvm::append_range(before, after);
    return build.block(before);
  }

  /// The first address and the size of a private item, in whole rows.
  std::pair<Expr *, Expr *> rangeOf(const Expr *item) const {
    item = item->IgnoreParenImpCasts();
    if (isa<clang::DeclRefExpr>(item))
      return {build.addressOf(item), build.sizeOf(item->getType())};
    Section section = sectionOf(build, item);
    if (section.dimensions.empty())
      return {section.origin, section.bytes};
    const Section::Dimension &rows = section.dimensions.front();
    return {build.address(build.binary(clang::BO_Add, build.word(section.origin),
                                       build.binary(clang::BO_Mul, rows.first, rows.stride))),
            build.binary(clang::BO_Mul, rows.length, rows.stride)};
  }

  /// A `static` variable stays on the device, and any other until its scope ends.
  Stmt *declare(const clang::OpenACCDeclareDecl &directive) const {
    Records lasting(build);
    Records scoped(build);
    for (const clang::OpenACCClause *clause : directive.clauses())
      for (const Expr *item : itemsOf(*clause)) {
        const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(arrayOf(item));
        bool lasts = variable != nullptr && variable->isStaticLocal() &&
                     !variable->getType()->isPointerType() &&
                     isa<clang::OpenACCCreateClause, clang::OpenACCCopyInClause,
                         clang::OpenACCDeviceResidentClause>(clause);
        (lasts ? lasting : scoped).addItem(*clause, item);
      }
    Expr *begin = scoped.call(Directive::Data);
    return build.declare(handle(
        lasting.isEmpty() ? begin : build.sequence(lasting.call(Directive::EnterData), begin)));
  }

  void hostData(const Construct &construct) const {
    Expr *given = conditionOf(construct);
    clang::VarDecl &applies =
        build.local(context.LongLongTy, given != nullptr ? given : build.word(1));
    std::vector<Stmt *> code = {build.declare(applies)};
    for (const auto *clause : allOf<clang::OpenACCUseDeviceClause>(construct.clauses()))
      for (const Expr *item : clause->getVarList()) {
        const Expr *name = item->IgnoreParenImpCasts();
        while (const auto *section = dyn_cast<clang::ArraySectionExpr>(name))
          name = section->getBase()->IgnoreParenImpCasts();
        if (!canReplace(*name))
          continue;
        bool isPointer = name->getType()->isPointerType();
        Expr *own = isPointer ? build.address(name) : build.addressOf(name);
        Records records(build);
        records.add(
            Tag::UseDevice, 0,
            {nameOf(name)->getNameAsString(), build.null(), own, own, build.word(uint64_t{0})});
        if (hasAny<clang::OpenACCIfPresentClause>(construct.clauses()))
          records.add(Tag::IfPresent);
        clang::QualType type =
            isPointer ? name->getType() : context.getPointerType(name->getType());
        clang::VarDecl &onDevice = build.local(
            type,
            build.address(build.choice(build.use(applies), records.call(Directive::HostData), own),
                          type));
        code.push_back(build.declare(onDevice));
        replace(bodyOf(construct), nameOf(name),
                isPointer ? build.use(onDevice) : build.deref(build.use(onDevice)));
      }
    code.push_back(bodyOf(construct));
    bodyOf(construct) = build.block(code);
  }

  /// The instances of a template share the expressions that name only globals.
  bool canReplace(const Expr &name) const {
    const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(nameOf(&name));
    if (variable != nullptr &&
        (variable->isLocalVarDeclOrParm() || !function.isTemplateInstantiation()))
      return true;
    refuse(context, name.getExprLoc(),
           "'use_device' needs a variable, and in a template a local one; copy the pointer to one");
    return false;
  }

  void replace(Stmt *&stmt, const clang::ValueDecl *variable, Expr *by) const {
    if (const auto *name = dyn_cast<clang::DeclRefExpr>(stmt);
        name != nullptr && nameOf(name) == variable) {
      stmt = by;
      return;
    }
    if (const auto *outlined = dyn_cast<clang::CapturedStmt>(stmt);
        outlined != nullptr && usesOf(outlined, context).variables.contains(variable))
      return refuse(context, stmt->getBeginLoc(),
                    "an OpenMP construct cannot use the variables of a 'host_data' around it; "
                    "copy the pointer to a new variable first");
    ast::forEachChild(*stmt, [&](Stmt *&child) { replace(child, variable, by); });
  }

  clang::FunctionDecl &function;
  clang::ASTContext &context;
  std::vector<HostConstruct> &constructs;
  std::vector<const Construct *> regions;
  std::map<const Construct *, RegionCaptures> captures;
  AstBuilder build;
};

} // namespace

void HostCode::complete(const Definitions &definitions) {
  for (const clang::FunctionDecl *definition : definitions.functions) {
    Stmt *body = definition->getBody();
    if (body != nullptr && completed.insert(definition).second &&
        !definition->getASTContext().getDiagnostics().hasErrorOccurred())
      FunctionRewriter(const_cast<clang::FunctionDecl &>(*definition), constructs).rewrite(body);
  }
}

void HostCode::complete(clang::Decl &declaration) {
  if (hasDirectives)
    complete(findDefinitions(declaration));
}

std::vector<std::string> HostCode::finish(clang::ASTContext &context,
                                          clang::CodeGenerator &generator) {
  if (!hasDirectives)
    return {};
  complete(findDefinitions(context));
  std::vector<std::string> symbols;
  for (const DeclaredGlobal &global : findDeclaredGlobals(context)) {
    if (global.variable == nullptr || global.variable->isTemplated() ||
        (global.variable->getType()->isPointerType() && nameOf(global.item) == nullptr)) {
      refuse(context, global.item->getExprLoc(),
             "outside a function, 'declare' needs a whole variable; for a pointer, name it alone "
             "and put its data on the device with 'enter data'");
    } else if (global.isResident()) {
      generator.GetAddrOfGlobal(global.variable->getMostRecentDecl(), false);
      symbols.push_back(generator.GetMangledName(global.variable).str());
    }
  }
  return symbols;
}

std::vector<HostConstruct> HostCode::takeGenerated(llvm::Module &module) const {
  // A region is also passed the temporaries that it sets itself, which may hold nothing yet.
  if (llvm::Function *begin = module.getFunction(beginSymbol))
    for (llvm::User *user : begin->users())
      if (auto *call = dyn_cast<llvm::CallBase>(user))
        for (unsigned i = 0; i < call->arg_size(); ++i)
          call->removeParamAttr(i, llvm::Attribute::NoUndef);
  std::vector<HostConstruct> generated;
  for (const HostConstruct &construct : constructs)
    if (llvm::GlobalVariable *id = module.getGlobalVariable(construct.id)) {
      id->setInitializer(llvm::Constant::getNullValue(id->getValueType()));
      generated.push_back(construct);
    }
  return generated;
}

} // namespace aclang::frontend::openacc
