#include "codegen/opencl/ExprWriter.h"

#include "codegen/opencl/Helpers.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>

namespace aclang::codegen::opencl {
using namespace ir;

namespace {

enum Precedence : uint8_t {
  Conditional = 1,
  Logical,
  Bitwise,
  Comparison,
  Shift,
  Sum,
  Product,
  Prefix,
  Postfix,
};

struct Operator {
  std::string_view text;
  Precedence precedence;
};

const Operator &operatorFor(Op op) {
  static const std::map<Op, Operator> operators = {
      {Op::Add, {"+", Sum}},        {Op::Sub, {"-", Sum}},        {Op::Mul, {"*", Product}},
      {Op::Div, {"/", Product}},    {Op::Rem, {"%", Product}},    {Op::Shl, {"<<", Shift}},
      {Op::Shr, {">>", Shift}},     {Op::BitAnd, {"&", Bitwise}}, {Op::BitOr, {"|", Bitwise}},
      {Op::BitXor, {"^", Bitwise}}, {Op::Eq, {"==", Comparison}}, {Op::Ne, {"!=", Comparison}},
      {Op::Lt, {"<", Comparison}},  {Op::Le, {"<=", Comparison}}, {Op::And, {"&&", Logical}},
      {Op::Or, {"||", Logical}},
  };
  auto found = operators.find(op);
  if (found == operators.end())
    internalError(concat("'", nameOf(op), "' reached OpenCL C"));
  return found->second;
}

std::string_view positionIn(Dialect dialect, Op query) {
  static const std::map<Op, std::array<std::string_view, 3>> byDialect = {
      {Op::GroupId, {"(long)get_group_id(0)", "(long)blockIdx.x", "aclang_item.group"}},
      {Op::LocalId, {"(long)get_local_id(0)", "(long)threadIdx.x", "aclang_item.local"}},
      {Op::ItemId,
       {"(long)get_global_id(0)", "((long)blockIdx.x * blockDim.x + threadIdx.x)",
        "(aclang_item.group * aclang_item.groupSize + aclang_item.local)"}}};
  return byDialect.at(query).at(static_cast<size_t>(dialect));
}

/// Every vector of bools is kept as `intN`, all ones for true.
constexpr unsigned maskBits = 32;

} // namespace

ExprWriter::ExprWriter(Declarations &declarations, const AddressSpaces &spaces,
                       const Instance &instance)
    : declarations(declarations), spaces(spaces), instance(instance) {
  // No variable may hide a function that is called.
  std::set<std::string> called;
  walkExprs(instance.function->body, [&](const Expr &expr) {
    if (expr->is(Op::Math) && called.insert(expr->name).second)
      names.fresh(expr->name);
  });
}

const std::string &ExprWriter::nameOf(const Var &variable) {
  return names.of(variable.get(), safeName(variable->name));
}

std::string ExprWriter::declare(const Var &variable) {
  Expr place = use(variable);
  if (instance.holdsPointerAsInteger(place))
    return declarations.declareStored(variable->type, nameOf(variable));
  return declarations.declare(variable->type, nameOf(variable), spaces.ofPointer(instance, place));
}

std::string ExprWriter::stored(const Expr &target, const std::string &text) const {
  return instance.holdsPointerAsInteger(target) ? concat("(ulong)(", text, ")") : text;
}

std::string ExprWriter::assignment(const Expr &target, const Expr &source) {
  if (target->is(Op::Lanes))
    return concat("vstore", target->type.length(), "(", value(source), ", 0, ",
                  writeAddress(target->operands[0]).text, ")");
  bool isUpdate =
      source->op >= Op::Add && source->op <= Op::BitXor && same(source->operands[0], target);
  if (!isUpdate)
    return concat(place(target), " = ", stored(target, converted(source)));
  if (source->is(Op::Add) && isConstant(source->operands[1], 1))
    return "++" + place(target);
  return concat(place(target), " ", operatorFor(source->op).text, "= ",
                converted(source->operands[1]));
}

ExprWriter::Text ExprWriter::writeConverted(const Expr &expr) {
  constexpr int64_t small = 1 << 30;
  if (expr->is(Op::Int) && expr->type == Type::int64() && expr->integer > -small &&
      expr->integer < small)
    return write(cast(Type::int32(), expr));
  if (expr->is(Op::Cast) && expr->type == Type::int64() && expr->operands[0]->type == Type::int32())
    return write(expr->operands[0]);
  return write(expr);
}

ExprWriter::Text ExprWriter::writePlace(const Expr &expr) {
  if (const Var &variable = expr->variable)
    return {variable->storage == Storage::Constant ? declarations.constantName(variable)
                                                   : nameOf(variable),
            Postfix};
  // A bare zero has no type to point to.
  auto writeBase = [&](const Expr &pointer) {
    return isConstant(pointer, 0) ? castTo(pointer, write(pointer)) : write(pointer);
  };
  const Expr &base = expr->operands[0];
  if (expr->is(Op::Index)) {
    if (base->type.isPointer() && expr->type.isArray() && isConstant(expr->operands[1], 0))
      return {"*" + writeBase(base).at(Prefix), Prefix};
    return {concat(writeBase(base).at(Postfix), "[", converted(expr->operands[1]), "]"), Postfix};
  }
  const std::string &field = declarations.fieldName(base->type.record(), expr->integer);
  if (base->is(Op::Index) && base->operands[0]->type.isPointer() &&
      isConstant(base->operands[1], 0))
    return {concat(writeBase(base->operands[0]).at(Postfix), "->", field), Postfix};
  return {concat((base->isPlace() ? writePlace(base) : write(base)).at(Postfix), ".", field),
          Postfix};
}

bool ExprWriter::isInDeviceMemory(const Expr &place) const {
  Space home = spaces.ofPlace(instance, place);
  return home != Space::Private && home != Space::Constant;
}

ExprWriter::Text ExprWriter::writeLoad(const Expr &expr) {
  if (expr->is(Op::Lanes))
    return {concat("vload", expr->type.length(), "(0, ", writeAddress(expr->operands[0]).text, ")"),
            Postfix};
  loadsPointers |= !expr->type.isArray() && expr->type.containsPointer() && isInDeviceMemory(expr);
  return instance.holdsPointerAsInteger(expr) ? castTo(expr, writePlace(expr)) : writePlace(expr);
}

/// `volatile` keeps a driver from using x86's gather instructions, which on many processors take
/// several times as long as single loads.
ExprWriter::Text ExprWriter::writeGather(const Expr &vector) {
  std::string text;
  for (const Expr &element : vector->operands) {
    std::string type = declarations.declare(element->type);
    text += text.empty() ? "" : ", ";
    text += readsMemory(element->operands[1])
                ? concat("*(volatile global ", type, " *)", writeAddress(element).text)
                : concat("ACLANG_LANE(", type, ", ", writePlace(element).text, ")");
  }
  return {concat("(", declarations.declare(vector->type), ")(", text, ")"), Prefix};
}

ExprWriter::Text ExprWriter::writeAddress(const Expr &place) {
  return {"&" + writePlace(place).at(Prefix), Prefix};
}

ExprWriter::Text ExprWriter::castTo(const Expr &result, const Text &operand) {
  Space space = result->type.isPointer() ? spaces.ofPointer(instance, result) : Space::Unknown;
  return {concat("(", declarations.declare(result->type, "", space), ")", operand.at(Prefix)),
          Prefix};
}

ExprWriter::Text ExprWriter::resizeMask(const Text &mask, unsigned fromBits, unsigned toBits,
                                        uint64_t lanes) {
  if (fromBits == toBits)
    return mask;
  std::string type = Declarations().declare(Type::vector(Type::integer(toBits, true), lanes));
  return {concat("convert_", type, "(", mask.text, ")"), Postfix};
}

ExprWriter::Text ExprWriter::writeCast(const Expr &expr) {
  const Expr &operand = expr->operands[0];
  const Type &from = operand->type;
  if (expr->type.lane().isBool())
    return write(ne(operand, number(from, 0)));
  if (expr->type.isVector()) {
    Text source = write(operand);
    return {concat("convert_", declarations.declare(expr->type), "(",
                   from.lane().isBool() ? "-" + source.at(Postfix) : source.text, ")"),
            Postfix};
  }
  if (from.isBool() && expr->type == Type::int32() && !operand->isPlace())
    return write(operand);
  if (expr->type.isPointer() && instance.holdsPointerAsInteger(operand)) {
    loadsPointers |= isInDeviceMemory(operand);
    return castTo(expr, writePlace(operand));
  }
  return castTo(expr, write(operand));
}

ExprWriter::Text ExprWriter::writeBinary(const Expr &expr) {
  const Expr &a = expr->operands[0];
  const Expr &b = expr->operands[1];
  if (expr->is(Op::Add) && b->is(Op::Int) && b->type.isSigned() && b->integer < 0 &&
      b->integer > -1000000)
    return write(sub(a, unary(Op::Neg, b)));
  auto [symbol, precedence] = operatorFor(expr->op);
  // Readers rarely know how these three kinds of operator rank, so they always get parentheses.
  bool isObscure = precedence == Logical || precedence == Bitwise || precedence == Shift;
  auto needed = [&](const Expr &operand, int usual) {
    if (!isObscure || (operand == a && operand->op == expr->op))
      return usual;
    return precedence == Logical ? int{Comparison} : int{Prefix};
  };
  // One side may leave its widening to C, as long as the other spells its own out.
  bool leftIsBare = a->is(Op::Int) && precedence != Shift;
  Text left = leftIsBare ? writeConverted(a) : write(a);
  Text right = leftIsBare ? write(b) : writeConverted(b);
  Text result = {concat(left.at(needed(a, precedence == Comparison ? Shift : precedence)), " ",
                        symbol, " ", right.at(needed(b, precedence + 1))),
                 precedence};
  if (expr->isComparison() && a->type.isVector() && !a->type.lane().isBool())
    return resizeMask(result, a->type.lane().bits(), maskBits, a->type.length());
  return expr->type.isInt() && expr->type.bits() < 32 ? castTo(expr, result) : result;
}

ExprWriter::Text ExprWriter::writeSelect(const Expr &expr) {
  const std::vector<Expr> &in = expr->operands;
  if (!in[0]->type.isVector())
    return {concat(write(in[0]).at(Logical), " ? ", write(in[1]).at(Logical), " : ", value(in[2])),
            Conditional};
  const Type &lane = expr->type.lane();
  Text mask = resizeMask(write(in[0]), maskBits, lane.isBool() ? maskBits : lane.bits(),
                         expr->type.length());
  return {concat("select(", value(in[2]), ", ", value(in[1]), ", ", mask.text, ")"), Postfix};
}

ExprWriter::Text ExprWriter::writeCall(std::string_view function,
                                       const std::vector<Expr> &arguments) {
  std::string text;
  for (const Expr &argument : arguments)
    text += (text.empty() ? "" : ", ") + value(argument);
  return {concat(function, "(", text, ")"), Postfix};
}

ExprWriter::Text ExprWriter::write(const Expr &expr) {
  const std::vector<Expr> &in = expr->operands;
  if (expr->isPlace())
    return writeLoad(expr);
  switch (expr->op) {
  case Op::Int:
  case Op::Float: {
    if (expr->type.isPointer() && expr->integer == 0)
      return {"0", Postfix};
    std::string text = literal(expr);
    Text constant = {text, text.starts_with('-') ? Prefix : Postfix};
    bool needsCast = expr->type.isPointer() || (expr->type.isInt() && expr->type.bits() < 32);
    return needsCast ? castTo(expr, constant) : constant;
  }
  case Op::AddressOf:
    return writeAddress(in[0]);
  case Op::Cast:
    return writeCast(expr);
  case Op::Bitcast:
    return writeCall("as_" + declarations.declare(expr->type), in);
  case Op::Neg:
    return {"-" + write(in[0]).at(Postfix), Prefix};
  case Op::Not:
    return {"!" + write(in[0]).at(Prefix), Prefix};
  case Op::BitNot:
    return {"~" + write(in[0]).at(Prefix), Prefix};
  case Op::Min:
  case Op::Max:
    return writeCall(ir::nameOf(expr->op), in);
  case Op::Select:
    return writeSelect(expr);
  case Op::Math:
    return writeCall(spellingOfMath(expr->name), in);
  case Op::Broadcast:
  case Op::MakeVector: {
    std::string type = concat("(", declarations.declare(expr->type), ")");
    if (in.size() > 1 && !expr->type.lane().isBool() &&
        std::ranges::all_of(in, [&](const Expr &each) {
          return each->is(Op::Index) && spaces.ofPlace(instance, each) == Space::Global;
        }))
      return writeGather(expr);
    return {(expr->type.lane().isBool() ? "-" : "") + writeCall(type, in).text, Prefix};
  }
  case Op::Lane:
    return {concat(write(in[0]).at(Postfix), ".s", std::hex, expr->integer), Postfix};
  case Op::GroupId:
  case Op::LocalId:
  case Op::ItemId:
    return {std::string(positionIn(dialect(), expr->op)), Prefix};
  default:
    return writeBinary(expr);
  }
}

} // namespace aclang::codegen::opencl
