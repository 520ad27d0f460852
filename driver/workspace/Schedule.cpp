#include "driver/workspace/Schedule.h"

#include "driver/cache/Results.h"
#include "driver/cache/Store.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"
#include "driver/unit/Worker.h"

#include <llvm/Support/Path.h>

namespace warplint {
namespace {

using Basis = KernelResult::Basis;

/// A launch names its kernel with its scope, its template arguments and its type.
llvm::StringRef qualifiedNameOf(const Launch &launch) {
  return llvm::StringRef(launch.kernel).take_until([](char c) { return c == ' ' || c == '<'; });
}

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
    dropIncludedUnits();
    for (const std::string &file : unreadFiles())
      if (const auto includer = workspace.repositoryOf(file).includerOf(file); includer && !started.contains(*includer))
        plan(*includer).owned.push_back(file);
    runRound();
    for (const std::string &file : unreadFiles())
      plan(file);
    runRound();
    planLaunchers();
    planDefiners();
    runRound();
    planOwners();
    planForeignLaunches();
    planCompanions();
    runRound();
    return llvm::Error::success();
  }

  std::vector<FinishedJob> finished;

private:
  /// What a job is to do beyond its own file.
  struct Extras {
    std::vector<std::string> owned;
    std::vector<Launch> launches;
    /// Sources that define what its kernels call.
    std::set<std::string> companions;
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
      for (const std::string &companion : extras.companions)
        llvm::append_values(job->flags, "-include", companion);
      if (std::optional<JobResult> kept = loadResult(*job, inputs, workspace.repositoryOf(file))) {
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
    Workers own;
    for (auto [slot, job, result] :
         llvm::zip(slots, jobs, (options.workers ? *options.workers : own).run(jobs, options.jobs)))
      finished[slot] = {std::move(job), std::move(result)};
    // It takes a look at every entry, which is too much for each keystroke.
    if (options.shortcuts.useCache() && !options.workers)
      trimCache();
  }

  /// A source file that another unit reached through a plain header is compiled there, with that unit's macros.
  void dropIncludedUnits() {
    std::map<std::string, std::vector<std::string>> read;
    for (const FinishedJob &done : finished)
      read[done.job.file] = done.result.files;
    std::set<std::string> included;
    for (const auto &[unit, files] : read)
      for (const std::string &file : files)
        if (read.contains(file) && !llvm::is_contained(read.at(file), unit))
          included.insert(file);
    std::erase_if(finished,
                  [&](const FinishedJob &done) { return !done.job.flagsAreExact && included.contains(done.job.file); });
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

  /// For each kernel, the first job that knew the most about it.
  std::map<Place, std::pair<const FinishedJob *, const KernelResult *>> bestResults() const {
    std::map<Place, std::pair<const FinishedJob *, const KernelResult *>> best;
    for (const FinishedJob &done : finished)
      for (const KernelResult &kernel : done.result.unit.kernels)
        if (auto &entry = best[kernel.place]; !entry.second || kernel.basis > entry.second->basis)
          entry = {&done, &kernel};
    return best;
  }

  /// Plans the unit through which a file is read, unless it has been.
  void planReading(const std::string &file) {
    const std::string unit = workspace.repositoryOf(file).includerOf(file).value_or(file);
    if (!started.contains(unit))
      plan(unit);
  }

  /// A run on a few files must see the launches that a run on all of them does.
  void planLaunchers() {
    for (const auto best = bestResults(); const auto [done, kernel] : llvm::make_second_range(best))
      if (kernel->isExported && workspace.requested.contains(kernel->place.file))
        for (const std::string &file :
             workspace.repositoryOf(done->job.file).launchersOf(unqualified(kernel->name), kernel->place.file))
          // A port to another language is another program, though it may share the kernel's text.
          if (includesHip(workspace.textOf(file)) == includesHip(workspace.textOf(done->job.file)))
            planReading(file);
  }

  /// And the kernels that those files launch.
  void planDefiners() {
    for (const FinishedJob &done : finished)
      for (const Launch &launch : done.result.launches)
        if (workspace.requested.contains(launch.place.file))
          if (const std::optional<std::string> file =
                  workspace.repositoryOf(done.job.file).definerOf(unqualified(qualifiedNameOf(launch)), done.job.file))
            planReading(*file);
  }

  void planOwners() {
    for (const auto best = bestResults(); const auto [done, kernel] : llvm::make_second_range(best))
      if (kernel->basis == Basis::LeftToOwner && workspace.requested.contains(kernel->place.file))
        plan(done->job.file).owned.push_back(kernel->place.file);
  }

  /// Separate compilation lets a kernel call a function of another source file, which is then read ahead of it.
  void planCompanions() {
    for (const FinishedJob &done : finished)
      for (const std::string &name : done.result.unit.missingFunctions)
        if (const auto file =
                workspace.repositoryOf(done.job.file).definerOfFunction(name, done.job.file, done.result.files)) {
          plan(done.job.file).companions.insert(*file);
          llvm::append_range(plan(done.job.file).owned, done.job.owned);
        }
  }

  /// A launch goes to the nearest unit that defines a kernel of its name: a repository may hold many programs.
  void planForeignLaunches() {
    std::map<std::string, std::map<std::string, std::string>, std::less<>> definers;
    for (const auto best = bestResults(); const auto [done, kernel] : llvm::make_second_range(best))
      if (kernel->isExported)
        definers[kernel->name][kernel->place.file] = done->job.file;
    for (const FinishedJob &done : finished)
      for (const Launch &launch : done.result.launches) {
        const auto found = definers.find(qualifiedNameOf(launch));
        // An OpenCL host names its kernel with no type.
        const bool isOpenCl = !llvm::StringRef(launch.kernel).contains(' ');
        std::vector<std::string> files;
        if (found != definers.end())
          llvm::copy_if(llvm::make_first_range(found->second), std::back_inserter(files), [&](const std::string &file) {
            return (languageOf(found->second.at(file), "") == Dialect::OpenCl) == isOpenCl;
          });
        if (!isOpenCl)
          std::erase_if(files, [&](const std::string &file) {
            return !workspace.repositoryOf(done.job.file).mayLink(done.job.file, unqualified(found->first), file);
          });
        sortByNearness(files, done.job.file);
        if (!files.empty() &&
            (workspace.requested.contains(files.front()) || workspace.requested.contains(launch.place.file)))
          plan(found->second.at(files.front())).launches.push_back(launch);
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
