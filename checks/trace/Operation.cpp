#include "checks/trace/Operation.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace warplint {

Operation operationOfFunction(llvm::StringRef name) {
  using enum Operation;
  constexpr auto kFamilies = std::to_array<std::pair<llvm::StringLiteral, Operation>>({
      {"pow", Power},
      {"lgamma", Power},
      {"tgamma", Power},
      {"tan", Tangent},
      {"sin", Transcendental},
      {"cos", Transcendental},
      {"asin", Transcendental},
      {"acos", Transcendental},
      {"atan", Transcendental},
      {"erf", Transcendental},
      {"log", Transcendental},
      {"fmod", Transcendental},
      {"cbrt", CubeRoot},
      {"hypot", CubeRoot},
      {"exp", Exponential},
      {"sqrt", SquareRoot},
      {"rsqrt", ReciprocalRoot},
  });
  name.consume_front("__builtin_");
  const bool isApproximate = name.consume_front("__");
  const auto *family = llvm::find_if(kFamilies, [&](const auto &known) { return name.starts_with(known.first); });
  return family == kFamilies.end() ? Simple : isApproximate ? Approximate : family->second;
}

} // namespace warplint
