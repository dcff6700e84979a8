#include "clang-ext/lower/OpenMPAtomic.h"
#include "clang-ext/lower/OpenMPLoops.h"
#include "clang-ext/lower/OpenMPSharing.h"
#include "ir/Build.h"

#include <clang/AST/StmtOpenMP.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::frontend {
using namespace llvm::omp;
using llvm::dyn_cast;

namespace {

bool isSupported(const clang::OMPClause &clause) {
  static const std::set<Clause> supported = {
      // Clang's host code takes care of these.
      OMPC_map, OMPC_defaultmap, OMPC_device, OMPC_is_device_ptr, OMPC_has_device_addr, OMPC_depend,
      // Hints, and promises that only permit more.
      OMPC_shared, OMPC_proc_bind, OMPC_simdlen, OMPC_safelen, OMPC_aligned, OMPC_nontemporal,
      OMPC_order, OMPC_hint, OMPC_relaxed,
      // Lowered here.
      OMPC_if, OMPC_nowait, OMPC_num_teams, OMPC_num_threads, OMPC_thread_limit, OMPC_collapse,
      OMPC_schedule, OMPC_dist_schedule, OMPC_bind, OMPC_private, OMPC_firstprivate,
      OMPC_lastprivate, OMPC_linear, OMPC_reduction, OMPC_read, OMPC_write, OMPC_update,
      OMPC_capture};
  if (const auto *byDefault = dyn_cast<clang::OMPDefaultClause>(&clause))
    return byDefault->getDefaultKind() == OMP_DEFAULT_none ||
           byDefault->getDefaultKind() == OMP_DEFAULT_shared;
  if (const auto *device = dyn_cast<clang::OMPDeviceClause>(&clause))
    return device->getModifier() != clang::OMPC_DEVICE_ancestor;
  return supported.contains(clause.getClauseKind());
}

class DirectiveLowering {
public:
  DirectiveLowering(BodyLowering &body, const clang::OMPExecutableDirective &directive)
      : body(body), directive(directive),
        leaves(getLeafConstructsOrSelf(directive.getDirectiveKind())),
        at(body.location, body.unit.location(directive.getBeginLoc())), level(body.bindingLevel) {}

  void run() {
    checkSupport();
    if (const auto *atomic = dyn_cast<clang::OMPAtomicDirective>(&directive))
      return lowerAtomic(body, *atomic);
    if (has(OMPD_barrier))
      return body.emit(ir::Barrier{});

    std::vector<ir::Fork> forks = readForks();
    const auto *loop = dyn_cast<clang::OMPLoopDirective>(&directive);
    ir::Block code = loop != nullptr ? lowerLoop(*loop, forks) : lowerBlock(forks);
    for (ir::Fork &fork : llvm::reverse(forks)) {
      ir::append(fork.body, std::move(code));
      code = {ir::Stmt(std::move(fork), body.location)};
    }
    body.emit(std::move(code));
    body.emit(std::move(after));
    bool waits = has(OMPD_for) || has(OMPD_single) || has(OMPD_sections) ||
                 (has(OMPD_loop) && sharesAmongThreads);
    if (waits && forks.empty() && !directive.hasClausesOfKind<clang::OMPNowaitClause>())
      body.emit(ir::Barrier{});
  }

private:
  bool has(Directive leaf) const { return llvm::is_contained(leaves, leaf); }

  void checkSupport() const {
    static const std::set<Directive> supported = {
        OMPD_target,   OMPD_teams,    OMPD_distribute, OMPD_parallel, OMPD_for,
        OMPD_simd,     OMPD_loop,     OMPD_single,     OMPD_master,   OMPD_masked,
        OMPD_sections, OMPD_critical, OMPD_atomic,     OMPD_barrier};
    if (!llvm::all_of(leaves, [&](Directive leaf) { return supported.contains(leaf); }))
      body.unsupported(&directive,
                       concat("'#pragma omp ",
                              getOpenMPDirectiveName(directive.getDirectiveKind(), 60).str(), "'"));
    for (const clang::OMPClause *clause : directive.clauses())
      if (!isSupported(*clause))
        body.unit.fail(clause->getBeginLoc().isValid() ? clause->getBeginLoc()
                                                       : directive.getBeginLoc(),
                       concat("this '", getOpenMPClauseName(clause->getClauseKind()).str(),
                              "' clause is not supported on a device"));
  }

  ir::Expr count(const char *name, const clang::Expr *expr) const {
    return expr != nullptr ? body.save(name, ir::toInt64(body.value(expr))) : nullptr;
  }

  /// The clauses' expressions are evaluated here, before any private copy hides a variable.
  std::vector<ir::Fork> readForks() {
    std::vector<ir::Fork> forks;
    if (const auto *limit = directive.getSingleClause<clang::OMPThreadLimitClause>())
      body.threadLimit = count("thread_limit", limit->getThreadLimit().front());
    if (has(OMPD_teams)) {
      const auto *teams = directive.getSingleClause<clang::OMPNumTeamsClause>();
      forks.push_back({ir::Level::Teams,
                       count("teams", teams != nullptr ? teams->getNumTeams().front() : nullptr),
                       body.threadLimit});
      body.bindingLevel = ir::Level::Teams;
    }
    if (has(OMPD_parallel)) {
      const auto *threads = directive.getSingleClause<clang::OMPNumThreadsClause>();
      forks.push_back({ir::Level::Threads,
                       count("threads", threads != nullptr ? threads->getNumThreads() : nullptr),
                       body.threadLimit});
      for (const auto *clause : directive.getClausesOfKind<clang::OMPIfClause>())
        if (clause->getNameModifier() == OMPD_unknown || clause->getNameModifier() == OMPD_parallel)
          forks.back().aloneIf =
              body.save("alone", ir::negation(body.condition(clause->getCondition())));
      body.bindingLevel = ir::Level::Threads;
    }
    return forks;
  }

  ir::Workshare readSchedule(std::vector<ir::Fork> &forks) {
    ir::Workshare workshare{.overTeams = has(OMPD_distribute), .overThreads = has(OMPD_for)};
    if (has(OMPD_loop)) {
      std::optional<ir::Level> binding = body.bindingLevel;
      if (const auto *bind = directive.getSingleClause<clang::OMPBindClause>()) {
        binding =
            bind->getBindKind() == clang::OMPC_BIND_teams ? ir::Level::Teams : ir::Level::Threads;
        if (bind->getBindKind() == clang::OMPC_BIND_thread)
          binding.reset();
      }
      workshare.overTeams = binding == ir::Level::Teams;
      workshare.overThreads = binding.has_value();
      if (workshare.overTeams)
        forks.push_back({ir::Level::Threads, nullptr, body.threadLimit});
    }
    sharesAmongThreads = workshare.overThreads;
    // Any other kind of schedule lets the implementation choose who runs what.
    if (const auto *schedule = directive.getSingleClause<clang::OMPScheduleClause>())
      workshare.threadChunk = count("chunk", schedule->getChunkSize());
    if (const auto *schedule = directive.getSingleClause<clang::OMPDistScheduleClause>())
      workshare.teamChunk = count("team_chunk", schedule->getChunkSize());
    return workshare;
  }

  ir::Block lowerLoop(const clang::OMPLoopDirective &loop, std::vector<ir::Fork> &forks) {
    ir::Workshare workshare = readSchedule(forks);
    LoopNest nest(body, loop);
    DataSharing sharing(body, directive);
    for (const clang::VarDecl *counter : nest.innerCounters())
      sharing.makePrivate(*counter, directive.getBeginLoc());
    body.bindingLevel.reset();
    nest.lowerInto(workshare, sharing.startIteration(nest.iterationNumber()));

    // The counter of a `simd` loop keeps its last value without being asked to.
    std::vector<const clang::VarDecl *> counters;
    ir::Block last;
    for (const LoopNest::Counter &counter : nest.counters()) {
      counters.push_back(counter.declaration);
      ir::Expr original = sharing.original(*counter.declaration);
      bool isVisible =
          original && (!has(OMPD_target) || original->variable->storage == ir::Storage::Mapped);
      if (sharing.isLastPrivate(*counter.declaration) || (has(OMPD_simd) && isVisible))
        (leaves.size() == 1 && has(OMPD_simd) ? after : last)
            .emplace_back(ir::Assign{original, counter.finalValue}, body.location);
    }
    ir::append(last, sharing.copyLastValues(counters));
    if (!last.empty())
      ir::appendToLastIteration(workshare, std::move(last));
    workshare.privates = std::move(sharing.privates);
    workshare.reductions = std::move(sharing.reductions);
    return {ir::Stmt(std::move(workshare), body.location)};
  }

  ir::Block lowerSections(DataSharing &sharing) {
    ir::Var number = ir::makeVariable("section", ir::Type::int64());
    ir::Block sections;
    for (const clang::Stmt *stmt : directive.getRawStmt()->children()) {
      const auto *section = dyn_cast<clang::OMPSectionDirective>(stmt);
      ir::Expr isChosen = ir::eq(ir::use(number), ir::int64(std::ssize(sections)));
      sections.emplace_back(ir::If{isChosen, body.collect([&] {
                                     body.statement(section != nullptr ? section->getRawStmt()
                                                                       : stmt);
                                   })});
    }
    ir::Expr total = ir::int64(std::ssize(sections));
    ir::Workshare workshare{.overThreads = true,
                            .reductions = std::move(sharing.reductions),
                            .privates = std::move(sharing.privates),
                            .body = {ir::For{number, ir::int64(0), total, std::move(sections)}}};
    if (ir::Block last = sharing.copyLastValues({}); !last.empty())
      ir::appendToLastIteration(workshare, std::move(last));
    return {ir::Stmt(std::move(workshare), body.location)};
  }

  ir::Block lowerBlock(std::vector<ir::Fork> &forks) {
    DataSharing sharing(body, directive);
    if (has(OMPD_sections))
      return lowerSections(sharing);
    ir::Block code = body.collect([&] { body.statement(directive.getRawStmt()); });
    if (forks.empty()) {
      ir::prepend(code, std::move(sharing.privates));
    } else {
      forks.back().body = std::move(sharing.privates);
      forks.back().reductions = std::move(sharing.reductions);
    }
    if (has(OMPD_critical))
      return {ir::Stmt(ir::Critical{std::move(code)}, body.location)};
    if (has(OMPD_single) || has(OMPD_master) || has(OMPD_masked))
      return {ir::Stmt(ir::Single{std::move(code)}, body.location)};
    return code;
  }

  BodyLowering &body;
  const clang::OMPExecutableDirective &directive;
  llvm::ArrayRef<Directive> leaves;
  llvm::SaveAndRestore<ir::Location> at;
  llvm::SaveAndRestore<std::optional<ir::Level>> level;
  ir::Block after;
  bool sharesAmongThreads = false;
};

/// Makes the parameter through which the host passes a capture.
ir::Var bindCapture(BodyLowering &body, const clang::CapturedStmt::Capture &capture,
                    const clang::FieldDecl &field) {
  clang::SourceLocation where = capture.getLocation();
  if (capture.capturesVariableArrayType()) {
    ir::Var length = ir::makeVariable("length", ir::Type::int64());
    body.arrayLengths[field.getCapturedVLAType()->getSizeExpr()] = ir::use(length);
    return length;
  }
  if (capture.capturesThis()) {
    body.thisPointer = ir::use(ir::makeVariable("self", body.unit.type(field.getType(), where)));
    return body.thisPointer->variable;
  }
  const clang::VarDecl *variable = capture.getCapturedVar();
  clang::QualType written = field.getType().getNonReferenceType();
  ir::Type type = body.unit.type(written, where);
  std::string name = variable->getNameAsString();
  ir::Expr &binding = body.bindings[variable->getCanonicalDecl()];
  if (written->isVariableArrayType()) {
    ir::Var pointer = ir::makeVariable(name, ir::Type::pointer(type));
    binding = ir::deref(ir::use(pointer));
    return pointer;
  }
  binding = ir::use(ir::makeVariable(
      name, type, capture.capturesVariable() ? ir::Storage::Mapped : ir::Storage::Automatic));
  return binding->variable;
}

} // namespace

void lowerDirective(BodyLowering &body, const clang::OMPExecutableDirective &directive) {
  if (const auto *meta = dyn_cast<clang::OMPMetaDirective>(&directive))
    return body.statement(meta->getIfStmt());
  if (clang::isOpenMPTargetExecutionDirective(directive.getDirectiveKind()))
    body.unit.fail(directive.getBeginLoc(),
                   "a 'target' construct cannot stand inside another; "
                   "to keep data on the device, make the outer one 'target data'");
  DirectiveLowering(body, directive).run();
}

ir::Region lowerTargetRegion(BodyLowering &body, const clang::OMPExecutableDirective &target) {
  ir::Region region;
  region.location = body.unit.location(target.getBeginLoc());
  const clang::CapturedStmt *captured = target.getCapturedStmt(OMPD_target);
  for (auto [capture, field] :
       llvm::zip(captured->captures(), captured->getCapturedRecordDecl()->fields()))
    region.parameters.push_back(bindCapture(body, capture, *field));
  region.body = body.collect([&] { DirectiveLowering(body, target).run(); });
  return region;
}

} // namespace aclang::frontend
