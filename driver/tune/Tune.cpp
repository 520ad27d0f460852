#include "driver/tune/Tune.h"

#include "checks/launch/Symbols.h"
#include "driver/commands/CaptureFolder.h"
#include "driver/commands/Lint.h"
#include "driver/commands/Recorder.h"
#include "driver/commands/Toolkit.h"
#include "driver/project/Paths.h"
#include "driver/tune/Heats.h"
#include "driver/tune/Rebuilds.h"
#include "driver/unit/Interrupt.h"
#include "driver/unit/Worker.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

namespace warplint {
namespace {

/// Gives the recorded kernels, each with its candidates or the reason why it has none.
llvm::Expected<std::vector<TunedKernel>> search(std::vector<RecordedLaunch> launches, const std::string &launchFile,
                                                Session &session, Session::Seconds reserve) {
  Workers workers;
  workers.deadline =
      Session::Clock::now() + std::chrono::duration_cast<Session::Clock::duration>(session.left() - reserve);
  Options options = session.options;
  options.workers = &workers;
  options.command = Options::Command::Record;
  if (llvm::Error error = writeLaunches(launches, launchFile, options))
    return error;
  options.command = Options::Command::Tune;
  options.launches = launchFile;
  llvm::Expected<Summary> summary = lint(options);
  if (!summary)
    return summary.takeError();
  for (const Failure &failure :
       llvm::ArrayRef(summary->failures).take_front(interruptSignal() == 0 && session.left() > reserve ? SIZE_MAX : 0))
    session.say(failure.file + " was not analysed: " + failure.reason);

  std::vector<TunedKernel> kernels;
  const std::map<std::string, double> times = timesOf(launches);
  for (const auto &[name, microseconds] : times) {
    TunedKernel &kernel =
        kernels.emplace_back(TunedKernel{.name = name, .before = microseconds, .after = microseconds});
    for (const KernelResult &result : summary->recorded)
      if (llvm::any_of(result.instances,
                       [&](const Fitness &row) { return KernelName(row.symbol).qualified == name; }) &&
          kernel.candidates.empty()) {
        std::tie(kernel.place, kernel.candidates, kernel.reason) =
            std::tie(result.place, result.candidates, result.whyNoCandidate);
        kernel.place.file = relativePath(kernel.place.file, canonicalPath("."));
      }
    const auto gap = llvm::find_if(
        summary->incomplete, [&](const KernelResult &result) { return result.name == name && !result.gap.empty(); });
    if (kernel.reason.empty())
      kernel.reason = microseconds < kLeastTunedShare * summary->recordedMicroseconds
                          ? llvm::formatv("under {0:p0} of the time", kLeastTunedShare).str()
                      : gap != summary->incomplete.end() ? gap->gap.message
                      : session.left() <= reserve        ? "the budget ended before it was searched"
                                                         : "it is in none of the files";
  }
  llvm::sort(kernels, [](const TunedKernel &a, const TunedKernel &b) {
    return std::tie(a.before, b.name) > std::tie(b.before, a.name);
  });
  return kernels;
}

llvm::Expected<Ledger> tuneIn(Session &session) {
  const Options &options = session.options;
  session.say("building the program");
  const Session::Outcome built = session.run(options.build);
  if (!built.failure.empty())
    return llvm::createStringError("the build failed before any edit: " + built.describe());
  const Session::Outcome checked =
      options.check.empty() ? Session::Outcome() : session.runOnGpu(options.check, session.left());
  if (!checked.failure.empty())
    return llvm::createStringError("the check fails before any edit: " + checked.describe());

  session.say("recording it");
  const std::string launchFile = joinPath(session.folder, "launches.jsonl");
  llvm::Expected<std::string> captures = startCaptures(launchFile);
  llvm::Expected<Session::Outcome> first = captures ? session.record(session.left(), *captures) : captures.takeError();
  if (!first)
    return first.takeError();
  if (!first->failure.empty())
    return llvm::createStringError(session.left().count() <= 0
                                       ? "the program takes longer than the --budget; give it a smaller input"
                                       : "the program failed before any edit: " + first->describe());
  if (first->launches.empty())
    return llvm::createStringError("the program launched no kernel");
  if (llvm::Error error = keepCaptures(*captures, launchFile, first->launches))
    return error;

  const Session::Seconds round = built.time + first->time + checked.time, reserve = round + first->time;
  Ledger ledger{
      .wallBefore = first->time.count(), .wallAfter = first->time.count(), .gpu = first->launches.front().gpu};
  session.say("looking for edits");
  if (llvm::Error error = search(first->launches, launchFile, session, reserve).moveInto(ledger.kernels))
    return error;
  if (llvm::Error error = timeCandidates(ledger.kernels, first->launches.front().arch, session, reserve))
    return error;
  ledger.timingSeconds = session.timing.count();
  if (llvm::Error error = applyWinners(ledger, *first, round, session))
    return error;
  return ledger;
}

} // namespace

llvm::Error tune(const Options &options) {
  if (llvm::Error error = requireGpu("tune"))
    return error;
  if (llvm::Error error = findNvcc(options.toolkit, "tune").takeError())
    return error;
  noteInterrupts();
  llvm::SmallString<128> folder;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("warplint-tune", folder))
    return llvm::createStringError("cannot make a temporary folder: " + error.message());
  const llvm::scope_exit remover([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  Session session(options, canonicalPath(folder));
  llvm::Expected<Ledger> ledger = tuneIn(session);
  if (interruptSignal() != 0 && (!ledger || llvm::none_of(ledger->kernels, std::mem_fn(&TunedKernel::isEdited)))) {
    llvm::consumeError(ledger.takeError());
    session.say("interrupted; the sources are as they were, and the program may need to be built again");
    return llvm::Error::success();
  }
  if (ledger)
    writeLedger(*ledger, options.format == Format::Json, llvm::outs());
  return ledger.takeError();
}

} // namespace warplint
