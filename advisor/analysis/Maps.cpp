#include "advisor/analysis/Maps.h"

#include "advisor/analysis/Sharing.h"
#include "driver/HostRegions.h"
#include "ir/Build.h"
#include "polyhedral/regions/Conditions.h"

#include <llvm/ADT/STLExtras.h>

#include <span>

namespace aclang::advisor {
namespace {

using Operand = ir::HostData::Operand;

[[noreturn]] void refuse(const std::string &cause) { throw ir::UserError({}, cause); }

class MapFinder {
public:
  MapFinder(const frontend::SurveyedCode &code, const Options &options,
            const frontend::SurveyedScope *scope = nullptr)
      : code(code), options(options), scope(scope), offload{driver::describeHostData(code.loop)} {}

  Offload run(const std::set<std::string> &copied) try {
    if (!data.compared.empty())
      refuse("it compares pointers, which 'map' clauses would move apart");
    for (const Operand &operand : data.operands)
      if (!copied.contains(operand.name.text))
        addOperand(operand);
    if (scope != nullptr) {
      for (const std::set<std::string> &group : scope->swapped)
        shareSections(group);
      for (auto [mapped, operand] : llvm::zip(offload.maps, operands))
        if (scope->writesExposedScalars || (scope->readsExposedScalars && mapped.isFetched))
          ruleOutScalar(mapped, *operand);
    }
    for (auto [mapped, operand] : llvm::zip(offload.maps, operands))
      spell(mapped, *operand);
    if (!options.assumesRestrict) {
      testOverlaps();
      testReferences();
    }
    for (const ir::FixedValue &fixed : data.fixed)
      if (fixed.base)
        addMember(fixed);
    offload.conditions = conditions.list();
    return std::move(offload);
  } catch (const polyhedral::NotModelled &cause) {
    refuse("its sections cannot be written down: " + cause.reason);
  }

private:
  static void requireName(const ir::HostName &name) {
    if (!name.vector.empty())
      refuse(concat("no 'map' clause serves the std::vector '", name.vector,
                    "'; give the loop a pointer to its data, or use --emit=openmp"));
    if (name.isHidden)
      refuse("it reaches data that no 'map' clause can name; --emit=openmp may take it");
  }

  void addOperand(const Operand &operand) {
    const ir::HostName &name = operand.name;
    requireName(name);
    operands.push_back(&operand);
    Mapped &mapped = offload.maps.emplace_back(Mapped{name.text, true, operand.writes});
    const std::optional<ir::Section> &section = operand.section;
    bool isSure = section && operand.extent.isCertain;
    auto declared = code.declaredLengths.find(name.text);
    if (auto given = options.lengths.find(name.text); given != options.lengths.end()) {
      mapped.length = given->second;
    } else if (name.isObject() && !(isSure && section->assumptions.empty())) {
      if (const ir::Var &variable = operand.parameter; variable->storage == ir::Storage::Mapped)
        mapped.bytes = ir::int64(static_cast<int64_t>(variable->type.size()));
    } else if (section) {
      useSection(mapped, operand, *section);
      if (!isSure && declared != code.declaredLengths.end())
        offload.pointerTests.push_back(
            concat(bound(simplified(ir::add(mapped.first, mapped.count))), " <= (",
                   declared->second, ")"));
    } else if (declared != code.declaredLengths.end()) {
      mapped.length = declared->second;
      offload.notes.push_back(
          concat("'", name.text,
                 "' is taken to be as long as it is declared; --length gives another length"));
    } else if (name.text == "this") {
      refuse("how much it uses of its own object is not known; give the loop local pointers");
    } else {
      refuse(concat("how much it uses of '", name.text, "' is not known; give --length ", name.text,
                    "=COUNT"));
    }
    if (!isSure && !name.isObject() && name.text != "this")
      offload.pointerTests.push_back(name.text + " != 0");
  }

  void useSection(Mapped &mapped, const Operand &operand, const ir::Section &section) {
    mapped.first = section.first;
    mapped.count = section.count;
    mapped.isSent = !operand.isFilled();
    for (const ir::Expr &condition :
         llvm::concat<const ir::Expr>(section.needs, section.assumptions))
      conditions.add(condition);
    if (!operand.extent.isCertain)
      offload.notes.push_back(concat("'", mapped.name,
                                     "' is taken to be as long as if each "
                                     "conditional access happened; --length gives another length"));
  }

  ir::Expr simplified(const ir::Expr &value) { return conditions.write(conditions.read(value)); }

  void shareSections(const std::set<std::string> &swapped) {
    std::vector<Mapped *> sharers;
    for (Mapped &mapped : offload.maps)
      if (swapped.contains(mapped.name))
        sharers.push_back(&mapped);
    ir::Expr first;
    ir::Expr end;
    for (const Mapped *mapped : sharers) {
      if (!mapped->count)
        refuse(concat("the swapped pointer '", mapped->name, "' has no known section"));
      ir::Expr own = ir::add(mapped->first, mapped->count);
      first = first ? simplified(ir::minimum(first, mapped->first)) : mapped->first;
      end = end ? simplified(ir::maximum(end, own)) : own;
    }
    for (Mapped *mapped : sharers)
      *mapped = {mapped->name, true, true, first, simplified(ir::sub(end, first))};
  }

  [[noreturn]] static void refuseForScalar(const ir::HostName &pointer) {
    refuse(
        concat("'", pointer.text, "' may lead to a variable that the host uses between the loops"));
  }

  /// A section that is longer than a scalar is none of those that the host uses between the loops.
  void ruleOutScalar(const Mapped &mapped, const Operand &operand) {
    constexpr int64_t largestScalar = 32;
    const ir::HostName &name = operand.name;
    if (name.isObject() || name.hasRows || !name.elementBytes ||
        operand.parameter->type.element().isRecord())
      return;
    int64_t most = ir::constantOf(name.elementBytes) == 1 ? largestScalar : 1;
    if (!mapped.count)
      return offload.pointerTests.push_back(concat("(", mapped.length, ") > ", most));
    ir::Expr count = simplified(mapped.count);
    if (ir::constantOf(count).value_or(most + 1) <= most)
      refuseForScalar(name);
    conditions.add(ir::lt(ir::int64(most), ir::toInt64(count)));
  }

  std::string bound(const ir::Expr &value) const {
    std::string text = data.text.of(value);
    return value->is(ir::Op::Select) || text.find('?') != std::string::npos ? "(" + text + ")"
                                                                            : text;
  }

  /// Stock Clang fails on a `?:` in a section of a `target data` that has an `if` clause.
  std::string plainBound(const ir::Expr &value) {
    std::string text = bound(value);
    if (scope == nullptr || text.find('?') == std::string::npos)
      return text;
    std::string name = concat("aclang_bound_", offload.definitions.size() + 1);
    offload.definitions.push_back(concat("const long ", name, " = ", data.text.of(value), ";"));
    return name;
  }

  void spell(Mapped &mapped, const Operand &operand) {
    mapped.text = mapped.name;
    if (mapped.count) {
      mapped.text += "[" + plainBound(mapped.first);
      mapped.text += ":" + plainBound(mapped.count) + "]";
      mapped.bytes = ir::mul(ir::toInt64(mapped.count), operand.name.elementBytes);
    } else if (!mapped.length.empty()) {
      mapped.text += concat("[0:", mapped.length, "]");
    }
  }

  /// The addresses of its first byte and of the one past its last.
  std::pair<std::string, std::string> edgesOf(const Mapped &mapped) {
    auto at = [&](const std::string &element) {
      return element == "0" ? "(char *)" + mapped.name
                            : concat("(char *)&", mapped.name, "[", element, "]");
    };
    if (mapped.count)
      return {at(data.text.of(mapped.first)),
              at(data.text.of(simplified(ir::add(mapped.first, mapped.count))))};
    if (!mapped.length.empty())
      return {at("0"), at(mapped.length)};
    return {"(char *)&" + mapped.name, concat("(char *)(&", mapped.name, " + 1)")};
  }

  std::string areApart(const Mapped &a, const Mapped &b, bool mayBeSame) {
    auto [aBegin, aEnd] = edgesOf(a);
    auto [bBegin, bEnd] = edgesOf(b);
    return concat(
        "(", aEnd, " <= ", bBegin, " || ", bEnd, " <= ", aBegin,
        mayBeSame ? concat(" || (", aBegin, " == ", bBegin, " && ", aEnd, " == ", bEnd, ")") : "",
        ")");
  }

  void testOverlaps() {
    auto isOwnObject = [](const ir::HostName &name) {
      return name.isObject() && !name.isReference;
    };
    size_t known = offload.pointerTests.size();
    for (size_t i = 0; i < operands.size(); ++i)
      for (size_t j = 0; j < i; ++j) {
        const ir::HostName &a = operands[j]->name;
        const ir::HostName &b = operands[i]->name;
        // `restrict` is no help: it allows sections that are only read, or that interleave.
        if (isOwnObject(a) && isOwnObject(b))
          continue;
        // Even sections that are only read must not overlap in part.
        bool mayBeSame = !offload.maps[i].isFetched && !offload.maps[j].isFetched;
        offload.pointerTests.push_back(areApart(offload.maps[j], offload.maps[i], mayBeSame));
      }
    if (offload.pointerTests.size() > known)
      offload.notes.emplace_back("the directive tests that the arrays do not overlap; "
                                 "--assume-restrict leaves that out");
  }

  /// A reference whose value is read once may name an element of one of the arrays.
  void testReferences() {
    std::set<std::string> tested;
    for (const ir::FixedValue &fixed : data.fixed) {
      const ir::HostName *base = fixed.base ? &data.text.nameOf(fixed.base) : nullptr;
      if (base == nullptr || !base->isReference || !base->isObject() || isMapped(base->text))
        continue;
      bool isScalar = data.text.nameOf(fixed.parameter).text == base->text;
      if ((isScalar && (!fixed.mayBeStored || fixed.parameter->type.isPointer())) ||
          !tested.insert(base->text).second)
        continue;
      for (const Mapped &mapped : std::span(offload.maps).first(operands.size()))
        offload.pointerTests.push_back(areApart({base->text}, mapped, false));
      // As `firstprivate` it would be a copy on the host too, where the loop runs if they do meet.
      if (isScalar && scope == nullptr)
        offload.maps.push_back({.name = base->text, .bytes = ir::int64(0), .text = base->text});
    }
  }

  bool isMapped(const std::string &name) const {
    return llvm::is_contained(llvm::map_range(offload.maps, std::mem_fn(&Mapped::name)), name);
  }

  void addMember(const ir::FixedValue &fixed) {
    const ir::HostName &base = data.text.nameOf(fixed.base);
    const ir::HostName &name = data.text.nameOf(fixed.parameter);
    if (scope != nullptr && scope->writesExposedScalars && !base.isArray &&
        (base.isReference || !base.isAddress) && !fixed.base->type.element().isRecord())
      refuseForScalar(base);
    if (name.text == base.text)
      return;
    requireName(name);
    bool isNested = llvm::any_of(data.fixed, [&](const ir::FixedValue &outer) {
      return outer.parameter == fixed.base && outer.base &&
             data.text.nameOf(outer.base).text != base.text;
    });
    if (isNested)
      refuse(concat("it reaches '", name.text,
                    "' through several pointers; give the loop a local copy"));
    // Stock Clang cannot map a struct's scalars beside a section of one of its pointers.
    bool isDirect = name.text.starts_with(base.text + (base.isObject() ? "." : "->"));
    if (isMapped(name.text) || isMapped(base.text))
      return;
    if (isDirect)
      offload.maps.insert(offload.maps.begin(),
                          {.name = base.text,
                           .bytes = ir::int64(0),
                           .text = base.text + (base.isObject() ? "" : "[0:1]")});
    else
      offload.maps.push_back({.name = name.text, .bytes = ir::int64(0), .text = name.text});
  }

  const frontend::SurveyedCode &code;
  const Options &options;
  const frontend::SurveyedScope *scope;
  Offload offload;
  const ir::HostData &data = offload.data;
  /// By map.
  std::vector<const Operand *> operands;
  polyhedral::Conditions conditions;
};

} // namespace

Offload inferMaps(const frontend::SurveyedLoop &loop, const Options &options) {
  return MapFinder(loop.code, options).run(copiedArrays(loop));
}

Offload inferMaps(const frontend::SurveyedScope &scope, const Options &options) {
  return MapFinder(scope.code, options, &scope).run({});
}

} // namespace aclang::advisor
