#include "checks/analysis/ShortLaunches.h"

#include "checks/ast/Types.h"

namespace warplint {

/// What the launch calls the buffer that the kernel knows by `name`.
static std::string hostNameOf(const std::string &name, const KernelView &view, const UnitIndex &index) {
  for (const CallSite &site : index.callersOf(view.kernel).take_front(1))
    for (const auto [parameter, argument] : llvm::zip(view.kernel.parameters(), site.call->arguments()))
      if (const clang::ValueDecl *buffer = plainName(*parameter) == name ? baseOf(*argument) : nullptr)
        return plainName(*buffer).str();
  return name;
}

std::optional<TimedLaunch> timedLaunchOf(const KernelView &view, const UnitIndex &index) {
  const Observations &run = view.exploration.plainRuns().front();
  if (!view.launch || view.launch->recorded)
    return std::nullopt;
  TimedLaunch timed{view.launch->place, view.launch->caller, view.exploration.roughMicroseconds(),
                    run.scenario.gridSampled ? INT64_MAX : run.scenario.blocks(), run.isSized()};
  for (const AccessObservation &access : llvm::make_second_range(run.accesses))
    if (access.space == Space::Global && (access.kind == Event::Kind::Load || !access.from.followsThread()))
      (access.kind == Event::Kind::Load ? timed.reads : timed.writes)
          .insert(hostNameOf(view.region(access.region).name, view, index));
  return timed;
}

void spareShortLaunch(Finding &finding, llvm::ArrayRef<TimedLaunch> launches) {
  constexpr double kLongestMicroseconds = 100, kLargestShare = 0.05;
  const auto *own = llvm::find_if(launches, [&](const TimedLaunch &launch) {
    return launch.place == finding.place || (!finding.notes.empty() && launch.place == finding.notes.back().place);
  });
  if ((finding.cause != Cause::SmallGrid && finding.cause != Cause::FewThreads) || own == launches.end())
    return;
  double total = 0;
  bool followsLargerGrid = false;
  for (const TimedLaunch &other : launches)
    if (other.caller == own->caller) {
      total += other.microseconds;
      followsLargerGrid |= other.place < own->place && other.blocks > own->blocks;
    } else {
      followsLargerGrid |= other.blocks > own->blocks && llvm::any_of(other.writes, [&](const std::string &name) {
                             return own->reads.contains(name);
                           });
    }
  // One block whose size comes at run time mostly folds the results of the blocks before it.
  if (own->isSized ? finding.microseconds < std::min(kLongestMicroseconds, kLargestShare * total)
                   : followsLargerGrid && own->blocks == 1 && finding.cause == Cause::SmallGrid)
    finding.caveat = Caveat::Small;
}

} // namespace warplint
