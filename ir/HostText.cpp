#include "ir/HostText.h"

#include "ir/Build.h"
#include "ir/analysis/SharedMemory.h"

namespace aclang::ir {
namespace {

enum Precedence : uint8_t { Choice, Logic, Comparison, Bits, Sum, Product, Prefix, Postfix };

std::string typeText(const Type &type) {
  static const std::map<unsigned, std::string> integers = {
      {8, "char"}, {16, "short"}, {32, "int"}, {64, "long"}};
  if (type.isPointer())
    return "char *";
  if (type.isFloat())
    return type.bits() == 32 ? "float" : "double";
  const char *sign = type.bits() == 8 ? "signed " : "";
  return (type.isSigned() ? sign : "unsigned ") + integers.at(type.bits());
}

Expr withoutPointerCasts(Expr expr) {
  while (expr->is(Op::Cast) && expr->operands[0]->type.isPointer() && expr->type.isPointer())
    expr = Expr(expr->operands[0]);
  return expr;
}

const Field &fieldOf(const Expr &member) {
  return member->operands[0]->type.record().fields[member->integer];
}

/// The `std::vector` of which the place is a part, or null.
Expr vectorAround(Expr place) {
  while (place->is(Op::Member)) {
    place = Expr(place->operands[0]);
    if (place->type.record().name == "vector")
      return place;
  }
  return nullptr;
}

std::string vectorSpannedBy(const Expr &begin, const Expr &end, const HostText &text) {
  if (!begin->variable || !end->variable)
    return "";
  const HostName &first = text.nameOf(begin->variable);
  const HostName &last = text.nameOf(end->variable);
  return first.vector == last.vector && first.text.ends_with("data()") && last.text != first.text
             ? first.vector
             : "";
}

} // namespace

const HostName &HostText::nameOf(const Var &parameter) const {
  auto found = names.find(parameter);
  if (found == names.end())
    throw UserError({}, concat("the source has no name for '", parameter->name, "' there"));
  return found->second;
}

void HostText::name(const FixedValue &fixed) {
  HostName &own = names[fixed.parameter];
  if (!fixed.base) {
    own.text = spell(fixed.value).within(Postfix);
    if (auto [a, b] = comparedPointers(fixed.value); fixed.value->is(Op::Sub))
      own.vector = vectorSpannedBy(withoutPointerCasts(b), withoutPointerCasts(a), *this);
    return;
  }
  if (const HostName &base = nameOf(fixed.base);
      base.isAddress && !base.isArray && fixed.value->variable == fixed.base) {
    own = base;
    own.isAddress = false;
    return;
  }
  Expr place = fixed.value->is(Op::AddressOf) ? fixed.value->operands[0] : deref(fixed.value);
  Expr member = place->is(Op::Index) ? place->operands[0] : place;
  const Field *field = member->is(Op::Member) ? &fieldOf(member) : nullptr;
  own.text = of(place);
  own.isHidden = !namedPlace(place);
  Expr vector = vectorAround(place);
  if (std::optional<std::string> access = vector ? accessTo(vector) : std::nullopt;
      access && (field->name == "_M_start" || field->name == "_M_finish")) {
    own = {.text = *access + "data()", .vector = of(vector)};
    if (field->name == "_M_finish")
      own.text = concat("(", own.text, " + ", *access, "size())");
  }
  if (!place->type.isPointer())
    return;
  Type element = place->type.element();
  uint64_t bytes = field != nullptr ? field->pointeeBytes : (element.isVoid() ? 0 : element.size());
  own.hasRows = field != nullptr ? field->pointsToRows : element.isArray();
  if (bytes > 0 || own.isHidden)
    own.elementBytes = int64(own.isHidden ? 1 : static_cast<int64_t>(bytes));
}

std::optional<std::string> HostText::accessTo(const Expr &record) const {
  if (record->is(Op::Member) && fieldOf(record).naming == Field::Naming::Implied)
    return accessTo(record->operands[0]);
  std::optional<std::string> text = namedPlace(record);
  if (text && text->ends_with("[0]") && record->operands[0]->type.isPointer())
    return text->substr(0, text->size() - 3) + "->";
  return text ? std::optional(*text + ".") : std::nullopt;
}

std::optional<std::string> HostText::namedPlace(const Expr &place) const {
  if (place->variable)
    return nameOf(place->variable).text;
  if (place->is(Op::Member)) {
    std::optional<std::string> access = accessTo(place->operands[0]);
    Field::Naming naming = fieldOf(place).naming;
    bool isOwn = access == "this->" && place->operands[0]->is(Op::Index);
    return access &&
                   (naming == Field::Naming::Public || (naming == Field::Naming::Private && isOwn))
               ? std::optional(*access + fieldOf(place).name)
               : std::nullopt;
  }
  const Expr &subscript = place->operands[1];
  Expr base = withoutPointerCasts(place->operands[0]);
  std::optional<std::string> whole = base->type.isArray() ? namedPlace(base) : std::nullopt;
  if (base->variable && base->type.isPointer()) {
    const HostName &name = nameOf(base->variable);
    bool keepsType = base->type.element() == place->type;
    if (name.isAddress && keepsType && isConstant(subscript, 0))
      return name.text;
    if (!name.isAddress && !name.isHidden && (keepsType || base->type.element().isVoid()) &&
        name.elementBytes &&
        isConstant(name.elementBytes, static_cast<int64_t>(place->type.size())))
      whole = name.text;
  }
  return whole ? std::optional(concat(*whole, "[", of(subscript), "]")) : std::nullopt;
}

std::string HostText::addressText(const Expr &place) const {
  if (std::optional<std::string> text = namedPlace(place))
    return "(char *)&" + *text;
  const Expr &base = place->operands[0];
  Expr offset = place->is(Op::Member)
                    ? int64(static_cast<int64_t>(fieldOf(place).offset))
                    : times(toInt64(place->operands[1]), static_cast<int64_t>(place->type.size()));
  std::string start =
      base->type.isPointer() ? "(char *)" + spell(base).within(Prefix) : addressText(base);
  return isConstant(offset, 0) ? start : concat(start, " + ", spell(offset).within(Product));
}

/// A signed integer is widened only where a product could overflow without that.
HostText::Text HostText::spellCast(const Expr &cast, bool mustWiden) const {
  const Expr &value = cast->operands[0];
  if (value->is(Op::Cast) && value->type == Type::uint64() && cast->type == Type::int64() &&
      value->operands[0]->type == cast->type)
    return spell(value->operands[0]);
  bool widens = cast->type == Type::int64() && value->type.isInt() && value->type.isSigned();
  if ((widens && !mustWiden) || (cast->type.isPointer() && value->type.isPointer()))
    return spell(value);
  if (cast->type.isBool())
    return {spell(value).within(Bits) + " != 0", Comparison};
  return {concat("(", typeText(cast->type), ")", spell(value).within(Prefix)), Prefix};
}

HostText::Text HostText::spell(const Expr &expr) const {
  using enum Op;
  static const std::map<Op, Text> operators = {
      {Add, {"+", Sum}},       {Sub, {"-", Sum}},        {Mul, {"*", Product}},
      {Div, {"/", Product}},   {Rem, {"%", Product}},    {Shl, {"<<", Bits}},
      {Shr, {">>", Bits}},     {BitAnd, {"&", Choice}},  {BitOr, {"|", Choice}},
      {BitXor, {"^", Choice}}, {Eq, {"==", Comparison}}, {Ne, {"!=", Comparison}},
      {Lt, {"<", Comparison}}, {Le, {"<=", Comparison}}, {And, {"&&", Logic}},
      {Or, {"||", Logic}}};
  const std::vector<Expr> &in = expr->operands;
  if (expr->is(Int))
    return {concat(expr->integer), expr->integer < 0 ? Sum : Postfix};
  if (expr->variable && expr->variable->storage == Storage::Automatic)
    return {nameOf(expr->variable).pointer(), nameOf(expr->variable).isAddress ? Prefix : Postfix};
  if (expr->isPlace())
    return {namedPlace(expr).value_or(
                concat("(*(", typeText(expr->type.isScalar() ? expr->type : Type::byte()), " *)(",
                       addressText(expr), "))")),
            Postfix};
  if (expr->is(AddressOf))
    return {addressText(in[0]), Sum};
  if (expr->is(Cast) || (expr->is(Bitcast) && !expr->type.isFloat() && !in[0]->type.isFloat()))
    return spellCast(expr, false);
  if (expr->is(Neg) || expr->is(Not) || expr->is(BitNot))
    return {(expr->is(Neg) ? "-" : (expr->is(Not) ? "!" : "~")) + spell(in[0]).within(Postfix),
            Prefix};
  if (expr->is(Select))
    return {concat(spell(in[0]).within(Logic), " ? ", of(in[1]), " : ", of(in[2])), Choice};
  if (expr->is(Min) || expr->is(Max))
    return spell(select(expr->is(Min) ? lt(in[0], in[1]) : lt(in[1], in[0]), in[0], in[1]));
  if (expr->is(Div) && in[0]->variable && !nameOf(in[0]->variable).vector.empty())
    return {concat("(long)", nameOf(in[0]->variable).vector, ".size()"), Prefix};
  auto found = operators.find(expr->op);
  if (found == operators.end())
    throw UserError({}, "the host cannot work out one of its sizes or addresses");
  auto [symbol, own] = found->second;
  auto operand = [&](const Expr &value, int least) {
    bool mustWiden =
        value->is(Cast) && (expr->is(Mul) || expr->is(Shl)) && (value == in[0] || in[0]->is(Int));
    return (mustWiden ? spellCast(value, true) : spell(value)).within(least);
  };
  // People write the constant last.
  if ((expr->is(Le) || expr->is(Lt)) && in[0]->is(Int))
    return {concat(operand(in[1], Sum), expr->is(Le) ? " >= " : " > ", of(in[0])), own};
  int least = own == Choice || own == Bits ? Prefix : own + 1;
  return {concat(operand(in[0], own == Sum || own == Product ? own : least), " ", symbol, " ",
                 operand(in[1], least)),
          own};
}

std::string HostText::ofAll(const std::vector<Expr> &conditions) const {
  std::string text;
  for (const Expr &condition : conditions)
    text += (text.empty() ? "" : " && ") + spell(condition).within(Comparison);
  return text;
}

} // namespace aclang::ir
