#include "driver/Schedule.h"

#include "driver/cache/Results.h"
#include "driver/cache/Store.h"
#include "driver/project/Paths.h"
#include "driver/unit/Worker.h"

#include <llvm/Support/Path.h>

namespace warplint {
namespace {

using Basis = KernelResult::Basis;

/// How many files outside the request are read for one kernel's launches.
constexpr size_t kMostLaunchers = 2;

class Schedule {
public:
  explicit Schedule(Workspace &workspace) : workspace(workspace), inputs(workspace.options.overlays) {}

  llvm::Error run() {
    for (const std::string &file : workspace.requested) {
      llvm::Expected<bool> isUnit = workspace.isUnit(file);
      if (!isUnit)
        return isUnit.takeError();
      if (*isUnit)
        plan(file);
    }
    runRound();
    for (const std::string &file : unreadFiles())
      if (const auto includer = workspace.repositoryOf(file).includerOf(file); includer && !started.contains(*includer))
        plan(*includer).owned.push_back(file);
    runRound();
    for (const std::string &file : unreadFiles())
      plan(file);
    runRound();
    planLaunchers();
    runRound();
    planOwners();
    planForeignLaunches();
    runRound();
    return llvm::Error::success();
  }

  std::vector<FinishedJob> finished;

private:
  /// What a job is to do beyond its own file.
  struct Extras {
    std::vector<std::string> owned;
    std::vector<Launch> launches;
  };

  Extras &plan(const std::string &unit) { return planned[unit]; }

  void runRound() {
    std::vector<Job> jobs;
    std::vector<size_t> slots;
    for (auto &[file, extras] : std::exchange(planned, {})) {
      started.insert(file);
      llvm::Expected<Job> job = workspace.jobFor(file);
      if (!job) {
        finished.push_back({{.file = file}, {.failure = llvm::toString(job.takeError())}});
        continue;
      }
      llvm::append_range(job->owned, extras.owned);
      job->launches = std::move(extras.launches);
      if (std::optional<JobResult> kept =
              job->usesCache ? loadResult(*job, inputs, workspace.repositoryOf(file)) : std::nullopt) {
        finished.push_back({std::move(*job), std::move(*kept)});
      } else {
        slots.push_back(finished.size());
        finished.emplace_back();
        jobs.push_back(std::move(*job));
      }
    }
    if (jobs.empty())
      return;
    const Options &options = workspace.options;
    for (auto [slot, job, result] :
         llvm::zip(slots, jobs, runJobs(jobs, options.jobs, options.runJob ? options.runJob : runInNewProcess)))
      finished[slot] = {std::move(job), std::move(result)};
    // It takes a look at every entry, which is too much for each keystroke.
    if (options.usesCache && !options.runJob)
      trimCache();
  }

  std::set<std::string> unreadFiles() const {
    std::set<std::string> unread = workspace.requested;
    for (const FinishedJob &done : finished) {
      unread.erase(done.job.file);
      for (const std::string &file : done.result.files)
        unread.erase(file);
    }
    return unread;
  }

  /// For each requested kernel, the first job that knew the most about it.
  std::map<Place, std::pair<const FinishedJob *, const KernelResult *>> bestResults() const {
    std::map<Place, std::pair<const FinishedJob *, const KernelResult *>> best;
    for (const FinishedJob &done : finished)
      for (const KernelResult &kernel : done.result.unit.kernels)
        if (auto &entry = best[kernel.place]; !entry.second || kernel.basis > entry.second->basis)
          entry = {&done, &kernel};
    std::erase_if(best, [&](const auto &entry) { return !workspace.requested.contains(entry.first.file); });
    return best;
  }

  void planLaunchers() {
    for (const auto best = bestResults(); const auto [done, kernel] : llvm::make_second_range(best)) {
      if (kernel->basis == Basis::Launched || !kernel->isExported)
        continue;
      const std::string name = kernel->name.substr(kernel->name.rfind(':') + 1);
      const std::vector<std::string> launchers =
          workspace.repositoryOf(done->job.file).launchersOf(name, kernel->place.file);
      for (const std::string &file : llvm::ArrayRef(launchers).take_front(kMostLaunchers))
        // One in another folder than the nearest is more likely a copy of the program.
        if (!started.contains(file) &&
            llvm::sys::path::parent_path(file) == llvm::sys::path::parent_path(launchers.front()))
          plan(file);
    }
  }

  void planOwners() {
    for (const auto best = bestResults(); const auto [done, kernel] : llvm::make_second_range(best))
      if (kernel->basis == Basis::LeftToOwner)
        plan(done->job.file).owned.push_back(kernel->place.file);
  }

  /// A launch goes to the nearest unit that defines a kernel of its name: a repository may hold many programs.
  void planForeignLaunches() {
    llvm::StringMap<std::vector<std::string>> definers;
    for (const auto best = bestResults(); const auto [done, kernel] : llvm::make_second_range(best))
      if (kernel->isExported)
        definers[kernel->name].push_back(done->job.file);
    for (const FinishedJob &done : finished)
      for (const Launch &launch : done.result.launches) {
        std::vector<std::string> units = definers.lookup(launch.kernel.substr(0, launch.kernel.find_first_of(" <")));
        // An OpenCL host names its kernel with no type.
        const bool isOpenCl = !llvm::StringRef(launch.kernel).contains(' ');
        std::erase_if(units,
                      [&](const std::string &unit) { return (languageOf(unit, "") == Language::OpenCl) != isOpenCl; });
        sortByNearness(units, done.job.file);
        if (!units.empty())
          plan(units.front()).launches.push_back(launch);
      }
  }

  Workspace &workspace;
  Inputs inputs;
  std::map<std::string, Extras> planned;
  std::set<std::string> started;
};

} // namespace

llvm::Expected<std::vector<FinishedJob>> analyseWorkspace(Workspace &workspace) {
  Schedule schedule(workspace);
  if (llvm::Error error = schedule.run())
    return error;
  return std::move(schedule.finished);
}

} // namespace warplint
