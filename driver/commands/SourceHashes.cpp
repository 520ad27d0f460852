#include "driver/commands/SourceHashes.h"

#include "checks/launch/Symbols.h"
#include "driver/commands/Lint.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"
#include "driver/project/Repository.h"

namespace warplint {

llvm::Error addSourceHashes(llvm::MutableArrayRef<RecordedLaunch> launches, const std::string &draft, Options options) {
  std::set<std::string> names;
  for (const RecordedLaunch &launch : launches) {
    const std::string qualified = KernelName(launch.kernel).qualified;
    names.insert(unqualified(qualified).str());
  }
  options.compilerFlags.clear();
  options.launches = draft;
  options.paths = listFolder(repositoryRootOf(canonicalPath("file"))).sources;
  std::erase_if(options.paths, [&](const std::string &file) {
    const std::string text = textOrNothing(file);
    return (!isDeviceCode(kindOf(file)) && !mayHoldKernel(text)) ||
           llvm::none_of(names, [&](llvm::StringRef name) { return holdsWord(text, name); });
  });
  if (options.paths.empty())
    return llvm::Error::success();
  llvm::Expected<Summary> summary = lint(options);
  if (!summary)
    return summary.takeError();
  // Programs of one repository may each have a kernel of the name, and then it is not known whose this was.
  std::map<unsigned, std::set<std::string>> kernels, calls;
  for (const MatchedLine &match : summary->matchedLines) {
    launches[match.line - 1].counts = llvm::expectedToOptional(llvm::json::parse<DataCounts>(match.counts));
    kernels[match.line].insert(match.kernelHash);
    calls[match.line].insert(match.launchHashes.begin(), match.launchHashes.end());
  }
  for (const auto &[line, hashes] : kernels)
    if (hashes.size() == 1) {
      launches[line - 1].kernelHash = *hashes.begin();
      launches[line - 1].launchHashes.assign(calls[line].begin(), calls[line].end());
    }
  return llvm::Error::success();
}

} // namespace warplint
