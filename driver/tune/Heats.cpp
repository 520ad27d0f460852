#include "driver/tune/Heats.h"

#include "driver/commands/Toolkit.h"
#include "driver/commands/Validate.h"
#include "driver/project/Paths.h"
#include "validation/Judge.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

namespace warplint {
namespace {

/// Less than this is within what a rebuild or another day changes.
constexpr double kLeastGain = 1.06;
/// An edit that lowers the precision must gain this much more than another.
constexpr double kPriceOfPrecision = 1.1;
/// So many of a kernel's candidates go on from its longest launch to all the others.
constexpr size_t kFinalists = 2;
/// Each of these costs a build and a run of the program.
constexpr size_t kMostUntimed = 4;

/// A candidate, and where its cases start among the bundle's.
struct Runner {
  double merit() const { return speedup / (candidate->lowersPrecision ? kPriceOfPrecision : 1); }
  void win() const {
    kernel->winners.push_back({candidate->action, candidate->fix, candidate->cases.front().experiment.files.front()});
  }

  TunedKernel *kernel;
  const Candidate *candidate;
  size_t first;
  double speedup = 0;
  std::string failure;
};

class Heats {
public:
  Heats(llvm::MutableArrayRef<TunedKernel> kernels, Session &session, Session::Seconds reserve)
      : session(session), reserve(reserve), folder(joinPath(session.folder, "bundle")) {
    // An earlier round's would be taken as built.
    std::ignore = llvm::sys::fs::remove_directories(folder);
    for (TunedKernel &kernel : kernels)
      for (const Candidate &candidate : kernel.candidates) {
        if (!candidate.cases.empty())
          runners.push_back({&kernel, &candidate, cases.size()});
        for (const Candidate::Case &own : candidate.cases)
          cases.push_back({.speedup = 1, .experiment = own.experiment});
      }
  }

  llvm::Error run(llvm::StringRef architecture) {
    if (runners.empty())
      return llvm::Error::success();
    llvm::Expected<std::string> nvcc = findNvcc(session.options.toolkit, "tune");
    if (!nvcc)
      return nvcc.takeError();
    searchPath =
        "PATH=" + llvm::sys::path::parent_path(*nvcc).str() + ":" + llvm::sys::Process::GetEnv("PATH").value_or("");
    Bundle bundle = planBundle(cases);
    if (llvm::Error error = addRunner(bundle, {}))
      return error;
    if (llvm::Error error = writeBundle(bundle, folder))
      return error;
    // The compiler needs no turn on the GPU. A case that it refuses says so when it is run.
    session.say(llvm::formatv("compiling {0} edit{1}", runners.size(), runners.size() == 1 ? "" : "s"));
    session.run(
        {"sh", joinPath(folder, "run.sh"), "--build-only", architecture.ltrim("sm_").take_while(llvm::isDigit).str()},
        session.left() - reserve, searchPath);

    session.say("timing them on each kernel's longest launch");
    if (llvm::Error error = measure(runners, 1))
      return error;
    for (const Runner &runner : runners)
      runner.kernel->attempts.push_back({runner.candidate->action, runner.speedup, runner.failure});
    std::vector<Runner> finalists = bestOf(runners, kFinalists);
    if (llvm::any_of(finalists, [](const Runner &runner) { return runner.candidate->cases.size() > 1; }))
      session.say("timing the best on the other launches");
    if (llvm::Error error = measure(finalists, SIZE_MAX))
      return error;
    for (const Runner &runner : bestOf(finalists, kFinalists))
      runner.win();
    passUntimed();
    return llvm::Error::success();
  }

private:
  /// Times the first `most` cases of each, unless they have been, and weighs them by their launches' time.
  llvm::Error measure(llvm::MutableArrayRef<Runner> field, size_t most) {
    std::vector<size_t> numbers;
    for (const Runner &runner : field)
      for (const size_t number : llvm::seq(runner.first, runner.first + std::min(most, runner.candidate->cases.size())))
        if (cases[number].experiment->obstacle.empty() && !results.cases.contains(std::to_string(number)))
          numbers.push_back(number);
    if (llvm::Error error = numbers.empty() ? llvm::Error::success() : runCases(numbers))
      return error;
    std::vector<Finding> judged = cases;
    judge(judged, {}, {}, results);
    for (Runner &runner : field) {
      double before = 0, after = 0;
      for (const auto [own, finding] : llvm::zip(llvm::ArrayRef(runner.candidate->cases).take_front(most),
                                                 llvm::drop_begin(judged, runner.first))) {
        const Validation &seen = *finding.validation;
        if (runner.failure.empty())
          runner.failure = failureOf(*runner.candidate, seen);
        before += own.microseconds;
        after += own.microseconds / seen.speedup.value_or(1);
      }
      runner.speedup = runner.failure.empty() && after > 0 ? before / after : 0;
    }
    return llvm::Error::success();
  }

  /// Empty if its time counts.
  std::string failureOf(const Candidate &candidate, const Validation &seen) const {
    if (!seen.speedup)
      return isCutShort ? "the budget ended before it was timed" : seen.reason;
    if (seen.outputsVary)
      return candidate.isProved && !candidate.lowersPrecision
                 ? ""
                 : "the original's outputs vary from run to run, so nothing shows that it keeps them";
    return seen.outputsAgree ? "" : "its outputs were not the original's";
  }

  /// Where a launch cannot be repeated apart from its program, as when its memory is too large, the program is the
  /// test.
  void passUntimed() {
    for (const Runner &runner : runners)
      if (const Candidate &candidate = *runner.candidate; !candidate.cases.front().experiment.obstacle.empty() &&
                                                          !candidate.lowersPrecision &&
                                                          runner.kernel->winners.size() < kMostUntimed)
        runner.win();
  }

  llvm::Error runCases(llvm::ArrayRef<size_t> numbers) {
    const std::string path = joinPath(folder, "results.json");
    std::ignore = llvm::sys::fs::remove(path);
    if (llvm::Error error =
            writeText(joinPath(folder, "cases.txt"), llvm::formatv("{0:$[\n]}\n", llvm::iterator_range(numbers)).str()))
      return error;
    const Session::Outcome outcome =
        session.runOnGpu({"sh", joinPath(folder, "run.sh"), "--no-counters"}, session.left() - reserve, searchPath);
    session.timing += outcome.time;
    isCutShort = session.left() <= reserve;
    if (!llvm::sys::fs::exists(path))
      return isCutShort ? llvm::Error::success()
                        : llvm::createStringError("the edits could not be timed: " + outcome.describe());
    llvm::Expected<Results> latest = readJson<Results>(path);
    if (latest)
      results.cases.insert(latest->cases.begin(), latest->cases.end());
    return latest.takeError();
  }

  /// The fastest few of each kernel. One that has none is told why.
  static std::vector<Runner> bestOf(std::vector<Runner> field, size_t most) {
    llvm::sort(field, [](const Runner &a, const Runner &b) {
      return std::pair(a.merit(), b.first) > std::pair(b.merit(), a.first);
    });
    std::map<const TunedKernel *, size_t> seen;
    std::set<const TunedKernel *> failed;
    std::erase_if(field, [&](const Runner &runner) {
      const size_t rank = seen[runner.kernel]++;
      const llvm::StringRef action = runner.candidate->action;
      std::string &reason = runner.kernel->reason;
      if (rank == 0)
        reason = runner.failure.empty()
                     ? llvm::formatv("its best edit gains {0:f2}x: {1}", runner.speedup, action).str()
                     : "";
      // One that could not be timed may have been the best.
      if (!runner.failure.empty() && failed.insert(runner.kernel).second)
        reason += (llvm::Twine(reason.empty() ? "" : "; ") + action + ": " +
                   llvm::StringRef(runner.failure).split('\n').first)
                      .str();
      return rank >= most || runner.merit() < kLeastGain;
    });
    return field;
  }

  Session &session;
  const Session::Seconds reserve;
  const std::string folder;
  /// Leads to the toolkit that the recorder was built with.
  std::string searchPath;
  std::vector<Runner> runners;
  /// As a bundle and its judge take them.
  std::vector<Finding> cases;
  Results results;
  bool isCutShort = false;
};

} // namespace

llvm::Error timeCandidates(llvm::MutableArrayRef<TunedKernel> kernels, llvm::StringRef architecture, Session &session,
                           Session::Seconds reserve) {
  return Heats(kernels, session, reserve).run(architecture);
}

} // namespace warplint
