// Joins summaries: those of `--shard`, and those of a list of targets.
#include "checks/finding/FindingJson.h"
#include "driver/project/Paths.h"
#include "driver/summary/Summary.h"

namespace warplint {
namespace {

struct ShardOutput {
  Summary summary;
};

bool fromJSON(const llvm::json::Value &json, ShardOutput &output, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(json, path);
  return fields && fields.map("shard", output.summary);
}

/// A header's kernels are seen by every shard that has a file which includes it.
template <typename T> void keepOneForEachPlace(std::vector<T> &items, std::set<Place> &seen) {
  std::erase_if(items, [&](const T &item) { return !seen.insert(item.place).second; });
}

} // namespace

llvm::Expected<Summary> mergeShards(llvm::ArrayRef<std::string> paths) {
  std::map<unsigned, Summary> shards;
  for (const std::string &path : paths) {
    llvm::Expected<ShardOutput> output = readJson<ShardOutput>(path);
    if (!output)
      return llvm::createStringError(llvm::toString(output.takeError()) +
                                     "; merge reads the output of --shard with --format json");
    if (const unsigned count = output->summary.shards;
        count != paths.size() || !shards.emplace(output->summary.shard, std::move(output->summary)).second)
      return llvm::createStringError(llvm::formatv("{0} is one of {1} shards; give each of them once", path, count));
  }
  if (shards.empty())
    return llvm::createStringError("merge needs the JSON output of each shard");

  for (const auto &[index, shard] : shards)
    for (const auto &[name, hash] : shard.setting)
      if (const auto &first = shards.begin()->second.setting; first.contains(name) && first.at(name) != hash)
        return llvm::createStringError(llvm::formatv("shards {0} and {1} are not parts of one run: their {2} differ",
                                                     shards.begin()->first, index, name));
  return combine(llvm::to_vector_of<Summary, 0>(llvm::make_second_range(shards)));
}

Summary combine(llvm::ArrayRef<Summary> parts) {
  Summary merged;
  for (const Summary &part : parts) {
    llvm::append_range(merged.findings, part.findings);
    llvm::append_range(merged.hiddenNotes, part.hiddenNotes);
    llvm::append_range(merged.incomplete, part.incomplete);
    llvm::append_range(merged.failures, part.failures);
    for (const auto list : {&Summary::advice, &Summary::unread})
      for (const Remark &remark : part.*list)
        if (!llvm::is_contained(merged.*list, remark))
          (merged.*list).push_back(remark);
    llvm::append_range(merged.files, part.files);
    llvm::append_range(merged.rows, part.rows);
    merged.gpus.insert(part.gpus.begin(), part.gpus.end());
    merged.known += part.known;
    merged.recordedMicroseconds = part.recordedMicroseconds;
    merged.unmatchedLaunches = part.unmatchedLaunches;
    merged.instancesLeft += part.instancesLeft;
  }
  mergeFindings(merged.findings);
  mergeFindings(merged.hiddenNotes);
  llvm::sort(merged.files);
  merged.files.erase(llvm::unique(merged.files), merged.files.end());
  std::set<std::string> failed;
  std::erase_if(merged.failures, [&](const Failure &failure) { return !failed.insert(failure.file).second; });
  std::set<Place> analysed, listed;
  std::set<std::pair<Place, std::string>> instances;
  std::erase_if(merged.rows, [&](const Fitness &row) { return !instances.emplace(row.place, row.symbol).second; });
  for (const Fitness &row : merged.rows)
    if (!row.isLibraryCall)
      analysed.insert(row.place);
  merged.analysed = analysed.size();
  const auto isSkipped = [](const KernelResult &kernel) { return kernel.coverage == KernelResult::Coverage::Skipped; };
  std::erase_if(merged.incomplete,
                [&](const KernelResult &kernel) { return isSkipped(kernel) && analysed.contains(kernel.place); });
  keepOneForEachPlace(merged.incomplete, listed);

  merged.skipped = llvm::count_if(merged.incomplete, isSkipped);
  merged.warnings =
      llvm::count_if(merged.findings, [](const Finding &finding) { return finding.severity == Severity::Warning; });
  merged.notes = merged.findings.size() + merged.hiddenNotes.size() - merged.warnings;
  return merged;
}

} // namespace warplint
