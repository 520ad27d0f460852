#include "driver/cache/Results.h"

#include "driver/cache/Store.h"
#include "driver/job/Command.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

/// With the file's own contents in the key, its versions on two branches do not push each other out.
std::string keyOf(Job job, Inputs &inputs) {
  inputs.exists(job.file);
  job.overlays.clear();
  return llvm::formatv("result {0} {1} {2}", inputs.stamps[job.file], toJSON(job), llvm::join(commandFor(job), "\n"));
}

} // namespace

std::optional<JobResult> loadResult(const Job &job, Inputs &inputs, const Repository &repository) {
  if (!job.shortcuts.has(Shortcut::Results))
    return std::nullopt;
  std::optional<Entry> entry = loadFresh(keyOf(job, inputs), inputs);
  if (!entry)
    return std::nullopt;
  std::optional<JobResult> result = llvm::expectedToOptional(llvm::json::parse<JobResult>(entry->contents));
  if (!result || !stillHold(result->lookups, repository))
    return std::nullopt;
  result->modelSeconds = 0;

  return result;
}

void storeResult(const Job &job, const JobResult &result, Inputs &inputs) {
  if (job.shortcuts.has(Shortcut::Results) && result.failure.empty() && isCacheUsable())
    storeEntry(keyOf(job, inputs), packStamps(inputs.stamps) + llvm::formatv("{0}", toJSON(result)).str());
}

} // namespace warplint
