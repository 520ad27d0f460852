// The host evaluator's memory: which object an expression names, and what that holds.
#include "checks/ast/Types.h"
#include "checks/program/HostEvaluator.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;

bool isSmartPointer(QualType type) {
  return isLibraryClass(type, {"std"}, {"unique_ptr", "shared_ptr", "__shared_ptr", "__shared_ptr_access"});
}

HostValue HostEvaluator::unknown(QualType type) {
  if (type.isNull())
    return {};
  type = type.getNonReferenceType();
  if (isKeyed(type))
    return HostValue::of(terms.unknown(kLong));
  // Library objects such as streams are large, and no launch takes one.
  HostValue value;
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl();
      record && record->isInStdNamespace() && !isLibraryClass(type, {"std"}, {"array", "pair", "tuple", "optional"}))
    return value;
  for (const Leaf &leaf : facts.leavesOf(type))
    value.scalars[leaf.offset] = leaf.type->isPointerType() ? terms.pointer() : terms.unknown(scalarType(leaf.type));
  // It lies in a union, behind an empty member.
  if (const QualType payload = payloadOf(type); !payload.isNull())
    value.embed(0, unknown(payload));
  return value;
}

HostValue HostEvaluator::firstValueOf(const VarDecl &global, const Expr &init) {
  HostValue value = valueOf(&global);
  const bool isKnown = global.getType()->isIntegerType()
                           ? facts.constantOf(init).has_value()
                           : global.getType()->isRecordType() && global.hasConstantInitialization();
  const bool mayChange = index.changes.hasWriter(global) || isPublished(global);
  // A 0 or a 1 mostly waits to be set.
  for (const HostValue first = isKnown ? evaluate(&init) : HostValue{}; const auto [offset, term] : first.scalars)
    if (const std::optional<int64_t> number = terms.constantValue(term); number > 1 && !terms[term].type.isFloat)
      value.scalars[offset] =
          mayChange ? terms.unknown(terms[term].type, number) : terms.settled(*number, terms[term].type);
  return value;
}

const HostValue &HostEvaluator::valueOf(HostObject object) {
  if (const HostState::Value value = objects.lookup(object))
    return *value;
  if (const HostState::Value first = initial.lookup(object)) {
    objects.set(object, first);
    return *first;
  }
  const auto *variable = dyn_cast_or_null<VarDecl>(dyn_cast<const Decl *>(object));
  // It is entered first, since an initialiser may name its own variable.
  set(object, variable ? unknown(variable->getType()) : HostValue{});
  const Expr *init = !variable || isa<ParmVarDecl>(variable) ? nullptr : variable->getAnyInitializer();
  if (init && variable->getType().isConstQualified())
    set(object, evaluate(init));
  else if (init && variable->hasGlobalStorage())
    set(object, firstValueOf(*variable, *init));
  if (variable && variable->hasGlobalStorage()) {
    initial[object] = objects.lookup(object);
    if (!isPrivateStatic(*variable) && index.changes.hasWriter(*variable))
      llvm::copy_if(llvm::make_second_range(initial[object]->scalars), std::back_inserter(parameters),
                    [&](TermId term) { return terms[term].kind == Term::Kind::Unknown; });
  }
  return *objects.lookup(object);
}

void HostEvaluator::set(HostObject object, HostValue value) { objects.set(object, HostState::share(std::move(value))); }

void HostEvaluator::setPart(Slot slot, const HostValue &part, QualType type) {
  HostValue whole = valueOf(slot.object);
  whole.embed(slot.offset, part, sizeOf(type, context));
  whole.functions.clear();
  set(slot.object, std::move(whole));
}

static bool isOwnVariable(HostObject object) {
  const auto *variable = dyn_cast_or_null<VarDecl>(dyn_cast<const Decl *>(object));
  return variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType();
}

void HostEvaluator::store(Slot slot, const HostValue &part, QualType type) {
  if (!isOwnVariable(slot.object))
    noteEscape(part);
  setPart(slot, part, type);
}

HostValue HostEvaluator::allocate(const Expr &maker, HostValue value) {
  // An expression that runs again, as in a constructor, makes another object, which needs a name of its own.
  const Expr *name = !objects.contains(&maker) ? &maker
                                               : new (context)
                                                     OpaqueValueExpr(maker.getExprLoc(), maker.getType(), VK_PRValue);
  set(name, std::move(value));
  return {.scalars = ByOffset(terms.pointer()), .pointees = ByOffset(Slot{name})};
}

HostValue HostEvaluator::pointeeOf(const HostValue &pointer) {
  return pointer.pointees.contains(0) ? valueFrom(pointer.pointees.at(0)) : HostValue{};
}

std::optional<Slot> HostEvaluator::targetOf(const Expr *pointer) {
  pointer = pointer->IgnoreParens();
  if (isa<CXXThisExpr>(pointer))
    return self;
  if (const auto *address = dyn_cast<UnaryOperator>(pointer); address && address->getOpcode() == UO_AddrOf)
    return slotOf(address->getSubExpr());
  // A smart pointer holds its pointer first.
  if (const auto *call = dyn_cast<CallExpr>(pointer)) {
    const Expr *owner = receiverOf(*call);
    return owner && call->getType()->isPointerType() && isSmartPointer(owner->getType())
               ? targetOf(owner->IgnoreParenImpCasts())
               : std::nullopt;
  }
  if (const auto *cast = dyn_cast<CastExpr>(pointer)) {
    if (cast->getCastKind() == CK_ArrayToPointerDecay)
      return slotOf(cast->getSubExpr());
    const bool isToBase = cast->getCastKind() == CK_DerivedToBase || cast->getCastKind() == CK_UncheckedDerivedToBase;
    const std::optional<Slot> whole =
        isToBase || cast->getCastKind() == CK_LValueToRValue || cast->getCastKind() == CK_NoOp
            ? targetOf(cast->getSubExpr())
            : std::nullopt;
    return whole && isToBase ? *whole + offsetOfCast(*cast) : whole;
  }
  const std::optional<Slot> holder = pointer->isGLValue() ? slotOf(pointer) : std::nullopt;
  return holder && valueOf(holder->object).pointees.contains(holder->offset)
             ? std::optional(valueOf(holder->object).pointees.at(holder->offset))
             : std::nullopt;
}

std::optional<Slot> HostEvaluator::slotOfElement(const Expr *array, const Expr *subscript, QualType element) {
  const std::optional<Slot> first = slotOf(array);
  if (!first || subscript->HasSideEffects(context))
    return std::nullopt;
  const std::optional<int64_t> at =
      isForgetting ? facts.constantOf(*subscript) : terms.constantValue(scalar(subscript));
  return at && *at >= 0 && *at < sizeOf(array->getType(), context) / sizeOf(element, context)
             ? std::optional(*first + *at * sizeOf(element, context))
             : std::nullopt;
}

std::optional<Slot> HostEvaluator::slotOf(const Expr *expr) {
  expr = expr->IgnoreParenNoopCasts(context);
  if (const auto *base = dyn_cast<ImplicitCastExpr>(expr);
      base && (base->getCastKind() == CK_UncheckedDerivedToBase || base->getCastKind() == CK_DerivedToBase)) {
    const std::optional<Slot> derived = base->isGLValue() ? slotOf(base->getSubExpr()) : std::nullopt;
    return derived ? std::optional(*derived + offsetOfCast(*base)) : std::nullopt;
  }
  if (const auto *name = dyn_cast<DeclRefExpr>(expr)) {
    if (const auto *variable = dyn_cast<VarDecl>(name->getDecl()))
      return references.lookup_or(variable, Slot{variable});
    if (const auto *binding = dyn_cast<BindingDecl>(name->getDecl()); binding && binding->getBinding())
      return slotOf(binding->getHoldingVar() && binding->getHoldingVar()->hasInit()
                        ? binding->getHoldingVar()->getInit()
                        : binding->getBinding());
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(expr); unary && unary->getOpcode() == UO_Deref)
    return targetOf(unary->getSubExpr());
  if (const auto *member = dyn_cast<MemberExpr>(expr)) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (!field || field->isBitField())
      return std::nullopt;
    const std::optional<Slot> whole = member->isArrow() ? targetOf(member->getBase()) : slotOf(member->getBase());
    return whole ? std::optional(*whole + offsetOf(*field)) : std::nullopt;
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr))
    if (const Expr *array = element->getBase()->IgnoreParenImpCasts(); array->getType()->isArrayType())
      return slotOfElement(array, element->getIdx(), element->getType());
  if (const auto *element = dyn_cast<CXXOperatorCallExpr>(expr);
      element && element->getOperator() == OO_Subscript &&
      isLibraryClass(element->getArg(0)->getType(), {"std"}, {"array"}))
    return slotOfElement(element->getArg(0), element->getArg(1), element->getType());
  if (const auto *pointee = dyn_cast<CXXOperatorCallExpr>(expr);
      pointee && pointee->getOperator() == OO_Star && isSmartPointer(pointee->getArg(0)->getType()))
    return targetOf(pointee->getArg(0)->IgnoreParenImpCasts());
  const auto *call = dyn_cast<CallExpr>(expr);
  if (!call)
    return std::nullopt;
  const std::optional<Slot> named = slotOfAccessor(*call);
  return named ? named : slotOfGet(*call);
}

std::optional<Slot> HostEvaluator::slotOfAccessor(const CallExpr &call) {
  const FunctionDecl *callee =
      call.isLValue() && call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
  const Expr *given = callee ? referenceGivenBy(*callee) : nullptr;
  if (!given || !canRun(callee) || !facts.isUsers(*callee) || isLambdaCallOperator(callee))
    return std::nullopt;
  const Expr *receiver = receiverOf(call);
  const std::optional<Slot> object = !receiver                              ? std::nullopt
                                     : receiver->getType()->isPointerType() ? targetOf(receiver)
                                                                            : slotOf(receiver);
  if (receiver && !object)
    return std::nullopt;
  const llvm::SaveAndRestore ownObject(self, object);
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  return slotOf(given);
}

void HostEvaluator::assign(const Expr *object, const HostValue &value) {
  const std::optional<Slot> slot = slotOf(object);
  if (!slot || !isOwnVariable(slot->object))
    noteEscape(value);
  if (!slot) {
    // It may be any part of what the expression starts from.
    forgetWrites(object);
    return;
  }
  const auto *name = dyn_cast<DeclRefExpr>(object->IgnoreParenNoopCasts(context));
  if (name && slot->object == HostObject(name->getDecl())) {
    // A branch that leaves a global alone needs its first value.
    if (cast<VarDecl>(name->getDecl())->hasGlobalStorage())
      valueOf(slot->object);
    set(slot->object, value);
    return;
  }
  HostValue part = unknown(object->getType());
  part.embed(0, value);
  setPart(*slot, part, object->getType());
}

void HostEvaluator::initialise(const VarDecl &variable, const Expr *init) {
  const QualType type = variable.getType();
  const bool mayWrite = type->isReferenceType() && !type.getNonReferenceType().isConstQualified() && init->isLValue();
  references.erase(&variable);
  if (const std::optional<Slot> slot = mayWrite ? slotOf(init) : std::nullopt) {
    references[&variable] = *slot;
    return;
  }
  if (mayWrite)
    forgetWrites(init);
  set(&variable, evaluate(init));
}

} // namespace warplint
