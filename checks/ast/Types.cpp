#include "checks/ast/Types.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>

namespace warplint {
using namespace clang;
namespace {

constexpr size_t kMaxLeaves = 256;

void collectLeaves(const Leaf &object, const ASTContext &context, std::vector<Leaf> &leaves) {
  if (!hasLayout(object.type) || leaves.size() >= kMaxLeaves)
    return;
  if (const ConstantArrayType *array = context.getAsConstantArrayType(object.type)) {
    const int64_t size = sizeOf(array->getElementType(), context);
    for (int64_t index = 0; index < std::min<int64_t>(array->getSExtSize(), kMaxLeaves); ++index)
      collectLeaves(
          {object.offset + index * size, array->getElementType(), object.path + "[" + std::to_string(index) + "]"},
          context, leaves);
  } else if (const RecordDecl *record = object.type->getAsRecordDecl()) {
    llvm::DenseMap<const FieldDecl *, StringRef> captureNames;
    if (const auto *derived = dyn_cast<CXXRecordDecl>(record)) {
      for (const CXXBaseSpecifier &base : derived->bases())
        collectLeaves(
            {object.offset + offsetOfBase(derived, base.getType()->getAsCXXRecordDecl()), base.getType(), object.path},
            context, leaves);
      if (derived->isLambda())
        for (const auto [capture, field] : llvm::zip(derived->captures(), derived->fields()))
          captureNames[field] = capture.capturesVariable() ? plainName(*capture.getCapturedVar()) : "this";
    }
    for (const FieldDecl *field : record->fields()) {
      const StringRef name = captureNames.lookup_or(field, shownName(*field));
      collectLeaves({object.offset + offsetOf(*field), field->getType(),
                     name.empty() && !plainName(*field).empty() ? object.path : object.path + "." + name.str(),
                     isAnnotated(*field, "warplint.local")},
                    context, leaves);
      if (record->isUnion())
        break;
    }
  } else {
    leaves.push_back(object);
  }
}

} // namespace

ScalarType scalarTypeOf(QualType type, const ASTContext &context) {
  if (type->isBooleanType())
    return kBool;
  const bool isFloat = type->isRealFloatingType();
  if (!isFloat && !type->isIntegralOrEnumerationType())
    return kLong;
  return {static_cast<uint8_t>(std::min<int64_t>(sizeOf(type, context), 8) * 8),
          isFloat || type->isSignedIntegerOrEnumerationType(), isFloat};
}

bool isShortFloat(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && llvm::is_contained({"__half", "__nv_bfloat16"}, plainName(*record));
}

bool hasLayout(QualType type) {
  if (type.isNull() || type->isDependentType() || type->containsErrors() || type->isIncompleteType() ||
      type->isUndeducedType() || type->isPlaceholderType() || type->isFunctionType() || !type->isConstantSizeType())
    return false;
  const TagDecl *tag = type->getBaseElementTypeUnsafe()->getAsTagDecl();
  return !tag || !tag->isInvalidDecl();
}

int64_t sizeOf(QualType type, const ASTContext &context) {
  return hasLayout(type) ? std::max<int64_t>(context.getTypeSizeInChars(type).getQuantity(), 1) : 1;
}

int64_t alignOf(QualType type, const ASTContext &context) {
  return hasLayout(type) ? context.getTypeAlignInChars(type).getQuantity() : 1;
}

int64_t offsetOf(const FieldDecl &field) {
  const RecordDecl *record = field.getParent();
  if (record->isInvalidDecl() || field.isInvalidDecl() || record->isDependentType())
    return 0;
  return static_cast<int64_t>(field.getASTContext().getFieldOffset(&field) / 8);
}

int64_t offsetOfBase(const CXXRecordDecl *derived, const CXXRecordDecl *base) {
  if (!derived || !base || !derived->hasDefinition() || derived->getDefinition()->isInvalidDecl() ||
      derived->isVirtuallyDerivedFrom(base))
    return 0;
  return derived->getASTContext().getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
}

int64_t offsetOfCast(const CastExpr &cast) {
  const bool down = cast.getCastKind() == CK_BaseToDerived;
  const QualType type = down ? cast.getType() : cast.getSubExpr()->getType();
  const CXXRecordDecl *record = type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  int64_t offset = 0;
  for (const CXXBaseSpecifier *step : cast.path()) {
    const CXXRecordDecl *base = step->getType()->getAsCXXRecordDecl();
    offset += offsetOfBase(record, base);
    record = base;
  }
  return down ? -offset : offset;
}

std::vector<Leaf> leavesOf(QualType type, const ASTContext &context) {
  std::vector<Leaf> leaves;
  collectLeaves({0, type, ""}, context, leaves);
  return leaves;
}

QualType uniformScalarOf(QualType type, const ASTContext &ast) {
  if (type->isArithmeticType())
    return type;
  const std::vector<Leaf> leaves = leavesOf(type, ast);
  const bool isUniform =
      !leaves.empty() && leaves.front().type->isArithmeticType() &&
      std::ssize(leaves) * sizeOf(leaves.front().type, ast) == sizeOf(type, ast) &&
      llvm::all_of(leaves, [&](const Leaf &leaf) { return ASTContext::hasSameType(leaf.type, leaves.front().type); });
  return isUniform ? leaves.front().type : QualType();
}

std::optional<Op> opOf(BinaryOperatorKind kind) {
  switch (BinaryOperator::isCompoundAssignmentOp(kind) ? BinaryOperator::getOpForCompoundAssignment(kind) : kind) {
  case BO_Add: return Op::Add;
  case BO_Sub: return Op::Sub;
  case BO_Mul: return Op::Mul;
  case BO_Div: return Op::Div;
  case BO_Rem: return Op::Rem;
  case BO_Shl: return Op::Shl;
  case BO_Shr: return Op::Shr;
  case BO_And: return Op::And;
  case BO_Or: return Op::Or;
  case BO_Xor: return Op::Xor;
  case BO_LT: return Op::Lt;
  case BO_LE: return Op::Le;
  case BO_GT: return Op::Gt;
  case BO_GE: return Op::Ge;
  case BO_EQ: return Op::Eq;
  case BO_NE: return Op::Ne;
  default: return std::nullopt;
  }
}

std::optional<int64_t> numberOf(const APValue &value) {
  if (value.isInt())
    return value.getInt().extOrTrunc(64).getSExtValue();
  if (value.isLValue() && value.isNullPointer())
    return 0;
  if (!value.isFloat())
    return std::nullopt;
  llvm::APFloat real = value.getFloat();
  bool inexact = false;
  real.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return fromReal(real.convertToDouble());
}

std::optional<int64_t> constantOf(const Expr &expr, const ASTContext &context) {
  Expr::EvalResult result;
  if (expr.isValueDependent() || expr.containsErrors() || !expr.getType()->isScalarType() ||
      !expr.EvaluateAsRValue(result, context) || result.HasSideEffects)
    return std::nullopt;
  return numberOf(result.Val);
}

const Expr *transparentOperand(const Expr &expr) {
  switch (expr.getStmtClass()) {
  case Stmt::ParenExprClass: return cast<ParenExpr>(expr).getSubExpr();
  case Stmt::ConstantExprClass:
  case Stmt::ExprWithCleanupsClass: return cast<FullExpr>(expr).getSubExpr();
  case Stmt::CXXBindTemporaryExprClass: return cast<CXXBindTemporaryExpr>(expr).getSubExpr();
  case Stmt::CXXDefaultArgExprClass: return cast<CXXDefaultArgExpr>(expr).getExpr();
  case Stmt::CXXDefaultInitExprClass: return cast<CXXDefaultInitExpr>(expr).getExpr();
  case Stmt::SubstNonTypeTemplateParmExprClass: return cast<SubstNonTypeTemplateParmExpr>(expr).getReplacement();
  case Stmt::CXXRewrittenBinaryOperatorClass: return cast<CXXRewrittenBinaryOperator>(expr).getSemanticForm();
  case Stmt::InitListExprClass: {
    const auto &list = cast<InitListExpr>(expr);
    return list.getNumInits() == 1 && list.isSemanticForm() && list.isTransparent() ? list.getInit(0) : nullptr;
  }
  case Stmt::UnaryOperatorClass: {
    const auto &unary = cast<UnaryOperator>(expr);
    return unary.getOpcode() == UO_Extension || unary.getOpcode() == UO_Plus ? unary.getSubExpr() : nullptr;
  }
  default: break;
  }
  const auto *conversion = dyn_cast<CastExpr>(&expr);
  if (conversion && llvm::is_contained({CK_NoOp, CK_ConstructorConversion, CK_UserDefinedConversion, CK_BitCast,
                                        CK_LValueBitCast, CK_AddressSpaceConversion},
                                       conversion->getCastKind()))
    return conversion->getSubExpr();
  return nullptr;
}

StringRef libraryOf(const Decl &decl) {
  StringRef outermost;
  for (const DeclContext *scope = decl.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope))
      outermost = plainName(*space);
  return outermost;
}

bool isAnnotated(const Decl &decl, StringRef annotation) {
  return llvm::any_of(decl.specific_attrs<AnnotateAttr>(),
                      [&](const AnnotateAttr *note) { return note->getAnnotation() == annotation; });
}

bool isShared(const VarDecl &variable) {
  return variable.hasAttrs() && (variable.hasAttr<CUDASharedAttr>() || isAnnotated(variable, "warplint.shared") ||
                                 (isAnnotated(variable, "warplint.local") && !variable.getType()->isPointerType()));
}

const ValueDecl *baseOf(const Expr &pointer) {
  const Expr *bare = pointer.IgnoreParenCasts();
  if (const auto *name = dyn_cast<DeclRefExpr>(bare))
    return name->getDecl();
  if (const auto *member = dyn_cast<MemberExpr>(bare))
    return member->getMemberDecl();
  if (const auto *sum = dyn_cast<BinaryOperator>(bare); sum && sum->isAdditiveOp())
    return baseOf(*sum->getLHS());
  if (const auto *unary = dyn_cast<UnaryOperator>(bare))
    return baseOf(*unary->getSubExpr());
  const auto *element = dyn_cast<ArraySubscriptExpr>(bare);
  return element ? baseOf(*element->getBase()) : nullptr;
}

bool alwaysJumps(const Stmt *stmt) {
  if (!stmt)
    return false;
  if (const auto *block = dyn_cast<CompoundStmt>(stmt))
    return !block->body_empty() && alwaysJumps(block->body_back());
  if (const auto *expr = dyn_cast<Expr>(stmt)) {
    const Expr *bare = expr->IgnoreParenCasts();
    const auto *call = dyn_cast<CallExpr>(bare);
    return isa<CXXThrowExpr>(bare) || (call && call->getDirectCallee() && call->getDirectCallee()->isNoReturn());
  }
  return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(stmt);
}

} // namespace warplint
