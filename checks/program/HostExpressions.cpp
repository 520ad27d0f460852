// The host evaluator's reading of expressions.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;

/// Whether a function of the user's that is in view makes the object, or sets it up.
static bool isUsersCall(const Expr &object, Facts &facts) {
  const auto *call = dyn_cast<CallExpr>(object.IgnoreImplicit());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return callee && callee->hasBody() && facts.isUsers(*callee) && (call->isPRValue() || returnsItsObject(*call));
}

/// Whether it is `malloc` or `calloc` of one struct.
static bool allocatesOne(const Expr &memory, QualType type, Facts &facts) {
  const auto *call = dyn_cast<CallExpr>(memory.IgnoreParens());
  if (!call || !call->getDirectCallee() || type.isNull() || !type->isRecordType() || !hasLayout(type) ||
      !llvm::is_contained({"malloc", "calloc"}, plainName(*call->getDirectCallee())))
    return false;
  const auto takes = [&](int64_t number) {
    return llvm::count_if(call->arguments(), [&](const Expr *size) { return facts.constantOf(*size) == number; });
  };
  return takes(sizeOf(type, facts.ast)) == 1 && takes(1) + 1 == call->getNumArgs();
}

/// Whether a pointer leads to an object on every way here. An allocation is taken to succeed.
static bool isNeverNull(const HostValue &pointer, const Terms &terms) {
  return pointer.pointees.contains(0) && pointer.scalars.contains(0) &&
         terms[pointer.scalars.at(0)].kind == Term::Kind::Pointer;
}

TermId HostEvaluator::scalar(const Expr *expr) {
  const HostValue value = evaluate(expr);
  return value.scalars.contains(0) ? value.scalars.at(0) : terms.unknown(scalarType(expr->getType()));
}

HostValue HostEvaluator::evaluate(const Expr *expr) {
  if (!expr || expr->getType().isNull())
    return {};
  if (const Expr *operand = transparentOperand(*expr)) {
    const QualType pointee = expr->getType()->getPointeeType();
    return allocatesOne(*operand, pointee, facts) ? allocate(*expr, unknown(pointee)) : evaluate(operand);
  }
  if (!isa<BinaryOperator, CastExpr>(expr))
    if (const std::optional<int64_t> number = facts.constantOf(*expr))
      return HostValue::of(terms.constant(*number, scalarType(expr->getType())));
  if (const auto *cast = dyn_cast<CastExpr>(expr))
    return evaluateCast(*cast);
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr))
    return evaluate(temporary->getSubExpr());
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return evaluateUnary(*unary);
  if (const auto *binary = dyn_cast<BinaryOperator>(expr))
    return evaluateBinary(*binary);
  if (const auto *call = dyn_cast<CallExpr>(expr))
    return evaluateCall(*call);
  if (const auto *list = dyn_cast<InitListExpr>(expr))
    return evaluateList(*list);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(expr))
    return evaluateConstruction(*construction);
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr)) {
    const TermId condition = scalar(choice->getCond());
    const llvm::SaveAndRestore ownArm(scope.arm, ++arms);
    const bool writes = choice->HasSideEffects(context);
    const llvm::SaveAndRestore ownConditions(conditions);
    HostState other = objects;
    const HostValue ifTrue = evaluate(choice->getTrueExpr());
    if (writes)
      std::swap(objects, other);
    const HostValue ifFalse = evaluate(choice->getFalseExpr());
    if (writes)
      join(condition, other);
    return merged(condition, ifTrue, ifFalse, terms);
  }
  if (const auto *lambda = dyn_cast<LambdaExpr>(expr))
    return evaluateLambda(*lambda);
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(expr))
    return evaluate(list->getSubExpr());
  if (const auto *made = dyn_cast<CXXNewExpr>(expr); made && !made->isArray() && made->getConstructExpr())
    return allocate(*made, evaluate(made->getConstructExpr()));
  if (isa<CXXThisExpr>(expr) && self)
    return {.scalars = ByOffset(terms.pointer()), .pointees = ByOffset(*self)};
  if (const auto *name = dyn_cast<DeclRefExpr>(expr))
    return evaluateName(*name);
  if (const std::optional<TermId> limit = evaluateLimit(*expr))
    return HostValue::of(*limit);
  if (const std::optional<Slot> slot = slotOf(expr))
    if (HostValue value = valueAt(*slot, expr->getType()); !value.scalars.empty())
      return value;
  if (isa<ImplicitValueInitExpr>(expr) && expr->getType()->isScalarType())
    return HostValue::of(terms.constant(0, scalarType(expr->getType())));
  if (std::optional<HostValue> entry = evaluateLookUp(*expr); entry && !entry->scalars.empty())
    return std::move(*entry);
  if (isa<MemberExpr, ArraySubscriptExpr>(expr))
    return evaluateByName(*expr);
  forgetWrites(expr);
  return unknown(expr->getType());
}

HostValue HostEvaluator::evaluateName(const DeclRefExpr &name) {
  if (const auto *variable = dyn_cast<VarDecl>(name.getDecl()))
    return references.contains(variable) ? valueAt(references[variable], name.getType()) : valueOf(variable);
  if (const std::optional<Slot> bound = slotOf(&name))
    return valueAt(*bound, name.getType());
  HostValue pointer;
  if (const auto *function = dyn_cast<FunctionDecl>(name.getDecl()))
    pointer.functions.insert(function);
  return pointer;
}

HostValue HostEvaluator::evaluateLambda(const LambdaExpr &lambda) {
  HostValue closure;
  bool mayWrite = false;
  Captures taken{self};
  for (const auto [field, init, capture] :
       llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits(), lambda.captures())) {
    mayWrite |= field->getType()->isReferenceType() || isa_and_nonnull<CXXThisExpr>(init);
    if (field->getType()->isReferenceType())
      continue;
    const HostValue copy = evaluate(init);
    closure.embed(offsetOf(*field), copy);
    if (const auto *variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr)
      taken.copies.emplace_back(variable, lambda.isMutable() ? unknown(variable->getType()) : copy);
  }
  captures[lambda.getLambdaClass()] = std::move(taken);
  noteEscape(closure);
  if (mayWrite)
    forgetWrites(lambda.getBody());
  return closure;
}

HostValue HostEvaluator::addressOf(const Expr *object) {
  HostValue pointer = HostValue::of(terms.pointer());
  if (const std::optional<Slot> slot = slotOf(object))
    pointer.pointees[0] = *slot;
  else if (!object->getType().isConstQualified())
    forgetWrites(object);
  return pointer;
}

void HostEvaluator::keepObjects(const Expr *from, HostValue &moved) {
  if (!from->HasSideEffects(context))
    for (const HostValue start = evaluate(from); const Slot slot : llvm::make_second_range(start.pointees))
      moved.mayPointTo(0, slot);
}

std::optional<HostValue> HostEvaluator::evaluateLookUp(const Expr &entry) {
  if (isUsersCall(entry, facts))
    return evaluate(&entry);
  if (const auto *member = dyn_cast<MemberExpr>(&entry)) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    const std::optional<HostValue> whole =
        field && !field->isBitField() && !member->isArrow() ? evaluateLookUp(*member->getBase()) : std::nullopt;
    return whole ? std::optional(whole->part(offsetOf(*field), sizeOf(field->getType(), context))) : std::nullopt;
  }
  const auto *element = dyn_cast<ArraySubscriptExpr>(&entry);
  const Expr *table =
      element && entry.getType().isConstQualified() ? element->getBase()->IgnoreParenImpCasts() : nullptr;
  const ConstantArrayType *array = table ? context.getAsConstantArrayType(table->getType()) : nullptr;
  const std::optional<Slot> first = array ? slotOf(table) : std::nullopt;
  if (!first || array->isZeroSize() || array->getSExtSize() > kMostEntries || entry.HasSideEffects(context))
    return std::nullopt;
  std::vector<HostValue> entries;
  for (const int64_t at : llvm::seq(array->getSExtSize()))
    entries.push_back(valueAt(*first + at * sizeOf(entry.getType(), context), entry.getType()));
  return selectAmong(entries, scalar(element->getIdx()));
}

std::optional<HostValue> HostEvaluator::selectAmong(llvm::ArrayRef<HostValue> entries, TermId index) {
  // The remainder changes no index that is valid, and makes samples of it choose different entries.
  index = terms.binary(Op::Rem, terms.converted(index, kLong), terms.constant(std::ssize(entries)), kLong);
  HostValue value = entries.back();
  for (int64_t at = std::ssize(entries) - 1; at-- > 0;) {
    // What the list leaves out has no value here, and a selection would take the other entry's for it.
    if (entries[at].scalars.size() != value.scalars.size())
      return std::nullopt;
    value = merged(terms.binary(Op::Eq, index, terms.constant(at), kLong), entries[at], value, terms);
  }
  return value;
}

HostValue HostEvaluator::evaluateByName(const Expr &expr) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  expr.printPretty(stream, nullptr, context.getPrintingPolicy());
  const auto [entry, isNew] = spelled.try_emplace(text);
  if (!isNew)
    return entry->second;
  entry->second = unknown(expr.getType());
  // A caller may know the object behind a pointer, if the unit makes such objects at all.
  bool mayBeKnown = false;
  forEachStmt(&expr, [&](const Stmt &part) {
    const auto *member = dyn_cast<MemberExpr>(&part);
    mayBeKnown |= member && member->isArrow() && !member->isImplicitAccess() &&
                  index.changes.isMade(member->getBase()->getType()->getPointeeCXXRecordDecl());
  });
  if (mayBeKnown)
    llvm::append_range(parameters, llvm::make_second_range(entry->second.scalars));
  return entry->second;
}

HostValue HostEvaluator::evaluateCast(const CastExpr &cast) {
  const Expr *operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingCast: return HostValue::of(terms.converted(scalar(operand), scalarType(cast.getType())));
  case CK_NullToPointer: return HostValue::of(terms.constant(0));
  case CK_PointerToBoolean:
    return isNeverNull(evaluate(operand), terms) ? HostValue::of(terms.constant(1, kBool)) : unknown(cast.getType());
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    if (cast.getType()->isRecordType())
      return evaluate(operand).part(offsetOfCast(cast), sizeOf(cast.getType(), context));
    if (const std::optional<Slot> base = targetOf(&cast))
      return {.scalars = ByOffset(terms.pointer()), .pointees = ByOffset(*base)};
    return unknown(cast.getType());
  case CK_LValueToRValue:
  case CK_FunctionToPointerDecay: return evaluate(operand);
  case CK_ArrayToPointerDecay: return addressOf(operand);
  default: evaluate(operand); return unknown(cast.getType());
  }
}

HostValue HostEvaluator::evaluateUnary(const UnaryOperator &unary) {
  const Expr *operand = unary.getSubExpr();
  const ScalarType type = scalarType(unary.getType());
  switch (unary.getOpcode()) {
  case UO_Minus: return HostValue::of(terms.binary(Op::Sub, terms.constant(0, type), scalar(operand), type));
  case UO_Not: return HostValue::of(terms.binary(Op::Xor, scalar(operand), terms.constant(-1, type), type));
  case UO_LNot: return HostValue::of(terms.negated(scalar(operand)));
  case UO_AddrOf: {
    if (operand->getType()->isFunctionType())
      return evaluate(operand);
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(operand->IgnoreParens()); element && !slotOf(element)) {
      const TermId size = terms.constant(sizeOf(element->getType(), context));
      const TermId offset = terms.binary(Op::Mul, scalar(element->getIdx()), size, kLong);
      HostValue pointer = HostValue::of(terms.binary(Op::Add, scalar(element->getBase()), offset, kLong));
      keepObjects(element->getBase(), pointer);
      return pointer;
    }
    return addressOf(operand);
  }
  default: break;
  }
  if (!unary.isIncrementDecrementOp()) {
    const std::optional<Slot> slot = slotOf(&unary);
    return slot ? valueAt(*slot, unary.getType()) : evaluateByName(unary);
  }
  if (!unary.getType()->isIntegerType()) {
    forget(operand);
    return unknown(unary.getType());
  }
  const TermId before = scalar(operand),
               after = terms.binary(unary.isIncrementOp() ? Op::Add : Op::Sub, before, terms.constant(1, type), type);
  assign(operand, HostValue::of(after));
  return HostValue::of(unary.isPrefix() ? after : before);
}

TermId HostEvaluator::arithmetic(const BinaryOperator &binary, Op op) {
  const QualType left = binary.getLHS()->getType();
  const QualType right = binary.getRHS()->getType();
  const HostValue first = evaluate(binary.getLHS());
  TermId a = first.scalars.contains(0) ? first.scalars.at(0) : terms.unknown(scalarType(left));
  TermId b = scalar(binary.getRHS());
  if (binary.isEqualityOp() && isNeverNull(first, terms) && terms.constantValue(b) == 0)
    return terms.constant(op == Op::Ne ? 1 : 0, kBool);
  if (left->isPointerType() && right->isIntegerType())
    b = terms.binary(Op::Mul, b, terms.constant(sizeOf(left->getPointeeType(), context)), kLong);
  else if (left->isPointerType() || right->isPointerType() || binary.containsErrors())
    return terms.unknown(scalarType(binary.getType()));
  const auto *compound = dyn_cast<CompoundAssignOperator>(&binary);
  const ScalarType type = scalarType(compound ? compound->getComputationLHSType() : left);
  a = terms.converted(a, type);
  return terms.converted(terms.binary(op, a, b, type), scalarType(binary.getType()));
}

HostValue HostEvaluator::evaluateBinary(const BinaryOperator &binary) {
  HostValue value;
  if (binary.isLogicalOp()) {
    const TermId a = terms.converted(scalar(binary.getLHS()), kBool);
    // The right side may not be run.
    const bool writes = binary.getRHS()->HasSideEffects(context);
    const llvm::SaveAndRestore ownConditions(conditions);
    const HostState before = objects;
    const TermId b = terms.converted(scalar(binary.getRHS()), kBool);
    if (writes)
      join(binary.getOpcode() == BO_LAnd ? terms.negated(a) : a, before);
    value = HostValue::of(terms.binary(binary.getOpcode() == BO_LAnd ? Op::And : Op::Or, a, b, kBool));
  } else if (const std::optional<Op> op = opOf(binary.getOpcode())) {
    value = HostValue::of(arithmetic(binary, *op));
    if (binary.getType()->isPointerType())
      keepObjects(binary.getLHS(), value);
  } else {
    if (binary.isCommaOp())
      evaluate(binary.getLHS());
    value = evaluate(binary.getRHS());
  }
  if (binary.isAssignmentOp())
    assign(binary.getLHS(), value);
  return value;
}

HostValue HostEvaluator::evaluateList(const InitListExpr &list) {
  HostValue value;
  if (const ArrayType *array = list.getType()->getAsArrayTypeUnsafe()) {
    for (const auto [index, init] : llvm::enumerate(list.inits().take_front(64)))
      value.embed(static_cast<int64_t>(index) * sizeOf(array->getElementType(), context), evaluate(init));
  } else if (const CXXRecordDecl *record = list.getType()->getAsCXXRecordDecl();
             record && record->hasDefinition() && record->getNumBases() == 0 && !record->isUnion()) {
    for (const auto [field, init] : llvm::zip(record->fields(), list.inits()))
      value.embed(offsetOf(*field), evaluate(init));
  }
  return value;
}

} // namespace warplint
