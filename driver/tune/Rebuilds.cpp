#include "driver/tune/Rebuilds.h"

#include "driver/rewrite/Rewrite.h"
#include "driver/unit/Interrupt.h"

#include <deque>

namespace warplint {
namespace {

using namespace std::chrono_literals;
using Kernels = std::vector<TunedKernel *>;

double totalOf(const Session::Outcome &run) {
  return llvm::sum_of(
      llvm::map_range(run.launches, [](const RecordedLaunch &launch) { return launch.tally.totalMicroseconds(); }),
      0.0);
}

class Rebuilds {
public:
  Rebuilds(Ledger &ledger, Session &session, Sources &sources) : ledger(ledger), session(session), sources(sources) {}

  llvm::Error run(const Session::Outcome &first) {
    for (TunedKernel &kernel : ledger.kernels)
      if (llvm::Error error = enter(kernel))
        return error;
    if (llvm::Error error = interruptSignal() == 0 ? takeBaseline(first) : llvm::Error::success())
      return error;
    for (bool isFirst = true; !pending.empty() && interruptSignal() == 0 && (isFirst || session.left() > 2 * round);
         isFirst = false)
      if (llvm::Error error = tryNext())
        return error;
    if (interruptSignal() != 0)
      return llvm::Error::success();
    for (TunedKernel *kernel : pending)
      kernel->reason = "the budget ended before its edit was tried in the program";
    if (!isBuiltAsKept) {
      session.say("building the program with the edits that stay");
      if (llvm::Error error = write(kept))
        return error;
      if (const Session::Outcome built = session.run(session.options.build); !built.failure.empty())
        return llvm::createStringError("the last build failed: " + built.describe());
    }
    for (TunedKernel *kernel : kept) {
      kernel->edits.push_back(kernel->winners.front().fix.description);
      kernel->awaitsRound = true;
    }
    return llvm::Error::success();
  }

private:
  llvm::Error enter(TunedKernel &kernel) {
    for (const Winner &winner : kernel.winners)
      for (const Edit &edit : winner.fix.edits) {
        if (isReadOnly(edit.place.file)) {
          kernel.reason = edit.place.file + " is read-only";
          return llvm::Error::success();
        }
        if (llvm::Error error = sources.add(edit.place.file))
          return error;
      }
    if (!kernel.winners.empty())
      pending.push_back(&kernel);
    return llvm::Error::success();
  }

  llvm::Error takeBaseline(const Session::Outcome &first) {
    if (llvm::Error error = timeOriginal(first, session))
      return error;
    baseline = *session.latest;
    for (TunedKernel &kernel : ledger.kernels)
      kernel.before = kernel.after = kernel.timeIn(baseline.launches);
    ledger.wallBefore = ledger.wallAfter = baseline.time.count();
    longestWall = std::max(first.time, baseline.time);
    return llvm::Error::success();
  }

  static std::vector<Edit> editsOf(const Kernels &kernels) {
    std::vector<Edit> edits;
    // Two edits may add the same helper.
    for (const TunedKernel *kernel : kernels)
      llvm::copy_if(kernel->winners.front().fix.edits, std::back_inserter(edits),
                    [&](const Edit &edit) { return !llvm::is_contained(edits, edit); });
    return edits;
  }

  llvm::Error write(const Kernels &kernels) {
    std::set<std::string> units;
    for (const TunedKernel *kernel : kernels)
      units.insert(kernel->winners.front().unit);
    return sources.write(editsOf(kernels), units);
  }

  /// Its next winner gets a turn.
  void reject(TunedKernel &kernel, const std::string &why) {
    kernel.reason = "undone, since " + why + ": " + kernel.winners.front().action;
    session.say("`" + kernel.name + "`: " + kernel.reason);
    kernel.winners.erase(kernel.winners.begin());
    if (!kernel.winners.empty())
      pending.push_back(&kernel);
  }

  /// Whether its edit was made for a text, or a kernel, that the others change, or would add a helper of theirs again.
  bool clashes(TunedKernel *kernel, Kernels others) const {
    const Fix &fix = kernel->winners.front().fix;
    const bool isShared = llvm::any_of(others, [&](const TunedKernel *other) {
      const Fix &own = other->winners.front().fix;
      const auto meet = [](const auto &a, const auto &b) { return std::ranges::find_first_of(a, b) != a.end(); };
      return (own.edits != fix.edits && meet(fix.kernels, own.kernels)) ||
             (meet(fix.helpers, own.helpers) && !meet(fix.edits, own.edits));
    });
    others.push_back(kernel);
    return isShared || !sources.accept(editsOf(others));
  }

  /// Takes from the queue what can be tried on top of the edits that are kept.
  Kernels nextBatch() {
    Kernels batch;
    for (TunedKernel *next : std::exchange(pending, {})) {
      next->awaitsRound = clashes(next, kept);
      if (next->awaitsRound)
        next->reason = "its edit must be tried on top of another, in another run";
      else if (batch.empty() || (areTriedTogether && !clashes(next, batch)))
        batch.push_back(next);
      else
        pending.push_back(next);
    }
    return batch;
  }

  /// Empty if the edited program is sound.
  llvm::Expected<std::string> faultOf(const Kernels &all, Session::Outcome &run) {
    isBuiltAsKept = false;
    if (llvm::Error error = write(all))
      return error;
    if (!session.run(session.options.build).failure.empty())
      return "the build failed";
    const Session::Seconds limit = 3 * longestWall + 10s;
    if (llvm::Error error = session.record(limit).moveInto(run))
      return error;
    if (!run.failure.empty())
      return "the program failed (" + run.failure + ")";
    if (const std::string difference = session.printout ? session.printout->differenceFrom(run.output) : "";
        !difference.empty())
      return "the program printed " + difference;
    if (!session.options.check.empty() &&
        !session.runOnGpu(session.options.check, std::max(session.left(), 3 * round)).failure.empty())
      return "the check failed";
    // A wall time is noisy, and a kernel's own time is judged apart.
    constexpr double kSlower = 1.05, kSlowerWall = 1.25;
    return totalOf(run) > kSlower * totalOf(baseline) || run.time > kSlowerWall * longestWall + 1s
               ? "the program was slower"
               : "";
  }

  llvm::Error tryNext() {
    constexpr double kLeastGain = 1.02;
    const Kernels batch = nextBatch();
    if (batch.empty())
      return llvm::Error::success();
    Kernels all = kept;
    llvm::append_range(all, batch);
    session.say(
        llvm::formatv("building and running the program with {0} edit{1}", all.size(), all.size() == 1 ? "" : "s"));
    Session::Outcome run;
    llvm::Expected<std::string> fault = faultOf(all, run);
    if (!fault || interruptSignal() != 0)
      return fault.takeError();

    const auto isFaster = [&](const TunedKernel *kernel) {
      const double time = kernel->timeIn(run.launches);
      return time > 0 && kLeastGain * time < kernel->before;
    };
    if (fault->empty() && llvm::all_of(batch, isFaster)) {
      kept = all;
      isBuiltAsKept = true;
      for (TunedKernel &kernel : ledger.kernels)
        kernel.after = kernel.timeIn(run.launches);
      ledger.wallAfter = run.time.count();
      session.latest = run;
      return llvm::Error::success();
    }
    // Which of several edits broke it shows only when they are tried one at a time.
    areTriedTogether &= fault->empty();
    for (TunedKernel *kernel : llvm::reverse(batch))
      if (fault->empty() ? !isFaster(kernel) : batch.size() == 1)
        reject(*kernel, fault->empty() ? "it was no faster in the program" : *fault);
      else
        pending.push_front(kernel);
    return llvm::Error::success();
  }

  Ledger &ledger;
  Session &session;
  const Session::Seconds round = session.round;
  Sources &sources;
  Session::Outcome baseline;
  Session::Seconds longestWall{};
  std::deque<TunedKernel *> pending;
  Kernels kept;
  bool areTriedTogether = true, isBuiltAsKept = true;
};

} // namespace

llvm::Error timeOriginal(const Session::Outcome &first, Session &session) {
  if (session.latest)
    return llvm::Error::success();
  session.say("timing the program as it is");
  if (llvm::Error error = session.record(Session::Seconds::max()).moveInto(session.latest))
    return error;
  if (!session.latest->failure.empty())
    return llvm::createStringError("the program failed when it was run again: " + session.latest->describe());
  // Every round is held to the original, so that small differences cannot add up.
  if (session.options.check.empty())
    session.printout.emplace(first.output, session.latest->output);
  return llvm::Error::success();
}

llvm::Error applyWinners(Ledger &ledger, const Session::Outcome &first, Session &session, Sources &sources) {
  return Rebuilds(ledger, session, sources).run(first);
}

} // namespace warplint
