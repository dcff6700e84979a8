#include "ir/passes/ApplyThreadSettings.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"

#include <limits>

namespace aclang::ir {
namespace {

struct Settings {
  /// Null if nothing sets it or asks for it, which leaves the choice to each class of device.
  Expr threads;
  Expr limit;
  bool isInFork = false;
  int64_t level = 0;
  Expr outerNumber = int64(0);
  Expr outerCount = int64(1);
};

bool asks(const Block &block, Op query) {
  return containsExpr(block, [&](const Expr &expr) { return expr->is(query); });
}

template <class Code> bool setsThreads(const Code &code) {
  bool found = false;
  walk(code,
       [&](const Stmt &stmt) { found |= stmt.is<Configure>() && stmt.as<Configure>()->threads; });
  return found;
}

/// A task puts the setting back in case a call changes it. Where none does, that must not count as
/// a setting, which would take the choice away from the device.
void dropIdleRestores(Block &block) {
  // The variables that still hold the setting. The program's own get it through a cast to `int`.
  std::map<Var, Decl *> saved;
  for (Stmt &stmt : block) {
    forEachBlock(stmt, [](Block &inner) { dropIdleRestores(inner); });
    auto *decl = stmt.as<Decl>();
    auto *configure = stmt.as<Configure>();
    if (decl != nullptr && decl->init && decl->init->is(Op::MaxThreads)) {
      saved[decl->variable] = decl;
    } else if (configure != nullptr && configure->threads &&
               saved.contains(configure->threads->variable)) {
      saved.extract(configure->threads->variable).mapped()->init = nullptr;
      configure->threads = nullptr;
    } else if (!saved.empty() && setsThreads(stmt)) {
      saved.clear();
    }
  }
}

Expr answer(const Expr &query, const Settings &settings) {
  switch (query->op) {
  case Op::MaxThreads:
    return settings.limit ? minimum(settings.threads, settings.limit) : settings.threads;
  case Op::NestingLevel:
    return int64(settings.level);
  case Op::OuterThreadNumber:
    return settings.outerNumber;
  case Op::OuterThreadCount:
    return settings.outerCount;
  case Op::ThreadLimit:
    if (settings.isInFork)
      return nullptr;
    return settings.limit ? settings.limit : int64(std::numeric_limits<int32_t>::max());
  default:
    return nullptr;
  }
}

void applyTo(Block &block, Settings &settings);

void applyTo(Fork &fork, Settings settings) {
  if (!fork.threadLimit)
    fork.threadLimit = settings.limit;
  settings.limit = fork.threadLimit;
  settings.isInFork = true;
  Block prologue;
  if (fork.level == Level::Threads && !fork.count)
    fork.count = settings.threads;
  if (fork.level == Level::Threads && ++settings.level == 1) {
    if (asks(fork.body, Op::OuterThreadNumber))
      settings.outerNumber = let(prologue, "outer_thread", query(Op::ThreadNumber));
    if (asks(fork.body, Op::OuterThreadCount))
      settings.outerCount = let(prologue, "outer_threads", query(Op::ThreadCount));
  }
  if (setsThreads(fork.body))
    settings.threads = let(prologue, "max_threads", settings.threads);
  applyTo(fork.body, settings);
  prepend(fork.body, std::move(prologue));
}

void applyTo(Block &block, Settings &settings) {
  Block out;
  for (Stmt &stmt : block) {
    forEachExpr(stmt, [&](Expr &expr) {
      expr = rewrite(expr, [&](const Expr &node) { return answer(node, settings); });
    });
    if (const auto *configure = stmt.as<Configure>()) {
      if (configure->threads)
        out.emplace_back(Assign{settings.threads, maximum(configure->threads, int64(1))});
      if (configure->threadLimit)
        settings.limit = configure->threadLimit;
      continue;
    }
    if (auto *fork = stmt.as<Fork>())
      applyTo(*fork, settings);
    else
      forEachBlock(stmt, [&](Block &inner) { applyTo(inner, settings); });
    out.push_back(std::move(stmt));
  }
  block = std::move(out);
}

} // namespace

void applyThreadSettings(Block &body) {
  dropIdleRestores(body);
  Block prologue;
  Settings settings;
  if (setsThreads(body) || asks(body, Op::MaxThreads))
    settings.threads = let(prologue, "max_threads", query(Op::ComputeUnits));
  applyTo(body, settings);
  prepend(body, std::move(prologue));
}

} // namespace aclang::ir
