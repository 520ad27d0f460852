#include "driver/unit/Parser.h"

#include "driver/openmp/Pragmas.h"
#include "driver/unit/Algorithms.h"
#include "driver/unit/Command.h"
#include "driver/unit/IncludeWatcher.h"
#include "driver/unit/Instances.h"
#include "driver/unit/Invocation.h"
#include "driver/unit/LazyBodies.h"
#include "driver/unit/LeadingHeaders.h"
#include "driver/unit/Mentions.h"
#include "driver/unit/Preamble.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

/// Which preamble suits a file, and for as long as which of its directives stay the same.
struct Plan {
  std::string signature, includes;
  /// Those that are spelled outside the preamble. They are not stored.
  std::optional<llvm::StringSet<>> names;
};

class PlanAction : public PreprocessOnlyAction {
public:
  PlanAction(const Job &job, Plan &plan) : job(job), plan(plan) {}

  void ExecuteAction() override {
    watch<IncludeWatcher>(getCompilerInstance().getPreprocessor(), job);
    const auto *order = watch<IncludeOrder>(getCompilerInstance().getPreprocessor());
    const auto *mentions = watch<Mentions>(getCompilerInstance().getPreprocessor());
    PreprocessOnlyAction::ExecuteAction();
    plan = {order->signature(), order->movable(), mentions->outside(order->movableFiles())};
  }

private:
  const Job &job;
  Plan &plan;
};

/// What a parse starts from. All of it may be missing.
struct Start {
  const Plan *plan = nullptr;
  const Preamble *preamble = nullptr;
  const LeadingHeaders *leading = nullptr;
  Checkpoint *checkpoint = nullptr;
};

enum class Outcome : uint8_t { Stopped, WrongPlan, PrunedTooMuch, Used };

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const Job &job, const Start &start, ErrorCollector &collector, llvm::function_ref<void(ParsedUnit &)> use,
              Outcome &outcome)
      : job(job), start(start), collector(collector), use(use), outcome(outcome) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    // The process is about to end.
    compiler.getFrontendOpts().DisableFree = true;
    return withLazyBodies(compiler, std::make_unique<UnitEnd>([this](Sema &sema) { end(sema); }),
                          /*delaysUsers=*/job.language != Dialect::Portable, job.skippedKernels);
  }

  void ExecuteAction() override {
    watcher = watch<IncludeWatcher>(getCompilerInstance().getPreprocessor(), job);
    order = watch<IncludeOrder>(getCompilerInstance().getPreprocessor());
    if (start.preamble && start.preamble->isPruned())
      mentions = watch<Mentions>(getCompilerInstance().getPreprocessor());
    if (start.leading)
      start.leading->beginParse(getCompilerInstance().getPreprocessor(), *order);
    if (start.checkpoint)
      start.checkpoint->watch(getCompilerInstance().getPreprocessor(), [this] { return watcher->renew(); });
    CompilerInstance &compiler = getCompilerInstance();
    compiler.getPreprocessor().setPredefines(compiler.getPreprocessor().getPredefines() + job.placeholders);

    compiler.createSema(getTranslationUnitKind(), nullptr);
    if (job.language != Dialect::OpenCl)
      readOpenMp(compiler.getSema(), /*readsOrphans=*/job.language == Dialect::Portable);
    ASTFrontendAction::ExecuteAction();
  }

private:
  void end(Sema &sema) {
    if (!collector.fatal.empty())
      return;
    const auto isVoid = [&] { return mentions && collector.doubtsHeaders; };
    outcome = start.plan && order->signature() != start.plan->signature            ? Outcome::WrongPlan
              : isVoid() || (mentions && !start.preamble->serves(mentions->all())) ? Outcome::PrunedTooMuch
                                                                                   : Outcome::Used;
    if (outcome != Outcome::Used)
      return;
    if (start.leading)
      start.leading->endParse(getCompilerInstance(), *watcher);
    redirectAlgorithms(sema);
    ParsedUnit unit{sema,
                    collector.errors,
                    watcher->missing,
                    watcher->disabled,
                    watcher->userFiles,
                    watcher->foundFolders,
                    watcher->lookups,
                    isVoid};
    use(unit);
    if (isVoid())
      outcome = Outcome::PrunedTooMuch;
  }

  const Job &job;
  const Start start;
  ErrorCollector &collector;
  llvm::function_ref<void(ParsedUnit &)> use;
  Outcome &outcome;
  IncludeWatcher *watcher = nullptr;
  IncludeOrder *order = nullptr;
  /// Null unless the preamble is pruned.
  const Mentions *mentions = nullptr;
};

/// Returns false, and does not call `use`, if the plan does not hold.
bool parseByPlan(Job job, const Plan &plan, Inputs &inputs, Checkpoint *checkpoint,
                 llvm::function_ref<void(ParsedUnit &)> use) {
  const std::optional<Preamble> preamble =
      Preamble::obtain(job, plan.includes, plan.names ? &*plan.names : nullptr, inputs);
  std::vector<std::string> command = commandFor(job);
  std::optional<LeadingHeaders> leading;
  if (preamble)
    leading.emplace(job, *preamble, inputs, /*isWanted=*/!checkpoint);
  const IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk = leading ? leading->attach(command) : &inputs;
  const Start start{&plan, preamble ? &*preamble : nullptr, leading ? &*leading : nullptr, checkpoint};
  ErrorCollector collector;
  Outcome outcome = Outcome::Stopped;
  invoke(command, disk, std::make_unique<ParseAction>(job, start, collector, use, outcome), collector);
  if (outcome == Outcome::PrunedTooMuch) {
    job.needsWholeHeaders = true;
    return parseByPlan(job, plan, inputs, checkpoint, use);
  }
  if (checkpoint && outcome != Outcome::Used)
    checkpoint->isWasted = true;
  return outcome == Outcome::Used;
}

bool parseWithPreamble(const Job &job, Inputs &inputs, Checkpoint *checkpoint,
                       llvm::function_ref<void(ParsedUnit &)> use) {
  const std::string key = "plan " + llvm::join(commandFor(job), "\n");
  if (const std::optional<Entry> kept = loadEntry(key))
    if (const auto [signature, includes] = kept->contents.split('\0');
        parseByPlan(job, {signature.str(), includes.str()}, inputs, checkpoint, use))
      return true;
  Plan plan;
  ErrorCollector collector;
  invoke(commandFor(job), &inputs, std::make_unique<PlanAction>(job, plan), collector);
  storeEntry(key, plan.signature + '\0' + plan.includes);
  return parseByPlan(job, plan, inputs, checkpoint, use);
}

} // namespace

llvm::Error parse(const Job &job, Inputs &inputs, Checkpoint *checkpoint, llvm::function_ref<void(ParsedUnit &)> use) {
  if (job.usesCache && isCacheUsable() && parseWithPreamble(job, inputs, checkpoint, use))
    return llvm::Error::success();
  ErrorCollector collector;
  Outcome outcome = Outcome::Stopped;
  invoke(commandFor(job), &inputs,
         std::make_unique<ParseAction>(job, Start{.checkpoint = checkpoint}, collector, use, outcome), collector);
  return outcome == Outcome::Used ? llvm::Error::success()
                                  : llvm::createStringError("Clang stopped: " + collector.fatal);
}

} // namespace warplint
