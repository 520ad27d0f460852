#include "driver/unit/Preamble.h"

#include "driver/prune/Pruning.h"
#include "driver/unit/Command.h"
#include "driver/unit/Invocation.h"
#include "driver/unit/Precompile.h"

#include <clang/Lex/HeaderSearch.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

class PrecompileNeeded : public Precompile {
public:
  explicit PrecompileNeeded(Pruning &pruning) : pruning(pruning) {}

  void ExecuteAction() override {
    pruning.watch(getCompilerInstance());
    Precompile::ExecuteAction();
  }

private:
  Pruning &pruning;
};

/// The stamps; the precompiled headers or, if Clang gave up on them, nothing; and after a NUL the unused names.
std::string build(const std::vector<std::string> &command, StringRef includes, const llvm::StringSet<> *names,
                  Inputs &whole) {
  const auto inputs = Inputs::partOf(whole);
  Pruning pruning{names ? *names : llvm::StringSet<>()};
  ErrorCollector collector;
  const std::string compiled =
      Precompile::run(names ? std::make_unique<PrecompileNeeded>(pruning) : std::make_unique<Precompile>(), command,
                      withFiles(inputs, {{Preamble::kSource, includes}}), collector);
  if (names && (compiled.empty() || !collector.errors.all().empty()))
    return build(command, includes, nullptr, whole);
  return llvm::join_items("", packStamps(inputs->stamps), compiled, '\0', pruning.unused);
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

std::vector<FileEntryRef> IncludeOrder::movableFiles() const {
  std::vector<FileEntryRef> files;
  llvm::copy_if(llvm::make_second_range(headers), std::back_inserter(files), [&](FileEntryRef file) {
    return preprocessor.getHeaderSearchInfo().isFileMultipleIncludeGuarded(file);
  });
  return files;
}

std::optional<Preamble> Preamble::obtain(const Job &job, const std::string &includes, const llvm::StringSet<> *names,
                                         Inputs &inputs) {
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
  const auto load = [&]() -> std::optional<Preamble> {
    std::optional<Entry> entry = loadEntry(key);
    if (!entry || !inputs.areUnchanged(unpackStamps(entry->contents)))
      return std::nullopt;
    const auto [compiled, unused] = entry->contents.rsplit('\0');
    return Preamble{includes, std::move(*entry), compiled, unused};
  };
  const auto suits = [&](const std::optional<Preamble> &found) {
    return found && (!found->isPruned() || (!job.needsWholeHeaders && (!names || found->serves(*names))));
  };
  std::optional<Preamble> preamble = load();
  if (!suits(preamble)) {
    storeEntry(key, build(command, includes, preamble || job.needsWholeHeaders ? nullptr : names, inputs));
    preamble = load();
  }
  // Another run may have stored its own in between.
  return suits(preamble) && !preamble->compiled.empty() ? std::move(preamble) : std::nullopt;
}

bool Preamble::serves(const llvm::StringSet<> &names) const {
  return llvm::none_of(llvm::split(unused, ' '), [&](StringRef name) { return names.contains(name); });
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> Preamble::layOver(Inputs &inputs) const {
  return withFiles(&inputs, {{kSource, includes}, {kCompiled, compiled}});
}

} // namespace warplint
