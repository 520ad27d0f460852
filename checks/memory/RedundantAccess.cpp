#include "checks/measure/Overlap.h"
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

std::vector<Diagnosis> repeatsInThread(const KernelView &view) {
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

std::vector<Diagnosis> repeatsAmongBlocks(const KernelView &view) {
  // Halos and unaligned rows overlap by less.
  constexpr double kFewestCopies = 3;
  const auto overlapsOf = [&](const Observations &run) {
    return run.traces.front().loops.empty() || !run.scenario.isGridGiven
               ? std::map<SiteId, Overlap>()
               : measureOverlaps(
                     run.traces.front(), run,
                     [&]() -> const GridSample & { return view.exploration.gridSampleOf(run); },
                     static_cast<double>(run.scenario.blocks()), view.target);
  };
  std::vector<Diagnosis> findings;
  for (const Evidence<Overlap> &loop : view.evidence(overlapsOf, stmt())) {
    if (!loop.always([](const Observations &, const Overlap &seen) { return seen.copies >= kFewestCopies; }))
      continue;
    const Overlap &seen = loop.seen();
    const AccessObservation &store = loop.run().accesses.at(seen.store);
    Diagnosis &finding = findings.emplace_back(view.findingAt(seen.store, loop.run()));
    view.weigh(finding, loop.runs(), {.shortened = {loop.site}, .tripShare = 1 / seen.copies});
    if (loop.run().isSized() && finding.microseconds < kShortLaunch)
      finding.caveat = Caveat::Small;
    // A kernel that is written for one block may well be launched with one.
    else if (loop.run().scenario.gridSampled && !store.from.followsBlock())
      finding.caveat = Caveat::Unsure;
    finding.picture = {};
    finding.cause = Cause::Overlap;
    finding.factor = seen.copies;
    finding.message = view.say("each element of {0} is computed and stored by about {1} $blocks",
                               view.nameOf(store.region), formatCount(std::round(seen.copies)));
    finding.help = view.say("start the loop at the $thread's place in the whole $grid, and step by the number of "
                            "$threads in it");
  }
  return findings;
}

} // namespace

std::vector<Diagnosis> checkRedundantAccess(const KernelView &view) {
  std::vector<Diagnosis> findings = repeatsInThread(view);
  llvm::append_range(findings, repeatsAmongBlocks(view));
  return findings;
}

} // namespace warplint
