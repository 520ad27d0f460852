// The one loop that parses a unit again.
#include "driver/unit/UnitLint.h"

#include "driver/parse/Parser.h"
#include "driver/project/Paths.h"
#include "driver/unit/ParseLint.h"
#include "validation/Capture.h"

#include <llvm/Support/Path.h>

namespace warplint {
namespace {

constexpr unsigned kMostParses = 8;

/// A launch keeps its capture only where that can be replayed.
Recording recordingFor(const Job &job, Inputs &inputs) {
  if (job.recording.empty() || !inputs.exists(job.recording))
    return {};
  Recording recording = Recording::parse(withLineFeeds(textOrNothing(job.recording)), job.recording);
  for (RecordedLaunch &launch : recording.launches) {
    const std::string path = canonicalPath(launch.capture, llvm::sys::path::parent_path(job.recording));
    const std::optional<Capture> capture =
        !launch.capture.empty() && inputs.exists(path) ? llvm::expectedToOptional(Capture::read(path)) : std::nullopt;
    launch.capture = capture && job.plansValidation ? path : "";
    if (capture)
      for (const auto [file, place] : llvm::zip(capture->files, capture->places))
        launch.memory.push_back({place.first, file, place.second});
  }
  return recording;
}

/// Adds what a later parse has of the kernels that the earlier ones did not analyse in full, or under a launch.
void joinKernels(std::vector<KernelResult> &kernels, std::vector<KernelResult> latest) {
  std::set<Place> listed;
  std::map<Place, KernelResult::Basis> analysed;
  for (const KernelResult &kernel : kernels) {
    listed.insert(kernel.place);
    if (kernel.coverage == KernelResult::Coverage::Full)
      analysed[kernel.place] = kernel.basis;
  }
  // A launch that was not read then has been now, unless it is listed again; one that was read stays so.
  std::erase_if(kernels, [](const KernelResult &kernel) { return kernel.isLaunchOnly; });
  for (KernelResult &kernel : latest)
    if (kernel.isLaunchOnly ? listed.empty() || listed.contains(kernel.place)
                            : !analysed.contains(kernel.place) || kernel.basis > analysed[kernel.place])
      kernels.push_back(std::move(kernel));
}

void join(JobResult &all, JobResult latest) {
  joinKernels(all.unit.kernels, std::move(latest.unit.kernels));
  llvm::append_range(all.unit.libraryCalls, latest.unit.libraryCalls);
  llvm::append_range(all.unit.hostFindings, latest.unit.hostFindings);
  llvm::append_range(all.unit.matchedLines, latest.unit.matchedLines);
  llvm::append_range(all.unit.staleLaunches, latest.unit.staleLaunches);
  llvm::append_range(all.unit.missingFunctions, latest.unit.missingFunctions);
  llvm::append_range(all.launches, latest.launches);
  llvm::append_range(all.files, latest.files);
  llvm::append_range(all.problems, latest.problems);
  all.modelSeconds += latest.modelSeconds;
  if (!latest.failure.empty())
    all.failure = latest.failure;
  // A later parse has more macros defined, and leaves less unread.
  all.unread = std::move(latest.unread);
  all.missingLibraries = std::move(latest.missingLibraries);
  all.functorsRun = std::move(latest.functorsRun);
  all.otherFunctors = std::move(latest.otherFunctors);
}

} // namespace

JobResult lintUnit(Job job, Inputs &inputs) {
  // The config is an input too.
  if (!job.config.empty())
    inputs.exists(job.config);
  llvm::Expected<Config> config = Config::load(job.config);
  if (!config)
    return {.failure = llvm::toString(config.takeError())};
  // So is the launch file, whose faults the driver reports.
  const Recording recording = recordingFor(job, inputs);
  job.readsPyTorch = job.plansValidation || !job.shortcuts.has(Shortcut::PyTorchStandIn);
  JobResult result;
  for (unsigned parses = 0; parses < kMostParses; ++parses) {
    ParseOutcome outcome;
    if (llvm::Error error =
            parse(job, inputs, [&](ParsedUnit &unit) { outcome = lintParse(unit, job, *config, recording); })) {
      // A guess that goes wrong costs only the kernels that it was made for, and they are listed as skipped.
      const std::string failure = llvm::toString(std::move(error));
      result.failure = result.unit.kernels.empty() ? failure : "";
      break;
    }
    if (!outcome.retry || !voidsParse(*outcome.retry))
      join(result, std::move(outcome.result));
    if (!outcome.retry)
      break;
    prepare(*outcome.retry, job);
  }
  result.lookups = inputs.lookups;
  return result;
}

} // namespace warplint
