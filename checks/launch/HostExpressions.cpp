// The host evaluator's reading of expressions.
#include "checks/ast/Types.h"
#include "checks/launch/HostEvaluator.h"

#include <clang/AST/Attr.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;
namespace {

constexpr unsigned kMaxInlineDepth = 6;
/// Longer functions do work rather than compute a size.
constexpr unsigned kMaxInlineStatements = 12;

HostValue single(TermId term) { return {.scalars = ByOffset(term)}; }

/// What a method is called on; null if that is behind any pointer but `this`.
const Expr *objectOf(const CallExpr &call) {
  const auto *member = dyn_cast<CXXMemberCallExpr>(&call);
  const Expr *object = member                           ? member->getImplicitObjectArgument()
                       : isa<CXXOperatorCallExpr>(call) ? call.getArg(0)
                                                        : nullptr;
  return object && (!object->getType()->isPointerType() || isa<CXXThisExpr>(object->IgnoreImpCasts())) ? object
                                                                                                       : nullptr;
}

bool isAssignment(const Stmt *stmt) {
  const Expr *expr = isa<Expr>(stmt) ? cast<Expr>(stmt)->IgnoreImplicit() : nullptr;
  if (const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(expr))
    return call->isAssignmentOp();
  return isa_and_nonnull<BinaryOperator>(expr) && cast<BinaryOperator>(expr)->isAssignmentOp();
}

} // namespace

void embed(HostValue &whole, int64_t offset, const HostValue &part) {
  for (const auto [at, term] : part.scalars)
    whole.scalars[offset + at] = term;
  for (const auto [at, slot] : part.pointees)
    whole.pointees[offset + at] = slot;
}

HostValue HostEvaluator::unknown(QualType type) {
  HostValue value;
  if (type.isNull())
    return value;
  // Library objects such as streams and vectors are large, and no launch takes one.
  const CXXRecordDecl *record = type.getNonReferenceType()->getAsCXXRecordDecl();
  if (record && record->isInStdNamespace())
    return value;
  for (const Leaf &leaf : facts.leavesOf(type.getNonReferenceType()))
    value.scalars[leaf.offset] = leaf.type->isPointerType() ? terms.pointer() : terms.unknown(scalarType(leaf.type));
  return value;
}

HostValue HostEvaluator::merged(TermId condition, const HostValue &ifTrue, const HostValue &ifFalse) {
  if (const std::optional<int64_t> known = terms.constantValue(condition))
    return *known != 0 ? ifTrue : ifFalse;
  HostValue value = ifTrue;
  value.functions.insert_range(ifFalse.functions);
  for (const auto [offset, term] : ifFalse.scalars)
    value.scalars[offset] =
        ifTrue.scalars.contains(offset) ? terms.select(condition, ifTrue.scalars.at(offset), term) : term;
  return value;
}

HostValue HostEvaluator::part(const HostValue &whole, int64_t offset, QualType type) {
  HostValue value;
  const int64_t end = offset + sizeOf(type, context);
  for (const auto [at, term] :
       whole.scalars.from(offset).take_while([&](const auto &entry) { return entry.first < end; }))
    value.scalars[at - offset] = term;
  return value;
}

const HostValue &HostEvaluator::valueOf(const VarDecl *variable) {
  if (!variables.contains(variable)) {
    // Entered first, since an initialiser may name its own variable.
    set(variable, variable ? unknown(variable->getType()) : HostValue{});
    const Expr *init = !variable || isa<ParmVarDecl>(variable) ? nullptr : variable->getAnyInitializer();
    if (init && variable->getType().isConstQualified())
      set(variable, evaluate(init));
  }
  return *variables[variable];
}

void HostEvaluator::set(const VarDecl *variable, HostValue value) {
  variables[variable] = std::make_shared<const HostValue>(std::move(value));
}

void HostEvaluator::setPart(Slot slot, const HostValue &part) {
  HostValue whole = valueOf(slot.variable);
  embed(whole, slot.offset, part);
  set(slot.variable, std::move(whole));
}

HostValue HostEvaluator::valueFrom(Slot slot) {
  HostValue value;
  const HostValue &whole = valueOf(slot.variable);
  for (const auto [at, term] : whole.scalars.from(slot.offset))
    value.scalars[at - slot.offset] = term;
  for (const auto [at, pointee] : whole.pointees.from(slot.offset))
    value.pointees[at - slot.offset] = pointee;
  return value;
}

HostValue HostEvaluator::pointeeOf(const HostValue &pointer) {
  return pointer.pointees.contains(0) ? valueFrom(pointer.pointees.at(0)) : HostValue{};
}

TermId HostEvaluator::scalar(const Expr *expr) {
  const HostValue value = evaluate(expr);
  return value.scalars.contains(0) ? value.scalars.at(0) : terms.unknown(scalarType(expr->getType()));
}

HostValue HostEvaluator::evaluate(const Expr *expr) {
  if (!expr || expr->getType().isNull())
    return {};
  if (const Expr *operand = transparentOperand(*expr))
    return evaluate(operand);
  if (!isa<BinaryOperator, CastExpr>(expr))
    if (const std::optional<int64_t> number = facts.constantOf(*expr))
      return single(terms.constant(*number, scalarType(expr->getType())));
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
    const HostValue ifTrue = evaluate(choice->getTrueExpr());
    return merged(condition, ifTrue, evaluate(choice->getFalseExpr()));
  }
  if (const auto *lambda = dyn_cast<LambdaExpr>(expr)) {
    HostValue closure;
    for (const auto [field, init] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      if (!field->getType()->isReferenceType())
        embed(closure, offsetOf(*field), evaluate(init));
      else if (init)
        forgetWrites(lambda->getBody());
    return closure;
  }
  if (const auto *name = dyn_cast<DeclRefExpr>(expr)) {
    if (const auto *variable = dyn_cast<VarDecl>(name->getDecl()))
      return valueOf(variable);
    HostValue pointer;
    if (const auto *function = dyn_cast<FunctionDecl>(name->getDecl()))
      pointer.functions.insert(function);
    return pointer;
  }
  if (const std::optional<Slot> slot = slotOf(expr))
    if (HostValue value = part(valueOf(slot->variable), slot->offset, expr->getType()); !value.scalars.empty())
      return value;
  if (isa<ImplicitValueInitExpr>(expr) && expr->getType()->isScalarType())
    return single(terms.constant(0, scalarType(expr->getType())));
  if (isa<MemberExpr, ArraySubscriptExpr>(expr))
    return evaluateByName(*expr);
  forgetWrites(expr);
  return unknown(expr->getType());
}

HostValue HostEvaluator::evaluateByName(const Expr &expr) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  expr.printPretty(stream, nullptr, context.getPrintingPolicy());
  const auto [entry, isNew] = spelled.try_emplace(text);
  if (isNew)
    entry->second = unknown(expr.getType());
  return entry->second;
}

HostValue HostEvaluator::evaluateCast(const CastExpr &cast) {
  const Expr *operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingCast: return single(terms.converted(scalar(operand), scalarType(cast.getType())));
  case CK_NullToPointer: return single(terms.constant(0));
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    return cast.getType()->isRecordType() ? part(evaluate(operand), offsetOfCast(cast), cast.getType())
                                          : unknown(cast.getType());
  case CK_LValueToRValue:
  case CK_FunctionToPointerDecay: return evaluate(operand);
  case CK_ArrayToPointerDecay: {
    HostValue pointer = single(terms.pointer());
    if (const std::optional<Slot> slot = slotOf(operand))
      pointer.pointees[0] = *slot;
    return pointer;
  }
  default: evaluate(operand); return unknown(cast.getType());
  }
}

HostValue HostEvaluator::evaluateUnary(const UnaryOperator &unary) {
  const Expr *operand = unary.getSubExpr();
  const ScalarType type = scalarType(unary.getType());
  switch (unary.getOpcode()) {
  case UO_Minus: return single(terms.binary(Op::Sub, terms.constant(0, type), scalar(operand), type));
  case UO_Not: return single(terms.binary(Op::Xor, scalar(operand), terms.constant(-1, type), type));
  case UO_LNot: return single(terms.negated(scalar(operand)));
  case UO_AddrOf: {
    if (operand->getType()->isFunctionType())
      return evaluate(operand);
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(operand->IgnoreParens()); element && !slotOf(element)) {
      const TermId size = terms.constant(sizeOf(element->getType(), context));
      const TermId offset = terms.binary(Op::Mul, scalar(element->getIdx()), size, kLong);
      return single(terms.binary(Op::Add, scalar(element->getBase()), offset, kLong));
    }
    HostValue pointer = single(terms.pointer());
    if (const std::optional<Slot> slot = slotOf(operand))
      pointer.pointees[0] = *slot;
    return pointer;
  }
  default:
    if (const std::optional<Slot> slot = slotOf(&unary))
      return part(valueOf(slot->variable), slot->offset, unary.getType());
    if (!unary.isIncrementDecrementOp())
      return evaluateByName(unary);
    forget(operand);
    return unknown(unary.getType());
  }
}

TermId HostEvaluator::arithmetic(const BinaryOperator &binary, Op op) {
  const QualType left = binary.getLHS()->getType();
  const QualType right = binary.getRHS()->getType();
  TermId a = scalar(binary.getLHS());
  TermId b = scalar(binary.getRHS());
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
    const TermId b = terms.converted(scalar(binary.getRHS()), kBool);
    value = single(terms.binary(binary.getOpcode() == BO_LAnd ? Op::And : Op::Or, a, b, kBool));
  } else if (const std::optional<Op> op = opOf(binary.getOpcode())) {
    value = single(arithmetic(binary, *op));
  } else {
    if (binary.isCommaOp())
      evaluate(binary.getLHS());
    value = evaluate(binary.getRHS());
  }
  if (binary.isAssignmentOp())
    assign(binary.getLHS(), value);
  return value;
}

std::optional<Slot> HostEvaluator::slotOf(const Expr *expr) {
  expr = expr->IgnoreParenNoopCasts(context);
  if (const auto *base = dyn_cast<ImplicitCastExpr>(expr); base && base->getCastKind() == CK_UncheckedDerivedToBase) {
    const std::optional<Slot> derived = slotOf(base->getSubExpr());
    return derived ? std::optional(Slot{derived->variable, derived->offset + offsetOfCast(*base)}) : std::nullopt;
  }
  if (const auto *name = dyn_cast<DeclRefExpr>(expr))
    if (const auto *variable = dyn_cast<VarDecl>(name->getDecl()))
      return Slot{variable, 0};
  if (isConstructing && isa<CXXThisExpr>(expr))
    return Slot{nullptr, 0};
  // What a local pointer is known to point to.
  const auto *unary = dyn_cast<UnaryOperator>(expr);
  const auto *arrow = dyn_cast<MemberExpr>(expr);
  const Expr *pointer = unary && unary->getOpcode() == UO_Deref                               ? unary->getSubExpr()
                        : arrow && arrow->isArrow() && isa<FieldDecl>(arrow->getMemberDecl()) ? arrow->getBase()
                                                                                              : nullptr;
  if (const auto *name = pointer ? dyn_cast<DeclRefExpr>(pointer->IgnoreParenImpCasts()) : nullptr;
      name && isa<VarDecl>(name->getDecl()))
    if (const auto &pointees = valueOf(cast<VarDecl>(name->getDecl())).pointees; pointees.contains(0))
      return Slot{pointees.at(0).variable,
                  pointees.at(0).offset + (unary ? 0 : offsetOf(*cast<FieldDecl>(arrow->getMemberDecl())))};
  const Expr *whole = nullptr;
  int64_t offset = 0;
  if (const auto *member = dyn_cast<MemberExpr>(expr);
      member && (!member->isArrow() || isa<CXXThisExpr>(member->getBase()->IgnoreImpCasts()))) {
    if (const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl())) {
      whole = member->getBase();
      offset = offsetOf(*field);
    }
  } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr)) {
    const Expr *array = element->getBase()->IgnoreParenImpCasts();
    // In an accessor that is being read, the index is its argument.
    if (const auto index =
            isConstructing ? terms.constantValue(scalar(element->getIdx())) : facts.constantOf(*element->getIdx());
        index && array->getType()->isArrayType()) {
      whole = array;
      offset = fold(Op::Mul, *index, sizeOf(element->getType(), context), kInt);
    }
  }
  const std::optional<Slot> outer = whole ? slotOf(whole) : std::nullopt;
  return outer ? std::optional(Slot{outer->variable, outer->offset + offset}) : std::nullopt;
}

void HostEvaluator::assign(const Expr *object, const HostValue &value) {
  const std::optional<Slot> slot = slotOf(object);
  if (!slot) {
    // An element chosen at run time may be any element.
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(object->IgnoreParens()))
      if (const Expr *array = element->getBase()->IgnoreParenImpCasts(); array->getType()->isArrayType())
        forget(array);
    // So may one that a call gives.
    if (isa<CallExpr>(object->IgnoreParens()))
      forgetWrites(object);
    // So may one that a local pointer is moved on to.
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(object->IgnoreParens()))
      forgetPointee(element->getBase());
    return;
  }
  if (isa<DeclRefExpr>(object->IgnoreParenNoopCasts(context))) {
    set(slot->variable, value);
    return;
  }
  HostValue part = unknown(object->getType());
  embed(part, 0, value);
  setPart(*slot, part);
}

HostValue HostEvaluator::evaluateList(const InitListExpr &list) {
  HostValue value;
  if (const ArrayType *array = list.getType()->getAsArrayTypeUnsafe()) {
    for (const auto [index, init] : llvm::enumerate(list.inits().take_front(64)))
      embed(value, static_cast<int64_t>(index) * sizeOf(array->getElementType(), context), evaluate(init));
  } else if (const CXXRecordDecl *record = list.getType()->getAsCXXRecordDecl();
             record && record->hasDefinition() && record->getNumBases() == 0 && !record->isUnion()) {
    for (const auto [field, init] : llvm::zip(record->fields(), list.inits()))
      embed(value, offsetOf(*field), evaluate(init));
  }
  return value;
}

HostValue HostEvaluator::evaluateConstruction(const CXXConstructExpr &construction) {
  const CXXConstructorDecl *constructor = construction.getConstructor();
  if (constructor->isCopyOrMoveConstructor())
    return evaluate(construction.getArg(0));
  const auto *definition = dyn_cast_or_null<CXXConstructorDecl>(constructor->getDefinition());
  const auto *body = definition ? dyn_cast_or_null<CompoundStmt>(definition->getBody()) : nullptr;
  HostValue value = unknown(construction.getType());
  if (!body || !llvm::all_of(body->body(), isAssignment) || value.scalars.empty() || depth >= kMaxInlineDepth) {
    forgetWrites(&construction);
    return value;
  }
  for (const auto [parameter, argument] : llvm::zip(definition->parameters(), construction.arguments()))
    set(parameter, evaluate(argument));
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const llvm::SaveAndRestore ownThis(isConstructing, true);
  const llvm::SaveAndRestore ownSpellings(spelled, {});
  HostValue outer = valueOf(nullptr);
  set(nullptr, std::move(value));
  for (const CXXCtorInitializer *init : definition->inits())
    if (init->isMemberInitializer())
      setPart({nullptr, offsetOf(*init->getMember())}, evaluate(init->getInit()));
    else if (init->isBaseInitializer())
      setPart({nullptr, offsetOfBase(definition->getParent(), init->getBaseClass()->getAsCXXRecordDecl())},
              evaluate(init->getInit()));
    else if (init->isDelegatingInitializer())
      setPart({nullptr, 0}, evaluate(init->getInit()));
  walk(body);
  if (!body->body_empty())
    forgetWrites(&construction);
  value = valueOf(nullptr);
  set(nullptr, std::move(outer));
  return value;
}

std::optional<TermId> HostEvaluator::evaluateMath(const CallExpr &call, StringRef name) {
  const ScalarType type = scalarType(call.getType());
  if (call.getNumArgs() == 2 && (name == "min" || name == "max") && call.getType()->isArithmeticType()) {
    const TermId a = terms.converted(scalar(call.getArg(0)), type);
    return terms.binary(name == "min" ? Op::Min : Op::Max, a, terms.converted(scalar(call.getArg(1)), type), type);
  }
  if (call.getNumArgs() == 2 && name == "__builtin_expect")
    return scalar(call.getArg(0)->IgnoreImpCasts());
  if (call.getNumArgs() != 1 || !llvm::is_contained({"ceil", "ceilf", "floor", "floorf"}, name))
    return std::nullopt;
  // Sizes are not negative, so truncation rounds down.
  const TermId real = terms.converted(scalar(call.getArg(0)), kDouble);
  TermId whole = terms.converted(real, kLong);
  if (name.starts_with("ceil"))
    whole = terms.binary(Op::Add, whole, terms.binary(Op::Lt, terms.converted(whole, kDouble), real, kDouble), kLong);
  return terms.converted(whole, type);
}

std::optional<HostValue> HostEvaluator::evaluateInline(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
  const auto *body = callee ? dyn_cast_or_null<CompoundStmt>(callee->getBody()) : nullptr;
  const auto isOutput = [](const ParmVarDecl *parameter) {
    const QualType pointee = parameter->getType()->getPointeeType();
    return !pointee.isNull() && !pointee.isConstQualified();
  };
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const Expr *object = method && isAnnotated(*method, "warplint.accessor") ? objectOf(call) : nullptr;
  if (!body || body->size() > kMaxInlineStatements || depth >= kMaxInlineDepth || call.getType()->isVoidType() ||
      (method && !object && !method->isStatic() && !method->getParent()->isLambda()) || callee->isInStdNamespace() ||
      (!object && llvm::any_of(callee->parameters(), isOutput)))
    return std::nullopt;
  HostValue outer = valueOf(nullptr);
  HostValue self = !object ? outer : isa<CXXThisExpr>(object->IgnoreImpCasts()) ? outer : evaluate(object);
  enter(call, *callee);
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const llvm::SaveAndRestore ownReturns(returns, {});
  const llvm::SaveAndRestore ownConditions(conditions, {});
  const llvm::SaveAndRestore ownSpellings(spelled, {});
  const llvm::SaveAndRestore ownThis(isConstructing, isConstructing || object != nullptr);
  set(nullptr, std::move(self));
  walk(body);
  set(nullptr, std::move(outer));
  // A return inside a loop is not seen, so only a body whose last statement is its fallback can be trusted.
  const bool hasLoop = llvm::any_of(body->body(), llvm::IsaPred<ForStmt, WhileStmt>);
  if (returns.empty() || hasLoop)
    return std::nullopt;
  HostValue value = returns.back().value;
  for (const Return &earlier : llvm::drop_begin(llvm::reverse(returns)))
    value = merged(earlier.condition, earlier.value, value);
  return value;
}

HostValue HostEvaluator::evaluateCall(const CallExpr &call) {
  const FunctionDecl *callee = call.getDirectCallee();
  if (const auto *assignment = dyn_cast<CXXOperatorCallExpr>(&call);
      assignment && assignment->getOperator() == OO_Equal && callee && callee->isDefaulted()) {
    const HostValue value = evaluate(call.getArg(1));
    assign(call.getArg(0), value);
    return value;
  }
  if (callee && callee->isInStdNamespace() && call.getNumArgs() == 1 &&
      (plainName(*callee) == "forward" || plainName(*callee) == "move"))
    return evaluate(call.getArg(0));
  if (callee && plainName(*callee) == "clSetKernelArg" && call.getNumArgs() == 4) {
    const HostValue pointer = evaluate(call.getArg(3));
    if (const std::optional<int64_t> index = terms.constantValue(scalar(call.getArg(1)));
        index && pointer.pointees.contains(0))
      kernelArguments[call.getArg(0)->getReferencedDeclOfCallee()][*index] = pointeeOf(pointer);
    return unknown(call.getType());
  }
  if (callee)
    if (const std::optional<TermId> result = evaluateMath(call, plainName(*callee)))
      return single(*result);
  if (std::optional<HostValue> result = evaluateInline(call))
    return std::move(*result);
  forgetWrites(&call);
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  return method && method->isConst() ? evaluateByName(call) : unknown(call.getType());
}

} // namespace warplint
