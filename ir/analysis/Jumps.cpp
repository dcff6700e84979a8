#include "ir/analysis/Jumps.h"

#include "ir/Walk.h"

#include <algorithm>
#include <atomic>
#include <span>

namespace aclang::ir {
namespace {

struct Enclosure {
  bool loop = false;
  bool choice = false;
};

/// Visits every statement with the loops and switches that lie between it and the root.
template <class Statement, class Visit>
void walkEnclosed(Statement &stmt, Enclosure enclosure, const Visit &visit) {
  visit(stmt, enclosure);
  enclosure.loop |= stmt.template is<For, While, Tasks>();
  enclosure.choice |= stmt.template is<Switch>();
  using Inner = std::conditional_t<std::is_const_v<Statement>, const Block, Block>;
  forEachBlock(stmt, [&](Inner &block) {
    for (Statement &inner : block)
      walkEnclosed(inner, enclosure, visit);
  });
}

Exits exitsOfAll(std::span<const Stmt> code) {
  Exits exits;
  std::set<std::string> defined;
  for (const Stmt &root : code)
    walkEnclosed(root, {}, [&](const Stmt &stmt, Enclosure enclosure) {
      exits.breaks |= stmt.is<Break>() && !enclosure.loop && !enclosure.choice;
      exits.continues |= stmt.is<Continue>() && !enclosure.loop;
      exits.returns |= stmt.is<Return>();
      if (const auto *jump = stmt.as<Goto>())
        exits.labels.insert(jump->label);
      if (const auto *label = stmt.as<Label>())
        defined.insert(label->name);
    });
  std::erase_if(exits.labels, [&](const std::string &name) { return defined.contains(name); });
  return exits;
}

bool onlyJumpsOnwards(const Block &block, std::set<std::string> &ahead) {
  for (const Stmt &stmt : block)
    if (const auto *label = stmt.as<Label>())
      ahead.insert(label->name);
  bool holds = true;
  for (const Stmt &stmt : block) {
    if (const auto *label = stmt.as<Label>())
      ahead.erase(label->name);
    if (const auto *jump = stmt.as<Goto>())
      holds &= ahead.contains(jump->label);
    forEachBlock(stmt, [&](const Block &inner) { holds &= onlyJumpsOnwards(inner, ahead); });
  }
  return holds;
}

} // namespace

bool onlyJumpsOnwards(const Block &body) {
  std::set<std::string> ahead;
  return onlyJumpsOnwards(body, ahead);
}

Exits exitsOf(const Block &block) { return exitsOfAll(block); }
Exits exitsOf(const Stmt &stmt) { return exitsOfAll({&stmt, 1}); }

bool isEnteredByJump(const Stmt &stmt, const Block &whole) {
  bool hasForeignCase = false;
  std::set<std::string> labels;
  walkEnclosed(stmt, {}, [&](const Stmt &inner, Enclosure enclosure) {
    hasForeignCase |= inner.is<Case>() && !enclosure.choice;
    if (const auto *label = inner.as<Label>())
      labels.insert(label->name);
  });
  if (hasForeignCase || labels.empty())
    return hasForeignCase;
  auto countJumps = [&](const auto &code) {
    size_t jumps = 0;
    walk(code, [&](const Stmt &inner) {
      if (const auto *jump = inner.as<Goto>())
        jumps += labels.count(jump->label);
    });
    return jumps;
  };
  return countJumps(whole) > countJumps(stmt);
}

std::string freshLabel(std::string_view stem) {
  static std::atomic<unsigned> made;
  return concat(stem.substr(0, stem.find('.')), ".", ++made);
}

void renameLabels(Block &block) {
  std::map<std::string, std::string> names;
  auto rename = [&](std::string &name) {
    name = names.try_emplace(name, freshLabel(name)).first->second;
  };
  walk(block, [&](Stmt &stmt) {
    if (auto *label = stmt.as<Label>())
      rename(label->name);
    if (auto *jump = stmt.as<Goto>())
      rename(jump->label);
  });
}

void appendToIteration(Block &body, Block last) {
  if (last.empty())
    return;
  if (exitsOf(body).continues) {
    std::string label = freshLabel("next");
    for (Stmt &root : body)
      walkEnclosed(root, {}, [&](Stmt &stmt, Enclosure enclosure) {
        if (stmt.is<Continue>() && !enclosure.loop)
          stmt.node = Goto{label};
      });
    body.emplace_back(Label{label});
  }
  append(body, std::move(last));
}

} // namespace aclang::ir
