#include "driver/unit/Parser.h"

#include "driver/openmp/Pragmas.h"
#include "driver/unit/Algorithms.h"
#include "driver/unit/Command.h"
#include "driver/unit/IncludeWatcher.h"
#include "driver/unit/Instances.h"
#include "driver/unit/Invocation.h"
#include "driver/unit/LazyBodies.h"
#include "driver/unit/LeadingHeaders.h"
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
};

class PlanAction : public PreprocessOnlyAction {
public:
  PlanAction(const Job &job, Plan &plan) : job(job), plan(plan) {}

  void ExecuteAction() override {
    watch<IncludeWatcher>(getCompilerInstance().getPreprocessor(), job);
    const auto *order = watch<IncludeOrder>(getCompilerInstance().getPreprocessor());
    PreprocessOnlyAction::ExecuteAction();
    plan = {order->signature(), order->movable()};
  }

private:
  const Job &job;
  Plan &plan;
};

class ParseAction : public ASTFrontendAction {
public:
  using Finish = llvm::function_ref<void(ParsedUnit &, const IncludeOrder &)>;

  /// Both pointers may be null.
  ParseAction(const Job &job, Checkpoint *checkpoint, const LeadingHeaders *leading, ErrorCollector &collector,
              Finish finish)
      : job(job), checkpoint(checkpoint), leading(leading), collector(collector), finish(finish) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    // The process is about to end.
    compiler.getFrontendOpts().DisableFree = true;
    return withLazyBodies(compiler, std::make_unique<UnitEnd>([this](Sema &sema) { end(sema); }),
                          /*delaysUsers=*/job.language != Dialect::Portable);
  }

  void ExecuteAction() override {
    watcher = watch<IncludeWatcher>(getCompilerInstance().getPreprocessor(), job);
    order = watch<IncludeOrder>(getCompilerInstance().getPreprocessor());
    if (leading)
      leading->beginParse(getCompilerInstance().getPreprocessor(), *order);
    if (checkpoint)
      checkpoint->watch(getCompilerInstance().getPreprocessor(), [this] { return watcher->renew(); });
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
    if (leading)
      leading->endParse(getCompilerInstance(), *watcher);
    redirectAlgorithms(sema);
    ParsedUnit unit{sema,
                    collector.errors,
                    watcher->missing,
                    watcher->disabled,
                    watcher->userFiles,
                    watcher->foundFolders,
                    watcher->lookups};
    finish(unit, *order);
  }

  const Job &job;
  Checkpoint *checkpoint;
  const LeadingHeaders *leading;
  ErrorCollector &collector;
  Finish finish;
  IncludeWatcher *watcher = nullptr;
  IncludeOrder *order = nullptr;
};

/// Returns false, and does not call `use`, if the plan does not hold.
bool parseByPlan(const Job &job, const Plan &plan, Inputs &inputs, Checkpoint *checkpoint,
                 llvm::function_ref<void(ParsedUnit &)> use) {
  const std::optional<Preamble> preamble = Preamble::obtain(job, plan.includes, inputs);
  std::vector<std::string> command = commandFor(job);
  std::optional<LeadingHeaders> leading;
  if (preamble)
    leading.emplace(job, *preamble, inputs, /*isWanted=*/!checkpoint);
  const IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk = leading ? leading->attach(command) : &inputs;
  bool holds = false;
  const auto finish = [&](ParsedUnit &unit, const IncludeOrder &order) {
    holds = order.signature() == plan.signature;
    if (holds)
      use(unit);
  };
  ErrorCollector collector;
  invoke(command, disk,
         std::make_unique<ParseAction>(job, checkpoint, leading ? &*leading : nullptr, collector, finish), collector);
  if (checkpoint && !holds)
    checkpoint->isWasted = true;
  return holds;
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
  bool used = job.usesCache && isCacheUsable() && parseWithPreamble(job, inputs, checkpoint, use);
  const auto finish = [&](ParsedUnit &unit, const IncludeOrder &) {
    used = true;
    use(unit);
  };
  ErrorCollector collector;
  if (!used)
    invoke(commandFor(job), &inputs, std::make_unique<ParseAction>(job, checkpoint, nullptr, collector, finish),
           collector);
  return used ? llvm::Error::success() : llvm::createStringError("Clang stopped: " + collector.fatal);
}

} // namespace warplint
