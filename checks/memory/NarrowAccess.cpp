#include "checks/memory/MemoryChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

constexpr unsigned kWidestNarrow = 2, kWidestAccess = 16;
/// The share of the requests that must be narrow, and of the sectors that must be met for the first time.
constexpr double kMost = 0.6;

bool isStream(const AccessObservation &access) {
  return access.space == Space::Global && access.kind != Event::Kind::Atomic && access.understood == access.requests &&
         access.worst.stride == access.worst.width && !access.from.isLaneData() && !access.from.hasOpenStride() &&
         access.from.followsBlock() && access.idealFlow.distinct >= kMost * access.ideal;
}

bool isNarrow(const AccessObservation &access) { return isStream(access) && access.worst.width <= kWidestNarrow; }

/// A thread can take several neighbouring elements only where nothing else ties it to its place.
bool streamsNarrowly(const Observations &run) {
  double narrow = 0, all = 0;
  for (const AccessObservation &access : llvm::make_second_range(run.accesses)) {
    if (access.from.followsThread() && !isStream(access))
      return false;
    narrow += isNarrow(access) ? access.requests : 0;
    all += access.from.followsThread() ? access.requests : 0;
  }
  return narrow > 0 && narrow >= kMost / 2 * all;
}

} // namespace

std::vector<Diagnosis> checkNarrowAccess(const KernelView &view) {
  const Observations &run = view.exploration.plainRuns().front();
  if (!streamsNarrowly(run))
    return {};
  std::optional<Diagnosis> finding;
  Cure cure;
  unsigned widest = 1;
  for (const auto &[site, access] : run.accesses) {
    if (!isStream(access))
      continue;
    cure.widened.insert(site);
    widest = std::max(widest, access.worst.width);
    if (finding) {
      view.addSite(*finding, site);
    } else if (isNarrow(access) && view.matches(site, expr())) {
      finding = view.findingAt(site, run);
      finding->message = view.say("each $thread moves {0} of {1} at a time, too little to keep the memory busy",
                                  access.worst.width == 1 ? "one byte" : "two bytes", view.nameOf(access.region));
    }
  }
  if (!finding || widest == kWidestAccess)
    return {};
  const bool loops = llvm::any_of(run.traces.front().loops, [](const Loop &loop) { return loop.from.followsThread(); });
  cure.widening = finding->factor = static_cast<double>(kWidestAccess) / widest;
  cure.spread = loops ? 1 : 1 / cure.widening;
  view.weigh(*finding, &run, cure);
  if (finding->speedup < kLeastNotedSpeedup)
    return {};
  // Wide accesses cost a tail and an alignment test, which only a launch that is known to be large repays.
  if (!run.isSized() || finding->microseconds < kShortLaunch)
    finding->caveat = Caveat::Small;
  finding->cause = Cause::Elements;
  finding->help =
      view.say("give each $thread {0} neighbouring elements, moved as one aligned vector", formatCount(cure.widening));
  return {*finding};
}

} // namespace warplint
