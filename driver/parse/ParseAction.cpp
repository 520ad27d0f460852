#include "driver/parse/ParseAction.h"

#include "driver/frontend/Invocation.h"
#include "driver/frontend/LazyBodies.h"
#include "driver/frontend/OmittedWords.h"
#include "driver/job/Command.h"
#include "driver/offload/Algorithms.h"
#include "driver/offload/OpenMp.h"

#include <clang/Frontend/FrontendActions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

namespace warplint {
using namespace clang;
namespace {

class PlanAction : public PreprocessOnlyAction {
public:
  PlanAction(const Job &job, PreamblePlan &plan) : job(job), plan(plan) {}

  void ExecuteAction() override {
    Preprocessor &preprocessor = getCompilerInstance().getPreprocessor();
    const IncludeOrder &order =
        *watch<IncludeOrder>(preprocessor, job, *watch<IncludeWatcher>(preprocessor, job), noErrors);
    PreprocessOnlyAction::ExecuteAction();
    plan = order.plan();
  }

private:
  const Job &job;
  PreamblePlan &plan;
  const ParseErrors noErrors;
};

class ParseAction : public ASTFrontendAction {
public:
  ParseAction(const HeadStart *start, const Job &job, Inputs &inputs, ErrorCollector &collector,
              llvm::function_ref<void(ParsedUnit &)> use, Outcome &outcome)
      : start(start), job(job), inputs(inputs), collector(collector), use(use), outcome(outcome) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    return withLazyBodies(compiler, job, std::make_unique<Consumer>(*this));
  }

  void ExecuteAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    Preprocessor &preprocessor = compiler.getPreprocessor();
    watcher = watch<IncludeWatcher>(preprocessor, job);
    if (start) {
      order = watch<IncludeOrder>(preprocessor, job, *watcher, collector.errors);
      start->headers.beginParse(preprocessor, *order);
    }
    if (job.omitsWords)
      insertOmittedWords(preprocessor);
    preprocessor.setPredefines(preprocessor.getPredefines() + job.placeholders);
    ASTFrontendAction::ExecuteAction();
    // After a clean parse the process is about to end. Any other is mostly followed by one more.
    compiler.getFrontendOpts().DisableFree = outcome == Outcome::Used && !job.isTrial && collector.errors.all().empty();
  }

private:
  class Consumer : public ASTConsumer {
  public:
    explicit Consumer(ParseAction &action) : action(action) {}

    bool HandleTopLevelDecl(DeclGroupRef) override { return action.mayGoOn(); }
    void HandleTranslationUnit(ASTContext &) override { action.end(); }

  private:
    ParseAction &action;
  };

  bool mayGoOn() {
    if (start && !order->mayFollow(start->plan))
      outcome = Outcome::WrongPlan;
    return outcome != Outcome::WrongPlan;
  }

  /// The parser is still alive here, so templates can be instantiated.
  void end() {
    if (start && order->signature() != start->plan.signature)
      outcome = Outcome::WrongPlan;
    if (outcome == Outcome::WrongPlan || !collector.fatal.empty() || (start && order->hasEarlyError()))
      return;
    outcome = Outcome::Used;
    if (start)
      start->headers.endParse(getCompilerInstance(), *watcher);
    Sema &sema = getCompilerInstance().getSema();
    // Clang has let go of the scope, but an instance may need a builtin declared there.
    sema.TUScope = sema.getCurScope();
    ParsedUnit unit{sema.Context,          sema,
                    collector.errors,      watcher->missing,
                    watcher->disabled,     watcher->userFiles,
                    watcher->foundFolders, job.commandLine};
    llvm::append_range(inputs.lookups, watcher->lookups);
    if (job.readsOpenMp)
      lowerOpenMp(unit);
    redirectAlgorithms(unit);
    use(unit);
  }

  const HeadStart *start;
  const Job &job;
  Inputs &inputs;
  ErrorCollector &collector;
  llvm::function_ref<void(ParsedUnit &)> use;
  Outcome &outcome;
  IncludeWatcher *watcher = nullptr;
  IncludeOrder *order = nullptr;
};

} // namespace

PreamblePlan makePlan(const Job &job, Inputs &inputs) {
  PreamblePlan plan;
  IgnoringDiagConsumer quiet;
  invoke(commandFor(job), &inputs, std::make_unique<PlanAction>(job, plan), quiet);
  return plan;
}

Ending parseFrom(const HeadStart *start, const Job &job, Inputs &inputs, llvm::function_ref<void(ParsedUnit &)> use) {
  std::vector<std::string> command = commandFor(job);
  const IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk = start ? start->headers.attach(command) : &inputs;
  ErrorCollector collector;
  Ending ending;
  invoke(command, disk, std::make_unique<ParseAction>(start, job, inputs, collector, use, ending.outcome), collector);
  ending.fatal = collector.fatal;
  return ending;
}

} // namespace warplint
