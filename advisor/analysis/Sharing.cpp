#include "advisor/analysis/Sharing.h"

#include "ir/analysis/Effects.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::advisor {
namespace {

void addClause(std::vector<std::string> &clauses, const char *name,
               const std::set<std::string> &items) {
  if (!items.empty())
    clauses.push_back(concat(name, "(", llvm::join(items, ", "), ")"));
}

void keepOwnClauses(Loop &loop) {
  std::vector<std::string> dropped;
  for (const frontend::SurveyedLoop::Clause &clause : loop.source.clauses)
    if (clause.name == "reduction" || clause.name == "lastprivate")
      loop.sharing.push_back(clause.text);
    else if (clause.name == "if")
      loop.requests.push_back(concat("(", llvm::StringRef(clause.items.front()).trim().str(), ")"));
    else if (llvm::is_contained({"num_threads", "proc_bind", "simdlen", "aligned"}, clause.name))
      dropped.push_back(clause.text);
  if (!dropped.empty())
    loop.offload.notes.push_back(concat("the variants leave out ", llvm::join(dropped, " "),
                                        ", which tunes it for the host"));
}

} // namespace

std::set<std::string> itemsOf(const frontend::SurveyedLoop &loop, std::string_view clause) {
  std::set<std::string> items;
  for (const frontend::SurveyedLoop::Clause &each : loop.clauses)
    if (each.name == clause)
      items.insert(each.items.begin(), each.items.end());
  return items;
}

std::set<std::string> copiedArrays(const frontend::SurveyedLoop &loop) {
  std::set<std::string> listed = itemsOf(loop, "firstprivate");
  std::set<std::string> copied;
  const ir::HostLoop &code = loop.code.loop;
  for (auto [parameter, name] : llvm::zip(code.module.regions.front().parameters, code.names))
    if (listed.contains(name.text) && name.isObject() && !parameter->type.isScalar())
      copied.insert(name.text);
  return copied;
}

void findSharing(Loop &loop) {
  const frontend::SurveyedLoop &source = loop.source;
  const ir::HostData &data = loop.offload.data;
  const ir::Region &written = source.code.loop.module.regions.front();
  ir::Effects asWritten = ir::effectsOf(written.body);
  ir::Effects asAnalysed = ir::effectsOf(data.region.body);
  std::set<std::string> privates;
  std::set<std::string> copies;
  for (auto [parameter, name] : llvm::zip(written.parameters, source.code.loop.names)) {
    bool isOwn = source.threadsOwn.contains(name.text);
    if (isOwn && !source.dead.contains(name.text))
      throw ir::UserError(
          {}, concat("each thread of its 'parallel' construct has its own '", name.text, "'"));
    if (!source.dead.contains(name.text) || !asWritten.mayChange(parameter))
      continue;
    if (!asAnalysed.mentioned.contains(parameter))
      privates.insert(name.text);
    else if (isOwn)
      copies.insert(name.text);
  }
  for (const frontend::SurveyedLoop::Level &level : source.nest)
    if (!level.declaresCounter && !level.counter.empty() &&
        llvm::none_of(data.results, [&](auto &result) { return result->name == level.counter; }))
      privates.insert(level.counter);
  for (const char *clause : {"private", "firstprivate", "lastprivate", "reduction", "shared"})
    for (const std::string &item : itemsOf(source, clause))
      if (clause != std::string_view("shared") || !privates.contains(item)) {
        privates.erase(item);
        copies.erase(item);
      }
  addClause(loop.addedSharing, "private", privates);
  addClause(loop.addedSharing, "firstprivate", copies);

  privates.merge(itemsOf(source, "private"));
  copies.merge(itemsOf(source, "firstprivate"));
  // On `target`, the clause would pass the host's address.
  for (const Mapped &mapped : loop.offload.maps)
    copies.erase(mapped.name);
  addClause(loop.sharing, "firstprivate", copies);
  keepOwnClauses(loop);
  loop.innerSharing = loop.sharing;
  addClause(loop.sharing, "private", privates);
  privates.erase(source.nest.front().counter);
  addClause(loop.innerSharing, "private", privates);
}

} // namespace aclang::advisor
