#include "checks/measure/Cost.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace warplint {

Demand &Demand::operator+=(const Demand &other) {
  *this = {issue + other.issue, l1 + other.l1, l2 + other.l2, dram + other.dram};
  return *this;
}

Demand &Demand::operator-=(const Demand &other) {
  *this = {issue - other.issue, l1 - other.l1, l2 - other.l2, dram - other.dram};
  return *this;
}

double Demand::cycles() const {
  // A plain maximum misses the measured knee: two units that are equally busy do get in each other's way.
  constexpr double kSharpness = 4;
  double sum = 0;
  for (const double unit : {issue, l1, l2, dram})
    sum += std::pow(std::max(unit, 0.0), kSharpness);
  return std::pow(sum, 1 / kSharpness);
}

double scatteredStoreSlowdown(double ratio) {
  struct Point {
    double ratio, slowdown;
  };
  // Measured on streaming kernels: float3 copies at 3, four floats a thread at 4, a pure store loop at 8.
  constexpr auto kCurve = std::to_array<Point>({{1, 1}, {3, 1.1}, {4, 2.4}, {8, 8.5}});
  for (size_t next = 1; next < kCurve.size(); ++next)
    if (const Point from = kCurve[next - 1], to = kCurve[next]; ratio <= to.ratio)
      return std::lerp(from.slowdown, to.slowdown, std::max(ratio - from.ratio, 0.0) / (to.ratio - from.ratio));
  return kCurve.back().slowdown * ratio / kCurve.back().ratio;
}

} // namespace warplint
