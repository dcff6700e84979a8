#include "codegen/checks/Windows.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"

namespace aclang::codegen::checks {
using namespace ir;
using namespace image::checks;
using image::checks::Field;

namespace {

/// As in `grid.rows[]`.
std::string spell(const Expr &expr) {
  if (expr->variable)
    return expr->variable->name;
  if (expr->is(Op::Member))
    return concat(spell(expr->operands[0]), ".",
                  expr->operands[0]->type.record().fields[expr->integer].name);
  if (expr->is(Op::Index))
    return spell(expr->operands[0]) + (isConstant(expr->operands[1], 0) ? "" : "[]");
  if (expr->is(Op::AddressOf) && basePointer(expr->operands[0]))
    return spell(basePointer(expr->operands[0]));
  return expr->operands.empty() ? "a pointer" : spell(expr->operands[expr->is(Op::Select) ? 1 : 0]);
}

/// Whether the place lies in the one object that a variable points to, and no array is that.
bool isInSingleObject(const Expr &place, const Expr &holder) {
  if (place->is(Op::Index) && same(place->operands[0], holder))
    return isConstant(place->operands[1], 0) && !place->type.isArray();
  return !place->variable && place->isPlace() && isInSingleObject(place->operands[0], holder);
}

Expr sizeOf(const Type &type) { return int64(static_cast<int64_t>(type.size())); }

Expr areMapped(const Expr &states) {
  constexpr int64_t inEachByte = 0x0101010101010101;
  return eq(binary(Op::BitAnd, states, integer(states->type, Unmapped * inEachByte)),
            integer(states->type, 0));
}

Expr addressAt(const For &loop, const LinearAccesses::Span &span, const Expr &counter) {
  return toInt64(substitute(span.address, {{loop.counter, counter}}));
}

} // namespace

Expr Windows::ask(Field field, const Var &root) {
  static const std::map<Field, std::pair<const char *, Type>> fields = {
      {Field::First, {"first", Type::int64()}},
      {Field::End, {"end", Type::int64()}},
      {Field::States, {"states", Type::pointer(Type::byte())}},
      {Field::Report, {"report", Type::pointer(Type::int64())}},
      {Field::Table, {"table", Type::pointer(Type::int64())}},
      {Field::TableSize, {"table_size", Type::int64()}}};
  const auto &[name, type] = fields.at(field);
  Expr &answer = answers[{field, root}];
  if (!answer)
    answer = let(inPlan, concat(root ? root->name : "check", "_", name),
                 watched(type, static_cast<int64_t>(field),
                         root ? use(root) : integer(Type::pointer(Type::byte()), 0)));
  return answer;
}

const Windows::Window *Windows::windowOf(const Expr &place) {
  Var root = roots.onlyRootOf(basePointer(place));
  if (!root)
    return nullptr;
  if (!windows.contains(root))
    windows[root] = {let(prologue, root->name + "_start", toInt64(use(root))),
                     let(inPlan, root->name + "_origin", toInt64(use(root))),
                     ask(Field::First, root), ask(Field::End, root), ask(Field::States, root)};
  return &windows[root];
}

Expr Windows::describe(const Expr &place, Touch touch, const Location &location) {
  Var root = roots.onlyRootOf(basePointer(place));
  Expr holder = root ? use(root) : basePointer(place);
  Access access{location ? *location.file : "", location.line, spell(place), 0,
                touch == Touch::Write};
  if (!isInSingleObject(place, holder)) {
    const Type &element = holder->type.element().withoutArrays();
    access.name = spell(holder);
    access.elementBytes = (element.isVoid() ? place->type : element).size();
  }
  accesses.push_back(std::move(access));
  return int64(std::ssize(accesses) - 1);
}

/// A number's states are as aligned as it is, and so are one number too.
Expr Windows::statesOf(const Window &window, const Expr &offset, const Type &type) {
  Type word = Type::integer(type.isScalar() ? 8 * type.size() : 8, false);
  return deref(cast(Type::pointer(word), advance(window.states, sub(offset, window.first))));
}

Block Windows::testQuickly(const Window &window, const Expr &offset, const Type &type, Touch touch,
                           const Expr &passes) {
  Block code = {
      Assign{passes, both(le(window.first, offset), le(offset, sub(window.end, sizeOf(type))))}};
  Block look;
  Expr states = statesOf(window, offset, type);
  Expr none = integer(states->type, Current);
  if (!type.isScalar()) {
    look = {Assign{passes, boolean(false)}};
  } else if (touch == Touch::Write) {
    Expr old = let(look, "old", states);
    look.emplace_back(Assign{passes, areMapped(old)});
    look.emplace_back(If{both(passes, ne(old, none)), {Assign{states, none}}});
  } else {
    look = {Assign{passes, eq(states, none)}};
  }
  code.emplace_back(If{both(passes, cast(Type::boolean(), window.states)), std::move(look)});
  return code;
}

Block Windows::test(const Expr &original, const Expr &base, const Expr &pointer, Touch touch,
                    const Location &location) {
  const Type &type = original->type;
  const Window *window = windowOf(original);
  if (Var root = roots.onlyRootOf(basePointer(original));
      touch == Touch::CopyByte && root && root->type.element().isNumber())
    touch = Touch::Read;
  Block code;
  Expr offset = let(code, "offset", sub(toInt64(pointer), window ? window->start : toInt64(base)));
  Var passes = makeVariable("passes", Type::boolean());
  code.emplace_back(Decl{passes, boolean(false)});
  Call call{window != nullptr ? admit : admitAnywhere,
            use(passes),
            {ask(Field::Report), describe(original, touch, location),
             int64(static_cast<int64_t>(touch)), sizeOf(type)}};
  std::vector<Expr> &arguments = call.arguments;
  if (window != nullptr) {
    append(code, testQuickly(*window, offset, type, touch, use(passes)));
    arguments.insert(arguments.end(),
                     {window->origin, offset, window->first, window->end, window->states});
  } else {
    arguments.insert(arguments.end(),
                     {toInt64(base), offset, ask(Field::Table), ask(Field::TableSize)});
  }

  // A kernel with barriers goes on after it has failed.
  Block stop;
  constexpr int64_t findingWords = findingSlots * sizeof(Finding) / sizeof(uint64_t);
  if (type.size() <= spareBytes)
    stop.emplace_back(
        Assign{pointer, cast(pointer->type, advance(ask(Field::Report), int64(findingWords)))});
  stop.emplace_back(Fail{"this access is outside the data on the device"}, location);
  code.emplace_back(
      If{negation(use(passes)), {std::move(call), If{negation(use(passes)), std::move(stop)}}});
  return code;
}

/// What the loop fills is marked as current before it runs.
Block Windows::scanStates(const Window &window, const For &loop, const LinearAccesses::Span &span,
                          const Expr &isSafe) {
  if (!span.place->type.isScalar())
    return {Assign{isSafe, boolean(false)}};
  auto statesAt = [&](const Expr &counter) {
    return statesOf(window, sub(addressAt(loop, span, counter), window.start), span.place->type);
  };
  auto forEachState = [&](const Expr &holds, const std::function<Assign(const Expr &)> &update) {
    Var each = makeVariable("each", loop.counter->type);
    Expr end = mentions(span.address, loop.counter) ? loop.end : plus(loop.begin, 1);
    return If{holds, {For{each, loop.begin, end, {update(statesAt(use(each)))}}}};
  };
  Expr first = statesAt(loop.begin);
  Expr all = use(makeVariable("all_states", first->type));
  Expr none = integer(all->type, Current);
  Expr passes = span.isFilled ? areMapped(all) : eq(all, none);
  Block code = {
      Decl{all->variable, first},
      forEachState(passes,
                   [&](const Expr &states) { return Assign{all, binary(Op::BitOr, all, states)}; }),
      Assign{isSafe, passes}};
  if (span.isFilled)
    code.emplace_back(forEachState(both(isSafe, ne(all, none)),
                                   [&](const Expr &states) { return Assign{states, none}; }));
  return code;
}

Block Windows::testRange(const For &loop, const LinearAccesses::Span &span, const Expr &isSafe) {
  Block code;
  Expr one = let(code, "one", addressAt(loop, span, loop.begin));
  Expr other = let(code, "other", addressAt(loop, span, plus(loop.end, -1)));
  Expr low = let(code, "low", minimum(one, other));
  Expr high = let(code, "high", add(maximum(one, other), sizeOf(span.place->type)));
  if (const Window *window = windowOf(span.place)) {
    code.emplace_back(Assign{isSafe, both(le(window->first, sub(low, window->start)),
                                          le(sub(high, window->start), window->end))});
    code.emplace_back(If{both(isSafe, cast(Type::boolean(), window->states)),
                         scanStates(*window, loop, span, isSafe)});
  } else {
    code.emplace_back(Call{isClean, isSafe, {low, high, ask(Field::Table), ask(Field::TableSize)}});
  }
  return {If{isSafe, std::move(code)}};
}

} // namespace aclang::codegen::checks
