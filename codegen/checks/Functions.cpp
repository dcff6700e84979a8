#include "codegen/checks/Functions.h"

#include "image/Checks.h"
#include "ir/Build.h"
#include "ir/Loops.h"

namespace aclang::codegen::checks {
using namespace ir;
using namespace image::checks;

namespace {

constexpr const char *lookUp = "check.look_up";

struct Definition {
  Definition(const char *name, Type result) : function{.name = name, .result = std::move(result)} {}

  Expr number(const char *name) { return parameter(name, Type::int64()); }
  Expr words(const char *name) { return parameter(name, Type::pointer(Type::int64())); }
  Expr parameter(const char *name, const Type &type) {
    return use(function.parameters.emplace_back(makeVariable(name, type)));
  }
  Expr local(const char *name, const Expr &value) {
    Var variable = makeVariable(name, value->type);
    add(Decl{variable, value});
    return use(variable);
  }
  void add(Stmt stmt) { function.body.push_back(std::move(stmt)); }

  Function function;
};

Expr wordOf(const Expr &structs, const Expr &number, int64_t bytes, int64_t offset) {
  constexpr int64_t word = sizeof(uint64_t);
  return index(structs, plus(times(number, bytes / word), offset / word));
}

Expr entryOf(const Expr &table, const Expr &number, int64_t offset) {
  return wordOf(table, number, sizeof(TableEntry), offset);
}

Expr is(const Expr &touch, Touch kind) { return eq(touch, int64(static_cast<int64_t>(kind))); }

Expr has(const Expr &states, State state) {
  return ne(binary(Op::BitAnd, states, int64(state)), int64(0));
}

/// Those with which `admit` and `admitAnywhere` both start.
std::array<Expr, 6> addAccessParameters(Definition &made) {
  return {made.words("report"), made.number("access"), made.number("touch"),
          made.number("size"),  made.number("origin"), made.number("offset")};
}

Function defineAdmit() {
  Definition made(admit, Type::boolean());
  auto [report, access, touch, size, origin, offset] = addAccessParameters(made);
  Expr first = made.number("first");
  Expr end = made.number("end");
  Expr states = made.parameter("states", Type::pointer(Type::byte()));

  Expr some = made.local("some", int64(Current));
  Expr every = made.local("every", int64(Unsent | Stale));
  Stmt scan =
      forRange("at", sub(offset, first), add(sub(offset, first), size), [&](const Expr &at) {
        Block body;
        Expr state = let(body, "state", toInt64(index(states, at)));
        body.emplace_back(Assign{some, binary(Op::BitOr, some, state)});
        body.emplace_back(Assign{every, binary(Op::BitAnd, every, state)});
        body.emplace_back(If{both(is(touch, Touch::Write), ne(state, int64(Unmapped))),
                             {Assign{index(states, at), integer(Type::byte(), Current)}}});
        return body;
      });
  made.add(If{either(lt(offset, first), lt(sub(end, size), offset)),
              {Assign{some, int64(Unmapped)}},
              {If{cast(Type::boolean(), states), {scan}}}});
  Expr isOutside = made.local("is_outside", has(some, Unmapped));
  Expr found = made.local("found", select(both(is(touch, Touch::Copy), negation(isOutside)),
                                          binary(Op::BitAnd, every, some), some));
  made.add(If{is(touch, Touch::CopyByte),
              {Assign{found, binary(Op::BitAnd, found, int64(Stale | Unmapped))}}});
  made.add(If{both(negation(isOutside), either(is(touch, Touch::Write), eq(found, int64(Current)))),
              {Return{boolean(true)}}});

  Expr slot = made.local(
      "slot", select(isOutside, int64(0), plus(rem(access, int64(findingSlots - 1)), 1)));
  auto field = [&](int64_t at) { return wordOf(report, slot, sizeof(Finding), at); };
  Type word = Type::integer(32, false);
  Var holder = makeVariable("holder", word);
  Expr isFree = eq(use(holder), integer(word, 0));
  made.add(Atomic{deref(cast(Type::pointer(word), addressOf(field(offsetof(Finding, access))))),
                  holder, select(isFree, cast(word, plus(access, 1)), use(holder))});
  made.add(If{isFree,
              {Assign{field(offsetof(Finding, state)), found},
               Assign{field(offsetof(Finding, origin)), origin},
               Assign{field(offsetof(Finding, offset)), offset}}});
  made.add(Return{negation(isOutside)});
  return made.function;
}

/// The number of the last entry that starts at or before an address, or else of the first.
Function defineLookUp() {
  Definition made(lookUp, Type::int64());
  Expr address = made.number("address");
  Expr table = made.words("table");
  Expr high = made.number("high");
  Expr low = made.local("low", int64(0));
  Block halve;
  Expr middle = let(halve, "middle", binary(Op::Shr, add(low, high), int64(1)));
  halve.emplace_back(If{le(entryOf(table, middle, offsetof(TableEntry, begin)), address),
                        {Assign{low, middle}},
                        {Assign{high, middle}}});
  made.add(While{lt(plus(low, 1), high), std::move(halve)});
  made.add(Return{low});
  return made.function;
}

/// Adds the last two parameters, and gives the fields of the entry for an address.
std::array<Expr, 3> findEntry(Definition &made, const Expr &address) {
  Expr table = made.words("table");
  Expr tableSize = made.number("table_size");
  made.add(If{lt(tableSize, int64(0)), {Return{boolean(true)}}});
  Expr entry = made.local("entry", int64(0));
  made.add(Call{lookUp, entry, {address, table, tableSize}});
  return {entryOf(table, entry, offsetof(TableEntry, begin)),
          entryOf(table, entry, offsetof(TableEntry, end)),
          entryOf(table, entry, offsetof(TableEntry, states))};
}

Function defineAdmitAnywhere() {
  Definition made(admitAnywhere, Type::boolean());
  auto [report, access, touch, size, origin, offset] = addAccessParameters(made);
  auto [begin, end, states] = findEntry(made, add(origin, offset));
  Expr result = made.local("result", boolean(false));
  made.add(Call{admit,
                result,
                {report, access, touch, size, origin, offset, sub(begin, origin), sub(end, origin),
                 cast(Type::pointer(Type::byte()), states)}});
  made.add(Return{result});
  return made.function;
}

Function defineIsClean() {
  Definition made(isClean, Type::boolean());
  Expr low = made.number("low");
  Expr high = made.number("high");
  auto [begin, end, states] = findEntry(made, low);
  made.add(Return{both(eq(states, int64(0)), both(le(begin, low), le(high, end)))});
  return made.function;
}

} // namespace

void addCheckFunctions(Functions &functions) {
  for (const Function &function :
       {defineAdmit(), defineLookUp(), defineAdmitAnywhere(), defineIsClean()})
    functions[function.name] = function;
}

} // namespace aclang::codegen::checks
