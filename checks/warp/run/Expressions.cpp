// Values and addresses of expressions.
#include "checks/warp/run/Warp.h"

namespace warplint {
using namespace clang;
namespace {

/// Of a `double`. With none set, it is a power of two.
constexpr int64_t kMantissaBits = (int64_t{1} << 52) - 1;

bool mentions(const Stmt *stmt, const ValueDecl *variable) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(stmt);
  return name ? name->getDecl() == variable
              : stmt && llvm::any_of(stmt->children(), [&](const Stmt *child) { return mentions(child, variable); });
}

/// The variable of `i < bound`. A loop with any other condition may have a constant limit too.
const ValueDecl *counterOf(const Stmt &loop) {
  const auto *counting = dyn_cast<ForStmt>(&loop);
  const auto *test =
      counting && counting->getCond() ? dyn_cast<BinaryOperator>(counting->getCond()->IgnoreParenImpCasts()) : nullptr;
  const auto *name =
      test && test->isComparisonOp() ? dyn_cast<DeclRefExpr>(test->getLHS()->IgnoreParenImpCasts()) : nullptr;
  return name ? name->getDecl() : nullptr;
}

Operation conversionOf(ScalarType from, ScalarType to) {
  // A truth is tested for, or selects a constant.
  if (to == kDouble || from.isFloat == to.isFloat || from == kBool || to == kBool)
    return Operation::Convert;
  return from.isFloat ? Operation::Round : Operation::FromInteger;
}

Operation operationOf(Op op, const Value &left, const Value &right, ScalarType type) {
  if (op == Op::Add || op == Op::Sub)
    return !type.isFloat && (left.isConstant() || right.isConstant()) ? Operation::Offset : Operation::Add;
  if (op == Op::Shl || op == Op::Shr)
    return Operation::Shift;
  if (op != Op::Div && op != Op::Rem)
    return isComparison(op) ? Operation::Compare : op == Op::Mul ? Operation::Multiply : Operation::Bitwise;
  if (type.isFloat && right.isConstant() && (right.number & kMantissaBits) == 0)
    return Operation::Multiply;
  if (type.isFloat && !right.mayVary() && !right.from.followsThread() && !right.from.followsBlock() &&
      !right.from.isLoaded() && right.from.step.size == 0 && (right.isConstant() || right.from.maker == kNoEvent))
    return Operation::DivideBySteady;
  if (type.isFloat || !right.isConstant())
    return Operation::Divide;
  return std::has_single_bit<uint64_t>(right.number) ? Operation::DivideByPowerOfTwo : Operation::DivideByConstant;
}

Operation approximated(Operation operation, ScalarType type, const ASTContext &ast) {
  return isDivision(operation) && type.isFloat && type.bits == 32 && usesFastMath(ast) ? Operation::Approximate
                                                                                       : operation;
}

Operands operandsOf(const Value &result, ScalarType type) {
  if (type.isFloat)
    return type.bits == 64 ? Operands::Double : Operands::Float;
  return !result.mayVary() ? Operands::Uniform : type.bits > 32 ? Operands::Long : Operands::Integer;
}

/// Null unless the pointer to a member is a constant, of the class's own field.
const FieldDecl *fieldNamedBy(const Expr &pointer, const ASTContext &ast) {
  Expr::EvalResult result;
  return !pointer.isValueDependent() && pointer.EvaluateAsRValue(result, ast) && result.Val.isMemberPointer() &&
                 result.Val.getMemberPointerPath().empty()
             ? dyn_cast_or_null<FieldDecl>(result.Val.getMemberPointerDecl())
             : nullptr;
}

bool namesSameVariable(const Expr *a, const Expr *b) {
  const auto *x = dyn_cast<DeclRefExpr>(a->IgnoreParenImpCasts());
  const auto *y = dyn_cast<DeclRefExpr>(b->IgnoreParenImpCasts());
  return x && y && x->getDecl() == y->getDecl();
}

} // namespace

Value Expressions::valueOf(const Expr *expr) {
  if (!expr || !warp.writer.step())
    return opaqueValue();
  if (expr->isTypeDependent() || isa<RecoveryExpr>(expr))
    return notUnderstood(*expr);
  if (expr->isGLValue()) {
    // A constant that is only read need have no storage, nor be captured.
    if (const auto *name = dyn_cast<DeclRefExpr>(expr); name && name->isNonOdrUse() == NOUR_Constant)
      if (const std::optional<int64_t> number = warp.model.constantOf(*expr))
        return constantValue(*number);
    return warp.memory.load(addressOf(expr), expr->getType(), {*expr});
  }
  switch (expr->getStmtClass()) {
  case Stmt::IntegerLiteralClass:
    return constantValue(static_cast<int64_t>(cast<IntegerLiteral>(expr)->getValue().getLimitedValue()));
  case Stmt::ImplicitCastExprClass:
    if (const auto *read = cast<ImplicitCastExpr>(expr); read->getCastKind() == CK_LValueToRValue)
      return valueOfRead(*read->getSubExpr());
    break;
  case Stmt::BinaryOperatorClass: return valueOfBinary(*cast<BinaryOperator>(expr));
  case Stmt::CXXThisExprClass: return warp.variables.addressOfCapture(nullptr, *expr).value_or(warp.stack.frame->self);
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass: return constantValue(0);
  case Stmt::OpaqueValueExprClass: return warp.stack.frame->addresses.lookup_or(expr, opaqueValue());
  case Stmt::ConstantExprClass:
    if (const std::optional<int64_t> number = warp.model.constantOf(*expr))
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
    return warp.calls.call(*invocation, nullptr);
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr))
    return warp.branches.choose(*choice, [&](const Expr *arm) { return valueOf(arm); });
  if (const auto *list = dyn_cast<InitListExpr>(expr))
    return list->getNumInits() > 0 ? valueOf(list->getInit(0)) : constantValue(0);
  if (const auto *block = dyn_cast<StmtExpr>(expr); block && !block->getSubStmt()->body_empty()) {
    for (const Stmt *stmt : llvm::drop_end(block->getSubStmt()->body()))
      warp.statements.execute(stmt);
    if (const auto *last = dyn_cast<Expr>(block->getSubStmt()->body_back()))
      return valueOf(last);
    warp.statements.execute(block->getSubStmt()->body_back());
    return opaqueValue();
  }
  if (const std::optional<int64_t> number = warp.model.constantOf(*expr))
    return constantValue(*number);
  return notUnderstood(*expr);
}

Value Expressions::addressOf(const Expr *expr) {
  if (!expr || !warp.writer.step())
    return opaqueValue();
  if (expr->isTypeDependent() || isa<RecoveryExpr>(expr))
    return notUnderstood(*expr);
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr))
    expr = temporary->getSubExpr();
  if (expr->isPRValue()) {
    const Value address = warp.memory.allocate(expr->getType());
    warp.objects.initialize(address, expr->getType(), expr);
    return address;
  }
  switch (expr->getStmtClass()) {
  case Stmt::DeclRefExprClass: return warp.variables.addressOfVariable(*cast<DeclRefExpr>(expr)->getDecl(), *expr);
  case Stmt::MemberExprClass: return addressOfMember(*cast<MemberExpr>(expr));
  case Stmt::ArraySubscriptExprClass: return addressOfElement(*cast<ArraySubscriptExpr>(expr));
  case Stmt::OpaqueValueExprClass: return warp.stack.frame->addresses.lookup_or(expr, opaqueValue());
  case Stmt::CompoundLiteralExprClass: return addressOf(cast<CompoundLiteralExpr>(expr)->getInitializer());
  case Stmt::StringLiteralClass:
  case Stmt::PredefinedExprClass: return {.from = Provenance::guessed()};
  default: break;
  }
  if (const Expr *operand = transparentOperand(*expr))
    return addressOf(operand);
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) {
    if (binary->isAssignmentOp())
      return assign(*binary);
    if (const FieldDecl *field = binary->isPtrMemOp() ? fieldNamedBy(*binary->getRHS(), warp.ast) : nullptr)
      return warp.memory.offsetBy(binary->getOpcode() == BO_PtrMemD ? addressOf(binary->getLHS())
                                                                    : valueOf(binary->getLHS()),
                                  warp.model.offsetOf(*field));
    discard(binary->getLHS());
    return binary->isCommaOp() ? addressOf(binary->getRHS()) : opaqueValue();
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return unary->isIncrementDecrementOp() ? increment(*unary, nullptr) : valueOf(unary->getSubExpr());
  if (const auto *conversion = dyn_cast<CastExpr>(expr))
    return warp.memory.offsetBy(addressOf(conversion->getSubExpr()), offsetOfCast(*conversion));
  if (const auto *invocation = dyn_cast<CallExpr>(expr))
    return warp.calls.call(*invocation, nullptr);
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr))
    return warp.branches.choose(*choice, [&](const Expr *arm) { return addressOf(arm); });
  return notUnderstood(*expr);
}

void Expressions::discard(const Expr *expr) {
  if (!expr->isTypeDependent() && (expr->isGLValue() || isAggregate(expr->getType())))
    addressOf(expr);
  else
    valueOf(expr);
}

Value Expressions::notUnderstood(const Expr &expr) {
  if (const auto *assignment = dyn_cast<BinaryOperator>(&expr);
      assignment && assignment->isAssignmentOp() && !assignment->getLHS()->containsErrors()) {
    discard(assignment->getRHS());
    warp.memory.fill(addressOf(assignment->getLHS()), assignment->getLHS()->getType(), opaqueValue(),
                     *assignment->getLHS());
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
          warp.memory.locals.fill(address, opaqueValue());
      } else {
        discard(operand);
      }
  }
  warp.writer.noteDoubt(Doubt::UnreadExpression, opaqueValue());
  return opaqueValue();
}

Value Expressions::valueOfRead(const Expr &object) {
  // A function's own variable is what most reads are of.
  if (const auto *name = dyn_cast<DeclRefExpr>(&object);
      name && !name->isNonOdrUse() && warp.writer.trace.steps + 2 <= TraceWriter::kMostSteps)
    if (const auto found = warp.stack.frame->addresses.find(name->getDecl());
        found != warp.stack.frame->addresses.end()) {
      warp.writer.trace.steps += 2;
      return warp.memory.load(found->second, name->getType(), {*name});
    }
  const Expr *bare = object.IgnoreParens();
  // Loading in each arm gives the access its own lanes, and reads constants that have no storage.
  if (const auto *choice = dyn_cast<ConditionalOperator>(bare))
    return warp.branches.choose(*choice, [&](const Expr *arm) { return valueOf(arm); });
  return valueOf(bare);
}

Value Expressions::valueOfCast(const CastExpr &cast) {
  const Expr *operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
  case CK_LValueToRValue: return valueOfRead(*operand);
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay: return addressOf(operand);
  case CK_NullToPointer: return constantValue(0);
  case CK_ToVoid: discard(operand); return {};
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return warp.memory.offsetBy(valueOf(operand), offsetOfCast(cast));
  case CK_LValueToRValueBitCast: return warp.memory.load(addressOf(operand), cast.getType(), {*operand});
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
  case CK_FloatingToBoolean:
    return combine(Op::Ne, valueOf(operand), operand->getType(), constantValue(0), operand->getType());
  default: {
    Value value = valueOf(operand);
    if (!value.isConstant())
      noteNarrowing(cast, operand->getType(), value);
    return convert(value, operand->getType(), cast.getType());
  }
  }
}

Value Expressions::convert(const Value &value, QualType from, QualType to) {
  const ScalarType before = warp.model.scalarType(from), after = warp.model.scalarType(to);
  Value converted = warp.lanes.convert(value, before, after);
  // `noteNarrowing` has the conversions from `double`.
  if ((before.isFloat || after.isFloat) && before != after && before != kDouble && !value.isConstant())
    warp.registers.compute(Op::Xor, conversionOf(before, after), after == kDouble ? Operands::Double : Operands::Float,
                           converted, value, constantValue(after.bits));
  warp.writer.noteDoubt(Doubt::AssumedOperand, converted, value);
  return converted;
}

Value Expressions::valueOfUnary(const UnaryOperator &unary) {
  const Expr *operand = unary.getSubExpr();
  const ScalarType type = warp.model.scalarType(unary.getType());
  switch (unary.getOpcode()) {
  case UO_AddrOf: return addressOf(operand);
  case UO_Minus: return warp.lanes.apply(Op::Sub, constantValue(0), valueOf(operand), type);
  case UO_Not: return warp.lanes.apply(Op::Sub, constantValue(-1), valueOf(operand), type);
  case UO_LNot: return warp.lanes.apply(Op::Eq, valueOf(operand), constantValue(0), kInt);
  case UO_PostInc:
  case UO_PostDec: {
    Value before;
    increment(unary, &before);
    return before;
  }
  default: return opaqueValue();
  }
}

Value Expressions::valueOfBinary(const BinaryOperator &binary) {
  if (binary.isLogicalOp())
    return warp.conditions.truthOf(warp.conditions.decide(&binary));
  const std::optional<Op> op = opOf(binary.getOpcode());
  if (!op) {
    discard(binary.getLHS());
    return binary.isCommaOp() ? valueOf(binary.getRHS()) : opaqueValue();
  }
  const Value left = valueOf(binary.getLHS());
  const Value right = valueOf(binary.getRHS());
  current = &binary;
  Value result = combine(*op, left, binary.getLHS()->getType(), right, binary.getRHS()->getType());
  if (*op == Op::Mul && result.from.maker + 1 == warp.writer.nextId())
    noteProduct(binary, left, right);
  else if (isComparison(*op))
    noteNarrowing(binary, binary.getLHS()->getType(), result);
  else if (left.from.region == kLocalRegion && binary.getType()->isPointerType() && !right.isConstant())
    noteLocalSubscript(binary, *binary.getRHS(), left, right);
  return result;
}

void Expressions::noteProduct(const Expr &site, const Value &a, const Value &b, unsigned packed) {
  if (a.from.load() == kNoEvent || b.from.load() == kNoEvent || a.from.load() == b.from.load() ||
      warp.writer.active == 0)
    return;
  const auto loop = llvm::find_if(llvm::reverse(warp.stack.guards), [](const Guard &guard) { return guard.isLoop; });
  if (loop == warp.stack.guards.rend())
    return;
  Trace &trace = warp.writer.trace;
  if (trace.events.back().kind != Event::Kind::Arithmetic)
    return;
  trace.events.back().site = warp.stack.siteOf(Site::Kind::Product, site, site);
  trace.events.back().detail = trace.products.size();
  trace.products.push_back({{a.from.load(), b.from.load()}, loop->site, packed});
}

void Expressions::noteNarrowing(const Expr &conversion, QualType from, Value &value) {
  if (!from->isDoubleType() || conversion.getType()->isDoubleType() || warp.stack.frame->userCall)
    return;
  // A conversion has its operand's place, so it is named by itself.
  const llvm::SaveAndRestore own(warp.writer.site,
                                 warp.model.sites.idOf({Site::Kind::Narrowing, &conversion, conversion.getSourceRange(),
                                                        warp.stack.frame->context}));
  warp.writer.compute(Operation::Narrow, Operands::Double, value, value);
}

bool Expressions::movesOn(const Expr &offset, int64_t index, const Guard &loop) {
  const Trace &trace = warp.writer.trace;
  const size_t iteration = trace.loops[trace[loop.start].detail].iterations.size();
  FirstIndex &first = firstIndices.try_emplace({&offset, loop.start}, FirstIndex{index, iteration}).first->second;
  if (std::exchange(first.iteration, iteration) != iteration)
    first.hasMoved |= first.number != index;
  return first.hasMoved;
}

void Expressions::noteLocalSubscript(const Expr &element, const Expr &offset, const Value &start, const Value &index) {
  const auto *array = static_cast<const VarDecl *>(warp.memory.locals.tagAt(start));
  // A loop is unrolled, and its counter known, unless it runs to a bound that comes at run time.
  const auto countsToRunTimeBound = [&](const Guard &guard) {
    const ValueDecl *counter =
        guard.from.hasArgument() || guard.from.isLoaded() ? counterOf(*warp.model.sites[guard.site].stmt) : nullptr;
    return counter &&
           ((index.from.step.size != 0 && mentions(&offset, counter)) || movesOn(offset, index.number, guard));
  };
  if (!array || warp.stack.frame->userCall || (!index.from.isUnderstood() && !index.from.followsThread()) ||
      (index.isConstant() && llvm::none_of(warp.stack.guards, countsToRunTimeBound)))
    return;
  // Clang keeps one copy of a constant array, where nvcc gives each thread its own.
  if (array->getType().isConstant(warp.ast) &&
      (isa<ParmVarDecl>(array) || !warp.ast.getLangOpts().CUDA || !warp.model.target.isNvidia()))
    return;
  const Locals::Contents contents = warp.memory.locals.contentsAt(start);
  const llvm::ArrayRef<Leaf> leaves = warp.model.leavesOf(
      element.getType()->isPointerType() && !isa<ArraySubscriptExpr>(element) ? element.getType()->getPointeeType()
                                                                              : element.getType());
  const int64_t bytes = warp.model.bytesOf(array->getType());
  // nvcc packs a list's narrow constants into words, but not a string's.
  const bool isPacked = isa_and_nonnull<InitListExpr>(array->getInit());
  warp.writer.add({.kind = Event::Kind::Subscript,
                   .site = warp.stack.siteOf(Site::Kind::LocalIndex, element, element),
                   .inputs = {index.from.maker}},
                  &Trace::subscripts,
                  {.from = index.from,
                   .differsByLane = index.mayVary(),
                   .isTable = contents.isConstant && contents.words > 0,
                   .isOfWords = leaves.empty() || warp.model.bytesOf(leaves.front().type) == 4,
                   .array = array,
                   .bytes = bytes,
                   .storedWords = isPacked ? std::min(contents.words, (bytes + 3) / 4) : contents.words});
}

void Expressions::checkBounds(const ArraySubscriptExpr &element, const Value &index, int64_t length) {
  if (!index.from.isExact() || (index.from.isSampled() && index.lanes) || warp.writer.active == 0 ||
      warp.writer.isUncertain)
    return;
  const int64_t last = index.at(std::bit_width(warp.writer.active) - 1);
  if (last > length) {
    uint64_t suspects = index.from.arguments();
    for (const Guard &guard : warp.stack.guards)
      suspects |= guard.from.arguments();
    warp.writer.contradict(suspects, length);
  } else if (Guard *loop = warp.stack.guards.empty() ? nullptr : &warp.stack.guards.back();
             loop && loop->isLoop && loop->room == INT64_MAX) {
    const auto *name = dyn_cast<DeclRefExpr>(element.getIdx()->IgnoreParenImpCasts());
    if (name && loop->from.isSampled() && name->getDecl() == counterOf(*warp.model.sites[loop->site].stmt))
      loop->room = length;
  }
}

Value Expressions::combine(Op op, const Value &left, QualType leftType, const Value &right, QualType rightType) {
  if (!isComparison(op) && (leftType->isPointerType() || rightType->isPointerType())) {
    if (!leftType->isPointerType())
      return combine(op, right, rightType, left, leftType);
    const Value size = constantValue(warp.model.bytesOf(leftType->getPointeeType()));
    if (rightType->isPointerType())
      return warp.lanes.apply(Op::Div, warp.lanes.apply(Op::Sub, left, right, kLong), size, kLong);

    Value address = warp.lanes.apply(op, left, warp.lanes.apply(Op::Mul, right, size, kLong), kLong);
    address.from.region = left.from.region;
    if (left.from.region != kLocalRegion && right.mayVary())
      warp.registers.compute(op, Operation::Address, Operands::Integer, address, left, right);
    return address;
  }
  const ScalarType type = warp.model.scalarType(leftType);
  Value result = warp.lanes.apply(op, left, right, type);
  if ((op == Op::Div || op == Op::Rem) && !type.isFloat && !right.isConstant())
    noteDivision(op, type, result, left, right);
  else if (!result.isConstant())
    noteArithmetic(op, type, result, left, right);
  if (op == Op::Div && right.from.hasGridSize() && warp.options.onShareOfGrid &&
      warp.options.onShareOfGrid(left.from.arguments()))
    warp.writer.trace.steps = TraceWriter::kMostSteps;
  if (warp.writer.isDetailed && op != Op::Mul)
    warp.writer.noteDoubt(Doubt::AssumedOperand, result, {left, right});
  if (isComparison(op)) {
    warp.conditions.comparisons.push_back({op, left, right});
    // In `k < start + 16`, with `k` counting from a loaded `start`, the data cancels out.
    if (left.lanes && left.from.load() != kNoEvent && left.from.load() == right.from.load() && !type.isFloat &&
        !warp.lanes.apply(Op::Sub, left, right, kLong).lanes)
      result.from.cancelData();
    // A buffer that is passed may be optional.
    if (left.from.region >= kFirstRegion && left.from.hasArgument() && right.isConstant() && right.number == 0 &&
        !warp.options.captured)
      result.from.markGuessed();
  }
  return result;
}

void Expressions::noteArithmetic(Op op, ScalarType type, Value &result, const Value &left, const Value &right) {
  const Operation operation = approximated(operationOf(op, left, right, type), type, warp.ast);
  const llvm::SaveAndRestore own(warp.writer.site, operation == Operation::DivideBySteady
                                                       ? warp.stack.siteOf(Site::Kind::Routine, *current, *current)
                                                       : warp.writer.site);
  warp.registers.compute(op, operation, operandsOf(result, type), result, left, right);
}

void Expressions::noteDivision(Op op, ScalarType type, Value &result, const Value &left, const Value &right) {
  const SiteId site = warp.stack.siteOf(Site::Kind::Routine, *current, *current);
  const llvm::SaveAndRestore own(warp.writer.site, site);
  Value divisor = right;
  if (type.bits <= 32)
    warp.registers.compute(Op::Rem, Operation::Reciprocal, Operands::Integer, divisor, right, {});
  // A quotient and a remainder of the same operands are one routine.
  if (warp.registers.compute(Op::Div, type.bits <= 32 ? Operation::Divide : Operation::DivideLong,
                             operandsOf(result, type), result, left, divisor) &&
      !right.mayVary())
    warp.writer.trace.divisors.emplace_back(site, right);
  if (op == Op::Rem)
    warp.registers.compute(Op::Rem, Operation::Multiply, operandsOf(result, type), result, Value(result), right);
}

Value Expressions::addressOfTarget(const Expr *target) {
  std::vector<Subscript> &subscripts = warp.writer.trace.subscripts;
  const size_t known = subscripts.size();
  const Value address = addressOf(target);
  if (subscripts.size() > known && address.from.region == kLocalRegion)
    subscripts.back().isWritten |= subscripts.back().array == warp.memory.locals.tagAt(address);
  return address;
}

Value Expressions::advanced(Value updated, const Value &before, const Value &by, QualType type) const {
  if (warp.stack.frame->innermostLoop() == kNoSite || type->isFloatingType() || by.mayVary() || by.from.isOpen())
    return updated;
  const uint64_t size = llvm::AbsoluteValue(fold(Op::Sub, updated.number, before.number, kLong));
  updated.from.advance(std::min<uint64_t>(size, UINT32_MAX), before.lanes && size <= warp.model.target.sectorBytes);
  return updated;
}

Value Expressions::assign(const BinaryOperator &assignment) {
  const Expr *target = assignment.getLHS();
  const QualType type = target->getType();
  if (isAggregate(type))
    return notUnderstood(assignment);
  Value value = valueOf(assignment.getRHS());
  const Value address = addressOfTarget(target);
  const std::optional<Op> op = opOf(assignment.getOpcode());
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(&assignment); compound && op) {
    const QualType wide = compound->getComputationLHSType();
    const Value before = warp.memory.load(address, type, {*target});
    current = &assignment;
    Value result = combine(*op, convert(before, type, wide), wide, value, assignment.getRHS()->getType());
    noteNarrowing(assignment, wide, result);
    const Value updated = warp.lanes.convert(result, warp.model.scalarType(wide), warp.model.scalarType(type));
    value = *op == Op::Add || *op == Op::Sub ? advanced(updated, before, value, type) : updated;
  } else if (const auto *sum = dyn_cast<BinaryOperator>(assignment.getRHS()->IgnoreParenImpCasts());
             sum && sum->isAdditiveOp() && namesSameVariable(target, sum->getLHS()) &&
             address.from.region == kLocalRegion && warp.model.constantOf(*sum->getRHS())) {
    value = advanced(value, warp.memory.load(address, type, {*target}), constantValue(0), type);
  }
  warp.memory.store(address, type, value, {*target});
  return address;
}

Value Expressions::increment(const UnaryOperator &unary, Value *before) {
  const Expr *target = unary.getSubExpr();
  const QualType type = target->getType();
  const Value address = addressOfTarget(target);
  const Value old = warp.memory.load(address, type, {*target});
  const Value one = constantValue(warplint::convert(1, kLong, warp.model.scalarType(type)));
  const Value updated = combine(unary.isIncrementOp() ? Op::Add : Op::Sub, old, type, one, warp.ast.IntTy);
  warp.memory.store(address, type, advanced(updated, old, one, type), {*target});
  if (before)
    *before = old;
  return address;
}

Value Expressions::addressOfMember(const MemberExpr &member) {
  const auto *field = dyn_cast<FieldDecl>(member.getMemberDecl());
  if (!field)
    return warp.variables.addressOfVariable(*member.getMemberDecl(), member);
  Value object = member.isArrow() ? valueOf(member.getBase()) : addressOf(member.getBase());
  if (object.from.region >= kFirstRegion) {
    const int64_t alignment = warp.model.layoutOf(warp.ast.getCanonicalTagType(field->getParent())).alignment;
    object.from.alignTo(alignment);
  }
  // Bit-fields overlap in the model's storage, so those of a local are not followed.
  if (field->isBitField() && object.from.region == kLocalRegion)
    return opaqueValue();
  const Value address = warp.memory.offsetBy(object, warp.model.offsetOf(*field));
  return field->getType()->isReferenceType() ? warp.memory.load(address, warp.ast.VoidPtrTy, {member}) : address;
}

Value Expressions::addressOfElement(const ArraySubscriptExpr &element) {
  const Expr *base = element.getBase();
  if (!base->getType()->isPointerType())
    return opaqueValue();
  const Value start = valueOf(base);
  const Value index = valueOf(element.getIdx());
  const Value address = combine(Op::Add, start, base->getType(), index, element.getIdx()->getType());
  if (start.from.region == kLocalRegion)
    noteLocalSubscript(element, *element.getIdx(), start, index);
  const bool isInShared = warp.memory.isShared(start);
  const bool isOwn =
      start.from.region == kLocalRegion && !warp.stack.guards.empty() && warp.stack.guards.back().from.isSampled();
  if (!isInShared && !isOwn && !warp.writer.isDetailed)
    return address;
  const ConstantArrayType *array = warp.ast.getAsConstantArrayType(base->IgnoreParenImpCasts()->getType());
  if (!array)
    return address;
  if (warp.writer.isDetailed && index.from.load() != kNoEvent)
    warp.writer.add({.kind = Event::Kind::Subscript, .site = warp.writer.statement}, &Trace::subscripts,
                    {.from = index.from, .length = array->getSExtSize()});
  if (isInShared || isOwn)
    checkBounds(element, index, array->getSExtSize());
  const Padding &padding = warp.scenario.padding;
  if (start.from.region != padding.region || !element.getType()->isArrayType())
    return address;
  const Value rowsPassed =
      warp.lanes.apply(Op::Mul, index, constantValue(warp.model.bytesOf(element.getType()) / padding.rowBytes), kLong);
  return warp.lanes.apply(Op::Add, address, warp.lanes.apply(Op::Mul, rowsPassed, constantValue(padding.bytes), kLong),
                          kLong);
}

void Expressions::collectInputs(const Expr *argument, llvm::SmallVectorImpl<Value> &inputs) {
  if (!isAggregate(argument->getType())) {
    inputs.push_back(valueOf(argument));
    return;
  }
  const Value address = addressOf(argument);
  for (const Leaf &leaf : warp.model.leavesOf(argument->getType()).take_front(8))
    inputs.push_back(warp.memory.load(warp.memory.offsetBy(address, leaf.offset), leaf.type, {*argument}));
}

} // namespace warplint
