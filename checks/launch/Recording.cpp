#include "checks/launch/Recording.h"

#include "checks/finding/FindingJson.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
namespace json = llvm::json;
namespace {

constexpr int64_t kVersion = 1;

bool readSizes(json::ObjectMapper &fields, llvm::StringLiteral key, const Dim3 &most, Dim3 &sizes, json::Path path) {
  std::vector<int64_t> numbers;
  if (!fields.map(key, numbers))
    return false;
  if (!llvm::equal(numbers, most, [](int64_t size, int64_t limit) { return size >= 1 && size <= limit; })) {
    path.field(key).report("expected three sizes that a GPU can launch");
    return false;
  }
  llvm::copy(numbers, sizes.begin());
  return true;
}

} // namespace

bool fromJSON(const json::Value &json, RecordedLaunch &launch, json::Path path) {
  const auto refuse = [&](llvm::StringLiteral key, llvm::StringLiteral why) {
    path.field(key).report(why);
    return false;
  };
  json::ObjectMapper fields(json, path);
  int64_t version = kVersion;
  if (!fields || !fields.mapOptional("version", version))
    return false;
  if (version != kVersion)
    return refuse("version", "a newer warplint wrote this");
  Tally &tally = launch.tally;
  if (!fields.map("kernel", launch.kernel) || !readSizes(fields, "grid", kMaxGrid, launch.grid, path) ||
      !readSizes(fields, "block", {kMaxBlockThreads, kMaxBlockThreads, kMaxBlockThreads}, launch.block, path) ||
      !fields.map("shared", launch.shared) || !fields.map("parameters", launch.parameters) ||
      !fields.mapOptional("count", tally.count) || !fields.mapOptional("capture", launch.capture) ||
      !fields.mapOptional("captureProblem", launch.captureProblem) ||
      !fields.mapOptional("registers", tally.registers) || !fields.map("microseconds", tally.microseconds) ||
      !fields.map("idleMicroseconds", tally.idleMicroseconds))
    return false;
  if (!fields.mapOptional("gpu", launch.gpu) || !fields.mapOptional("arch", launch.arch) ||
      !fields.mapOptional("kernelHash", launch.kernelHash) ||
      !fields.mapOptional("launchHashes", launch.launchHashes) ||
      (json.getAsObject()->get("cluster") && !readSizes(fields, "cluster", kMaxGrid, launch.cluster.emplace(), path)))
    return false;
  if (!fields.mapOptional("processors", launch.processors) || !fields.mapOptional("megahertz", launch.megahertz) ||
      !fields.mapOptional("gigabytesPerSecond", launch.gigabytesPerSecond) ||
      !fields.mapOptional("cacheKiB", launch.cacheKiB) || !fields.mapOptional("localBytes", tally.localBytes) ||
      !fields.map("counts", launch.counts))
    return false;
  if (launch.block[0] * launch.block[1] * launch.block[2] > kMaxBlockThreads)
    return refuse("block", "expected at most 1024 threads");
  if (launch.shared < 0 || launch.shared > INT32_MAX || tally.count < 1 || tally.registers < 0 ||
      tally.registers > UINT8_MAX || tally.microseconds.value_or(0) < 0) {
    path.report("a size, a count or a time is out of range");
    return false;
  }
  for (std::string &bytes : launch.parameters)
    if (const std::string digits = bytes; digits.size() % 2 != 0 || !llvm::tryGetFromHex(digits, bytes))
      return refuse("parameters", "expected bytes in hexadecimal");
  return true;
}

std::optional<Gpu> RecordedLaunch::describeGpu() const {
  const json::Value fields = json::Object{{"name", gpu},
                                          {"arch", arch},
                                          {"processors", processors},
                                          {"megahertz", megahertz},
                                          {"gigabytesPerSecond", gigabytesPerSecond},
                                          {"cacheMiB", static_cast<double>(cacheKiB) / 1024}};
  json::Path::Root root;
  if (Gpu described; fromJSON(fields, described, root))
    return completed(described);
  const Gpu *known = gpuNamed(gpu);
  return known && known->arch == arch ? std::optional(*known) : std::nullopt;
}

Recording Recording::parse(llvm::StringRef text, const std::string &file) {
  Recording recording;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    ++number;
    if (line.trim().empty())
      continue;
    if (llvm::Expected<RecordedLaunch> launch = json::parse<RecordedLaunch>(line, "launch")) {
      launch->line = number;
      recording.launches.push_back(std::move(*launch));
    } else {
      recording.problems.push_back(
          {{file, number}, "this entry is damaged, and is left out: " + llvm::toString(launch.takeError())});
    }
  }
  return recording;
}

std::string toLine(const RecordedLaunch &launch) {
  const Tally &tally = launch.tally;
  const auto digitsOf = [](const std::string &bytes) { return llvm::toHex(bytes, /*LowerCase=*/true); };
  std::string line = llvm::formatv(
      R"({{"kernel": {0}, "grid": [{1:$[, ]}], "block": [{2:$[, ]}], "shared": {3}, "parameters": {4}, "count": {5})",
      jsonText(launch.kernel), llvm::iterator_range(launch.grid), llvm::iterator_range(launch.block), launch.shared,
      json::Value(json::Array(llvm::map_range(launch.parameters, digitsOf))), tally.count);
  for (const auto &[key, time] :
       {std::pair{"microseconds", tally.microseconds}, std::pair{"idleMicroseconds", tally.idleMicroseconds}})
    if (time)
      line += llvm::formatv(R"(, "{0}": {1:f2})", key, *time);
  for (const auto &[key, text] :
       {std::pair{"capture", launch.capture}, std::pair{"captureProblem", launch.captureProblem},
        std::pair{"gpu", launch.gpu}, std::pair{"arch", launch.arch}, std::pair{"kernelHash", launch.kernelHash}})
    if (!text.empty())
      line += llvm::formatv(R"(, "{0}": {1})", key, jsonText(text));
  for (const auto &[key, number] : {std::pair{"processors", launch.processors},
                                    {"megahertz", launch.megahertz},
                                    {"gigabytesPerSecond", launch.gigabytesPerSecond},
                                    {"cacheKiB", launch.cacheKiB},
                                    {"localBytes", tally.localBytes}})
    if (number > 0)
      line += llvm::formatv(R"(, "{0}": {1})", key, number);
  if (launch.counts)
    line += R"(, "counts": )" + toText(*launch.counts);
  if (!launch.kernelHash.empty())
    line += llvm::formatv(R"(, "launchHashes": {0})", json::Value(launch.launchHashes));
  if (launch.cluster)
    line += llvm::formatv(R"(, "cluster": [{0:$[, ]}])", llvm::iterator_range(*launch.cluster));
  return line + llvm::formatv(R"(, "registers": {0}, "version": {1}})", tally.registers, kVersion).str() + '\n';
}

} // namespace warplint
