#include "clang-ext/lower/Atomics.h"

#include "ir/Build.h"

namespace aclang::frontend {
namespace {

ir::Expr asBits(const ir::Expr &value) {
  ir::Type bits = ir::Type::integer(value->type.size() * 8, false);
  return value->type.isFloat() ? ir::bitcast(bits, value) : ir::cast(bits, value);
}

/// One use of a builtin, on the object that its first argument points to.
class AtomicBuiltin {
public:
  AtomicBuiltin(BodyLowering &body, const clang::Expr &whole, const clang::Expr *pointer,
                clang::QualType type)
      : body(body), whole(whole), type(type) {
    ir::Type lowered = body.unit.type(type, whole.getExprLoc());
    if (!lowered.isScalar())
      body.unsupported(&whole, "an atomic builtin on this type");
    object = pointee(pointer, lowered);
  }

  ir::Expr pointee(const clang::Expr *pointer) const { return pointee(pointer, object->type); }
  ir::Expr operand(const clang::Expr *given) const {
    return body.save("operand", body.value(given));
  }

  ir::Expr load() const {
    return accessAtomically(body, object, isOrdered, [](const ir::Expr &) { return nullptr; });
  }

  ir::Expr exchange(const ir::Expr &next) const {
    return accessAtomically(body, object, isOrdered,
                            [&](const ir::Expr &) { return ir::cast(object->type, next); });
  }

  /// Returns the old value.
  ir::Expr compareAndSwap(const ir::Expr &expected, const ir::Expr &next) const {
    return accessAtomically(body, object, isOrdered, [&](const ir::Expr &old) {
      return ir::select(areAlike(old, expected), ir::cast(object->type, next), old);
    });
  }

  static ir::Expr areAlike(const ir::Expr &old, const ir::Expr &expected) {
    return ir::eq(asBits(old), asBits(ir::cast(old->type, expected)));
  }

  ir::Expr modify(llvm::StringRef operation, const ir::Expr &by, bool givesOld) const {
    ir::Expr before = accessAtomically(
        body, object, isOrdered, [&](const ir::Expr &old) { return apply(operation, old, by); });
    if (givesOld)
      return before;
    // Unlike C's own sums, these wrap.
    bool wraps = before->type.isInt() && (operation == "add" || operation == "sub");
    return ir::cast(before->type, apply(operation, wraps ? asBits(before) : before, by));
  }

  bool isOrdered = true;

private:
  ir::Expr pointee(const clang::Expr *pointer, const ir::Type &as) const {
    return ir::deref(body.save("address", ir::cast(ir::Type::pointer(as), body.value(pointer))));
  }

  ir::Expr apply(llvm::StringRef operation, const ir::Expr &old, const ir::Expr &by) const {
    static const std::map<llvm::StringRef, ir::Op> ops = {
        {"add", ir::Op::Add},  {"sub", ir::Op::Sub},    {"and", ir::Op::BitAnd},
        {"or", ir::Op::BitOr}, {"xor", ir::Op::BitXor}, {"nand", ir::Op::BitAnd},
        {"min", ir::Op::Min},  {"max", ir::Op::Max}};
    auto found = ops.find(operation);
    bool isSum = operation == "add" || operation == "sub";
    if (found == ops.end() || type->isFloat16Type() || (!old->type.isInt() && !isSum) ||
        old->type.isBool())
      body.unsupported(&whole, "this atomic operation");
    if (old->type.isPointer()) {
      // The builtins count in bytes.
      ir::Expr bytes = ir::cast(ir::Type::pointer(ir::Type::byte()), old);
      ir::Expr offset = ir::binary(found->second, ir::int64(0), ir::toInt64(by));
      return ir::cast(old->type, ir::advance(bytes, offset));
    }
    ir::Expr result = ir::binary(found->second, old, ir::cast(old->type, by));
    return operation == "nand" ? ir::unary(ir::Op::BitNot, result) : result;
  }

  BodyLowering &body;
  const clang::Expr &whole;
  clang::QualType type;
  ir::Expr object;
};

bool isRelaxed(BodyLowering &body, const clang::Expr *order) {
  return ir::isConstant(body.value(order), __ATOMIC_RELAXED);
}

ir::Expr lowerSync(BodyLowering &body, const clang::CallExpr &call, llvm::StringRef operation) {
  // The argument's own type says more than that of the builtin, which Clang chose by size.
  const clang::Expr *pointer = call.getArg(0);
  AtomicBuiltin atomic(body, call, pointer, pointer->getType()->getPointeeType());
  if (operation == "lock_release")
    return atomic.exchange(ir::int64(0));
  ir::Expr given = atomic.operand(call.getArg(1));
  if (operation == "lock_test_and_set" || operation == "swap")
    return atomic.exchange(given);
  if (operation.consume_back("_compare_and_swap")) {
    ir::Expr old = atomic.compareAndSwap(given, atomic.operand(call.getArg(2)));
    return operation == "bool" ? AtomicBuiltin::areAlike(old, given) : old;
  }
  bool givesOld = operation.consume_front("fetch_and_");
  operation.consume_back("_and_fetch");
  return atomic.modify(operation, given, givesOld);
}

} // namespace

ir::Expr accessAtomically(BodyLowering &body, const ir::Expr &place, bool isOrdered,
                          const AtomicUpdate &update) {
  ir::Expr old = ir::use(ir::makeVariable("old", place->type));
  ir::Expr next;
  ir::Block code = body.collect([&] { next = update(old); });
  if (next)
    next = ir::cast(place->type, next);
  if (!place->type.isNumber()) {
    ir::prepend(code, {ir::Stmt(ir::Assign{old, place}, body.location)});
    if (next)
      code.emplace_back(ir::Assign{place, next}, body.location);
    body.emit(ir::Decl{old->variable});
    body.emit(ir::Critical{std::move(code)});
    return old;
  }
  if (!code.empty())
    throw ir::UserError(body.location, "this atomic operation is not supported on a device");
  if (isOrdered)
    body.emit(ir::Fence{});
  body.emit(ir::Atomic{place, old->variable, next});
  if (isOrdered)
    body.emit(ir::Fence{});
  return old;
}

ir::Expr lowerAtomicExpr(BodyLowering &body, const clang::AtomicExpr &expr) {
  llvm::StringRef operation = expr.getOpAsString();
  if (!operation.consume_front("__atomic_"))
    body.unsupported(&expr, concat("'", operation.str(), "'"));
  bool isFlag = operation == "test_and_set" || operation == "clear";
  AtomicBuiltin atomic(body, expr, expr.getPtr(),
                       isFlag ? body.context.UnsignedCharTy : expr.getValueType());
  atomic.isOrdered = !isRelaxed(body, expr.getOrder());
  // The forms without this ending pass each value by its address.
  bool takesValues = operation.consume_back("_n");
  auto input = [&](const clang::Expr *given) {
    return takesValues ? atomic.operand(given) : body.save("operand", atomic.pointee(given));
  };

  ir::Expr result;
  if (isFlag) {
    result = atomic.exchange(ir::int64(operation == "clear" ? 0 : 1));
  } else if (operation == "load") {
    result = atomic.load();
    if (!takesValues)
      body.emit(ir::Assign{atomic.pointee(expr.getVal1()), result});
  } else if (operation == "store" || operation == "exchange") {
    result = atomic.exchange(input(expr.getVal1()));
    if (!takesValues && operation == "exchange")
      body.emit(ir::Assign{atomic.pointee(expr.getVal2()), result});
  } else if (operation == "compare_exchange") {
    atomic.isOrdered |= !isRelaxed(body, expr.getOrderFail());
    body.discard(expr.getWeak());
    ir::Expr seen = atomic.pointee(expr.getVal1());
    ir::Expr expected = body.save("expected", seen);
    ir::Expr old = atomic.compareAndSwap(expected, input(expr.getVal2()));
    result = AtomicBuiltin::areAlike(old, expected);
    body.emit(ir::If{ir::negation(result), {ir::Stmt(ir::Assign{seen, old}, body.location)}});
  } else {
    bool givesOld = operation.consume_front("fetch_");
    operation.consume_back("_fetch");
    result = atomic.modify(operation, atomic.operand(expr.getVal1()), givesOld);
  }
  return expr.getType()->isVoidType() ? nullptr : ir::cast(body.typeOf(&expr), result);
}

bool lowerAtomicCall(BodyLowering &body, const clang::CallExpr &call, llvm::StringRef name,
                     ir::Expr &result) {
  if (name == "__sync_synchronize" || name == "__atomic_thread_fence" ||
      name == "__atomic_signal_fence") {
    if (call.getNumArgs() == 0 || !isRelaxed(body, call.getArg(0)))
      body.emit(ir::Fence{});
    return true;
  }
  if (call.getBuiltinCallee() == 0 || !name.consume_front("__sync_"))
    return false;
  ir::Expr given = lowerSync(body, call, name.rtrim("_0123456789"));
  result = call.getType()->isVoidType() ? nullptr : ir::cast(body.typeOf(&call), given);
  return true;
}

} // namespace aclang::frontend
