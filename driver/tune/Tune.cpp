#include "driver/tune/Tune.h"

#include "checks/launch/Symbols.h"
#include "driver/commands/CaptureFolder.h"
#include "driver/commands/Lint.h"
#include "driver/commands/Recorder.h"
#include "driver/commands/Toolkit.h"
#include "driver/project/Paths.h"
#include "driver/tune/Heats.h"
#include "driver/tune/HostRound.h"
#include "driver/tune/Rebuilds.h"
#include "driver/unit/Interrupt.h"
#include "driver/unit/Worker.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

namespace warplint {
namespace {

/// The run that a round starts from.
struct Start {
  Session::Outcome run;
  /// With its captures, and without.
  std::string launchFile, plainFile;
};

/// The hashes make the times count. They need no capture, on which the model would take long.
llvm::Error writeWithHashes(const Start &start, Options options) {
  std::vector<RecordedLaunch> launches = start.run.launches;
  for (RecordedLaunch &launch : launches)
    launch.capture.clear();
  options.command = Options::Command::Record;
  if (llvm::Error error = writeLaunches(launches, start.plainFile, options))
    return error;
  for (const auto [launch, captured] : llvm::zip(launches, start.run.launches))
    launch.capture = captured.capture;
  return writeText(start.launchFile, llvm::join(llvm::map_range(launches, toLine), ""));
}

/// Null if it is in none of the files.
const KernelResult *resultFor(const KernelName &name, llvm::ArrayRef<KernelResult> results) {
  std::vector<const KernelResult *> namesakes;
  for (const KernelResult &result : results)
    for (const Fitness &row : result.instances)
      if (const KernelName own(row.symbol); own == name)
        return &result;
      else if (own.qualified == name.qualified && !llvm::is_contained(namesakes, &result))
        namesakes.push_back(&result);
  return namesakes.size() == 1 ? namesakes.front() : nullptr;
}

/// Gives the recorded kernels, each with its candidates or the reason why it has none.
llvm::Expected<std::vector<TunedKernel>> search(const Start &start, Session &session, Session::Seconds reserve) {
  Workers workers;
  Options options = session.optionsFor(workers, reserve);
  options.launches = start.launchFile;
  llvm::Expected<Summary> summary = lint(options);
  if (!summary)
    return summary.takeError();
  for (const Failure &failure :
       llvm::ArrayRef(summary->failures).take_front(interruptSignal() == 0 && session.left() > reserve ? SIZE_MAX : 0))
    session.say(failure.file + " was not analysed: " + failure.reason);

  std::map<std::pair<std::string, const KernelResult *>, TunedKernel> found;
  for (const RecordedLaunch &launch : start.run.launches) {
    const KernelName name(launch.kernel);
    TunedKernel &kernel = found[{name.qualified, resultFor(name, summary->recorded)}];
    if (!llvm::is_contained(kernel.instances, name))
      kernel.instances.push_back(name);
    kernel.after = kernel.before += launch.tally.totalMicroseconds();
  }
  std::vector<TunedKernel> kernels;
  for (auto &[key, own] : found) {
    const auto &[name, source] = key;
    TunedKernel &kernel = kernels.emplace_back(std::move(own));
    kernel.name = name;
    if (source) {
      std::tie(kernel.place, kernel.candidates, kernel.reason) =
          std::tie(source->place, source->candidates, source->whyNoCandidate);
      kernel.place.file = relativePath(kernel.place.file, canonicalPath("."));
    }
    const auto gap = llvm::find_if(
        summary->incomplete, [&](const KernelResult &result) { return result.name == name && !result.gap.empty(); });
    if (kernel.reason.empty())
      kernel.reason = gap != summary->incomplete.end() ? gap->gap.message
                      : session.left() <= reserve      ? "the budget ended before it was searched"
                                                       : "it is in none of the files";
  }
  llvm::sort(kernels, [](const TunedKernel &a, const TunedKernel &b) {
    return std::tie(a.before, b.name) > std::tie(b.before, a.name);
  });
  return kernels;
}

llvm::Expected<Start> buildAndRecord(Session &session) {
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

  session.round = built.time + first->time + checked.time;
  Start start{std::move(*first), launchFile, joinPath(session.folder, "plain.jsonl")};
  Workers workers;
  if (llvm::Error error = writeWithHashes(start, session.optionsFor(workers, session.round + start.run.time)))
    return error;
  return start;
}

/// A round gives each kernel one edit. `earlier` is null for the first.
llvm::Expected<Ledger> runRound(llvm::Expected<Start> start, const Ledger *earlier, Session &session,
                                Sources &sources) {
  if (!start)
    return start.takeError();
  const Session::Outcome &first = start->run;
  const Session::Seconds reserve = session.round + first.time;
  Ledger ledger{.wallBefore = first.time.count(), .wallAfter = first.time.count(), .gpu = first.launches.front().gpu};
  session.say("looking for edits");
  if (llvm::Error error = search(*start, session, reserve).moveInto(ledger.kernels))
    return error;
  for (TunedKernel &kernel : ledger.kernels)
    if (earlier && llvm::none_of(earlier->kernels, [&](const TunedKernel &own) {
          return own.awaitsRound && own.has(kernel.instances.front());
        }))
      kernel.candidates.clear();
  if (llvm::Error error = timeCandidates(ledger.kernels, first.launches.front().arch, session, reserve))
    return error;
  ledger.timingSeconds = std::exchange(session.timing, {}).count();
  if (llvm::Error error = applyWinners(ledger, first, session, sources))
    return error;
  return ledger;
}

/// A round takes two more runs of the program, so the kernels that await one must still matter together.
bool deservesRound(const Ledger &ledger) {
  constexpr double kLeastShare = 0.1;
  double awaiting = 0, whole = 0;
  for (const TunedKernel &kernel : ledger.kernels) {
    whole += kernel.after;
    awaiting += kernel.awaitsRound ? kernel.after : 0;
  }
  return awaiting > kLeastShare * whole;
}

llvm::Expected<Ledger> tuneIn(Session &session) {
  // Each round has texts of its own to go back to, and the last goes back first.
  constexpr size_t kMostRounds = 4;
  std::array<Sources, kMostRounds + 1> sources;
  Session::Seconds leftBefore = session.left();
  llvm::Expected<Start> start = buildAndRecord(session);
  // Host code comes first, since kernels that have been edited apart can no longer be fused.
  llvm::Expected<HostRound> host =
      start ? HostRound::run(start->run, start->plainFile, session, sources[0]) : start.takeError();
  if (!host)
    return host.takeError();
  llvm::Expected<Ledger> ledger =
      runRound(sources[0].areEdited() ? buildAndRecord(session) : std::move(*start), nullptr, session, sources[1]);
  if (!ledger)
    return ledger;
  Ledger last = *ledger;
  for (size_t round = 1; round < kMostRounds && interruptSignal() == 0; ++round) {
    const Session::Seconds lastRound = leftBefore - session.left();
    if (!sources[round].areEdited() || 2 * lastRound >= session.left() || !deservesRound(last))
      break;
    leftBefore = session.left();
    session.say("trying more edits on top of those");
    if (llvm::Error error = runRound(buildAndRecord(session), &last, session, sources[round + 1]).moveInto(last))
      return error;
    ledger->add(last);
  }
  host->addTo(*ledger);
  if (interruptSignal() != 0)
    return llvm::createStringError("interrupted");
  llvm::for_each(sources, std::mem_fn(&Sources::keep));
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
  if (interruptSignal() != 0 && !ledger) {
    llvm::consumeError(ledger.takeError());
    session.say("interrupted; the sources are as they were, and the program may need to be built again");
    return llvm::Error::success();
  }
  if (ledger)
    writeLedger(*ledger, options.format == Format::Json, llvm::outs());
  return ledger.takeError();
}

} // namespace warplint
