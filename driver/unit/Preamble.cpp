#include "driver/unit/Preamble.h"

#include "driver/unit/Command.h"
#include "driver/unit/Precompile.h"

#include <clang/Lex/HeaderSearch.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

/// The stamps, then the precompiled headers or, if Clang gave up on them, nothing.
std::string build(const std::vector<std::string> &command, StringRef includes, const Job &job) {
  const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job.overlays);
  IgnoringDiagConsumer silence;
  const std::string compiled = Precompile::run(std::make_unique<Precompile>(), command,
                                               withFiles(inputs, {{Preamble::kSource, includes}}), silence);
  return packStamps(inputs->stamps) + compiled;
}

} // namespace

void IncludeOrder::InclusionDirective(SourceLocation here, const Token &, StringRef name, bool, CharSourceRange,
                                      OptionalFileEntryRef file, StringRef, StringRef, const Module *, bool,
                                      SrcMgr::CharacteristicKind kind) {
  const SourceManager &sources = preprocessor.getSourceManager();
  if (!file || kind == SrcMgr::C_User || sources.isInSystemHeader(here) || sources.isInPredefinedFile(here))
    return;
  directives += "<" + file->getName().str() + ">";
  signatureLength = directives.size();
  if (!isEntangled)
    headers.emplace_back(name, *file);
}

void IncludeOrder::note(const Token &name, Use use) {
  const SourceManager &sources = preprocessor.getSourceManager();
  const IdentifierInfo *macro = name.getIdentifierInfo();
  const bool meetsUser = changed.contains(macro) || (use == Change && tested.contains(macro));
  if (use == Expansion && !meetsUser)
    return;
  if (sources.isInSystemHeader(name.getLocation())) {
    if (meetsUser && !std::exchange(isEntangled, true) && !headers.empty())
      headers.pop_back();
  } else if (use != Expansion && !sources.isInPredefinedFile(name.getLocation())) {
    (use == Change ? changed : tested).insert(macro);
    directives += (use == Change ? "#" : "?") + macro->getName().str();
  }
}

std::string IncludeOrder::movable() const {
  std::string text;
  llvm::StringSet<> seen;
  for (const auto &[name, file] : headers)
    if (preprocessor.getHeaderSearchInfo().isFileMultipleIncludeGuarded(file) && seen.insert(name).second)
      text += "#include <" + name + ">\n";
  return text;
}

std::optional<Preamble> Preamble::obtain(const Job &job, const std::string &includes, Inputs &inputs) {
  Job own{.file = kSource.str(),
          .repository = job.repository,
          .target = job.target,
          .toolkit = job.toolkit,
          .isTargetAssumed = job.isTargetAssumed,
          .language = job.language,
          .readsPyTorch = job.readsPyTorch};
  for (size_t at = 0; at < job.flags.size(); ++at)
    if (job.flags[at] == "-include")
      ++at;
    else
      own.flags.push_back(job.flags[at]);
  const std::vector<std::string> command = commandFor(own);
  const std::string key = "preamble " + llvm::join(command, "\n") + includes;
  const auto load = [&] {
    std::optional<Entry> entry = loadEntry(key);
    return entry && inputs.areUnchanged(unpackStamps(entry->contents)) ? std::move(entry) : std::nullopt;
  };
  std::optional<Entry> entry = load();
  if (!entry) {
    storeEntry(key, build(command, includes, job));
    entry = load();
  }
  return entry && !entry->contents.empty() ? std::optional(Preamble{includes, std::move(*entry)}) : std::nullopt;
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> Preamble::layOver(Inputs &inputs) const {
  return withFiles(&inputs, {{kSource, includes}, {kCompiled, entry.contents}});
}

} // namespace warplint
