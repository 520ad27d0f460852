#include "driver/unit/Preamble.h"

#include "driver/prune/Pruning.h"
#include "driver/unit/Command.h"
#include "driver/unit/Invocation.h"
#include "driver/unit/Precompile.h"

#include <clang/Lex/HeaderSearch.h>
#include <llvm/ADT/StringExtras.h>

#include <mutex>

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

/// The precompiled form is empty if Clang gave up on the headers. The notes are the unused names.
llvm::SmallString<0> build(const std::vector<std::string> &command, StringRef includes, const llvm::StringSet<> *names,
                           Inputs &whole) {
  const auto inputs = Inputs::partOf(whole);
  Pruning pruning{names ? *names : llvm::StringSet<>()};
  ErrorCollector collector;
  llvm::SmallString<0> compiled =
      Precompile::run(names ? std::make_unique<PrecompileNeeded>(pruning) : std::make_unique<Precompile>(), command,
                      withFiles(inputs, {{Preamble::kSource, includes}}), collector);
  if (names && (compiled.empty() || !collector.errors.all().empty()))
    return build(command, includes, nullptr, whole);
  return packPrecompiled(inputs->stamps, std::move(compiled), pruning.unused);
}

std::vector<std::string> commandOfPreamble(const Job &job) {
  Job own{.file = Preamble::kSource.str(),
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
  return commandFor(own);
}

std::string keyOf(const std::vector<std::string> &command, const Plan &plan) {
  return "preamble " + llvm::join(command, "\n") + plan.includes;
}

std::optional<Preamble> load(StringRef key, const Plan &plan, Inputs &inputs) {
  std::optional<Entry> entry = loadEntry(key);
  if (!entry || !inputs.areUnchanged(unpackStamps(entry->contents)))
    return std::nullopt;
  const auto [compiled, unused] = entry->contents.rsplit('\0');
  return Preamble{plan.includes, std::move(*entry), compiled, unused};
}

bool suits(const std::optional<Preamble> &found, const Job &job, const Plan &plan) {
  return found && (!found->isPruned() || (!job.needsWholeHeaders && (!plan.names || found->serves(*plan.names))));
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

auto IncludeOrder::guardedHeaders() const {
  return llvm::make_filter_range(headers, [this](const auto &header) {
    return preprocessor.getHeaderSearchInfo().isFileMultipleIncludeGuarded(header.second);
  });
}

std::string IncludeOrder::movable() const {
  std::string text;
  llvm::StringSet<> seen;
  for (const auto &[name, file] : guardedHeaders())
    if (seen.insert(name).second)
      text += "#include <" + name + ">\n";
  return text;
}

std::vector<FileEntryRef> IncludeOrder::movableFiles() const {
  std::vector<FileEntryRef> files;
  for (const auto &[name, file] : guardedHeaders())
    files.push_back(file);
  return files;
}

bool Preamble::isAtHand(const Job &job, const Plan &plan, Inputs &inputs) {
  return suits(load(keyOf(commandOfPreamble(job), plan), plan, inputs), job, plan);
}

std::optional<Preamble> Preamble::obtain(const Job &job, const Plan &plan, Inputs &inputs) {
  // A fix's trial waits for the one that is being built beside the parse.
  static std::mutex building;
  const std::scoped_lock lock(building);
  const std::vector<std::string> command = commandOfPreamble(job);
  const std::string key = keyOf(command, plan);
  std::optional<Preamble> preamble = load(key, plan, inputs);
  if (!suits(preamble, job, plan)) {
    const bool isPruned = !preamble && !job.needsWholeHeaders && plan.names;
    storeEntry(key, build(command, plan.includes, isPruned ? &*plan.names : nullptr, inputs));
    preamble = load(key, plan, inputs);
  }
  // Another run may have stored its own in between.
  return suits(preamble, job, plan) && !preamble->compiled.empty() ? std::move(preamble) : std::nullopt;
}

bool Preamble::serves(const llvm::StringSet<> &names) const {
  return llvm::none_of(llvm::split(unused, ' '), [&](StringRef name) { return names.contains(name); });
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> Preamble::layOver(Inputs &inputs) const {
  return withFiles(&inputs, {{kSource, includes}, {kCompiled, compiled}});
}

} // namespace warplint
