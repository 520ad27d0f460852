// Initialisers and constructors.
#include "checks/warp/run/Warp.h"

namespace warplint {
using namespace clang;

void Objects::initialize(const Value &address, QualType type, const Expr *expr) {
  if (!expr || !warp.writer.step())
    return;
  if (!isAggregate(type) || expr->isTypeDependent()) {
    const Value value = type->isReferenceType() ? warp.expressions.addressOf(expr) : warp.expressions.valueOf(expr);
    warp.memory.store(address, type->isReferenceType() ? warp.ast.VoidPtrTy : type, value, {*expr});
  } else if (const auto *text = dyn_cast<StringLiteral>(expr->IgnoreParens()); text && type->isConstantArrayType()) {
    const QualType character = warp.ast.getBaseElementType(type);
    for (const Leaf &leaf : warp.model.leavesOf(type)) {
      const size_t index = leaf.offset / text->getCharByteWidth();
      warp.memory.store(warp.memory.offsetBy(address, leaf.offset), character,
                        constantValue(convert(index < text->getLength() ? text->getCodeUnit(index) : 0, kLong,
                                              warp.model.scalarType(character))),
                        {*expr});
    }
  } else if (expr->isGLValue()) {
    warp.memory.copy(address, warp.expressions.addressOf(expr), type, *expr, *expr);
  } else if (const Expr *operand = transparentOperand(*expr)) {
    initialize(address, type, operand);
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(expr)) {
    construct(address, *construction, construction->getConstructor());
  } else if (const auto *invocation = dyn_cast<CallExpr>(expr)) {
    warp.calls.call(*invocation, &address);
  } else if (const auto *list = dyn_cast<InitListExpr>(expr)) {
    initializeList(address, *list);
  } else if (const auto *braced = dyn_cast<CXXStdInitializerListExpr>(expr)) {
    // Its members are the array's address and its length.
    const Expr &array = *braced->getSubExpr();
    const std::array members{warp.expressions.addressOf(&array),
                             constantValue(warp.ast.getAsConstantArrayType(array.getType())->getSExtSize())};
    for (const auto [leaf, value] : llvm::zip(warp.model.leavesOf(type), members))
      warp.memory.store(warp.memory.offsetBy(address, leaf.offset), leaf.type, value, {*expr});
  } else if (const auto *lambda = dyn_cast<LambdaExpr>(expr)) {
    for (const auto [field, init] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      initialize(warp.memory.offsetBy(address, warp.model.offsetOf(*field)), field->getType(), init);
  } else if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr)) {
    warp.branches.choose(*choice, [&](const Expr *arm) {
      initialize(address, type, arm);
      return Value{};
    });
  } else if (const auto *loop = dyn_cast<ArrayInitLoopExpr>(expr)) {
    initialize(address, type, loop->getCommonExpr()->getSourceExpr());
  } else if (const auto *conversion = dyn_cast<CastExpr>(expr)) {
    initialize(address, type, conversion->getSubExpr());
  } else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expr)) {
    initialize(address, type, literal->getInitializer());
  } else {
    warp.memory.fill(address, type,
                     isa<ImplicitValueInitExpr>(expr) ? constantValue(0) : warp.expressions.notUnderstood(*expr),
                     *expr);
  }
}

void Objects::initializeList(const Value &address, const InitListExpr &list) {
  if (const ArrayType *array = warp.ast.getAsArrayType(list.getType())) {
    if (list.hasArrayFiller())
      warp.memory.fill(address, list.getType(), constantValue(0), list);
    const QualType element = array->getElementType();
    for (const auto [index, init] : llvm::enumerate(list.inits()))
      initialize(warp.memory.offsetBy(address, static_cast<int64_t>(index) * warp.model.bytesOf(element)), element,
                 init);
    return;
  }
  const CXXRecordDecl *record = list.getType()->getAsCXXRecordDecl();
  if (!record || !hasLayout(list.getType()) || list.getNumInits() < record->getNumBases())
    return;
  // A default member initialiser may name the members before it.
  const auto initializePart = [&](int64_t offset, QualType type, const Expr *init) {
    const llvm::SaveAndRestore self(warp.stack.frame->self,
                                    isa_and_nonnull<CXXDefaultInitExpr>(init) ? address : warp.stack.frame->self);
    initialize(warp.memory.offsetBy(address, offset), type, init);
  };
  if (record->isUnion()) {
    if (const FieldDecl *field = list.getInitializedFieldInUnion(); field && list.getNumInits() > 0)
      initializePart(0, field->getType(), list.getInit(0));
    return;
  }
  for (const auto [base, init] : llvm::zip(record->bases(), list.inits()))
    initializePart(offsetOfBase(record, base.getType()->getAsCXXRecordDecl()), base.getType(), init);
  for (const auto [field, init] : llvm::zip(record->fields(), list.inits().drop_front(record->getNumBases())))
    initializePart(warp.model.offsetOf(*field), field->getType(), init);
}

void Objects::construct(const Value &address, const CXXConstructExpr &construction,
                        const CXXConstructorDecl *constructor) {
  // An inherited constructor hands its arguments to the base's.
  if (constructor->isInheritingConstructor()) {
    for (const CXXCtorInitializer *init : constructor->inits())
      if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(init->getInit()))
        construct(warp.memory.offsetBy(
                      address, offsetOfBase(constructor->getParent(), inherited->getConstructor()->getParent())),
                  construction, inherited->getConstructor());
    const llvm::SaveAndRestore self(warp.stack.frame->self, address);
    initializeMembers(*constructor);
    return;
  }
  const llvm::ArrayRef<const Expr *> arguments(construction.getArgs(), construction.getNumArgs());
  if (construction.requiresZeroInitialization())
    warp.memory.fill(address, construction.getType(), constantValue(0), construction);
  if (constructor->isCopyOrMoveConstructor() && constructor->isTrivial())
    warp.memory.copy(address, warp.expressions.addressOf(arguments.front()), construction.getType(), construction,
                     *arguments.front());
  else if (constructor->isTrivial() || construction.getType()->isArrayType())
    return;
  else if (const FunctionDecl *definition = constructor->getDefinition(); definition && definition->getBody())
    warp.calls.enter(*definition, construction, address, arguments, nullptr);
  else
    warp.calls.callUnknown(construction, arguments, &address);
}

void Objects::initializeMembers(const CXXConstructorDecl &constructor) {
  for (const CXXCtorInitializer *init : constructor.inits()) {
    if (isa<CXXInheritedCtorInitExpr>(init->getInit()))
      continue;
    int64_t offset = 0;
    QualType type = init->getInit()->getType();
    if (init->isBaseInitializer())
      offset = offsetOfBase(constructor.getParent(), init->getBaseClass()->getAsCXXRecordDecl());
    if (const FieldDecl *field = init->getAnyMember()) {
      type = field->getType();
      offset = init->isIndirectMemberInitializer()
                   ? static_cast<int64_t>(warp.ast.getFieldOffset(init->getIndirectMember()) / 8)
                   : warp.model.offsetOf(*field);
    }
    initialize(warp.memory.offsetBy(warp.stack.frame->self, offset), type, init->getInit());
  }
}

} // namespace warplint
