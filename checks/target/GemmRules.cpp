#include "checks/target/GemmRules.h"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace warplint {
namespace {

using Role = GemmLayout::Quantity::Role;

constexpr double kRefused = std::numeric_limits<double>::infinity();

double slowdownOf(GemmInput input, Role role, int64_t alignment) {
  if (alignment >= kGemmAlignment)
    return 1;
  switch (input) {
  case GemmInput::Half: return alignment >= 4 ? 3 : 5.6;
  case GemmInput::Tf32: return 3.4;
  case GemmInput::Fp8: return kRefused;
  case GemmInput::Int8:
    if (role == Role::OutputExtent || role == Role::OutputStorage)
      return 3.6;
    if (alignment >= 4)
      return 2.9;
    return role == Role::InputStorage ? kRefused : 25;
  }
  return 1;
}

} // namespace

std::optional<GemmPenalty> penaltyOf(const GemmLayout &layout) {
  double worst = 1;
  GemmPenalty penalty;
  for (const auto [index, quantity] : llvm::enumerate(layout.quantities))
    if (const double slowdown = slowdownOf(layout.input, quantity.role, quantity.alignment); slowdown > 1) {
      worst = std::max(worst, slowdown);
      penalty.culprits.push_back(index);
    }
  if (layout.needsTN && layout.isTN == false && (layout.input == GemmInput::Int8 || layout.input == GemmInput::Fp8))
    if (const double slowdown = layout.input == GemmInput::Int8 ? 10 : kRefused; slowdown > worst) {
      worst = slowdown;
      penalty.culprits.clear();
    }
  if (worst == 1)
    return std::nullopt;
  if (worst != kRefused)
    penalty.slowdown = worst;
  return penalty;
}

} // namespace warplint
