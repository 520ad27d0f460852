#include "driver/unit/ParseAction.h"

#include "driver/openmp/Pragmas.h"
#include "driver/prune/Pruning.h"
#include "driver/unit/Algorithms.h"
#include "driver/unit/Instances.h"
#include "driver/unit/Invocation.h"
#include "driver/unit/LazyBodies.h"

#include <clang/Frontend/FrontendAction.h>

namespace warplint {
using namespace clang;
namespace {

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const Job &job, const Start &start, ErrorCollector &collector, llvm::function_ref<void(ParsedUnit &)> use,
              Outcome &outcome)
      : job(job), start(start), collector(collector), use(use), outcome(outcome) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    return withLazyBodies(compiler, std::make_unique<UnitEnd>([this](Sema &sema) { end(sema); }),
                          /*delaysUsers=*/job.language != Dialect::Portable, job.skippedKernels);
  }

  void ExecuteAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    Preprocessor &preprocessor = compiler.getPreprocessor();
    watcher = watch<IncludeWatcher>(preprocessor, job);
    order = watch<IncludeOrder>(preprocessor);
    if (start.preamble && start.preamble->isPruned())
      transcript = watch<Transcript>(preprocessor);
    if (start.leading)
      start.leading->beginParse(preprocessor, *order);
    if (start.checkpoint)
      start.checkpoint->watch(preprocessor, [this] { return watcher->renew(); });
    preprocessor.setPredefines(preprocessor.getPredefines() + job.placeholders);
    Pruning pruning{.goesOn = [this](const Transcript &text) { return goesOn(text); }};
    if (start.goesOnWith)
      pruning.watch(compiler);

    compiler.createSema(getTranslationUnitKind(), nullptr);
    if (job.language != Dialect::OpenCl)
      readOpenMp(compiler.getSema(), /*readsOrphans=*/job.language == Dialect::Portable, &hasOpenMpRegion);
    ASTFrontendAction::ExecuteAction();
    // After a clean parse the process is about to end. Any other is mostly followed by one more.
    compiler.getFrontendOpts().DisableFree = outcome == Outcome::Used && collector.errors.all().empty();
  }

private:
  bool goesOn(const Transcript &text) {
    const bool isWanted =
        start.goesOnWith({order->signature(), order->movable(), text.namesBesides(order->movableFiles()),
                          watcher->headerBytes(), text.tokens.size()});
    // A region is translated by what has been parsed before it, which is nothing here.
    isGivenUp = !isWanted || hasOpenMpRegion;
    return !isGivenUp;
  }

  void end(Sema &sema) {
    if (isGivenUp || !collector.fatal.empty())
      return;
    const auto isVoid = [&] { return (transcript || start.goesOnWith) && collector.doubtsHeaders; };
    outcome = start.plan && order->signature() != start.plan->signature                  ? Outcome::WrongPlan
              : isVoid() || (transcript && !start.preamble->serves(transcript->names())) ? Outcome::PrunedTooMuch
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
  const Transcript *transcript = nullptr;
  bool hasOpenMpRegion = false, isGivenUp = false;
};

} // namespace

Ending parseFrom(const Start &start, const Job &job, const std::vector<std::string> &command,
                 IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk, llvm::function_ref<void(ParsedUnit &)> use) {
  ErrorCollector collector;
  Outcome outcome = Outcome::Stopped;
  invoke(command, std::move(disk), std::make_unique<ParseAction>(job, start, collector, use, outcome), collector);
  return {outcome, collector.fatal};
}

} // namespace warplint
