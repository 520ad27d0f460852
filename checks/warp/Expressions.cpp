// Values and addresses of expressions.
#include "checks/warp/Interpreter.h"

namespace warplint {
using namespace clang;
namespace {

using P = Provenance;

/// Instructions for one operation. A multiply and an add usually fuse, and uniform index arithmetic is mostly hoisted.
double costOf(Op op, const Value &result, const Value &right, ScalarType type, const Target &target) {
  if (result.isConstant())
    return 0;
  const bool divides = op == Op::Div || op == Op::Rem;
  if (type.isFloat)
    return (divides ? 8 : isComparison(op) ? 1 : 0.6) * (type.bits == 64 ? target.fp64Slowdown : 1);
  if (!result.mayVary())
    return 0.1;
  if (divides)
    return right.isConstant() ? (std::has_single_bit<uint64_t>(right.number) ? 1 : 3) : 12;
  return 0.5;
}

bool namesSameVariable(const Expr *a, const Expr *b) {
  const auto *x = dyn_cast<DeclRefExpr>(a->IgnoreParenImpCasts());
  const auto *y = dyn_cast<DeclRefExpr>(b->IgnoreParenImpCasts());
  return x && y && x->getDecl() == y->getDecl();
}

} // namespace

Value Interpreter::valueOf(const Expr *expr) {
  if (!expr || !step())
    return opaqueValue();
  if (expr->isTypeDependent() || isa<RecoveryExpr>(expr))
    return notUnderstood(*expr);
  if (expr->isGLValue()) {
    // A constant that is only read need have no storage, nor be captured.
    if (const auto *name = dyn_cast<DeclRefExpr>(expr); name && name->isNonOdrUse() == NOUR_Constant)
      if (const std::optional<int64_t> number = model.constantOf(*expr))
        return constantValue(*number);
    return load(addressOf(expr), expr->getType(), {*expr});
  }
  switch (expr->getStmtClass()) {
  case Stmt::IntegerLiteralClass:
    return constantValue(static_cast<int64_t>(cast<IntegerLiteral>(expr)->getValue().getLimitedValue()));
  case Stmt::ImplicitCastExprClass:
    if (const auto *read = cast<ImplicitCastExpr>(expr); read->getCastKind() == CK_LValueToRValue)
      return valueOfRead(*read->getSubExpr());
    break;
  case Stmt::BinaryOperatorClass: return valueOfBinary(*cast<BinaryOperator>(expr));
  case Stmt::CXXThisExprClass: return addressOfCapture(nullptr, *expr).value_or(frame->self);
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass: return constantValue(0);
  case Stmt::OpaqueValueExprClass: return frame->addresses.lookup_or(expr, opaqueValue());
  case Stmt::ConstantExprClass:
    if (const std::optional<int64_t> number = model.constantOf(*expr))
      return constantValue(*number);
    break;
  default: break;
  }
  if (const Expr *operand = transparentOperand(*expr))
    return valueOf(operand);
  if (const auto *conversion = dyn_cast<CastExpr>(expr))
    return valueOfCast(*conversion);
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return valueOfUnary(*unary);
  if (const auto *invocation = dyn_cast<CallExpr>(expr))
    return call(*invocation, nullptr);
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr))
    return choose(*choice, [&](const Expr *arm) { return valueOf(arm); });
  if (const auto *list = dyn_cast<InitListExpr>(expr))
    return list->getNumInits() > 0 ? valueOf(list->getInit(0)) : constantValue(0);
  if (const auto *block = dyn_cast<StmtExpr>(expr); block && !block->getSubStmt()->body_empty()) {
    for (const Stmt *stmt : llvm::drop_end(block->getSubStmt()->body()))
      execute(stmt);
    if (const auto *last = dyn_cast<Expr>(block->getSubStmt()->body_back()))
      return valueOf(last);
    execute(block->getSubStmt()->body_back());
    return opaqueValue();
  }
  if (const std::optional<int64_t> number = model.constantOf(*expr))
    return constantValue(*number);
  return notUnderstood(*expr);
}

Value Interpreter::addressOf(const Expr *expr) {
  if (!expr || !step())
    return opaqueValue();
  if (expr->isTypeDependent() || isa<RecoveryExpr>(expr))
    return notUnderstood(*expr);
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr))
    expr = temporary->getSubExpr();
  if (expr->isPRValue()) {
    const Value address = allocate(expr->getType());
    initialize(address, expr->getType(), expr);
    return address;
  }
  switch (expr->getStmtClass()) {
  case Stmt::DeclRefExprClass: return addressOfVariable(*cast<DeclRefExpr>(expr)->getDecl(), *expr);
  case Stmt::MemberExprClass: return addressOfMember(*cast<MemberExpr>(expr));
  case Stmt::ArraySubscriptExprClass: return addressOfElement(*cast<ArraySubscriptExpr>(expr));
  case Stmt::OpaqueValueExprClass: return frame->addresses.lookup_or(expr, opaqueValue());
  case Stmt::CompoundLiteralExprClass: return addressOf(cast<CompoundLiteralExpr>(expr)->getInitializer());
  case Stmt::StringLiteralClass:
  case Stmt::PredefinedExprClass: return {.from = {.flags = P::Guessed}};
  default: break;
  }
  if (const Expr *operand = transparentOperand(*expr))
    return addressOf(operand);
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) {
    if (binary->isAssignmentOp())
      return assign(*binary);
    discard(binary->getLHS());
    return binary->isCommaOp() ? addressOf(binary->getRHS()) : opaqueValue();
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return unary->isIncrementDecrementOp() ? increment(*unary, nullptr) : valueOf(unary->getSubExpr());
  if (const auto *conversion = dyn_cast<CastExpr>(expr))
    return offsetBy(addressOf(conversion->getSubExpr()), offsetOfCast(*conversion));
  if (const auto *invocation = dyn_cast<CallExpr>(expr))
    return call(*invocation, nullptr);
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr))
    return choose(*choice, [&](const Expr *arm) { return addressOf(arm); });
  return notUnderstood(*expr);
}

void Interpreter::discard(const Expr *expr) {
  if (!expr->isTypeDependent() && (expr->isGLValue() || isAggregate(expr->getType())))
    addressOf(expr);
  else
    valueOf(expr);
}

Value Interpreter::notUnderstood(const Expr &expr) {
  if (const auto *assignment = dyn_cast<BinaryOperator>(&expr);
      assignment && assignment->isAssignmentOp() && !assignment->getLHS()->containsErrors()) {
    discard(assignment->getRHS());
    fill(addressOf(assignment->getLHS()), assignment->getLHS()->getType(), opaqueValue(), *assignment->getLHS());
  } else if (expr.containsErrors()) {
    llvm::SmallVector<const Expr *> operands;
    for (const Stmt *child : expr.children())
      if (const auto *operand = dyn_cast_or_null<Expr>(child); operand && !operand->getType()->isPlaceholderType())
        operands.push_back(operand);
    // Whatever the expression was, it may have written to any operand that it names.
    for (const Expr *operand : operands)
      if (operand->isGLValue() && !operand->isTypeDependent()) {
        if (const Value address = addressOf(operand); address.from.region == kLocalRegion &&
                                                      !operand->getType().isConstQualified() &&
                                                      !operand->getType()->isPointerType())
          locals.fill(address, opaqueValue());
      } else {
        discard(operand);
      }
  }
  return opaqueValue();
}

Value Interpreter::valueOfRead(const Expr &object) {
  // A function's own variable is what most reads are of.
  if (const auto *name = dyn_cast<DeclRefExpr>(&object); name && !name->isNonOdrUse() && steps + 2 <= kMaxSteps)
    if (const auto found = frame->addresses.find(name->getDecl()); found != frame->addresses.end()) {
      steps += 2;
      return load(found->second, name->getType(), {*name});
    }
  const Expr *bare = object.IgnoreParens();
  // Loading in each arm gives the access its own lanes, and reads constants that have no storage.
  if (const auto *choice = dyn_cast<ConditionalOperator>(bare))
    return choose(*choice, [&](const Expr *arm) { return valueOf(arm); });
  return valueOf(bare);
}

Value Interpreter::valueOfCast(const CastExpr &cast) {
  const Expr *operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
  case CK_LValueToRValue: return valueOfRead(*operand);
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay: return addressOf(operand);
  case CK_NullToPointer: return constantValue(0);
  case CK_ToVoid: discard(operand); return {};
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return offsetBy(valueOf(operand), offsetOfCast(cast));
  case CK_LValueToRValueBitCast: return load(addressOf(operand), cast.getType(), {*operand});
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
  case CK_FloatingToBoolean:
    return combine(Op::Ne, valueOf(operand), operand->getType(), constantValue(0), operand->getType());
  default: {
    const Value value = valueOf(operand);
    if (!value.isConstant())
      recordNarrowing(cast, operand->getType());
    return lanes.convert(value, scalarType(operand->getType()), scalarType(cast.getType()));
  }
  }
}

Value Interpreter::valueOfUnary(const UnaryOperator &unary) {
  const Expr *operand = unary.getSubExpr();
  const ScalarType type = scalarType(unary.getType());
  switch (unary.getOpcode()) {
  case UO_AddrOf: return addressOf(operand);
  case UO_Minus: return lanes.apply(Op::Sub, constantValue(0), valueOf(operand), type);
  case UO_Not: return lanes.apply(Op::Sub, constantValue(-1), valueOf(operand), type);
  case UO_LNot: return lanes.apply(Op::Eq, valueOf(operand), constantValue(0), kInt);
  case UO_PostInc:
  case UO_PostDec: {
    Value before;
    increment(unary, &before);
    return before;
  }
  default: return opaqueValue();
  }
}

Value Interpreter::valueOfBinary(const BinaryOperator &binary) {
  if (binary.isLogicalOp())
    return valueOf(decide(&binary));
  const std::optional<Op> op = opOf(binary.getOpcode());
  if (!op) {
    discard(binary.getLHS());
    return binary.isCommaOp() ? valueOf(binary.getRHS()) : opaqueValue();
  }
  const Value left = valueOf(binary.getLHS());
  const Value right = valueOf(binary.getRHS());
  if (*op == Op::Mul)
    recordProduct(binary, left, right, binary.getType()->isIntegerType());
  else if (isComparison(*op))
    recordNarrowing(binary, binary.getLHS()->getType());
  return combine(*op, left, binary.getLHS()->getType(), right, binary.getRHS()->getType());
}

Value Interpreter::combine(Op op, const Value &left, QualType leftType, const Value &right, QualType rightType) {
  if (!isComparison(op) && (leftType->isPointerType() || rightType->isPointerType())) {
    if (!leftType->isPointerType())
      return combine(op, right, rightType, left, leftType);
    const Value size = constantValue(bytesOf(leftType->getPointeeType()));
    if (rightType->isPointerType())
      return lanes.apply(Op::Div, lanes.apply(Op::Sub, left, right, kLong), size, kLong);
    spend(left.from.region != kLocalRegion && right.mayVary() ? 0.5 : 0);
    Value address = lanes.apply(op, left, lanes.apply(Op::Mul, right, size, kLong), kLong);
    address.from.region = left.from.region;
    return address;
  }
  const ScalarType type = scalarType(leftType);
  Value result = lanes.apply(op, left, right, type);
  spend(costOf(op, result, right, type, model.target));
  if (type.isFloat && !isComparison(op) && !result.isConstant())
    observations.laneFlops += weight * std::popcount(active);
  if (op == Op::Div && right.from.has(P::GridSize) && model.noteTotals && model.noteTotals(left.from.arguments))
    steps = kMaxSteps;
  if (isComparison(op)) {
    comparisons.push_back({op, left, right});
    // In `k < start + 16`, with `k` counting from a loaded `start`, the data cancels out.
    if (left.lanes && left.from.load && left.from.load == right.from.load && !type.isFloat &&
        !lanes.apply(Op::Sub, left, right, kLong).lanes) {
      result.from.flags &= ~P::Loaded;
      result.from.sharedBy = kMaxLanes;
    }
    // A buffer that is passed may be optional.
    if (left.from.region >= kFirstRegion && left.from.has(P::Argument) && right.isConstant() && right.number == 0)
      result.from.flags |= P::Guessed;
  }
  return result;
}

Value Interpreter::advanced(Value updated, const Value &before, const Value &by, QualType type) const {
  const bool inLoop = llvm::any_of(frame->breakables, [](const Breakable &outer) { return outer.loop.has_value(); });
  if (!inLoop || type->isFloatingType() || by.mayVary() || by.from.has(P::Open))
    return updated;
  const uint64_t size = llvm::AbsoluteValue(fold(Op::Sub, updated.number, before.number, kLong));
  updated.from.step =
      updated.from.step.finer({static_cast<uint32_t>(std::min<uint64_t>(size, UINT32_MAX)), Step::Loop});
  updated.from.flags |= before.lanes && size <= model.target.sectorBytes ? P::Cursor : 0U;
  return updated;
}

Value Interpreter::assign(const BinaryOperator &assignment) {
  const Expr *target = assignment.getLHS();
  const QualType type = target->getType();
  if (isAggregate(type))
    return notUnderstood(assignment);
  Value value = valueOf(assignment.getRHS());
  const Value address = addressOf(target);
  const std::optional<Op> op = opOf(assignment.getOpcode());
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(&assignment); compound && op) {
    const QualType wide = compound->getComputationLHSType();
    const Value before = load(address, type, {*target});
    const Value result = combine(*op, lanes.convert(before, scalarType(type), scalarType(wide)), wide, value,
                                 assignment.getRHS()->getType());
    recordNarrowing(assignment, wide);
    const Value updated = lanes.convert(result, scalarType(wide), scalarType(type));
    value = *op == Op::Add || *op == Op::Sub ? advanced(updated, before, value, type) : updated;
  } else if (const auto *sum = dyn_cast<BinaryOperator>(assignment.getRHS()->IgnoreParenImpCasts());
             sum && sum->isAdditiveOp() && namesSameVariable(target, sum->getLHS()) &&
             address.from.region == kLocalRegion && model.constantOf(*sum->getRHS())) {
    value = advanced(value, load(address, type, {*target}), constantValue(0), type);
  }
  store(address, type, value, {*target});
  return address;
}

Value Interpreter::increment(const UnaryOperator &unary, Value *before) {
  const Expr *target = unary.getSubExpr();
  const QualType type = target->getType();
  const Value address = addressOf(target);
  const Value old = load(address, type, {*target});
  const Value one = constantValue(convert(1, kLong, scalarType(type)));
  const Value updated = combine(unary.isIncrementOp() ? Op::Add : Op::Sub, old, type, one, ast.IntTy);
  store(address, type, advanced(updated, old, one, type), {*target});
  if (before)
    *before = old;
  return address;
}

Value Interpreter::offsetBy(const Value &address, int64_t bytes) {
  return bytes == 0 ? address : lanes.apply(Op::Add, address, constantValue(bytes), kLong);
}

Value Interpreter::addressOfMember(const MemberExpr &member) {
  const auto *field = dyn_cast<FieldDecl>(member.getMemberDecl());
  if (!field)
    return addressOfVariable(*member.getMemberDecl(), member);
  Value object = member.isArrow() ? valueOf(member.getBase()) : addressOf(member.getBase());
  if (object.from.region >= kFirstRegion) {
    const int64_t alignment = model.layoutOf(ast.getCanonicalTagType(field->getParent())).alignment;
    object.from.knownBits = std::max<uint8_t>(object.from.knownBits, std::countr_zero<uint64_t>(alignment));
  }
  // Bit-fields overlap in the model's storage, so those of a local are not followed.
  if (field->isBitField() && object.from.region == kLocalRegion)
    return opaqueValue();
  const Value address = offsetBy(object, model.offsetOf(*field));
  return field->getType()->isReferenceType() ? load(address, ast.VoidPtrTy, {member}) : address;
}

Value Interpreter::addressOfElement(const ArraySubscriptExpr &element) {
  const Expr *base = element.getBase();
  if (!base->getType()->isPointerType())
    return opaqueValue();
  const Value start = valueOf(base);
  const Value index = valueOf(element.getIdx());
  const Value address = combine(Op::Add, start, base->getType(), index, element.getIdx()->getType());
  if (start.from.region == kLocalRegion)
    recordLocalIndex(element, start, index);
  const bool isInShared =
      start.from.region >= kFirstRegion && model.sites.region(start.from.region).space == Space::Shared;
  if (!isInShared && !model.survey)
    return address;
  const ConstantArrayType *array = ast.getAsConstantArrayType(base->IgnoreParenImpCasts()->getType());
  if (!array)
    return address;
  Survey::noteIndex(index, array->getSExtSize());
  if (!isInShared)
    return address;
  if (!index.from.has(P::Open | P::Opaque) && active != 0 && !speculating && !uncertain)
    observations.contradicted |= index.at(std::bit_width(active) - 1) > array->getSExtSize();
  const Padding &padding = observations.scenario.padding;
  if (start.from.region != padding.region || !element.getType()->isArrayType())
    return address;
  const Value rowsPassed =
      lanes.apply(Op::Mul, index, constantValue(bytesOf(element.getType()) / padding.rowBytes), kLong);
  return lanes.apply(Op::Add, address, lanes.apply(Op::Mul, rowsPassed, constantValue(padding.bytes), kLong), kLong);
}

} // namespace warplint
