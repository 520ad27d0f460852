// Mathematical functions, conversions, and the arithmetic of 16-bit floats. A pair is done half by half.
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/verify/code/Functions.h"
#include "checks/verify/lower/Lowering.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Regex.h>

namespace warplint::verify {
using namespace clang;
namespace {

/// `fmaxf`, `__hmax2` and `ullmax` are all `max`.
std::optional<uint8_t> functionBehind(StringRef name, bool takesReals) {
  name.consume_front("__");
  name.consume_back("_rn");
  name = llvm::StringSwitch<StringRef>(name)
             .Cases({"fdividef", "fdivide"}, "div")
             .Cases({"nearbyint", "nearbyintf"}, "rint")
             .Cases({"scalbn", "scalbnf"}, "ldexp")
             .Cases({"mul64hi", "umul64hi"}, "mulhi")
             .Cases({"popcount", "popcountl", "popcountll"}, "popc")
             .Case("float_to_tf32", "coarsen")
             .Default(name);
  for (const StringRef prefix : {"", "f", "d", "h2", "h", "u", "l", "ll", "ull"})
    for (const StringRef suffix : {"", "f", "2", "l", "ll"})
      if (StringRef stem = name; stem.consume_front(prefix) && stem.consume_back(suffix))
        if (const std::optional<uint8_t> function = functionNamed(stem, takesReals))
          return function;
  return std::nullopt;
}

std::optional<BinaryOperatorKind> comparisonBehind(const CallExpr &call, StringRef name) {
  if (const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(&call); overloaded && overloaded->isComparisonOp())
    return BinaryOperator::getOverloadedOpcode(overloaded->getOperator());
  name.consume_back("2");
  return llvm::StringSwitch<std::optional<BinaryOperatorKind>>(name)
      .Cases({"__heq", "__hbeq"}, BO_EQ)
      .Cases({"__hne", "__hbne"}, BO_NE)
      .Cases({"__hlt", "__hblt"}, BO_LT)
      .Cases({"__hle", "__hble"}, BO_LE)
      .Cases({"__hgt", "__hbgt"}, BO_GT)
      .Cases({"__hge", "__hbge"}, BO_GE)
      .Default(std::nullopt);
}

class MathCall {
public:
  MathCall(Lowering &lowering, const CallExpr &call, StringRef name, std::optional<Address> result)
      : lowering(lowering), code(lowering.code), call(call), name(name), result(result) {}

  std::optional<Register> lower() {
    const FunctionDecl &callee = *call.getDirectCallee();
    if (call.getNumArgs() == 0 || isa<CXXMethodDecl>(callee) ||
        !llvm::all_of(call.arguments(), [&](const Expr *each) { return holdsNumbers(each->getType()); }) ||
        !holdsNumbers(call.getType()) || !llvm::is_contained({"", "std", "__gnu_cxx", "nvcuda"}, libraryOf(callee)))
      return std::nullopt;
    if (name.contains("_as_"))
      return reinterpret();
    static const llvm::Regex conversion(
        "^(__(floats?2?|double|half2?|halves|bfloat162?|u?int|u?ll|u?short|lows?|highs?|lowhigh)2"
        "(float2?|double|half2?|bfloat162?|u?int|u?ll|u?short|highlow)(_r[nzud])?|make_(half|bfloat16)2)$");
    if (conversion.match(name))
      return convert();
    if (const std::optional<BinaryOperatorKind> kind = callee.isDefined() ? std::nullopt : comparisonBehind(call, name))
      return compare(*kind);
    const Scalar given = lowering.fieldsOf(call.getArg(0)->getType()).front().type,
                 made = lowering.fieldsOf(call.getType()).front().type;
    const StringRef spelled = callee.isDefined() ? "" : operatorName();
    const std::optional<uint8_t> function =
        functionBehind(spelled.empty() ? name : spelled, isReal(given) || isReal(made));
    if (!function || functionAt(*function).arity != call.getNumArgs() || (!isReal(made) && !isReal(given) && result))
      return std::nullopt;
    const bool chooses = functionAt(*function).name == "min" || functionAt(*function).name == "max";
    if ((call.isGLValue() && !chooses) ||
        (!isReal(given) && !isReal(made) && !scalarOf(call.getArg(0)->getType(), lowering.ast)))
      return std::nullopt;
    return apply(*function, isReal(made) || chooses ? made : given, chooses);
  }

private:
  bool holdsNumbers(QualType type) const {
    if (!hasLayout(type) || type->isArrayType() ||
        (type->isRecordType() && isUserCode(type->getAsRecordDecl()->getLocation(), lowering.ast)))
      return false;
    const std::vector<Layout::Field> fields = lowering.fieldsOf(type);
    const bool isClass = type->isRecordType() && !libraryOf(*type->getAsRecordDecl()).empty();
    return !isClass && !fields.empty() && fields.size() <= 2 &&
           llvm::none_of(fields, [](const Layout::Field &field) { return field.pointee.has_value(); });
  }

  StringRef operatorName() const {
    switch (call.getDirectCallee()->getOverloadedOperator()) {
    case OO_Plus: return "add";
    case OO_Minus: return call.getNumArgs() == 1 ? "neg" : "sub";
    case OO_Star: return "mul";
    case OO_Slash: return "div";
    default: return "";
    }
  }

  std::vector<Parts> arguments() {
    std::vector<Parts> all;
    for (const Expr *each : call.arguments())
      all.push_back(lowering.partsOf(*each));
    lowering.at(call);
    return all;
  }

  Register reinterpret() {
    const Part from = arguments().front().front();
    const Scalar to = lowering.fieldsOf(call.getType()).front().type;
    const Register bits =
        code.compute({.op = Op::Reinterpret, .type = to, .detail = static_cast<uint8_t>(from.type), .a = from.value});
    return deliver(lowering, call, {{bits, to}}, result);
  }

  std::optional<Register> convert() {
    const std::vector<Layout::Field> fields = lowering.fieldsOf(call.getType());
    const StringRef rounding = name.ends_with("_rd")   ? "floor"
                               : name.ends_with("_ru") ? "ceil"
                               : name.ends_with("_rz") ? "trunc"
                                                       : "rint";
    Parts parts;
    for (const Parts &given : arguments())
      if (name.starts_with("__lowhigh"))
        parts = {given.back(), given.front()};
      else if (name.starts_with("__low") || name.starts_with("__high"))
        parts.push_back(name.starts_with("__low") ? given.front() : given.back());
      else
        parts.append(given);
    parts.resize(fields.size(), Part(parts.front()));
    if (!isReal(fields.front().type))
      parts.front().value = code.apply(rounding, parts.front().type, parts.front().value);
    else if (rounding != "rint")
      return lowering.stop("calls `" + name.str() + "`, whose rounding is not modelled");
    return deliver(lowering, call, parts, result);
  }

  Register compare(BinaryOperatorKind kind) {
    const std::vector<Parts> given = arguments();
    Parts truths;
    for (const auto [a, b] : llvm::zip(given.front(), given.back()))
      truths.push_back({lowering.test(kind, a, b.value, call), Scalar::Bool});
    if (!result && truths.size() == 2)
      truths.front().value = code.binary(Op::And, Scalar::Bool, truths[0].value, truths[1].value);
    return deliver(lowering, call, truths, result);
  }

  Register apply(uint8_t index, Scalar type, bool chooses) {
    const StringRef function = functionAt(index).name;
    const bool isIrrational = isReal(type) && index >= *functionNamed("sqrt", true);
    const bool isFast = (isIrrational && name.starts_with("__") && name.ends_with("f")) || name.ends_with("fdividef");
    lowering.tables.program.testsForNan |= function == "isnan" || function == "isinf" || function == "isfinite";
    const std::vector<Parts> given = arguments();
    Parts parts;
    for (size_t half = 0; half < given.front().size(); ++half) {
      llvm::SmallVector<Register, 3> operands;
      for (const Parts &each : given)
        operands.push_back(code.convert(each[std::min(half, each.size() - 1)], type));
      if (chooses)
        lowering.probe({operands[0], type}, operands[1], call, {.copy = 2},
                       "`" + spell(*call.getArg(0), lowering.ast) + " < " + spell(*call.getArg(1), lowering.ast) + "`");
      const Register exact = code.apply(function, type, operands, isIrrational);
      parts.push_back({isFast ? code.apply("coarsen", type, exact) : exact, type});
    }
    // `std::min` gives a reference.
    if (!call.isGLValue())
      return deliver(lowering, call, parts, result);
    const Address chosen = lowering.local("a temporary", call.getType());
    lowering.storeParts(chosen, call.getType(), parts);
    return chosen.base;
  }

  Lowering &lowering;
  Emitter &code;
  const CallExpr &call;
  const StringRef name;
  const std::optional<Address> result;
};

} // namespace

std::optional<Register> lowerMath(Lowering &lowering, const CallExpr &call, StringRef name,
                                  std::optional<Address> result) {
  if (name.ltrim('_').starts_with("sincos") && !name.contains("pi") && call.getNumArgs() == 3) {
    const Part angle = lowering.partsOf(*call.getArg(0)).front();
    for (const unsigned index : {1, 2})
      lowering.code.store({lowering.value(*call.getArg(index))},
                          {lowering.code.apply(index == 1 ? "sin" : "cos", angle.type, angle.value, true), angle.type});
    return angle.value;
  }
  if (const std::optional<Register> known = MathCall(lowering, call, name, result).lower())
    return known;
  // Infinity, NaN, and what the compiler knows of its own work.
  if (Expr::EvalResult constant; call.getBuiltinCallee() != 0 && call.isPRValue() &&
                                 !call.HasSideEffects(lowering.ast) &&
                                 (name.contains("inf") || name.contains("huge_val") || name.starts_with("nan")) &&
                                 call.EvaluateAsRValue(constant, lowering.ast) && constant.Val.isFloat())
    return lowering.code.constant(Value::ofReal(constant.Val.getFloat().convertToDouble()));
  if (name == "is_constant_evaluated" || name == "constant_p")
    return lowering.code.number(0);
  return std::nullopt;
}

} // namespace warplint::verify
