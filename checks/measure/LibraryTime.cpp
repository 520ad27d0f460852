#include "checks/measure/LibraryTime.h"

namespace warplint {

double LibraryProduct::microseconds(const Target &target, double slowdown) const {
  // cuBLAS's share of an H100's nominal peak at 4096 cubed, and each type's rate against FP16's.
  constexpr double kEfficiency = 0.75;
  const double rate = type == kInt8 || type == kFp8 ? 2
                      : type == kTf32               ? 0.5
                      : type == kFp64               ? 1.0 / 12
                      : type == kFp32               ? 1.0 / 8
                                                    : 1;
  const Rates &rates = target.rates;
  const double arithmetic =
      slowdown * multiplyAdds / (target.gpu.processors * rates.matrixProducts * rate * kEfficiency);
  return rates.kernelOverhead + std::max(arithmetic, bytes / rates.dramBytes) / rates.cyclesPerMicrosecond;
}

} // namespace warplint
