#include "driver/precompile/Preamble.h"

#include "driver/job/Command.h"
#include "driver/precompile/Precompile.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

/// The same for all files that are compiled alike.
std::vector<std::string> commandOfPreamble(const Job &job) {
  Job own{.file = Preamble::kSource.str(),
          .repository = job.repository,
          .target = job.target,
          .toolkit = job.toolkit,
          .isTargetAssumed = job.isTargetAssumed,
          .language = job.language,
          .readsOpenMp = job.readsOpenMp,
          .readsPyTorch = job.readsPyTorch};
  for (size_t at = 0; at < job.flags.size(); ++at)
    if (job.flags[at] == "-include")
      ++at;
    else
      own.flags.push_back(job.flags[at]);
  return commandFor(own);
}

} // namespace

std::optional<Preamble> Preamble::obtain(const Job &job, const std::string &includes, Inputs &inputs) {
  const std::vector<std::string> command = commandOfPreamble(job);
  const std::string key = llvm::formatv("preamble {0} {1}\n{2}", job.shortcuts.has(Shortcut::LibraryBodies),
                                        llvm::join(command, "\n"), includes);
  std::optional<Entry> entry = loadFresh(key, inputs);
  if (!entry) {
    const auto read = Inputs::partOf(inputs);
    llvm::SmallString<0> form =
        Precompile::run(std::make_unique<Precompile>(job), command, withFiles(read, {{kSource, includes}}));
    storeEntry(key, packPrecompiled(read->stamps, std::move(form), ""));
    entry = loadFresh(key, inputs);
  }
  const llvm::StringRef compiled = entry ? entry->contents.rsplit('\0').first : "";
  return entry && !compiled.empty() ? std::optional(Preamble{includes, std::move(*entry), compiled}) : std::nullopt;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Preamble::layOver(Inputs &inputs) const {
  return withFiles(&inputs, {{kSource, includes}, {kCompiled, compiled}});
}

} // namespace warplint
