#include "checks/measure/Races.h"
#include "checks/memory/MemoryChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;
namespace {

std::map<SiteId, Race> racesOf(const KernelView &view, const Observations &run) {
  const auto writesShared = [](const auto &access) {
    return access.second.space == Space::Shared && access.second.kind == Event::Kind::Store;
  };
  // A block of unknown size may be one warp.
  if (run.scenario.blockSampled || llvm::none_of(run.accesses, writesShared))
    return {};
  std::map<SiteId, Race> races = measureRaces(run.traces);
  races.merge(measureRaces(view.exploration.runNeighbours(run)));
  return races;
}

} // namespace

std::vector<Diagnosis> checkSharedRace(const KernelView &view) {
  std::map<RegionId, Diagnosis> arrays;
  const llvm::ArrayRef<Observations> runs = view.exploration.plainRuns();
  // A bent argument, or one sample of the sizes, may be what the host rules out. So every plain run must show a race.
  bool mayRace = true;
  const auto racesInTurn = [&](const Observations &run) {
    std::map<SiteId, Race> races = mayRace ? racesOf(view, run) : std::map<SiteId, Race>();
    mayRace = !races.empty() && &run != &runs.back();
    return races;
  };
  for (const Evidence<Race> &evidence : view.evidence(racesInTurn, expr())) {
    if (evidence.samples.size() < runs.size())
      continue;
    const Race &race = evidence.seen();
    const auto [array, isNew] = arrays.try_emplace(race.region);
    Diagnosis &finding = array->second;
    if (!isNew) {
      view.addSite(finding, evidence.site);
      continue;
    }
    const auto [later, earlier] =
        race.isWriteLater ? std::pair(race.write, race.read) : std::pair(race.read, race.write);
    finding = view.findingAt(evidence.site, evidence.run());
    finding.cause = Cause::Barrier;
    finding.picture = {};
    const llvm::StringRef reads = race.isUpdate ? "updates" : "reads", earlierOne = !race.isWriteLater ? "write"
                                                                                    : race.isUpdate    ? "update"
                                                                                                       : "read";
    finding.message = view.say(
        "{6}$thread {0} {1} byte {2} of {3}, which $thread {4} of another $warp {5}{7} with no barrier between",
        later.thread, race.isWriteLater ? "writes" : reads, race.address - view.exploration.sites().baseOf(race.region),
        view.nameOf(race.region), earlier.thread, race.isWriteLater ? reads : "writes",
        race.isInNextPass ? "in the loop's next pass, " : "", race.isInNextPass ? " in the pass before," : "");
    if (race.bypass != kNoSite)
      finding.notes.insert(finding.notes.begin(),
                           {view.placeOf(race.bypass), "where data says so, this branch leads past the barrier"});
    finding.notes.insert(finding.notes.begin(), {view.placeOf(earlier.site), ("the " + earlierOne + " is here").str()});
    finding.help =
        race.bypass != kNoSite
            ? view.say("put a barrier for the whole $block on that way too, after the {0}", earlierOne)
        : race.isInNextPass
            ? view.say("put a barrier for the whole $block after the {0}, ahead of the next pass", earlierOne)
            : view.say("put a barrier for the whole $block between the two");
  }
  const auto findings = llvm::make_second_range(arrays);
  return {findings.begin(), findings.end()};
}

} // namespace warplint
