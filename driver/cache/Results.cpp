#include "driver/cache/Results.h"

#include "driver/cache/Store.h"
#include "driver/unit/Command.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

/// With the file's own contents in the key, its versions on two branches do not push each other out.
std::string keyOf(const Job &job, Inputs &inputs) {
  inputs.exists(job.file);
  return "result " + inputs.stamps[job.file] + " " + describe(job);
}

} // namespace

std::string describe(Job job) {
  job.overlays.clear();
  job.hasSpareCore = false;
  return llvm::formatv("{0} {1}", toJSON(job), llvm::join(commandFor(job), "\n"));
}

std::optional<JobResult> loadResult(const Job &job, Inputs &inputs, const Repository &repository) {
  std::optional<Entry> entry = loadEntry(keyOf(job, inputs));
  if (!entry || !inputs.areUnchanged(unpackStamps(entry->contents)))
    return std::nullopt;
  std::optional<JobResult> result = llvm::expectedToOptional(llvm::json::parse<JobResult>(entry->contents));
  if (!result || !stillHold(result->lookups, repository))
    return std::nullopt;
  result->modelSeconds = 0;
  result->recalledKernels = 0;
  return result;
}

void storeResult(const Job &job, const JobResult &result, Inputs &inputs) {
  if (job.usesCache && result.failure.empty() && isCacheUsable())
    storeEntry(keyOf(job, inputs), packStamps(inputs.stamps) + llvm::formatv("{0}", toJSON(result)).str());
}

} // namespace warplint
