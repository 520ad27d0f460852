// What a cure gains: by the model, and within what a recorded time leaves possible.
#include "checks/core/Check.h"

#include <cmath>

namespace warplint {
namespace {

std::optional<double> recordedTimeOf(const Launch *launch) {
  return launch && launch->recorded ? launch->recorded->currentMicroseconds() : std::nullopt;
}

int64_t recordedRegistersOf(const Launch *launch) {
  return launch && launch->recorded ? launch->recorded->registers : 0;
}

} // namespace

Estimate KernelView::estimate(const Observations &run, const Cure &cure) const {
  return exploration.estimate(run, recordedRegistersOf(launch), cure);
}

std::optional<double> KernelView::recordedTripScale(const Observations &run) const {
  constexpr double kMostTrips = 1 << 20, kPrecision = 1.1;
  const std::optional<double> recorded = recordedTimeOf(launch);
  if (!recorded || !run.hasLoopThatDataEnds())
    return std::nullopt;
  double low = 1 / kAssumedTrips, high = kMostTrips / kAssumedTrips;
  while (high > kPrecision * low) {
    const double middle = std::sqrt(low * high);
    (estimate(run, {.openTrips = middle}).microseconds + target.rates.kernelOverhead < *recorded ? low : high) = middle;
  }
  return low;
}

void KernelView::weigh(Finding &finding, const Times &times) const {
  // A launch in the source is often a test's, whose size says nothing of a real one's.
  const Tally *tally = launch && launch->recorded ? &*launch->recorded : nullptr;
  const Rates &rates = target.rates;
  const double overhead = tally ? rates.kernelOverhead : 0;
  // No cure makes launches follow each other faster than the host can make them.
  const double floor = tally || times.before >= kShortLaunch ? rates.launchInterval : 0;
  double gain = (times.before + overhead) / std::max(times.after + overhead, floor);
  if (const std::optional<double> recorded = recordedTimeOf(launch))
    gain = std::min(gain, *recorded / std::max(times.leastAfter + overhead, floor));
  finding.speedup = std::max(gain, 1.0);
  finding.microseconds = times.before;
  finding.estimatedSaving = (launch ? launch->repeats : 1) * times.before * (1 - 1 / *finding.speedup);
  if (tally)
    finding.savedMicroseconds = static_cast<double>(tally->count) *
                                tally->microseconds.value_or(times.before + overhead) * (1 - 1 / *finding.speedup);
}

void KernelView::weigh(Finding &finding, llvm::ArrayRef<const Observations *> runs, const Cure &cure) const {
  const auto gainOf = [](const Times &times) { return times.before / times.after; };
  std::optional<Times> least;
  double most = 0;
  bool dependsOnData = false;
  // The least gain counts, so the other scenarios cannot change one that rounds to nothing.
  constexpr double kNoGain = 1.005;
  const bool needsAll = llvm::any_of(runs, [](const Observations *run) { return run->hasLoopThatDataEnds(); });
  for (const Observations *run : runs) {
    if (least && gainOf(*least) < kNoGain && !needsAll)
      break;
    const std::optional<double> known = recordedTripScale(*run);
    llvm::SmallVector<double, 2> scales{known.value_or(1)};
    // A loop that data ends is run as if it made a few dozen trips. It may as well be as long as any other size.
    if (!known && run->hasLoopThatDataEnds())
      scales.push_back(kSampledSize / kAssumedTrips);
    dependsOnData |= scales.size() > 1;
    for (const double trips : scales) {
      Cure stretched = cure;
      stretched.openTrips = trips;
      const Estimate after = estimate(*run, stretched);
      const Times times{exploration.microsecondsAsWritten(*run, recordedRegistersOf(launch), trips), after.microseconds,
                        after.leastMicroseconds};
      least = !least || gainOf(times) < gainOf(*least) ? times : least;
      most = std::max(most, gainOf(times));
    }
  }
  weigh(finding, *least);
  if (runs.front()->isSought)
    finding.caveat = Caveat::Unsure;
  finding.mostSpeedup =
      dependsOnData && most > thresholds.speedup * *finding.speedup ? std::optional(most) : std::nullopt;
}

} // namespace warplint
