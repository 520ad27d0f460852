#include "checks/facts/Forms.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace warplint {
namespace {

constexpr unsigned kDeepest = 96, kMostSteps = 1'000'000;
constexpr size_t kMostTerms = 256;

const Expr &bare(const Expr &expr) {
  const Expr *inner = &expr;
  while (const Expr *operand = transparentOperand(*inner))
    inner = operand;
  return *inner;
}

/// The `x` of a function that is only `return x;`.
const Expr *resultOf(const std::optional<Activation> &call) {
  const auto *body = call ? dyn_cast<CompoundStmt>(call->callee->getBody()) : nullptr;
  const auto *exit = body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  return exit ? exit->getRetValue() : nullptr;
}

/// The call whose variable it is; null for one of the outermost function's, which a lambda may name too.
const Activation *ownerOf(const VarDecl &variable, const Activation *call) {
  while (call && call->callee != variable.getParentFunctionOrMethod())
    call = call->caller;
  return call;
}

const Expr *argumentFor(const VarDecl &variable, const Activation *owner) {
  const auto *parameter = dyn_cast<ParmVarDecl>(&variable);
  return owner && parameter && parameter->getFunctionScopeIndex() < owner->arguments.size()
             ? owner->arguments[parameter->getFunctionScopeIndex()]
             : nullptr;
}

bool isOwnVariable(const VarDecl &variable) { return variable.hasLocalStorage() && !isShared(variable); }

Location moved(Location location, const Polynomial &bytes) {
  location.offset = location.offset + bytes;
  return location;
}

} // namespace

std::optional<Forms::Builtin> builtinOf(const ValueDecl &decl) {
  if (isUserCode(decl.getLocation(), decl.getASTContext()))
    return std::nullopt;
  return llvm::StringSwitch<std::optional<Forms::Builtin>>(plainName(decl))
      .Case("threadIdx", Forms::ThreadIndex)
      .Case("blockIdx", Forms::BlockIndex)
      .Case("blockDim", Forms::BlockSize)
      .Case("gridDim", Forms::GridSize)
      .Default(std::nullopt);
}

std::optional<Activation> Activation::of(const CallExpr &call, const Activation *caller) {
  const FunctionDecl *callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (!callee || !callee->getBody() || (method && method->isVirtual()))
    return std::nullopt;
  Activation activation{callee, caller, nullptr, {call.getArgs(), call.getNumArgs()}};
  if (method && isa<CXXOperatorCallExpr>(call))
    activation.self = activation.arguments.consume_front();
  else if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call))
    activation.self = member->getImplicitObjectArgument();
  return activation;
}

bool Forms::step() { return depth < kDeepest && ++steps < kMostSteps; }

Polynomial Forms::unknown() {
  meanings.push_back({.isUnknown = true});
  return Polynomial::symbol(meanings.size() - 1);
}

Symbol Forms::symbolOf(const VarDecl &variable) {
  const auto [entry, isNew] = variables.try_emplace(&variable, meanings.size());
  if (isNew)
    meanings.push_back({.variables = {&variable}});
  return entry->second;
}

Polynomial Forms::apply(int64_t operation, const Polynomial &a, const Polynomial &b, std::optional<Buffer> load) {
  const auto [entry, isNew] = applications.try_emplace({operation, a, b, load.value_or(Buffer{})}, meanings.size());
  if (isNew) {
    Meaning meaning;
    if (load)
      meaning.loads.push_back(*load);
    for (const Polynomial &operand : {a, b})
      operand.anySymbol([&](Symbol symbol) {
        llvm::append_range(meaning.variables, meanings[symbol].variables);
        llvm::append_range(meaning.loads, meanings[symbol].loads);
        return meaning.isUnknown |= meanings[symbol].isUnknown;
      });
    meanings.push_back(std::move(meaning));
  }
  return Polynomial::symbol(entry->second);
}

const Mutations &Forms::mutationsOf(const FunctionDecl &function) {
  return mutations.try_emplace(&function, function).first->second;
}

const Mutations &Forms::mutationsOf(const VarDecl &variable) {
  return mutationsOf(*cast<FunctionDecl>(variable.getParentFunctionOrMethod()));
}

bool Forms::lasts(const Polynomial &form, const Expr &place) {
  return !form.anySymbol([&](Symbol symbol) {
    const Meaning &meaning = meanings[symbol];
    return meaning.isUnknown || !meaning.loads.empty() || llvm::any_of(meaning.variables, [&](const VarDecl *variable) {
             const Mutations &known = mutationsOf(*variable);
             return !known.changesOf(*variable).empty() && !known.definitionOf(*variable) &&
                    !known.isCounterAt(*variable, place);
           });
  });
}

Polynomial Forms::numberOfVariable(const VarDecl &variable, const Expr &use, const Activation *call) {
  const Mutations &known = mutationsOf(variable);
  const Activation *owner = ownerOf(variable, call);
  const bool isChanged = !known.changesOf(variable).empty();
  if (const Expr *argument = argumentFor(variable, owner); argument && !isChanged)
    return numberOf(*argument, owner->caller);
  if (const Expr *definition = known.definitionOf(variable))
    if (Polynomial form = numberOf(*definition, owner); owner || lasts(form, *definition))
      return form;
  if (const Expr *value = call || known.definitionOf(variable) ? nullptr : known.assignmentAhead(variable, use))
    if (Polynomial form = numberOf(*value); lasts(form, *value))
      return form;
  // A helper's variable is another in each call, and a lambda may hold an older copy of its function's.
  return owner || (call && isChanged) ? unknown() : Polynomial::symbol(symbolOf(variable));
}

Polynomial Forms::numberOfRead(const Expr &object, const Activation *call) {
  if (const auto *member = dyn_cast<MemberExpr>(&object); member && isa<FieldDecl>(member->getMemberDecl()))
    if (const VarDecl *whole = variableNamedBy(*member->getBase()->IgnoreParenImpCasts()))
      if (const std::optional<Builtin> builtin = builtinOf(*whole))
        return Polynomial::symbol(symbolOf(*builtin, cast<FieldDecl>(member->getMemberDecl())->getFieldIndex()));
  if (const VarDecl *variable = variableNamedBy(object); variable && isOwnVariable(*variable)) {
    if (!variable->getType()->isReferenceType())
      return numberOfVariable(*variable, object, call);
    if (const Activation *owner = ownerOf(*variable, call); const Expr *argument = argumentFor(*variable, owner))
      return numberOf(*argument, owner->caller);
  }
  const Location location = locationOf(object, call);
  const int64_t load = -sizeOf(object.getType(), ast);
  if (object.getType().isVolatileQualified() ||
      (location.isOwn && (!location.variable || ownerOf(*location.variable, call))))
    return unknown();
  return location.isOwn ? apply(load, Polynomial::symbol(symbolOf(*location.variable)), location.offset)
                        : apply(load, location.offset, {}, location.buffer);
}

Polynomial Forms::numberOfBinary(const BinaryOperator &binary, const Activation *call) {
  if (binary.isAssignmentOp() || binary.isCommaOp())
    return unknown();
  const Polynomial a = numberOf(*binary.getLHS(), call), b = numberOf(*binary.getRHS(), call);
  if (a.size() * b.size() > kMostTerms)
    return unknown();
  if (binary.isAdditiveOp())
    return binary.getOpcode() == BO_Add ? a + b : a - b;
  if (binary.getOpcode() == BO_Mul)
    return a * b;
  if (const int64_t bits = b.constantValue().value_or(-1); binary.getOpcode() == BO_Shl && bits >= 0 && bits < 32)
    return a * (int64_t{1} << bits);
  return apply(binary.getOpcode(), a, b);
}

Polynomial Forms::numberOf(const Expr &written, const Activation *call) {
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  if (const auto found = given.find(&written); found != given.end())
    return found->second;
  if (!step() || written.isValueDependent() || !written.getType()->isIntegralOrEnumerationType())
    return unknown();
  if (const std::optional<int64_t> number = constantOf(written, ast))
    return Polynomial::constant(*number);
  if (const Expr *operand = transparentOperand(written))
    return numberOf(*operand, call);
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(&written))
    return numberOf(*temporary->getSubExpr(), call);
  if (written.isGLValue())
    return numberOfRead(written, call);
  if (const auto *conversion = dyn_cast<CastExpr>(&written)) {
    const Polynomial operand = numberOf(*conversion->getSubExpr(), call);
    const int64_t bytes = sizeOf(written.getType(), ast);
    // A narrow type wraps at sizes that programs have.
    return conversion->getCastKind() == CK_LValueToRValue || bytes >= 4
               ? operand
               : apply(BO_Comma, operand, Polynomial::constant(bytes));
  }
  if (const auto *binary = dyn_cast<BinaryOperator>(&written))
    return numberOfBinary(*binary, call);
  if (const auto *unary = dyn_cast<UnaryOperator>(&written); unary && unary->getOpcode() == UO_Minus)
    return numberOf(*unary->getSubExpr(), call) * -1;
  if (const auto *invocation = dyn_cast<CallExpr>(&written))
    if (const std::optional<Activation> inner = Activation::of(*invocation, call); const Expr *result = resultOf(inner))
      return numberOf(*result, &*inner);
  return unknown();
}

Location Forms::locationOfVariable(const VarDecl &variable, const Activation *call) {
  if (!isOwnVariable(variable))
    return variable.getType()->isReferenceType() ? anywhere() : Location{.buffer = {&variable}};
  if (!variable.getType()->isReferenceType())
    return {.isOwn = true, .variable = &variable};
  const Activation *owner = ownerOf(variable, call);
  if (const Expr *argument = argumentFor(variable, owner))
    return locationOf(*argument, owner->caller);
  if (isa<ParmVarDecl>(variable) || !variable.getInit())
    return owner ? anywhere() : Location{.buffer = {&variable}};
  Location location = locationOf(*variable.getInit(), owner);
  if (!owner && !lasts(location.offset, *variable.getInit()))
    location.offset = Polynomial::symbol(symbolOf(variable));
  return location;
}

Location Forms::locationOf(const Expr &written, const Activation *call) {
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const Expr &object = bare(written);
  if (!step() || object.isTypeDependent())
    return anywhere();
  if (object.isPRValue() || isa<MaterializeTemporaryExpr, CompoundLiteralExpr, StringLiteral, PredefinedExpr>(object))
    return {.isOwn = true};
  if (const VarDecl *variable = variableNamedBy(object))
    return locationOfVariable(*variable, call);
  if (const auto *name = dyn_cast<DeclRefExpr>(&object))
    if (const auto *binding = dyn_cast<BindingDecl>(name->getDecl()); binding && binding->getBinding())
      return locationOf(*binding->getBinding(), call);
  if (const auto *member = dyn_cast<MemberExpr>(&object)) {
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (!field || field->getType()->isReferenceType())
      return anywhere();
    return moved(member->isArrow() ? targetOf(*member->getBase(), call) : locationOf(*member->getBase(), call),
                 field->isBitField() ? unknown() : Polynomial::constant(offsetOf(*field)));
  }
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(&object))
    return moved(targetOf(*element->getBase(), call),
                 numberOf(*element->getIdx(), call) * sizeOf(object.getType(), ast));
  if (const auto *unary = dyn_cast<UnaryOperator>(&object))
    return unary->getOpcode() == UO_Deref ? targetOf(*unary->getSubExpr(), call)
                                          : locationOf(*unary->getSubExpr(), call);
  if (const auto *binary = dyn_cast<BinaryOperator>(&object);
      binary && (binary->isAssignmentOp() || binary->isCommaOp()))
    return locationOf(binary->isCommaOp() ? *binary->getRHS() : *binary->getLHS(), call);
  if (const auto *conversion = dyn_cast<CastExpr>(&object))
    return moved(locationOf(*conversion->getSubExpr(), call), Polynomial::constant(offsetOfCast(*conversion)));
  if (const auto *invocation = dyn_cast<CallExpr>(&object))
    if (const std::optional<Activation> inner = Activation::of(*invocation, call); const Expr *result = resultOf(inner))
      return locationOf(*result, &*inner);
  return anywhere();
}

Location Forms::targetOfVariable(const VarDecl &variable, const Activation *call) {
  const Mutations &known = mutationsOf(variable);
  const Activation *owner = ownerOf(variable, call);
  const Expr *argument = argumentFor(variable, owner), *definition = known.definitionOf(variable);
  std::optional<Location> target;
  if (isa<ParmVarDecl>(variable))
    target = argument ? targetOf(*argument, owner->caller) : owner ? anywhere() : Location{.buffer = {&variable}};
  else if (definition || variable.hasInit())
    target = targetOf(definition ? *definition : *variable.getInit(), owner);
  if (target && (definition ? owner || lasts(target->offset, *definition) : known.changesOf(variable).empty()))
    return *target;
  // A pointer that moves keeps its buffer, if all that it is given comes from there.
  for (const Stmt *change : definition ? llvm::ArrayRef<const Stmt *>() : known.changesOf(variable)) {
    const auto *unary = dyn_cast_or_null<UnaryOperator>(change);
    const auto *binary = dyn_cast_or_null<BinaryOperator>(change);
    if (unary ? !unary->isIncrementDecrementOp() : !binary || !binary->isAssignmentOp())
      return anywhere();
    if (unary || binary->isCompoundAssignmentOp() || baseOf(*binary->getRHS()) == &variable)
      continue;
    const Location other = targetOf(*binary->getRHS(), owner);
    if (target && std::tie(target->isOwn, target->variable, target->buffer) !=
                      std::tie(other.isOwn, other.variable, other.buffer))
      return anywhere();
    target = other;
  }
  if (!target)
    return anywhere();
  target->offset = owner || (call && !definition) ? unknown() : Polynomial::symbol(symbolOf(variable));
  return *target;
}

Location Forms::targetOfRead(const Expr &object, const Activation *call) {
  if (const VarDecl *variable = variableNamedBy(object);
      variable && isOwnVariable(*variable) && !variable->getType()->isReferenceType())
    return targetOfVariable(*variable, call);
  // A member of a parameter, which helpers may have been given copies of.
  for (Location holder = locationOf(object, call); holder.variable && holder.offset.constantValue();) {
    if (!isa<ParmVarDecl>(holder.variable) || !mutationsOf(*holder.variable).changesOf(*holder.variable).empty())
      break;
    const Activation *owner = ownerOf(*holder.variable, call);
    if (!owner)
      return {.buffer = {holder.variable, *holder.offset.constantValue()}};
    const Expr *argument = argumentFor(*holder.variable, owner);
    const auto *copy = argument ? dyn_cast<CXXConstructExpr>(&bare(*argument)) : nullptr;
    if (!copy || copy->getNumArgs() != 1 || !copy->getConstructor()->isTrivial())
      break;
    call = owner->caller;
    holder = moved(locationOf(*copy->getArg(0), call), holder.offset);
  }
  return anywhere();
}

Location Forms::targetOf(const Expr &written, const Activation *call) {
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  const Expr &pointer = bare(written);
  if (!step() || !pointer.getType()->isPointerType())
    return anywhere();
  if (pointer.isGLValue())
    return targetOfRead(pointer, call);
  if (isa<CXXThisExpr>(pointer)) {
    // A lambda's `this` is that of the method around it.
    while (call && isLambdaCallOperator(call->callee))
      call = call->caller;
    if (!call || !call->self)
      return call ? Location{.isOwn = true} : anywhere();
    return call->self->getType()->isPointerType() ? targetOf(*call->self, call->caller)
                                                  : locationOf(*call->self, call->caller);
  }
  if (const auto *conversion = dyn_cast<CastExpr>(&pointer))
    return conversion->getCastKind() == CK_ArrayToPointerDecay
               ? locationOf(*conversion->getSubExpr(), call)
               : moved(targetOf(*conversion->getSubExpr(), call), Polynomial::constant(offsetOfCast(*conversion)));
  if (const auto *unary = dyn_cast<UnaryOperator>(&pointer))
    return unary->getOpcode() == UO_AddrOf ? locationOf(*unary->getSubExpr(), call)
                                           : targetOf(*unary->getSubExpr(), call);
  if (const auto *sum = dyn_cast<BinaryOperator>(&pointer); sum && sum->isAdditiveOp()) {
    const bool isFirst = sum->getLHS()->getType()->isPointerType();
    const int64_t bytes = sizeOf(pointer.getType()->getPointeeType(), ast) * (sum->getOpcode() == BO_Add ? 1 : -1);
    return moved(targetOf(isFirst ? *sum->getLHS() : *sum->getRHS(), call),
                 numberOf(isFirst ? *sum->getRHS() : *sum->getLHS(), call) * bytes);
  }
  if (const auto *invocation = dyn_cast<CallExpr>(&pointer))
    if (const std::optional<Activation> inner = Activation::of(*invocation, call); const Expr *result = resultOf(inner))
      return targetOf(*result, &*inner);
  return anywhere();
}

} // namespace warplint
