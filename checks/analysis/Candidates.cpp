#include "checks/analysis/Candidates.h"

#include "checks/ast/Types.h"
#include "checks/launch/Symbols.h"
#include "checks/program/Offload.h"

namespace warplint {

static bool takesLittleTime(const KernelView &view, llvm::ArrayRef<RecordedLaunch> launches) {
  const std::string name = KernelName(symbolOf(view.kernel)).qualified;
  double own = 0, whole = 0;
  for (const RecordedLaunch &launch : launches) {
    whole += launch.tally.totalMicroseconds();
    own +=
        llvm::StringRef(launch.kernel).contains(plainName(view.kernel)) && KernelName(launch.kernel).qualified == name
            ? launch.tally.totalMicroseconds()
            : 0;
  }
  return own < kLeastTunedShare * whole;
}

/// On made-up indices a kernel does other work, and may race with itself.
static bool needsOthersCapture(const KernelView &view, llvm::ArrayRef<RecordedLaunch> launches) {
  const Observations &run = view.exploration.plainRuns().front();
  const auto followsData = [](const auto &access) {
    return access.second.kind == Event::Kind::Store && access.second.from.isLoaded();
  };
  if (!view.launch->capture.empty() || llvm::none_of(run.accesses, followsData))
    return false;
  const KernelName name(symbolOf(view.kernel));
  return llvm::any_of(launches, [&](const RecordedLaunch &launch) {
    return !launch.capture.empty() && KernelName(launch.kernel) == name;
  });
}

/// Empty if a search may help.
static std::string whyNotSearch(const KernelView &view, llvm::ArrayRef<Diagnosis> findings, bool isMinor) {
  constexpr double kNearPeak = 0.85;
  const Estimate estimate = view.estimate(view.exploration.plainRuns().front());
  const double microseconds = view.launch->recorded->microseconds.value_or(0);
  if (isOffload(view.kernel))
    return "a library launches it";
  if (view.exploration.plainRuns().front().accesses.empty())
    return "the model's blocks touched no memory";
  if (microseconds < 1.5 * view.target.rates.launchInterval)
    return "its launches are too short for the kernel to decide their time";
  if (llvm::any_of(findings, [](const Diagnosis &finding) { return finding.severity == Severity::Warning; }))
    return "";
  if (isMinor)
    return llvm::formatv("it has no warning, and under {0:p0} of the time", kLeastTunedShare);
  const double share = estimate.leastMicroseconds / microseconds;
  // Where several loads go to one buffer, the traffic rests on what the model expects of the caches.
  std::set<RegionId> loaded;
  const bool areLoadsApart = llvm::all_of(view.exploration.plainRuns().front().accesses, [&](const auto &access) {
    return access.second.space != Space::Global || access.second.kind != Event::Kind::Load ||
           loaded.insert(access.second.region).second;
  });
  return areLoadsApart && estimate.bound() == Unit::Dram && share > kNearPeak && share < 1 / kNearPeak
             ? "it runs at the speed of the memory"
             : "";
}

void Candidates::addLaunch(const KernelView &view, UnitContext &context, Search &search, KernelResult &result) {
  const Observations &run = view.exploration.plainRuns().front();
  if (needsOthersCapture(view, context.options.recorded))
    return;
  if (!plans) {
    std::vector<Diagnosis> findings = diagnosesOf(view);
    std::erase_if(findings, [](const Diagnosis &finding) { return finding.speedup < kLeastNotedSpeedup; });
    const Surroundings surroundings = context.surroundingsOf(view);
    const bool isMinor = takesLittleTime(view, context.options.recorded);
    Search::Shortlist list{.whyEmpty = whyNotSearch(view, findings, isMinor)};
    if (list.whyEmpty.empty())
      list = search.shortlist(view, surroundings, findings, context.options.allowsUnsafeEdits);
    // Timing takes as long for a kernel that can gain the program little.
    list.plans.resize(std::min(list.plans.size(), isMinor ? size_t{2} : SIZE_MAX));
    result.whyNoCandidate = list.whyEmpty.empty() ? "no recipe fits it" : list.whyEmpty;
    for (const Plan &plan : plans.emplace(std::move(list.plans)))
      result.candidates.push_back({plan.action, fixOf(plan, view, surroundings),
                                   plan.assumptions.contains(Assumption::LowerPrecision), plan.isProved});
  }
  if (run.accesses.empty())
    return;
  const KernelScope scope(view);
  const Tally &tally = *view.launch->recorded;
  for (const auto [plan, candidate] : llvm::zip(*plans, result.candidates)) {
    Diagnosis lead{{.speedup = 1, .fix = candidate.fix}, {run.accesses.begin()->first}};
    candidate.cases.push_back({tally.totalMicroseconds(), experimentFor(view, lead, &plan, context.unit)});
  }
}

} // namespace warplint
