// Records and arrays, from their construction to their end.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/verify/lower/Lowering.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warplint::verify {
using namespace clang;
namespace {

constexpr int64_t kMostLocalBytes = 16 << 20;
/// An array's constructors and destructors are spelled out, element by element.
constexpr uint64_t kMostElements = 1024;

} // namespace

Address Lowering::local(const std::string &name, QualType type) {
  const int64_t bytes = sizeOf(type, ast);
  if (code.routine.localBytes + bytes > kMostLocalBytes / (code.isDevice ? 256 : 1))
    return {stop("has more local memory than a run can hold")};
  return code.local(name, bytes);
}

Address Lowering::addressOfObject(const Expr &expr) {
  if (expr.isGLValue() || expr.getType()->isFunctionType())
    return memoryOf(locate(expr));
  const Address address = local("a temporary", expr.getType());
  initialise(address, expr.getType(), expr);
  destroyLater(address, expr.getType(), /*endsWithScope=*/false);
  return address;
}

void Lowering::copy(Address to, Address from, QualType type) {
  // An empty base shares its byte with a member.
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl(); !record || !record->isEmpty())
    code.copy(to, from, sizeOf(type, ast), alignOf(type.getCanonicalType(), ast));
}

void Lowering::zero(Address address, QualType type) {
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl(); !record || !record->isEmpty())
    callLibrary("memset", {code.pointerTo(address), code.number(0), code.number(sizeOf(type, ast))});
}

Parts Lowering::partsOf(const Expr &expr) {
  if (scalarOf(expr.getType(), ast))
    return {{value(expr), typeOf(expr)}};
  // A lone `__half` is read where it is. A larger record is copied first, which needs it to be aligned.
  const auto *copied = dyn_cast<CXXConstructExpr>(&withoutWrappers(expr));
  const bool isPlainCopy =
      copied && shortRealOf(expr.getType()) && copied->getNumArgs() == 1 && copied->getConstructor()->isTrivial();
  const Address address = addressOfObject(isPlainCopy ? *copied->getArg(0) : expr);
  Parts parts;
  for (const Layout::Field &field : fieldsOf(expr.getType()))
    parts.push_back({code.load(address + field.offset, field.type), field.type});
  return parts;
}

void Lowering::storeParts(Address address, QualType type, const Parts &parts) {
  for (const auto [field, part] : llvm::zip(fieldsOf(type), parts))
    code.store(address + field.offset, {code.convert(part, field.type), field.type});
}

void Lowering::initialise(Address address, QualType type, const Expr &init) {
  if (const std::optional<Scalar> scalar = scalarOf(type, ast)) {
    const Register source = type->isReferenceType() ? argument(init) : value(init);
    code.store(address, {source, *scalar});
  } else if (const auto *text = dyn_cast<StringLiteral>(&withoutWrappers(init))) {
    zero(address, type);
    code.copy(address, {code.number(tables.textOf(*text))}, std::min<int64_t>(text->getByteLength(), sizeOf(type, ast)),
              1);
  } else if (init.isGLValue()) {
    copy(address, addressOfObject(init), type);
  } else {
    construct(address, withoutWrappers(init));
  }
}

void Lowering::construct(Address address, const Expr &expr) {
  const QualType type = expr.getType();
  const auto *conversion = dyn_cast<CastExpr>(&expr);
  const auto *operation = dyn_cast<BinaryOperator>(&expr);
  const auto *elements = dyn_cast<ArrayInitLoopExpr>(&expr);
  if (expr.containsErrors() || !isAggregate(type) || !hasLayout(type)) {
    refuse(expr, expr.containsErrors() ? "code that did not compile" : "a value of a type that is not modelled");
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(&expr)) {
    callConstructor(address, *construction);
  } else if (const auto *list = dyn_cast<InitListExpr>(&expr)) {
    fillList(address, *list);
  } else if (const auto *invocation = dyn_cast<CallExpr>(&expr)) {
    call(*invocation, address);
  } else if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expr)) {
    zero(address, type);
  } else if (const auto *choice = dyn_cast<ConditionalOperator>(&expr)) {
    forEachArm(*choice, [&](const Expr &arm) { initialise(address, type, arm); });
  } else if (const auto *lambda = dyn_cast<LambdaExpr>(&expr)) {
    for (const auto [field, init] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      init ? initialise(address + warplint::offsetOf(*field), field->getType(), *init) : void(refuse(expr));
  } else if (conversion &&
             llvm::is_contained({CK_LValueToRValue, CK_LValueToRValueBitCast}, conversion->getCastKind())) {
    code.copy(address, addressOfObject(*conversion->getSubExpr()), sizeOf(type, ast), 1);
  } else if (operation && operation->isCommaOp()) {
    discard(*operation->getLHS());
    initialise(address, type, *operation->getRHS());
  } else if (elements && type.isTriviallyCopyableType(ast)) {
    copy(address, addressOfObject(*elements->getCommonExpr()->getSourceExpr()), type);
  } else if (const auto *view = dyn_cast<CXXStdInitializerListExpr>(&expr)) {
    const uint64_t count = ast.getAsConstantArrayType(view->getSubExpr()->getType())->getZExtSize();
    storeParts(address, type, {{argument(*view->getSubExpr()), Scalar::UInt64}, {code.number(count), Scalar::UInt64}});
  } else {
    refuse(expr);
  }
}

void Lowering::callConstructor(Address address, const CXXConstructExpr &expr) {
  const CXXConstructorDecl &constructor = *expr.getConstructor();
  const QualType type = expr.getType(), element = ast.getBaseElementType(type);
  if (expr.requiresZeroInitialization())
    zero(address, type);
  if (constructor.isTrivial()) {
    if (expr.getNumArgs() > 0) {
      const Address source = addressOfObject(*expr.getArg(0));
      at(expr);
      copy(address, source, type);
    }
    return;
  }
  if (expr.getNumArgs() == 1 && shortRealOf(type) && !constructor.isDefined()) {
    storeParts(address, type, partsOf(*expr.getArg(0)));
    return;
  }
  const uint64_t count = sizeOf(type, ast) / sizeOf(element, ast);
  if (count > kMostElements || constructor.getParent()->getNumVBases() > 0) {
    refuse(expr);
    return;
  }
  for (uint64_t index = 0; index < count; ++index)
    callDefinition(expr, constructor, code.pointerTo(address + index * sizeOf(element, ast)),
                   {expr.getArgs(), expr.getNumArgs()}, std::nullopt);
}

void Lowering::fillList(Address address, const InitListExpr &list) {
  const QualType type = list.getType();
  if (const ConstantArrayType *array = ast.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    const Expr *filler = list.getArrayFiller();
    const bool isZeroed = !filler || isa<ImplicitValueInitExpr>(filler) || element.isTrivialType(ast);
    if (list.isStringLiteralInit() || (!isZeroed && array->getZExtSize() > kMostElements)) {
      list.isStringLiteralInit() ? initialise(address, type, *list.getInit(0)) : void(refuse(list));
      return;
    }
    if (filler && isZeroed)
      zero(address, type);
    for (uint64_t index = 0; index < (isZeroed ? list.getNumInits() : array->getZExtSize()); ++index) {
      const size_t registers = code.mark();
      initialise(address + index * sizeOf(element, ast), element,
                 index < list.getNumInits() ? *list.getInit(index) : *filler);
      code.release(registers);
    }
    return;
  }
  const CXXRecordDecl &record = *type->getAsCXXRecordDecl();
  ArrayRef<Expr *> inits = list.inits();
  if (record.isUnion())
    zero(address, type);
  for (const CXXBaseSpecifier &base : record.bases())
    if (!inits.empty())
      initialise(address + offsetOfBase(&record, base.getType()->getAsCXXRecordDecl()), base.getType(),
                 *inits.consume_front());
  for (const FieldDecl *field : record.fields()) {
    if (inits.empty() || (record.isUnion() && field != list.getInitializedFieldInUnion()))
      continue;
    const Expr &init = *inits.consume_front();
    const llvm::SaveAndRestore object(self, isa<CXXDefaultInitExpr>(init) ? code.pointerTo(address) : self);
    field->isBitField() ? void(refuse(list, "a bit-field"))
                        : initialise(address + warplint::offsetOf(*field), field->getType(), init);
  }
}

Register Lowering::allocate(const CXXNewExpr &expr) {
  const QualType type = expr.getAllocatedType();
  const Expr *init = expr.getInitializer();
  const auto *construction = dyn_cast_or_null<CXXConstructExpr>(init);
  const auto *list = dyn_cast_or_null<InitListExpr>(init);
  const bool isPlaced = expr.getOperatorNew() && expr.getOperatorNew()->isReservedGlobalPlacementOperator();
  const bool isZeroed = isa_and_nonnull<ImplicitValueInitExpr>(init) ||
                        (list && list->getNumInits() == 0 && type.isTrivialType(ast)) ||
                        (construction && construction->requiresZeroInitialization());
  const bool isPlain = construction ? construction->getConstructor()->isTrivial() : !init || isZeroed;
  if (!expr.getOperatorNew() || isUserCode(expr.getOperatorNew()->getLocation(), ast) ||
      (expr.isArray() && (!isPlain || isPlaced || !expr.getArraySize() || type.isDestructedType())))
    return refuse(expr);
  const Register count = expr.isArray() ? value(**expr.getArraySize()) : code.number(1);
  const Register bytes = code.binary(Op::Multiply, Scalar::UInt64, count, code.number(sizeOf(type, ast)));
  at(expr);
  const Register pointer =
      isPlaced ? value(*expr.getPlacementArg(0)) : callLibrary(isZeroed ? "calloc" : "malloc", {bytes, code.number(1)});
  if (init && !expr.isArray())
    initialise({pointer}, type, *init);
  return pointer;
}

void Lowering::deallocate(const CXXDeleteExpr &expr) {
  const Register pointer = value(*expr.getArgument());
  const CXXRecordDecl *record = expr.getDestroyedType()->getAsCXXRecordDecl();
  if (record && record->hasDefinition() && record->isPolymorphic())
    refuse(expr, "a virtual call");
  else if (!expr.isArrayForm() && expr.getDestroyedType().isDestructedType())
    runCleanup({code.copyOf(pointer), expr.getDestroyedType()});
  at(expr);
  callLibrary("free", pointer);
}

void Lowering::destroy(Address address, QualType type) {
  if (!type.isDestructedType())
    return;
  const QualType element = ast.getBaseElementType(type);
  const CXXRecordDecl &record = *element->getAsCXXRecordDecl();
  const CXXDestructorDecl *destructor = record.getDestructor();
  const FunctionDecl *definition = destructor ? tables.definitionOf(*destructor) : nullptr;
  const uint64_t count = sizeOf(type, ast) / sizeOf(element, ast);
  if (count > kMostElements || (!definition && destructor && !destructor->isDefaulted())) {
    stop("destroys a `" + record.getQualifiedNameAsString() + "`, which is not modelled");
    return;
  }
  for (uint64_t index = count; index-- > 0;)
    if (const Address own = address + index * sizeOf(element, ast); definition)
      invoke(*definition, code.pointerTo(own), {}, std::nullopt);
    else
      destroyMembers(own, record);
}

void Lowering::destroyMembers(Address address, const CXXRecordDecl &record) {
  if (record.isUnion())
    return;
  const auto fields = llvm::to_vector(record.fields());
  for (const FieldDecl *field : llvm::reverse(fields))
    destroy(address + warplint::offsetOf(*field), field->getType());
  for (const CXXBaseSpecifier &base : llvm::reverse(record.bases()))
    if (!base.isVirtual())
      destroy(address + offsetOfBase(&record, base.getType()->getAsCXXRecordDecl()), base.getType());
}

void Lowering::destroyLater(Address address, QualType type, bool endsWithScope) {
  if (!type.isDestructedType())
    return;
  cleanups.push_back({code.fresh(), type, endsWithScope});
  code.move(cleanups.back().pointer, code.pointerTo(address));
}

void Lowering::runCleanup(const Cleanup &cleanup) {
  const Label done = code.label();
  code.emit({.op = Op::Branch, .flag = true, .to = done, .a = cleanup.pointer, .b = code.number(0)});
  destroy({cleanup.pointer}, cleanup.type);
  code.move(cleanup.pointer, code.number(0));
  code.bind(done);
}

void Lowering::runCleanups(size_t kept) {
  for (size_t index = cleanups.size(); index-- > kept;)
    runCleanup(cleanups[index]);
}

} // namespace warplint::verify
