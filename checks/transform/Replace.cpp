#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

/// 0 unless it is a small whole number. A name would not do, since it may stand for another in another instance or
/// build.
int wholeExponentOf(const CallExpr &power, const ASTContext &ast) {
  constexpr double kMostFactors = 16;
  if (power.getNumArgs() != 2 || !power.getType()->isRealFloatingType())
    return 0;
  const Expr &written = *power.getArg(1)->IgnoreParenCasts();
  const auto *sign = dyn_cast<UnaryOperator>(&written);
  const std::optional<int64_t> bits = constantOf(written, ast);
  if (!bits || !isa<IntegerLiteral, FloatingLiteral>(sign ? *sign->getSubExpr() : written) ||
      !written.getBeginLoc().isFileID())
    return 0;
  const double exponent = toReal(convert(*bits, scalarTypeOf(written.getType(), ast), kDouble));
  return std::abs(exponent) <= kMostFactors && exponent == std::trunc(exponent) ? static_cast<int>(exponent) : 0;
}

/// Whether all that a helper does with floats is one addition of its second parameter, under no condition.
bool onlyAdds(const FunctionDecl &helper) {
  const auto isReal = [](const Expr *operand) {
    return operand->getType()->isRealFloatingType() || operand->getType()->isRecordType();
  };
  size_t sums = 0, swaps = 0, others = 0;
  forEachStmt(helper.getBody(), [&](const Stmt &stmt) {
    const auto *call = dyn_cast<CallExpr>(&stmt);
    const auto *binary = dyn_cast<BinaryOperator>(&stmt);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    const std::string name =
        callee && !isUserCode(callee->getLocation(), helper.getASTContext()) ? callee->getNameAsString() : "";
    if (name == "operator+" || name == "__hadd" || (binary && binary->getOpcode() == BO_Add && isReal(binary)))
      (usesIn(&stmt, *helper.getParamDecl(1)) == 1 ? sums : others) += 1;
    else if (name == "atomicCAS")
      ++swaps;
    else if (call)
      others += StringRef(name).contains("_as_") || isa_and_nonnull<CXXConversionDecl>(callee) ||
                        llvm::is_contained({"__half2float", "__float2half", "operator="}, name)
                    ? 0
                    : 1;
    else if (binary)
      others += binary->getOpcode() != BO_Assign && isReal(binary->getLHS()) ? 1 : 0;
    else
      others +=
          isa<IfStmt, SwitchStmt, AsmStmt, ReturnStmt>(stmt) ||
                  (isa<UnaryOperator>(stmt) && cast<UnaryOperator>(stmt).isArithmeticOp() && isReal(cast<Expr>(&stmt)))
              ? 1
              : 0;
  });
  return sums == 1 && swaps == 1 && others == 0 && usesIn(helper.getBody(), *helper.getParamDecl(1)) == 1;
}

} // namespace

void replaceBody(Draft &draft, const Lines &lines) {
  const std::vector<const Stmt *> body = statementsOf(*draft.function.getBody());
  draft.text.replace(*body.front(), *body.back(), lines);
}

bool isWholePower(const CallExpr &power, const ASTContext &ast) { return wholeExponentOf(power, ast) != 0; }

bool isPowerOfTwo(const CallExpr &power, const ASTContext &ast) {
  const Expr &base = *power.getArg(0)->IgnoreParenCasts();
  return power.getNumArgs() == 2 && isa<IntegerLiteral, FloatingLiteral>(base) && base.getBeginLoc().isFileID() &&
         toReal(convert(constantOf(base, ast).value_or(0), scalarTypeOf(base.getType(), ast), kDouble)) == 2;
}

void replaceWithExponential(Draft &draft, const CallExpr &power) {
  const bool isSingle = sizeOf(power.getType(), draft.ast) == 4;
  require(power.getType()->isRealFloatingType() && (builtinNameOf(&power) == "powf" || !hasOpenType(power, draft)),
          Refusal::UnknownType);
  const Expr &exponent = *power.getArg(1);
  // With a `float` the overloads of `exp2` would give a `float`.
  const bool needsCast =
      !isSingle && !ASTContext::hasSameUnqualifiedType(exponent.IgnoreImpCasts()->getType(), power.getType());
  const std::string code = draft.text.spell(exponent);
  draft.text.rewrite(power, isSingle    ? "exp2f(" + code + ")"
                            : needsCast ? "exp2(double(" + code + "))"
                                        : "exp2(" + code + ")");
  draft.assume(Assumption::Rounding);
}

void replaceWithProducts(Draft &draft, const CallExpr &power) {
  constexpr int kMostSpelled = 4;
  draft.tolerate(BuildDependence::Settable);
  const int exponent = wholeExponentOf(power, draft.ast), factors = std::abs(exponent);
  require(exponent != 0, Refusal::OtherForm);
  const QualType type = power.getType();
  const Expr &base = *power.getArg(0)->IgnoreImpCasts();
  Writer &text = draft.text;
  const bool isOfType = ASTContext::hasSameUnqualifiedType(base.getType(), type);
  const std::string value =
      isOfType ? text.spell(*base.IgnoreParens()) : text.spell(type) + "(" + text.spell(*base.IgnoreParens()) + ")";
  const Size product =
      isOfType && variableNamedBy(*base.IgnoreParens()) && factors <= kMostSpelled
          ? Size(llvm::join(Lines(factors, value), " * "), 1, Size::Binding::Product)
          : Size(llvm::formatv(
                     "{0}<{1}>({2})",
                     draft.helperFor(draft.functionOf(power), "whole power",
                                     {"template <int N, typename T>", "__host__ __device__ inline T @(T base) {",
                                      "  T result = base;", "  for (int k = 1; k < N; ++k) result *= base;",
                                      "  return result;", "}"}),
                     factors, value),
                 1);
  text.rewrite(power, exponent < 0 ? Size("1", 1) / product : product);
  draft.assume(Assumption::Rounding);
  if (exponent < 0)
    draft.assume(Assumption::FloatRange, "its type");
}

void replaceWithAtomicAdd(Draft &draft) {
  draft.tolerate(BuildDependence::None);
  const FunctionDecl &function = draft.function;
  require(function.getNumParams() == 2 && function.getParamDecl(0)->getType()->isPointerType() &&
              plainName(function) != "atomicAdd",
          Refusal::OtherForm);
  const QualType type = function.getParamDecl(1)->getType().getNonReferenceType();
  const StringRef target = plainName(*function.getParamDecl(0)), amount = plainName(*function.getParamDecl(1));
  const bool returns = !function.getReturnType()->isVoidType(),
             isShort = type->isRecordType() && sizeOf(type, draft.ast) == 2;
  require(ASTContext::hasSameUnqualifiedType(function.getParamDecl(0)->getType()->getPointeeType(), type) &&
              (!returns || ASTContext::hasSameUnqualifiedType(function.getReturnType(), type)),
          Refusal::OtherForm);
  if (isShort && !returns && plainName(*type->getAsTagDecl()) == "__half") {
    // The trial cannot run the old text, which takes a half's bits apart.
    require(onlyAdds(function), Refusal::OtherForm);
    draft.assume(Assumption::OnlyAdds, plainName(function));
    // Only a pair of halves has an instruction of its own.
    const std::string isUpper = draft.text.name("is upper"), zero = draft.text.name("zero");
    replaceBody(draft, {llvm::formatv("const bool {0} = reinterpret_cast<size_t>({1}) & 2;", isUpper, target),
                        "const __half " + zero + " = __float2half(-0.0f);",
                        llvm::formatv("atomicAdd(reinterpret_cast<__half2 *>({0} - {1}), {1} ? __halves2half2({2}, "
                                      "{3}) : __halves2half2({3}, {2}));",
                                      target, isUpper, zero, amount)});
  } else {
    replaceBody(draft, {llvm::formatv("{0}atomicAdd({1}, {2});", returns ? "return " : "", target, amount)});
    draft.plan.isProved = false;
  }
  draft.assume(Assumption::Rounding);
}

void replaceWithFloats(Draft &draft, llvm::ArrayRef<const Expr *> constants) {
  // Floats reach from 1e-38 to 3e38. Constants that scale a value by more than this leave too little to the data.
  constexpr double kMostDecades = 30;
  draft.tolerate(BuildDependence::Settable);
  double decades = 0;
  for (const Expr *constant : constants) {
    if (const double value = toReal(*constantOf(*constant, draft.ast)); value != 0)
      decades += std::abs(std::log10(std::abs(value)));
    const auto *sign = dyn_cast<UnaryOperator>(constant);
    const bool isLiteral =
        isa<FloatingLiteral>(sign ? *sign->getSubExpr() : *constant) && !constant->getEndLoc().isMacroID();
    if (draft.text.spell(*constant) == draft.text.editor.textOf(constant->getSourceRange()))
      draft.text.editor.wrap(constant->getSourceRange(), isLiteral ? "" : "float(", isLiteral ? "f" : ")");
  }
  require(decades <= kMostDecades, Refusal::OutOfRange);
  draft.assume(Assumption::Rounding);
  draft.assume(Assumption::FloatRange, "floats");
}

} // namespace warplint::steps
