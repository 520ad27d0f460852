#include "driver/unit/Parser.h"

#include "driver/openmp/Pragmas.h"
#include "driver/project/Paths.h"
#include "driver/project/Repository.h"
#include "driver/unit/Algorithms.h"
#include "driver/unit/Command.h"
#include "driver/unit/Instances.h"
#include "driver/unit/LazyBodies.h"
#include "driver/unit/Preamble.h"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

class ErrorCollector : public DiagnosticConsumer {
public:
  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    // These are raised after the code is built, and leave it whole.
    constexpr auto kHarmless = std::to_array<unsigned>(
        {diag::err_ref_bad_target, diag::err_asm_invalid_input_constraint, diag::err_asm_invalid_output_constraint,
         diag::err_asm_invalid_escape, diag::err_undefined_internal_type});
    if (level < DiagnosticsEngine::Error || llvm::is_contained(kHarmless, diagnostic.getID()))
      return;
    llvm::SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    errors.add({diagnostic.getLocation(), message.str().str()});
    if (fatal.empty() && (level == DiagnosticsEngine::Fatal || diagnostic.getLocation().isInvalid()))
      fatal = message.str();
  }

  ParseErrors errors;
  std::string fatal;
};

/// The header of warplint's that takes the place of a library's; empty if there is none.
StringRef standInFor(StringRef name) {
  constexpr auto kStandIns = std::to_array<std::pair<StringRef, StringRef>>({{"torch/", "pytorch.h"},
                                                                             {"ATen/", "pytorch.h"},
                                                                             {"c10/", "pytorch.h"},
                                                                             {"THC/", "pytorch.h"},
                                                                             {"pybind11/", "pytorch.h"},
                                                                             {"Kokkos_", "Kokkos_Core.hpp"},
                                                                             {"sycl/", "sycl/sycl.hpp"},
                                                                             {"CL/sycl", "sycl/sycl.hpp"}});
  const auto *found = llvm::find_if(kStandIns, [&](const auto &known) { return name.starts_with(known.first); });
  return found == kStandIns.end() ? "" : found->second;
}

class IncludeWatcher : public PPCallbacks {
public:
  IncludeWatcher(Preprocessor &preprocessor, const Job &job) : preprocessor(preprocessor), job(job) {}

  bool FileNotFound(StringRef) override { return true; }

  void InclusionDirective(SourceLocation here, const Token &, StringRef name, bool, CharSourceRange spelling,
                          OptionalFileEntryRef file, StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    SourceManager &sources = preprocessor.getSourceManager();
    if (file || sources.isInSystemHeader(here))
      return;
    if (!repository)
      repository.emplace(job.repository);
    const StringRef includer = sources.getFilename(here);
    const std::string from = includer.empty() ? job.file : canonicalPath(includer);
    std::optional<std::string> found = repository->findHeader(name, from);
    lookups.push_back({name.str(), from, found.value_or("")});
    // Only PyTorch's own tree can be read in place of its stand-in.
    const StringRef standIn = standInFor(name);
    if (found && !standIn.empty() && (standIn != "pytorch.h" || StringRef(*found).contains("-packages/")))
      found.reset();
    std::string directive = found ? "#include \"" + *found + "\"\n" : "";
    if (StringRef folder = found ? StringRef(*found) : "";
        folder.consume_back(name.ltrim("./")) && !llvm::is_contained(foundFolders, folder.drop_back()))
      foundFolders.push_back(folder.drop_back().str());
    if (!found) {
      if (!standIn.empty())
        directive = "#include <" + standIn.str() + ">\n";
      missing.push_back({name.str(), {here, spelling.getEnd()}, !directive.empty()});
    }
    // Going through a directive of our own keeps `#pragma once` and the include stack right.
    if (!directive.empty())
      preprocessor.EnterSourceFile(
          sources.createFileID(llvm::MemoryBuffer::getMemBufferCopy(directive, "<found header>"), SrcMgr::C_User, 0, 0,
                               here),
          nullptr, here);
  }

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind kind, FileID,
                        SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && kind == SrcMgr::C_User &&
        preprocessor.getSourceManager().getFileEntryRefForID(file))
      userFiles.push_back(file);
  }

  void SourceRangeSkipped(SourceRange range, SourceLocation) override {
    if (!preprocessor.getSourceManager().isInSystemHeader(range.getBegin()))
      disabled.push_back(range);
  }

  /// Looks at the repository afresh. Fails if a header would now be found elsewhere.
  bool renew() {
    repository.reset();
    return lookups.empty() || stillHold(lookups, repository.emplace(job.repository));
  }

  std::vector<MissingHeader> missing;
  std::vector<std::string> foundFolders;
  std::vector<SourceRange> disabled;
  std::vector<FileID> userFiles;
  std::vector<Lookup> lookups;

private:
  Preprocessor &preprocessor;
  const Job &job;
  std::optional<Repository> repository;
};

template <typename Watcher, typename... Arguments>
Watcher *watch(Preprocessor &preprocessor, const Arguments &...arguments) {
  auto watcher = std::make_unique<Watcher>(preprocessor, arguments...);
  Watcher *kept = watcher.get();
  preprocessor.addPPCallbacks(std::move(watcher));
  return kept;
}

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

  ParseAction(const Job &job, Checkpoint *checkpoint, ErrorCollector &collector, Finish finish)
      : job(job), checkpoint(checkpoint), collector(collector), finish(finish) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef) override {
    // The process is about to end.
    compiler.getFrontendOpts().DisableFree = true;
    return withLazyBodies(compiler, std::make_unique<UnitEnd>([this](Sema &sema) {
                            ParsedUnit unit{sema,
                                            collector.errors,
                                            watcher->missing,
                                            watcher->disabled,
                                            watcher->userFiles,
                                            watcher->foundFolders,
                                            watcher->lookups};
                            if (!collector.fatal.empty())
                              return;
                            redirectAlgorithms(sema);
                            finish(unit, *order);
                          }));
  }

  void ExecuteAction() override {
    watcher = watch<IncludeWatcher>(getCompilerInstance().getPreprocessor(), job);
    order = watch<IncludeOrder>(getCompilerInstance().getPreprocessor());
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
  const Job &job;
  Checkpoint *checkpoint;
  ErrorCollector &collector;
  Finish finish;
  IncludeWatcher *watcher = nullptr;
  const IncludeOrder *order = nullptr;
};

void run(const std::vector<std::string> &command, IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
         std::unique_ptr<FrontendAction> action, ErrorCollector &collector) {
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), std::move(disk));
  tooling::ToolInvocation invocation(command, std::move(action), files.get());
  invocation.setDiagnosticConsumer(&collector);
  invocation.run();
}

/// Returns false, and does not call `use`, if the plan does not hold.
bool parseByPlan(const Job &job, const Plan &plan, Inputs &inputs, Checkpoint *checkpoint,
                 llvm::function_ref<void(ParsedUnit &)> use) {
  const std::optional<Preamble> preamble = Preamble::obtain(job, plan.includes, inputs);
  std::vector<std::string> command = commandFor(job);
  const IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk = preamble ? preamble->attach(command, inputs) : &inputs;
  bool holds = false;
  const auto finish = [&](ParsedUnit &unit, const IncludeOrder &order) {
    holds = order.signature() == plan.signature;
    if (holds)
      use(unit);
  };
  ErrorCollector collector;
  run(command, disk, std::make_unique<ParseAction>(job, checkpoint, collector, finish), collector);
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
  run(commandFor(job), &inputs, std::make_unique<PlanAction>(job, plan), collector);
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
    run(commandFor(job), &inputs, std::make_unique<ParseAction>(job, checkpoint, collector, finish), collector);
  return used ? llvm::Error::success() : llvm::createStringError("Clang stopped: " + collector.fatal);
}

} // namespace warplint
