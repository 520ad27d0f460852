#include "driver/commands/Compare.h"

#include "driver/adoption/EarlierTree.h"
#include "driver/project/Paths.h"
#include "driver/unit/Worker.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace {

/// The requested files that are compiled by themselves, and those through which the others are.
llvm::Expected<std::set<std::string>> unitsOf(Workspace &workspace, ComparisonSummary &summary) {
  if (llvm::Error error = workspace.collectFiles())
    return error;
  llvm::append_range(summary.failures, workspace.failures);
  std::set<std::string> units;
  for (const std::string &file : workspace.requested) {
    llvm::Expected<bool> isUnit = workspace.isUnit(file);
    if (!isUnit)
      return isUnit.takeError();
    units.insert(*isUnit ? file : workspace.repositoryOf(file).includerOf(file).value_or(file));
  }
  return units;
}

class Plan {
public:
  Plan(Options before, Options after) : options{std::move(before), std::move(after)} {}

  llvm::Error add(const std::string &before, const std::string &after) {
    llvm::Expected<Job> job = now.jobFor(after);
    if (!job)
      return job.takeError();
    if (llvm::Error error = then.jobFor(before).moveInto(job->earlier.emplace_back()))
      return error;
    job->earlier.front().target = job->target;
    job->wantsOnlyWitnesses = options[1].command != Options::Command::Compare;
    jobs.push_back(std::move(*job));
    return llvm::Error::success();
  }

  const std::array<Options, 2> options;
  Workspace then{options[0]}, now{options[1]};
  std::vector<Job> jobs;
};

llvm::Error pairFiles(Plan &plan, const std::string &before, const std::string &after, ComparisonSummary &summary) {
  for (Workspace *workspace : {&plan.then, &plan.now})
    if (llvm::Error error = unitsOf(*workspace, summary).takeError())
      return error;
  return summary.failures.empty() ? plan.add(before, after) : llvm::Error::success();
}

llvm::Error pairFolders(Plan &plan, const std::string &before, const std::string &after, ComparisonSummary &summary) {
  std::set<std::string> earlier, later;
  if (llvm::Error error =
          llvm::joinErrors(unitsOf(plan.then, summary).moveInto(earlier), unitsOf(plan.now, summary).moveInto(later)))
    return error;
  for (const std::string &file : later) {
    const std::string twin = isWithin(file, after) ? joinPath(before, relativePath(file, after)) : "";
    if (earlier.erase(twin) == 0)
      summary.notes.push_back({{file, 1, 1, 1}, "the old version has no such file"});
    else if (llvm::Error error = plan.add(twin, file))
      return error;
  }
  for (const std::string &file : earlier)
    summary.comparisons.push_back({.entry = llvm::sys::path::filename(file).str(),
                                   .place = {file, 1, 1, 1},
                                   .reason = "the new version has no such file"});
  return llvm::Error::success();
}

void shortenPaths(ComparisonSummary &summary) {
  const std::string here = canonicalPath(".");
  const auto shorten = [&](Place &place) { place.file = relativePath(place.file, here); };
  for (Comparison &comparison : summary.comparisons) {
    shorten(comparison.place);
    std::vector places{&comparison.cause};
    if (comparison.witness)
      llvm::append_values(places, &comparison.witness->oldPlace, &comparison.witness->newPlace,
                          &comparison.witness->otherPlace);
    for (std::optional<Place> *place : places)
      if (*place)
        shorten(**place);
  }
  for (Remark &note : summary.notes)
    shorten(note.place);
  for (Failure &failure : summary.failures)
    failure.file = relativePath(failure.file, here);
}

void collect(const Plan &plan, const Options &options, ComparisonSummary &summary) {
  // An entry in a header is in each unit that includes it. The worst answer stands.
  std::map<std::pair<Place, std::string>, Comparison> byPlace;
  for (auto [job, result] : llvm::zip(plan.jobs, Workers().run(plan.jobs, options.jobs))) {
    if (!result.failure.empty())
      summary.failures.push_back({job.file, result.failure});
    llvm::append_range(summary.notes, result.unread);
    for (const Comparison &comparison : result.comparisons)
      if (Comparison &kept = byPlace.try_emplace({comparison.place, comparison.entry}, comparison).first->second;
          kept.results < comparison.results || kept.isUnchanged)
        kept = comparison;
  }
  for (Comparison &comparison : llvm::make_second_range(byPlace))
    if (comparison.isUnchanged && !options.since.empty())
      ++summary.unchanged;
    else
      summary.comparisons.push_back(std::move(comparison));
  shortenPaths(summary);
}

} // namespace

llvm::Expected<ComparisonSummary> compareOverlays(const Options &before, const Options &after) {
  ComparisonSummary summary;
  Plan plan(before, after);
  llvm::Expected<std::set<std::string>> units = unitsOf(plan.now, summary);
  if (!units)
    return units.takeError();
  for (const std::string &file : *units)
    if (llvm::Error error = before.overlays == after.overlays ? llvm::Error::success() : plan.add(file, file))
      return error;
  collect(plan, after, summary);
  return summary;
}

llvm::Expected<ComparisonSummary> compare(const Options &options) {
  ComparisonSummary summary;
  Options before = options, after = options;
  if (!options.since.empty()) {
    EarlierTree tree;
    if (llvm::Error error =
            tree.checkOut(options.since, options.paths.empty() ? std::vector<std::string>{"."} : options.paths)
                .moveInto(before.overlays))
      return error;
    return compareOverlays(before, after);
  }
  for (const std::string &path : options.paths)
    if (!llvm::sys::fs::exists(path))
      return llvm::createStringError(path + ": no such file or folder");
  const std::string first = canonicalPath(options.paths.front()), second = canonicalPath(options.paths.back());
  const bool areFolders = llvm::sys::fs::is_directory(first);
  if (areFolders != llvm::sys::fs::is_directory(second))
    return llvm::createStringError("a file cannot be compared with a folder");
  if (first == second)
    return llvm::createStringError("both paths lead to " + options.paths.front());
  before.paths.pop_back();
  after.paths.erase(after.paths.begin());
  Plan plan(before, after);
  if (llvm::Error error = (areFolders ? pairFolders : pairFiles)(plan, first, second, summary))
    return error;
  collect(plan, options, summary);
  if (summary.comparisons.empty() && summary.failures.empty())
    return llvm::createStringError("there is nothing to compare: the old version has no kernel and no launch");
  return summary;
}

} // namespace warplint
