#include "validation/Judge.h"

#include "validation/Profile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace warplint {
using llvm::StringRef;
namespace {

using Counters = std::map<std::string, KernelCounters>;

constexpr double kLeastSpeedup = 1.1;
/// A launch and its events take a few microseconds whatever the kernel does.
constexpr double kShortestTime = 10;
/// A contiguous access that starts in mid-sector has 1.25.
constexpr double kIdealRatio = 1.3, kFullLanes = 29;

Timing timingOf(std::vector<double> samples) {
  llvm::sort(samples);
  const size_t last = samples.size() - 1;
  return {(samples[last / 2] + samples[last - last / 2]) / 2, (samples[last - last / 4] - samples[last / 4]) / 2};
}

/// How many trailing components two paths share: the profiled program was built elsewhere.
size_t likeness(StringRef a, StringRef b) {
  namespace paths = llvm::sys::path;
  return std::distance(paths::rbegin(a),
                       std::mismatch(paths::rbegin(a), paths::rend(a), paths::rbegin(b), paths::rend(b)).first);
}

/// Renames the profiler's files to the linted files that they are most like, and drops the others.
Counters relocate(const Counters &counters, llvm::ArrayRef<std::string> files) {
  Counters moved;
  for (const auto &[name, kernel] : counters)
    for (const auto &[place, line] : kernel.lines) {
      const auto *nearest = llvm::max_element(
          files, [&](StringRef a, StringRef b) { return likeness(a, place.first) < likeness(b, place.first); });
      if (nearest != files.end() && likeness(*nearest, place.first) > 0)
        moved[name].lines[{*nearest, place.second}] += line;
    }
  return moved;
}

/// What the counters say of a finding, in the instance where it is worst.
void readCounter(const Finding &finding, const Counters &counters, Validation &validation) {
  std::vector<Place> places = finding.also;
  places.push_back(finding.place);
  const bool isAboutLanes = llvm::is_contained({CheckId::DivergentBranch, CheckId::DivergentLoop}, finding.check) ||
                            finding.cause == Cause::PartialWarp;
  for (const auto &[name, kernel] : counters) {
    if (plainKernelName(name) != plainKernelName(finding.kernel))
      continue;
    LineCounters sum;
    for (const Place &place : places)
      if (const auto line = kernel.lines.find({place.file, place.line}); line != kernel.lines.end())
        sum += line->second;
    const auto take = [&](StringRef unit, double actual, double ideal) {
      if (ideal > 0 && (!validation.counter || (actual / ideal > *validation.counter) != isAboutLanes)) {
        validation.counter = actual / ideal;
        validation.counterUnit = unit;
      }
    };
    if (finding.check == CheckId::UncoalescedAccess)
      take("sectors", sum.sectors, sum.idealSectors);
    else if (finding.check == CheckId::BankConflict)
      take("wavefronts", sum.wavefronts, sum.idealWavefronts);
    else if (isAboutLanes)
      take("lanes", kernel.total().activeLanes, kernel.total().instructions);
  }
}

bool deniesMechanism(const Validation &validation) {
  return validation.counter && (validation.counterUnit == "lanes"         ? *validation.counter >= kFullLanes
                                : validation.counterUnit == "stack bytes" ? *validation.counter == 0
                                                                          : *validation.counter < kIdealRatio);
}

std::pair<Verdict, std::string> verdictOnTimes(const Validation &validation, const Measured &measured) {
  const Timing &original = *validation.original, &twin = *validation.twin;
  const double noise = 1 + std::max(std::abs(validation.control->median / original.median - 1),
                                    original.spread / original.median + twin.spread / twin.median);
  const double speedup = *validation.speedup;
  if (measured.outputs == "different")
    return {Verdict::Inconclusive, "the fix changed the kernel's outputs"};
  if (validation.isUpperBound && speedup * noise >= kLeastSpeedup)
    return {Verdict::Inconclusive,
            "that is an upper bound: it shows that the GPU has room, not that the work can be spread"};
  if (speedup / noise >= kLeastSpeedup)
    return {Verdict::Confirmed,
            measured.outputs == "unstable" ? "the outputs vary from run to run, so they were not compared" : ""};
  if (deniesMechanism(validation))
    return {Verdict::Refuted, "the predicted waste is not there"};
  if (original.median < kShortestTime)
    return {Verdict::Inconclusive, "the kernel is too short to time; give its sizes in .warplint.yaml"};
  if (speedup * noise >= kLeastSpeedup)
    return {Verdict::Inconclusive, "the gain is within the noise of the threshold"};
  if (speedup * kLeastSpeedup < 1 && !validation.isRealFix)
    return {Verdict::Inconclusive,
            "the what-if was slower: it adds instructions, or latency is what limits the kernel"};
  return {Verdict::Harmless, validation.counter ? "" : "no counter shows whether the waste is there"};
}

std::pair<Verdict, std::string> verdictOfSanitizer(StringRef report) {
  for (StringRef line : llvm::split(report, '\n'))
    if (line = line.ltrim("= "); line.starts_with("Barrier error") || line.contains("Race reported"))
      return {Verdict::Confirmed, "compute-sanitizer: " + line.rtrim().str()};
  if (report.contains("SUMMARY: 0 "))
    return {Verdict::Refuted, "compute-sanitizer saw no such fault on these inputs"};
  return {Verdict::NotRun, "compute-sanitizer: " + report.split('\n').second.split('\n').first.ltrim("= ").str()};
}

Validation judgeRecording(double round, double kernels, Validation validation) {
  validation.original = {round};
  validation.twin = {kernels};
  validation.speedup = round / std::max(kernels, 1e-3);
  if (*validation.speedup < kLeastSpeedup)
    std::tie(validation.verdict, validation.reason) =
        std::pair(Verdict::Refuted, "the recorded run loses no time there");
  else if (validation.isUpperBound)
    std::tie(validation.verdict, validation.reason) = std::pair(Verdict::Inconclusive, "that is an upper bound");
  else
    validation.verdict = Verdict::Confirmed;
  return validation;
}

Validation judgeTwin(const Finding &finding, const Measured *measured, llvm::ArrayRef<std::string> files) {
  const Experiment experiment = finding.experiment.value_or(Experiment{.obstacle = "the call cannot be replayed"});
  Validation validation{.reason = experiment.obstacle,
                        .change = experiment.change,
                        .isRealFix = experiment.isRealFix,
                        // A bundle of the first release has no field for it.
                        .isUpperBound =
                            experiment.isUpperBound || StringRef(experiment.change).ends_with("grids that run at once"),
                        .isCaptured = !experiment.capture.empty()};
  if (!experiment.obstacle.empty())
    return validation;
  if (experiment.recordedTimes.size() == 2)
    return judgeRecording(experiment.recordedTimes[0], experiment.recordedTimes[1], validation);
  if (measured && !measured->sanitizer.empty()) {
    std::tie(validation.verdict, validation.reason) = verdictOfSanitizer(measured->sanitizer);
    return validation;
  }
  if (measured && !measured->refusal.empty()) {
    validation.verdict = Verdict::Confirmed;
    validation.reason = "the call was refused with " + measured->refusal + ", and its twin ran";
    return validation;
  }
  if (measured && !finding.speedup && StringRef(measured->failure).contains("original failed: misaligned address")) {
    validation.verdict = Verdict::Confirmed;
    validation.reason = "the kernel faulted with a misaligned address";
    return validation;
  }
  if (!measured || measured->original.empty() || measured->twin.empty() || measured->control.empty()) {
    validation.reason = measured ? measured->failure : "the run stopped before it; run.sh goes on from there";
    return validation;
  }
  if (measured->outputs == "printed") {
    validation.verdict = Verdict::Inconclusive;
    validation.reason = "on these inputs the kernel prints so much that this decides its time";
    return validation;
  }
  validation.original = timingOf(measured->original);
  validation.twin = timingOf(measured->twin);
  validation.control = timingOf(measured->control);
  validation.outputsAgree = measured->outputs == "same";
  validation.outputsVary = measured->outputs == "unstable";
  validation.speedup = validation.original->median / std::max(validation.twin->median, 1e-3);
  readCounter(finding, relocate(readLineCounters(measured->lines), files), validation);
  if (finding.cause == Cause::Stack && measured->originalResources) {
    validation.counter = measured->originalResources->stack;
    validation.counterUnit = "stack bytes";
  }
  std::tie(validation.verdict, validation.reason) = verdictOnTimes(validation, *measured);
  if (!finding.speedup && !finding.kernel.empty())
    return {.verdict = Verdict::Inconclusive,
            .reason = "the kernel did not fault on this GPU, but its result is undefined"};
  if (!finding.speedup && validation.verdict != Verdict::Confirmed)
    std::tie(validation.verdict, validation.reason) = std::pair(Verdict::Refuted, "the call was not refused");
  return validation;
}

/// Generated data may well lack what the program's has: long rows, or values that skip a barrier.
void allowForGeneratedData(const Finding &finding, Validation &validation) {
  const bool doesDataDecide = finding.cause == Cause::Data || finding.mostSpeedup ||
                              finding.check == CheckId::DivergentBarrier || finding.check == CheckId::SharedRace;
  if (doesDataDecide && !validation.isCaptured && validation.verdict == Verdict::Refuted) {
    validation.verdict = Verdict::Inconclusive;
    validation.reason += ", but the data was generated; `record --capture` gives the program's own";
  }
}

/// Real data overrules generated data on whether the waste is there; only a twin can say what it costs.
void judgeOnRealData(const Finding &finding, const Counters &counters, Validation &validation) {
  Validation real;
  readCounter(finding, counters, real);
  if (!real.counter)
    return;
  validation.counter = real.counter;
  validation.counterUnit = real.counterUnit;
  validation.isOnRealData = true;
  // A short, predicated arm hardly moves a whole kernel's count of lanes.
  if (deniesMechanism(real) && (real.counterUnit != "lanes" || finding.cause == Cause::Data)) {
    validation.verdict = Verdict::Refuted;
    validation.reason = "the predicted waste is not there on the program's data";
  } else if (validation.verdict == Verdict::NotRun || validation.verdict == Verdict::Refuted) {
    validation.verdict = Verdict::Inconclusive;
    validation.reason = "the waste is there on the program's data, but no twin shows its cost: " + validation.reason;
  }
}

std::vector<MissedLine> findMissedLines(const Counters &counters,
                                        const std::set<std::pair<std::string, unsigned>> &reported) {
  constexpr double kSlowRatio = 2, kLeastShare = 0.1;
  std::vector<MissedLine> missed;
  for (const auto &[name, kernel] : counters)
    for (const LineCounters total = kernel.total(); const auto &[place, line] : kernel.lines)
      for (const auto &[unit, actual, ideal, all] :
           {std::tuple{"sectors", line.sectors, line.idealSectors, total.sectors},
            std::tuple{"wavefronts", line.wavefronts, line.idealWavefronts, total.wavefronts}})
        if (ideal > 0 && actual >= kSlowRatio * ideal && actual - ideal >= kLeastShare * all &&
            !reported.contains(place))
          missed.push_back({{place.first, place.second}, plainKernelName(name).str(), unit, actual / ideal});
  return missed;
}

} // namespace

Measurements judge(llvm::MutableArrayRef<Finding> findings, llvm::ArrayRef<Finding> notes,
                   llvm::ArrayRef<std::string> files, const Results &results) {
  Measurements measurements{.gpu = results.gpu, .compiler = results.compiler};
  const Measured program = results.program.value_or(Measured{});
  const Counters real = relocate(readLineCounters(program.lines), files);
  std::string flaggedKernels;
  for (const auto [index, finding] : llvm::enumerate(findings)) {
    const auto found = results.cases.find(std::to_string(index));
    finding.validation = judgeTwin(finding, found == results.cases.end() ? nullptr : &found->second, files);
    allowForGeneratedData(finding, *finding.validation);
    judgeOnRealData(finding, real, *finding.validation);
    finding.experiment.reset();
    flaggedKernels += found == results.cases.end() ? "" : found->second.kernels;
  }
  std::set<std::pair<std::string, unsigned>> reported;
  for (const Finding &finding : llvm::concat<const Finding>(findings, notes))
    for (const Place &place : llvm::concat<const Place>(llvm::ArrayRef(finding.place), finding.also))
      reported.emplace(place.file, place.line);
  measurements.missed = findMissedLines(real, reported);
  measurements.kernels = readKernels(program.kernels.empty() ? flaggedKernels : program.kernels, program.launches);
  measurements.programMicroseconds = program.microseconds;

  if (!results.profilerObstacle.empty())
    measurements.remarks.push_back("no counters were read, so the verdicts rest on twins alone: " +
                                   results.profilerObstacle);
  if (!program.failure.empty())
    measurements.remarks.push_back("the program was not profiled: " + program.failure);
  else if (results.program && results.profilerObstacle.empty() && real.empty())
    measurements.remarks.emplace_back(
        "the program ran no line of the linted files that the profiler could place; build it with -lineinfo");
  return measurements;
}

} // namespace warplint
