// Divisions and functions of floats that give up their last bits for speed.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

struct Intrinsic {
  /// Without its `f`.
  llvm::StringLiteral function;
  /// As a helper declares them, and passes them on.
  llvm::StringLiteral parameters = "float x", arguments = "x";
  std::optional<Assumption> assumption = std::nullopt;
};

constexpr std::array<Intrinsic, 11> kIntrinsics{{
    {"sqrt"},
    {"exp"},
    {"exp10"},
    {"log"},
    {"log2"},
    {"log10"},
    {"pow", "float x, float y", "x, y", Assumption::PositiveBases},
    {"sin", "float x", "x", Assumption::SmallAngles},
    {"cos", "float x", "x", Assumption::SmallAngles},
    {"tan", "float x", "x", Assumption::SmallAngles},
    {"sincos", "float x, float *s, float *c", "x, s, c", Assumption::SmallAngles},
}};

bool isFloat(QualType type) { return type->isSpecificBuiltinType(BuiltinType::Float); }

/// Null unless it divides floats or doubles.
const BinaryOperator *divisionIn(const Stmt &stmt) {
  const auto *binary = dyn_cast<BinaryOperator>(&stmt);
  return binary && (binary->getOpcode() == BO_Div || binary->getOpcode() == BO_DivAssign) &&
                 binary->getType()->isRealFloatingType() && binary->getRHS()->getType()->isRealFloatingType()
             ? binary
             : nullptr;
}

/// Null unless it calls one of those functions.
const Intrinsic *intrinsicFor(const Expr &operation) {
  const StringRef name = builtinNameOf(dyn_cast<CallExpr>(&operation));
  const auto *found = llvm::find_if(
      kIntrinsics, [&](const Intrinsic &own) { return name == own.function || name == own.function.str() + "f"; });
  return found == kIntrinsics.end() ? nullptr : found;
}

/// An edit of a helper reaches more than this kernel.
void noteOtherCallers(const Expr &operation, Draft &draft) {
  const FunctionDecl &function = draft.functionOf(operation);
  const auto isOther = [&](const Variant &variant) {
    return variant.kernel->getLocation() != draft.kernel.getLocation();
  };
  if (&function != &draft.kernel && !plainName(function).empty() &&
      llvm::any_of(draft.original.surroundings.variantsThatRun(function), isOther))
    draft.assume(Assumption::OtherCallers, plainName(function));
}

/// The host has no intrinsics, and they take only floats. Code that the host may run too, or that may be for another
/// type, calls a helper that keeps `exact` there.
std::string calleeFor(const Intrinsic &intrinsic, const std::string &fast, const std::string &exact,
                      const Expr &operation, Draft &draft) {
  const FunctionDecl &function = draft.functionOf(operation);
  const bool isOpen = hasOpenType(operation, draft), isRoot = intrinsic.function == "sqrt";
  if (!isRoot && !isOpen && !function.hasAttr<CUDAHostAttr>())
    return fast;
  Lines lines;
  if (isOpen && intrinsic.function == "divide")
    lines = {"template <typename X, typename Y> __host__ __device__ inline auto @(X x, Y y) { return x / y; }"};
  else if (isOpen)
    lines = {llvm::formatv("template <typename... T> __host__ __device__ inline auto @(T... x) {{ return {0}(x...); }",
                           builtinNameOf(&cast<CallExpr>(operation)))};
  llvm::append_values(lines,
                      llvm::formatv("__host__ __device__ inline {0} @({1}) {{",
                                    intrinsic.function == "sincos" ? "void" : "float", intrinsic.parameters)
                          .str(),
                      "#ifdef __CUDA_ARCH__");
  if (isRoot)
    llvm::append_values(lines, R"(  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));)", "  return x;");
  else
    lines.push_back(llvm::formatv("  return {0}({1});", fast, intrinsic.arguments));
  llvm::append_values(lines, "#else", "  return " + exact + ";", "#endif", "}");
  return draft.helperFor(function, "fast " + intrinsic.function.str() + (isOpen ? " of any" : ""), lines);
}

} // namespace

bool hasOpenType(const Expr &operation, const Draft &draft) {
  const FunctionDecl *pattern = draft.functionOf(operation).getTemplateInstantiationPattern();
  bool isOpen = false;
  forEachStmt(pattern ? pattern->getBody() : nullptr, [&](const Stmt &part) {
    isOpen |=
        isa<Expr>(part) && part.getSourceRange() == operation.getSourceRange() && cast<Expr>(part).isTypeDependent();
  });
  // `expf` takes a float in every instance.
  const Intrinsic *intrinsic = intrinsicFor(operation);
  return isOpen && (!intrinsic || builtinNameOf(&cast<CallExpr>(operation)) == intrinsic->function);
}

bool sharesReciprocal(const Expr &operation, Draft &draft) {
  const BinaryOperator *division = divisionIn(operation);
  // An instance that is not seen here may divide integers.
  if (!division || (hasOpenType(operation, draft) &&
                    (&draft.functionOf(operation) != &draft.kernel || isSharedWithOtherUnits(draft.kernel))))
    return false;
  const Expr &divisor = *division->getRHS();
  // The compiler multiplies by itself where that is exact.
  if (const std::optional<int64_t> bits = constantOf(divisor, draft.ast))
    return !llvm::APFloat(toReal(*bits)).getExactInverse(nullptr) && toReal(*bits) != 0;
  const std::optional<int64_t> dividend = constantOf(*division->getLHS(), draft.ast);
  if (dividend && toReal(*dividend) == 1)
    return false;
  if (const std::vector<const Stmt *> loops = loopsAround(operation, draft);
      !loops.empty() && isInvariant(divisor, *loops.front(), draft.overlaps, draft.forms))
    return true;
  size_t sharers = 0;
  forEachStmt(draft.functionOf(operation).getBody(), [&](const Stmt &stmt) {
    sharers += divisionIn(stmt) && isSameCode(*divisionIn(stmt)->getRHS(), divisor, draft.ast) ? 1 : 0;
  });
  return sharers > 1;
}

void replaceWithReciprocal(Draft &draft, const BinaryOperator &division) {
  require(divisionIn(division) != nullptr, Refusal::OtherForm);
  Writer &text = draft.text;
  const Expr &divisor = *division.getRHS();
  const bool isAssignment = division.isAssignmentOp(),
             isConverted = !ASTContext::hasSameUnqualifiedType(divisor.IgnoreImpCasts()->getType(), divisor.getType());
  const std::string one = !isConverted ? "1" : isFloat(divisor.getType()) ? "1.0f" : "1.0";
  text.rewrite(division,
               text.spell(*division.getLHS()) + (isAssignment ? " *= " + one + " / " + text.operand(divisor)
                                                              : " * (" + one + " / " + text.spell(divisor) + ")"));
  draft.assume(Assumption::Rounding);
  draft.assume(Assumption::FloatRange, "its type");
  noteOtherCallers(division, draft);
}

bool hasApproximation(const Expr &operation) {
  const BinaryOperator *division = divisionIn(operation);
  return division ? isFloat(division->getType()) && isFloat(division->getRHS()->getType())
                  : intrinsicFor(operation) && isFloat(cast<CallExpr>(operation).getArg(0)->getType()) &&
                        (isFloat(operation.getType()) || operation.getType()->isVoidType());
}

void replaceWithApproximation(Draft &draft, const Expr &operation) {
  require((hasApproximation(operation) || hasOpenType(operation, draft)) && draft.original.view.target.isNvidia() &&
              !draft.functionOf(operation).isConstexpr(),
          Refusal::OtherForm);
  Writer &text = draft.text;
  if (const auto *division = dyn_cast<BinaryOperator>(&operation)) {
    const Expr &dividend = *division->getLHS();
    require(!division->isAssignmentOp() || Effects::of(dividend, draft.forms).isPure(), Refusal::HiddenEffects);
    const auto spellBare = [&](const Expr &operand) {
      const auto *inner = dyn_cast<ParenExpr>(operand.IgnoreImpCasts());
      const auto *binary = inner ? dyn_cast<BinaryOperator>(inner->getSubExpr()) : nullptr;
      return text.spell(binary && !binary->isCommaOp() && inner->getLParen().isFileID() ? *binary : operand);
    };
    text.rewrite(
        operation,
        llvm::formatv("{0}{1}({2}, {3})", division->isAssignmentOp() ? text.spell(dividend) + " = " : "",
                      calleeFor({"divide", "float x, float y", "x, y"}, "__fdividef", "x / y", operation, draft),
                      spellBare(dividend), spellBare(*division->getRHS())));
  } else {
    require(intrinsicFor(operation) != nullptr, Refusal::InstancesDiffer);
    const Intrinsic &intrinsic = *intrinsicFor(operation);
    const std::string exact = intrinsic.function.str() + "f";
    Lines arguments;
    for (const Expr *argument : cast<CallExpr>(operation).arguments())
      arguments.push_back(text.spell(*argument));
    text.rewrite(operation,
                 calleeFor(intrinsic, "__" + exact, exact + "(" + intrinsic.arguments.str() + ")", operation, draft) +
                     "(" + llvm::join(arguments, ", ") + ")");
    if (intrinsic.assumption)
      draft.assume(*intrinsic.assumption);
  }
  draft.assume(Assumption::LowerPrecision);
  draft.assume(Assumption::FloatRange, "its type");
  noteOtherCallers(operation, draft);
}

} // namespace warplint::steps
