#include "checks/trace/Operation.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace warplint {

Operation operationOfFunction(llvm::StringRef name) {
  using enum Operation;
  constexpr auto kFamilies = std::to_array<std::pair<llvm::StringLiteral, Operation>>({
      {"pow", Power},         {"lgamma", Power},       {"tgamma", Power},       {"tanh", Hyperbolic},
      {"sinh", Hyperbolic},   {"cosh", Hyperbolic},    {"tan", Trigonometric},  {"sin", Trigonometric},
      {"cos", Trigonometric}, {"asin", Trigonometric}, {"acos", Trigonometric}, {"atan", Trigonometric},
      {"erf", Logarithm},     {"log", Logarithm},      {"fmod", Logarithm},     {"cbrt", Hyperbolic},
      {"hypot", Hyperbolic},  {"exp", Exponential},    {"sqrt", SquareRoot},    {"rsqrt", ReciprocalRoot},
  });
  name.consume_front("__builtin_");
  const bool isApproximate = name.consume_front("__");
  const auto *family = llvm::find_if(kFamilies, [&](const auto &known) { return name.starts_with(known.first); });
  return family == kFamilies.end() ? Simple : isApproximate ? Approximate : family->second;
}

} // namespace warplint
