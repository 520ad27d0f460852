#include "driver/adoption/Baseline.h"
#include "driver/commands/Calibrate.h"
#include "driver/commands/Compare.h"
#include "driver/commands/FixCheck.h"
#include "driver/commands/Lint.h"
#include "driver/commands/Proven.h"
#include "driver/commands/Record.h"
#include "driver/commands/Validate.h"
#include "driver/editor/Server.h"
#include "driver/output/ComparisonOutput.h"
#include "driver/output/Manual.h"
#include "driver/output/Output.h"
#include "driver/output/Report.h"
#include "driver/output/Table.h"
#include "driver/project/Paths.h"
#include "driver/rewrite/Rewrite.h"
#include "driver/tune/Tune.h"
#include "driver/unit/Interrupt.h"
#include "driver/unit/Worker.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

enum ExitStatus : uint8_t { Clean, Warnings, CouldNotRun };
using Command = Options::Command;

template <typename Result> auto orExit(Result result) {
  return llvm::ExitOnError("warplint: error: ", CouldNotRun)(std::move(result));
}

Summary summaryOf(const Options &options) {
  return orExit(options.command == Command::Merge ? mergeShards(options.paths)
                : options.judge.empty()           ? lint(options)
                                                  : judgeValidation(options.judge));
}

void keepNew(const Options &options, Summary &summary) {
  if (!options.baseline.empty())
    orExit(applyBaseline(summary, options.baseline));
}

/// One fix may uncover another, and a kernel's second fix must be tried on top of its first. So the edited text is
/// linted again until nothing is left, and only then written.
void rewrite(const Options &options, Summary &summary) {
  constexpr unsigned kMostRounds = 32;
  const bool isValidated = options.command == Command::Validate;
  if (isValidated)
    keepProvenFixes(summary);
  Rewrite text;
  Summary latest = summary;
  FixCheck check(options);
  FixRound round = orExit(check.roundOf(latest.findings, text));
  size_t fixed = 0;
  for (unsigned rounds = 1; !round.cured.empty(); ++rounds) {
    orExit(text.add(round.edits));
    fixed += round.cured.size();
    if (options.command != Command::Lint || rounds == kMostRounds)
      break;
    Options edited = options;
    edited.overlays = orExit(text.overlays());
    latest = summaryOf(edited);
    keepNew(options, latest);
    round = orExit(check.roundOf(latest.findings, text));
  }
  if (options.fixes)
    orExit(text.apply());
  else
    text.print(llvm::outs());
  llvm::outs().flush();
  if (isValidated)
    writeGains(summary, round, llvm::errs());
  llvm::errs() << "warplint: " << fixed << (options.fixes ? " fixed" : " can be fixed");
  if (round.unsafeLeft > 0)
    llvm::errs() << ", and " << round.unsafeLeft << " more with --unsafe-fixes";
  if (round.waiting > 0)
    llvm::errs() << "; " << round.waiting << " more must be tried on top of these, in another run";
  llvm::errs() << '\n';
  if (options.fixes) {
    summary = std::move(latest);
    summary.remove([&](const Finding &finding) { return round.cured.contains(finding.fingerprint); });
  }
  llvm::append_range(summary.advice, llvm::make_second_range(check.refused));
  for (const std::string &file : round.readOnly)
    summary.advice.push_back({{file}, "the file or its folder is read-only, so it is not fixed"});
}

/// Does what the command does with the findings. Returns whether its exit status should say if there are warnings.
bool deliver(const Options &options, Summary &summary) {
  if (!options.plan.empty()) {
    const size_t cases = orExit(planValidation(summary, options.program, options.plan));
    llvm::errs() << "warplint: planned " << cases << " of " << summary.findings.size() << "; run "
                 << joinPath(options.plan, "run.sh") << " on a GPU host, then `warplint validate --judge`\n";
    return false;
  }
  if (!options.newBaseline.empty()) {
    CheckSelection checks;
    orExit(checks.apply(options.checks));
    if (const size_t gone = orExit(writeBaseline(summary, checks.enabled, options.newBaseline)))
      llvm::errs() << "warplint: " << gone << " of the baseline's entries are no longer found, and were removed\n";
    return false;
  }
  if (options.command == Command::Trace) {
    if (summary.traces.empty()) {
      writeStatus(summary, llvm::errs(), options.verbose);
      orExit(llvm::createStringError("no kernel that was analysed matches '" + options.kernel + "'"));
    }
    llvm::outs() << llvm::join(llvm::map_range(llvm::to_vector(llvm::split(summary.traces, '\n')), printable), "\n");
    return false;
  }
  if (options.command == Command::Report) {
    orExit(writeReport(options.format, summary, llvm::outs()));
    return false;
  }
  if (options.command == Command::Validate && options.judge.empty())
    summary = orExit(validateHere(summary, options.program));
  if (options.fixes || options.showsDiff)
    rewrite(options, summary);
  if (options.showsDiff)
    return true;
  if (options.format != Format::Text) {
    writeFindings(options.format, summary, llvm::outs());
    return true;
  }
  constexpr unsigned kScreenfuls = 20;
  const bool isShort = llvm::outs().is_displayed() || interruptSignal() != 0;
  llvm::append_range(summary.advice,
                     writeCauses(summary,
                                 {options.mostFindings.value_or(isShort ? kScreenfuls : 0), options.listsAllPlaces},
                                 llvm::outs()));
  if (options.editSearch() == EditSearch::None && summary.warnings > 0)
    summary.advice.push_back({{"warplint"}, "`--diff --unsafe-fixes` looks for edits, and shows them"});
  return true;
}

ExitStatus runComparison(const Options &options) {
  const ComparisonSummary summary = orExit(compare(options));
  writeComparisons(options.format, summary, llvm::outs());
  llvm::outs().flush();
  writeComparisonStatus(summary, llvm::errs());
  return !summary.failures.empty()                                             ? CouldNotRun
         : llvm::all_of(summary.comparisons, std::mem_fn(&Comparison::passes)) ? Clean
                                                                               : Warnings;
}

ExitStatus run(const Options &options) {
  if (options.command == Command::Explain || options.command == Command::Completion) {
    orExit(options.command == Command::Explain ? explain(options.paths, llvm::outs())
                                               : writeCompletion(llvm::join(options.paths, " "), llvm::outs()));
    return Clean;
  }
  if (options.command == Command::Calibrate || options.command == Command::Tune) {
    orExit(options.command == Command::Tune ? tune(options) : calibrate(options));
    return Clean;
  }
  for (llvm::raw_fd_ostream *stream : {&llvm::outs(), &llvm::errs()})
    stream->enable_colors(options.colour.value_or(stream->has_colors() && !std::getenv("NO_COLOR")));
  if (options.command == Command::Compare)
    return runComparison(options);
  // What has been found is worth showing, where nothing is to be written on the strength of it.
  if (options.command == Command::Lint && !options.fixes && !options.showsDiff && options.newBaseline.empty() &&
      options.since.empty())
    noteInterrupts();
  Summary summary = summaryOf(options);
  if (const size_t cut = std::erase_if(summary.failures, [&](const Failure &failure) {
        return failure.reason == kInterrupted && options.format == Format::Text;
      }))
    summary.failures.push_back({"warplint", llvm::formatv("interrupted, with {0} of the files not analysed", cut)});
  const bool failed = summary.hasFailed();
  keepNew(options, summary);
  const bool judges = deliver(options, summary);
  llvm::outs().flush();
  writeStatus(summary, llvm::errs(), options.verbose);
  // A later round of fixes has failures of its own.
  return failed || !summary.failures.empty() ? CouldNotRun : judges && summary.warnings > 0 ? Warnings : Clean;
}

} // namespace
} // namespace warplint

int main(int argc, const char **argv) {
  using namespace warplint;
  const llvm::ArrayRef<const char *> arguments(argv, argc);
  if (argc == 3 && argv[1] == kWorkerFlag)
    return workerMain(argv[2]);
  if (argc > 1 && argv[1] == llvm::StringRef("clangd"))
    orExit(serve(orExit(parseOptions(arguments.take_front())), arguments.drop_front(2)));
  const Options options = orExit(parseOptions(arguments));
  if (options.command == Command::Record)
    return orExit(record(options));
  const ExitStatus status = run(options);
  llvm::outs().flush();
  endIfInterrupted();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    orExit(llvm::createStringError("cannot write the results: " + error.message()));
  }
  return status;
}
