#include "checks/measure/Repeats.h"
#include "checks/memory/MemoryChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

/// What a thread can keep in registers beside its other values, and the fewest repeats that make a loop.
constexpr double kMostPlaces = 64, kFewestRepeats = 3;

bool isForced(const Repeats &seen) { return seen.forced >= kFewestRepeats && 2 * seen.forced >= seen.executions; }

bool isState(const Repeats &seen) {
  return seen.places <= kMostPlaces && seen.ofOwnStores >= kFewestRepeats && 2 * seen.ofOwnStores >= seen.executions;
}

} // namespace

std::vector<Diagnosis> checkRedundantAccess(const KernelView &view) {
  std::vector<Evidence<Repeats>> sites =
      view.evidence([](const Observations &run) { return measureRepeats(run.traces.front()); }, expr());
  std::erase_if(sites, [](const Evidence<Repeats> &site) {
    return !site.always([](const Observations &, const Repeats &seen) { return isForced(seen) || isState(seen); });
  });
  if (sites.empty())
    return {};
  // A store is what the loads wait behind.
  std::iter_swap(sites.begin(), llvm::max_element(sites, [&](const Evidence<Repeats> &a, const Evidence<Repeats> &b) {
                   return std::pair(view.site(a.site).kind == Site::Kind::Store, a.seen().executions) <
                          std::pair(view.site(b.site).kind == Site::Kind::Store, b.seen().executions);
                 }));
  const Evidence<Repeats> &worst = sites.front();
  const Repeats &seen = worst.seen();
  Diagnosis finding = view.findingFor(sites);
  view.weigh(finding, worst.runs(), {.removed = {finding.sites.begin(), finding.sites.end()}});
  if (finding.speedup < kLeastNotedSpeedup)
    return {};
  if (worst.run().isSized() && finding.microseconds < kShortLaunch)
    finding.caveat = Caveat::Small;
  const bool isStore = view.site(worst.site).kind == Site::Kind::Store;
  finding.picture = {};
  finding.cause = isForced(seen) ? Cause::Alias : Cause::State;
  if (finding.cause == Cause::Alias) {
    finding.message =
        llvm::formatv("this element of {0} is {1} again in each pass, because another pointer may lead to it",
                      view.nameOf(seen.region), isStore ? "stored" : "loaded");
    finding.help = view.say(
        isStore ? "keep the value in a local variable and store it after the loop, or mark the pointers $unaliased"
                : "load it once ahead of the loop, or mark the pointers $unaliased");
  } else {
    finding.message = view.say("a $thread loads and stores the same {0} element{1} of {2} in each pass",
                               formatCount(seen.places), seen.places > 1 ? "s" : "", view.nameOf(seen.region));
    finding.help = "keep them in local variables, and store them after the loop";
  }
  return {finding};
}

} // namespace warplint
