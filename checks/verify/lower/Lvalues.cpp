// Where a name, a member or an element is.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/verify/lower/Lowering.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <llvm/ADT/StringSwitch.h>

namespace warplint::verify {
using namespace clang;
namespace {

/// The first of the three registers of `threadIdx` or its like.
std::optional<Register> indexRegisterOf(const ValueDecl &declared) {
  if (isUserCode(declared.getLocation(), declared.getASTContext()) || !isa<VarDecl>(declared) ||
      !llvm::cast<VarDecl>(declared).hasExternalStorage())
    return std::nullopt;
  return llvm::StringSwitch<std::optional<Register>>(plainName(declared))
      .Case("threadIdx", kThreadIndex)
      .Case("blockIdx", kBlockIndex)
      .Case("blockDim", kBlockSize)
      .Case("gridDim", kGridSize)
      .Default(std::nullopt);
}

} // namespace

Lvalue Lowering::locate(const Expr &wrapped) {
  const Expr &expr = withoutWrappers(wrapped);
  const QualType type = expr.getType();
  if (expr.containsErrors() || expr.isInstantiationDependent())
    return {type, {refuse(expr, "code that did not compile")}};
  if (const auto *name = dyn_cast<DeclRefExpr>(&expr))
    return named(*name->getDecl(), expr);
  if (const auto *access = dyn_cast<MemberExpr>(&expr))
    return member(*access);
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(&expr);
      element && element->getBase()->getType()->isPointerType()) {
    const Register base = value(*element->getBase()), index = value(*element->getIdx());
    const std::optional<Value> count = code.known(index);
    return {type, count ? Address{base, static_cast<int64_t>(count->bits * sizeOf(type, ast))}
                        : Address{displace(base, type, index)}};
  }
  if (const auto *operation = dyn_cast<UnaryOperator>(&expr)) {
    if (operation->getOpcode() == UO_Deref)
      return {type, {value(*operation->getSubExpr())}};
    if (operation->isIncrementDecrementOp())
      return step(*operation);
  }
  if (const auto *operation = dyn_cast<BinaryOperator>(&expr)) {
    if (operation->isAssignmentOp())
      return assign(*operation);
    if (operation->isCommaOp())
      return discard(*operation->getLHS()), locate(*operation->getRHS());
  }
  if (const auto *conversion = dyn_cast<CastExpr>(&expr)) {
    if (conversion->getCastKind() == CK_LValueBitCast)
      return {type, addressOfObject(*conversion->getSubExpr())};
    if (llvm::is_contained({CK_DerivedToBase, CK_UncheckedDerivedToBase, CK_BaseToDerived}, conversion->getCastKind()))
      return {type, addressOfObject(*conversion->getSubExpr()) + offsetOfCast(*conversion)};
  }
  if (const auto *choice = dyn_cast<ConditionalOperator>(&expr)) {
    const Register pointer = code.temporary();
    forEachArm(*choice, [&](const Expr &arm) { code.move(pointer, code.pointerTo(addressOfObject(arm))); });
    return {type, {pointer}};
  }
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(&expr)) {
    const Address address = local("a temporary", type);
    initialise(address, type, *temporary->getSubExpr());
    destroyLater(address, type, /*endsWithScope=*/temporary->getExtendingDecl() != nullptr);
    return {type, address};
  }
  if (const auto *invocation = dyn_cast<CallExpr>(&expr))
    return {type, {call(*invocation, std::nullopt)}};
  if (const auto *text = dyn_cast<StringLiteral>(&expr))
    return {type, {code.number(tables.textOf(*text))}};
  return {type, {refuse(expr)}};
}

Lvalue Lowering::named(const ValueDecl &declared, const Expr &use) {
  if (const auto found = variables.find(&declared); found != variables.end())
    return found->second;
  const QualType type = use.getType();
  if (const auto *method = dyn_cast_or_null<CXXMethodDecl>(function); method && isLambdaCallOperator(method)) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
    FieldDecl *outerSelf = nullptr;
    method->getParent()->getCaptureFields(captures, outerSelf);
    if (const FieldDecl *field = captures.lookup(&declared))
      return fieldAt({callees[function].self}, *field);
  }
  if (const auto *binding = dyn_cast<BindingDecl>(&declared); binding && binding->getBinding())
    return locate(*binding->getBinding());
  if (const auto *callee = dyn_cast<FunctionDecl>(&declared)) {
    // Code that is not lowered may call it.
    tables.program.isComplete &= callee->hasAttr<CUDAGlobalAttr>() || !isUserCode(callee->getLocation(), ast);
    return {type, {code.number(tables.pointerTo(*callee))}};
  }
  if (const std::optional<Register> first = code.isDevice ? indexRegisterOf(declared) : std::nullopt) {
    const Address address = local(declared.getNameAsString(), type);
    storeParts(address, type, {{*first, Scalar::UInt32}, {*first + 1, Scalar::UInt32}, {*first + 2, Scalar::UInt32}});
    return {type, address};
  }
  if (const auto *variable = dyn_cast<VarDecl>(&declared))
    return global(*variable, use);
  return {type, {refuse(use)}};
}

Lvalue Lowering::global(const VarDecl &variable, const Expr &use) {
  const QualType type = use.getType();
  const VarDecl *defined = nullptr;
  const Expr *init = variable.getAnyInitializer(defined);
  const bool isLibrarys = !isUserCode(variable.getLocation(), ast);
  if (init && variable.getType().isConstQualified() && scalarOf(variable.getType(), ast) && !init->isValueDependent() &&
      defined->evaluateValue()) {
    // The user's constants are worked out at each use, so that one which follows from a size is scaled with it.
    const std::optional<int64_t> number =
        isLibrarys && type->isIntegralOrEnumerationType() ? constantOf(*init, ast) : std::nullopt;
    return {type, {number ? code.number(wrap(*number, typeOf(use))) : value(*init)}, /*isRegister=*/true};
  }
  if (variable.getType()->isReferenceType() || variable.isInvalidDecl() ||
      (variable.hasLocalStorage() && !isShared(variable) && !variable.isConstexpr()))
    return {type, {refuse(use, "a use of `" + variable.getNameAsString() + "` that is not modelled")}};
  if (isLibrarys && !variable.getDefinition()) {
    at(use);
    return {type, {stop("uses `" + variable.getQualifiedNameAsString() + "`, which is not modelled")}};
  }
  if (isShared(variable) && !variable.hasExternalStorage() && sharedVariables.insert(&variable).second)
    code.routine.sharedBytes += sizeOf(variable.getType(), ast);
  return {type, {code.number(tables.globalOf(variable))}};
}

Lvalue Lowering::member(const MemberExpr &expr) {
  const Expr &base = *expr.getBase();
  const auto *field = dyn_cast<FieldDecl>(expr.getMemberDecl());
  if (!field) {
    discard(base);
    return named(*expr.getMemberDecl(), expr);
  }
  const auto *name = dyn_cast<DeclRefExpr>(&withoutWrappers(base));
  if (const std::optional<Register> first = name && code.isDevice ? indexRegisterOf(*name->getDecl()) : std::nullopt) {
    const Register index = *first + field->getFieldIndex();
    code.routine.indices |= 1U << index;
    return {expr.getType(), {index}, /*isRegister=*/true};
  }
  if (field->isBitField())
    return {expr.getType(), {refuse(expr, "a bit-field")}};
  Lvalue lvalue = fieldAt(expr.isArrow() ? Address{value(base)} : addressOfObject(base), *field);
  lvalue.type = expr.getType();
  return lvalue;
}

Lvalue Lowering::fieldAt(Address object, const FieldDecl &field) {
  const Address address = object + warplint::offsetOf(field);
  const QualType type = field.getType();
  return {type.getNonReferenceType(), type->isReferenceType() ? Address{code.load(address, Scalar::UInt64)} : address};
}

Address Lowering::memoryOf(const Lvalue &lvalue) {
  if (!lvalue.isRegister)
    return lvalue.address;
  if (lvalue.variable)
    tables.addressed.variables.insert(lvalue.variable);
  const Address address = local("a constant", lvalue.type);
  code.store(address, {lvalue.address.base, *scalarOf(lvalue.type, ast)});
  return address;
}

Register Lowering::load(const Lvalue &lvalue) {
  return lvalue.isRegister ? lvalue.address.base
                           : code.load(lvalue.address, scalarOf(lvalue.type, ast).value_or(Scalar::UInt64),
                                       lvalue.type.isVolatileQualified());
}

void Lowering::store(const Lvalue &lvalue, Register source) {
  if (lvalue.variable && !code.known(lvalue.address.base, /*written=*/true))
    code.assign(lvalue.address.base, source);
  else
    code.store(memoryOf(lvalue), {source, scalarOf(lvalue.type, ast).value_or(Scalar::UInt64)});
}

} // namespace warplint::verify
