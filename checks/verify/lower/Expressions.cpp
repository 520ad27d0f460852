// Scalars.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/verify/lower/Lowering.h"

#include <clang/AST/ExprConcepts.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace warplint::verify {
using namespace clang;
namespace {

constexpr uint64_t kMostSize = uint64_t{1} << 36;

/// Whether it spells one number, as `1 << 20` and `64 * 1024` do. `WIDTH * HEIGHT` is two, each scaled by itself.
bool spellsNumber(const Expr &expr, FileID file, const ASTContext &ast) {
  const Expr *bare = expr.IgnoreParenImpCasts();
  if (const auto *conversion = dyn_cast<ExplicitCastExpr>(bare))
    return bare->getType()->isIntegerType() && spellsNumber(*conversion->getSubExpr(), file, ast);
  if (ast.getSourceManager().getFileID(bare->getExprLoc()) != file)
    return false;
  const auto *binary = dyn_cast<BinaryOperator>(bare);
  return binary ? (binary->getOpcode() == BO_Shl || binary->getOpcode() == BO_Mul) &&
                      spellsNumber(*binary->getLHS(), file, ast) && spellsNumber(*binary->getRHS(), file, ast)
                : isa<IntegerLiteral>(bare);
}

const Expr *wrappedBy(const Expr &expr) {
  if (const auto *parentheses = dyn_cast<ParenExpr>(&expr))
    return parentheses->getSubExpr();
  if (const auto *full = dyn_cast<FullExpr>(&expr))
    return full->getSubExpr();
  if (const auto *substituted = dyn_cast<SubstNonTypeTemplateParmExpr>(&expr))
    return substituted->getReplacement();
  if (const auto *byDefault = dyn_cast<CXXDefaultArgExpr>(&expr))
    return byDefault->getExpr();
  if (const auto *byDefault = dyn_cast<CXXDefaultInitExpr>(&expr))
    return byDefault->getExpr();
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(&expr))
    return bound->getSubExpr();
  if (const auto *rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&expr))
    return rewritten->getSemanticForm();
  if (const auto *name = dyn_cast<PredefinedExpr>(&expr))
    return name->getFunctionName();
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(&expr); literal && expr.isPRValue())
    return literal->getInitializer();
  if (const auto *list = dyn_cast<InitListExpr>(&expr); list && list->isSemanticForm() && list->isTransparent())
    return list->getInit(0);
  if (const auto *unary = dyn_cast<UnaryOperator>(&expr);
      unary && (unary->getOpcode() == UO_Extension || unary->getOpcode() == UO_Plus))
    return unary->getSubExpr();
  const auto *conversion = dyn_cast<CastExpr>(&expr);
  return conversion && llvm::is_contained(
                           {CK_NoOp, CK_UserDefinedConversion, CK_ConstructorConversion, CK_AddressSpaceConversion},
                           conversion->getCastKind())
             ? conversion->getSubExpr()
             : nullptr;
}

std::optional<Op> operationOf(BinaryOperatorKind kind) {
  switch (BinaryOperator::isCompoundAssignmentOp(kind) ? BinaryOperator::getOpForCompoundAssignment(kind) : kind) {
  case BO_Add: return Op::Add;
  case BO_Sub: return Op::Subtract;
  case BO_Mul: return Op::Multiply;
  case BO_Div: return Op::Divide;
  case BO_Rem: return Op::Remainder;
  case BO_And: return Op::And;
  case BO_Or: return Op::Or;
  case BO_Xor: return Op::Xor;
  case BO_Shl: return Op::ShiftLeft;
  case BO_Shr: return Op::ShiftRight;
  default: return std::nullopt;
  }
}

} // namespace

const Expr &withoutWrappers(const Expr &expr) {
  const Expr *bare = &expr;
  while (const Expr *inner = wrappedBy(*bare))
    bare = inner;
  return *bare;
}

Register Lowering::integer(const Expr &expr, uint64_t bits) {
  bits = wrap(bits, typeOf(expr));
  if (!isUserCode(expr.getExprLoc(), ast))
    return code.number(bits);
  const double number = numberOf({bits}, typeOf(expr));
  tables.program.numbers.try_emplace(number, Value::ofReal(number));
  // A run of ones is a mask.
  return bits >= (code.isDevice ? kLeastSize : kLeastHostSize) && bits <= kMostSize && !llvm::isMask_64(bits)
             ? code.size(bits)
             : code.number(bits);
}

std::optional<Register> Lowering::literal(const Expr &expr) {
  const SourceManager &sources = ast.getSourceManager();
  if (const auto *real = dyn_cast<FloatingLiteral>(&expr)) {
    llvm::SmallString<32> buffer;
    const StringRef spelling =
        Lexer::getSpelling(sources.getSpellingLoc(real->getLocation()), buffer, sources, ast.getLangOpts());
    const Value number = Value::ofLiteral(real->getValueAsApproximateDouble(),
                                          spelling.find_first_of("0123456789.") == 0 ? spelling : "");
    if (isUserCode(expr.getExprLoc(), ast) && std::isfinite(number.real()))
      tables.program.numbers.insert_or_assign(number.real(), number);
    return code.constant(number);
  }
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr>(expr) ||
      namesItsPlace(expr, ast))
    return code.number(0);
  const auto *name = dyn_cast<DeclRefExpr>(&expr);
  const bool isSpelled =
      (name && isa<EnumConstantDecl>(name->getDecl())) ||
      (isa<IntegerLiteral, BinaryOperator>(expr) && spellsNumber(expr, sources.getFileID(expr.getExprLoc()), ast));
  if (Expr::EvalResult result;
      (isSpelled ||
       isa<CharacterLiteral, CXXBoolLiteralExpr, UnaryExprOrTypeTraitExpr, TypeTraitExpr, SizeOfPackExpr, OffsetOfExpr,
           CXXNoexceptExpr, ConceptSpecializationExpr, RequiresExpr, ArrayTypeTraitExpr>(expr)) &&
      expr.EvaluateAsInt(result, ast)) {
    const uint64_t bits = result.Val.getInt().extOrTrunc(64).getZExtValue();
    return isSpelled ? integer(expr, bits) : code.number(bits);
  }
  return std::nullopt;
}

Register Lowering::value(const Expr &wrapped) {
  const Expr &expr = withoutWrappers(wrapped);
  if (expr.containsErrors() || expr.isInstantiationDependent() || !scalarOf(expr.getType(), ast))
    return refuse(expr, expr.containsErrors() ? "code that did not compile" : "a value of a type that is not modelled");
  if (const auto *choice = dyn_cast<ConditionalOperator>(&expr)) {
    const Register result = code.temporary();
    forEachArm(*choice, [&](const Expr &arm) { code.assign(result, value(arm)); });
    return result;
  }
  if (expr.isGLValue()) {
    const Lvalue lvalue = locate(expr);
    at(expr);
    return load(lvalue);
  }
  if (const std::optional<Register> number = literal(expr))
    return *number;
  if (const auto *conversion = dyn_cast<CastExpr>(&expr))
    return cast(*conversion);
  if (const auto *operation = dyn_cast<UnaryOperator>(&expr))
    return unary(*operation);
  if (const auto *operation = dyn_cast<BinaryOperator>(&expr))
    return binary(*operation);
  if (const auto *invocation = dyn_cast<CallExpr>(&expr))
    return call(*invocation, std::nullopt);
  if (const auto *block = dyn_cast<StmtExpr>(&expr); block && isa<Expr>(block->getSubStmt()->body_back())) {
    for (const Stmt *each : llvm::drop_end(block->getSubStmt()->body()))
      statement(each);
    return value(*llvm::cast<Expr>(block->getSubStmt()->body_back()));
  }
  if (isa<CXXThisExpr>(expr))
    return self;
  if (const auto *list = dyn_cast<InitListExpr>(&expr))
    return list->getNumInits() == 0 ? code.number(0) : value(*list->getInit(0));
  if (const auto *made = dyn_cast<CXXNewExpr>(&expr))
    return allocate(*made);
  // An enumerator or a constant that is named through an object.
  if (const std::optional<int64_t> number = isa<MemberExpr>(expr) ? constantOf(expr, ast) : std::nullopt)
    return code.number(*number);
  return refuse(expr);
}

void Lowering::discard(const Expr &wrapped) {
  const Expr &expr = withoutWrappers(wrapped);
  const auto *conversion = dyn_cast<CastExpr>(&expr);
  const auto *operation = dyn_cast<BinaryOperator>(&expr);
  const auto *change = dyn_cast<UnaryOperator>(&expr);
  if (expr.containsErrors() || expr.isInstantiationDependent()) {
    refuse(expr, "code that did not compile");
  } else if (conversion && conversion->getCastKind() == CK_ToVoid) {
    discard(*conversion->getSubExpr());
  } else if (operation && operation->isCommaOp()) {
    discard(*operation->getLHS());
    discard(*operation->getRHS());
  } else if (change && change->isIncrementDecrementOp()) {
    step(*change);
  } else if (const auto *choice = dyn_cast<ConditionalOperator>(&expr)) {
    forEachArm(*choice, [&](const Expr &arm) { discard(arm); });
  } else if (const auto *block = dyn_cast<StmtExpr>(&expr)) {
    statement(block->getSubStmt());
  } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(&expr)) {
    deallocate(*deletion);
  } else if (isa<CXXThrowExpr>(expr)) {
    at(expr);
    callLibrary("<throw>", {});
  } else if (isa<CallExpr>(expr) && expr.getType()->isVoidType()) {
    call(llvm::cast<CallExpr>(expr), std::nullopt);
  } else if (!isa<DeclRefExpr, CXXScalarValueInitExpr>(expr)) {
    argument(expr);
  }
}

Register Lowering::cast(const CastExpr &expr) {
  const Expr &operand = *expr.getSubExpr();
  switch (expr.getCastKind()) {
  case CK_LValueToRValue:
  case CK_BitCast: return value(operand);
  case CK_NullToPointer: return code.number(0);
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay: return code.pointerTo(addressOfObject(operand));
  case CK_LValueToRValueBitCast: return code.load(addressOfObject(operand), typeOf(expr));
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return code.pointerTo({value(operand), offsetOfCast(expr)});
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_IntegralToPointer:
  case CK_FloatingCast:
  case CK_FloatingToBoolean:
  case CK_FloatingToIntegral:
  case CK_PointerToBoolean:
  case CK_PointerToIntegral: return code.convert({value(operand), typeOf(operand)}, typeOf(expr));
  default: return refuse(expr);
  }
}

Register Lowering::unary(const UnaryOperator &expr) {
  const Expr &operand = *expr.getSubExpr();
  const Scalar type = typeOf(expr);
  switch (Register before = 0; expr.getOpcode()) {
  case UO_AddrOf: return code.pointerTo(addressOfObject(operand));
  case UO_Minus:
    return isReal(type) ? code.apply("neg", type, value(operand))
                        : code.binary(Op::Subtract, type, code.number(0), value(operand));
  case UO_Not: return code.binary(Op::Xor, type, value(operand), code.number(wrap(~uint64_t{0}, type)));
  case UO_LNot: return truthOf(expr);
  case UO_PostInc:
  case UO_PostDec: step(expr, &before); return before;
  default: return refuse(expr);
  }
}

Register Lowering::binary(const BinaryOperator &expr) {
  if (expr.isCommaOp()) {
    discard(*expr.getLHS());
    return value(*expr.getRHS());
  }
  if (expr.isLogicalOp() || expr.isRelationalOp() || expr.isEqualityOp())
    return truthOf(expr);
  const std::optional<Op> op = operationOf(expr.getOpcode());
  if (!op)
    return refuse(expr);
  const Expr *left = expr.getLHS(), *right = expr.getRHS();
  if (right->getType()->isPointerType() && *op == Op::Add)
    std::swap(left, right);
  const Register first = value(*left), second = value(*right);
  at(expr);
  return arithmetic(*op, left->getType(), first, second, right->getType());
}

Register Lowering::displace(Register pointer, QualType pointee, Register index) {
  const int64_t bytes = sizeOf(pointee, ast);
  if (const std::optional<Value> count = code.known(index))
    return code.pointerTo({pointer, static_cast<int64_t>(count->bits * bytes)});
  return code.compute({.op = Op::Index, .a = pointer, .b = index, .c = static_cast<uint32_t>(bytes)});
}

Register Lowering::arithmetic(Op op, QualType type, Register a, Register b, QualType right) {
  if (!type->isPointerType())
    return code.binary(op, scalarOf(type, ast).value_or(Scalar::UInt64), a, b);
  if (right->isPointerType())
    return code.binary(Op::Divide, Scalar::Int64, code.binary(Op::Subtract, Scalar::Int64, a, b),
                       code.number(sizeOf(type->getPointeeType(), ast)));
  return displace(a, type->getPointeeType(),
                  op == Op::Add ? b : code.binary(Op::Subtract, Scalar::Int64, code.number(0), b));
}

Lvalue Lowering::assign(const BinaryOperator &expr) {
  Register source = value(*expr.getRHS());
  if (expr.getLHS()->HasSideEffects(ast, /*IncludePossibleEffects=*/false))
    source = code.copyOf(source);
  const Lvalue target = locate(*expr.getLHS());
  at(expr);
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(&expr)) {
    const QualType common = compound->getComputationLHSType();
    const Scalar wide = scalarOf(common, ast).value_or(Scalar::UInt64), own = typeOf(*expr.getLHS());
    if (isReal(wide))
      source = code.convert({source, typeOf(*expr.getRHS())}, wide);
    source = arithmetic(*operationOf(expr.getOpcode()), common, code.convert({load(target), own}, wide), source,
                        expr.getRHS()->getType());
    source = code.convert({source, wide}, own);
  }
  store(target, source);
  return target;
}

Lvalue Lowering::step(const UnaryOperator &expr, Register *before) {
  const Expr &operand = *expr.getSubExpr();
  const Lvalue target = locate(operand);
  at(expr);
  const Register current = load(target);
  if (before)
    *before = code.copyOf(current);
  const Register one = isReal(typeOf(operand)) ? code.constant(Value::ofReal(1)) : code.number(1);
  store(target, arithmetic(expr.isIncrementOp() ? Op::Add : Op::Subtract, operand.getType(), current, one, ast.IntTy));
  return target;
}

} // namespace warplint::verify
