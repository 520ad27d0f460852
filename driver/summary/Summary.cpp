#include "driver/summary/Summary.h"

#include "checks/finding/Severity.h"
#include "checks/launch/Symbols.h"
#include "checks/target/Architecture.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"
#include "driver/project/Suppressions.h"
#include "driver/summary/DeadKernels.h"
#include "validation/Bundle.h"

#include <llvm/Support/FileSystem.h>

namespace warplint {
namespace {

using Coverage = KernelResult::Coverage;

void makeRelative(std::string &path, llvm::StringRef directory) { path = relativePath(path, directory); }

void makeRelative(Summary &summary) {
  const std::string current = canonicalPath(".");
  for (Finding &finding : llvm::concat<Finding>(summary.findings, summary.hiddenNotes))
    forEachPlace(finding, [&](Place &place) { makeRelative(place.file, current); });
  for (std::string &file : summary.files)
    makeRelative(file, current);
  for (KernelResult &kernel : summary.incomplete)
    makeRelative(kernel.place.file, current);
  for (Fitness &row : summary.rows) {
    makeRelative(row.place.file, current);
    for (LineShare &line : row.lines)
      makeRelative(line.place.file, current);
  }
  for (Failure &failure : summary.failures)
    makeRelative(failure.file, current);
  for (Remark &remark : llvm::concat<Remark>(summary.advice, summary.unread))
    makeRelative(remark.place.file, current);
}

void nameTarget(std::vector<Finding> &findings, const Architecture &architecture) {
  const std::string target = architecture.target->name.str();
  for (Finding &finding : findings) {
    finding.targets = {architecture.hasStandIn() ? architecture.name : target};
    if (!architecture.target->isNvidia())
      finding.notes.push_back({finding.place, "the figures for " + target + " come from " +
                                                  (architecture.target->isAmd() ? "AMD" : "Intel") +
                                                  "'s documents, and are not measured"});
  }
}

/// One folder cures all of a library's headers.
llvm::StringRef libraryHolding(llvm::StringRef header) {
  const llvm::StringRef folder = header.split('/').first;
  return folder == "cute" ? "cutlass" : folder.starts_with(".") ? header : folder;
}

void markDead(Finding &finding, const KernelResult &kernel) {
  finding.caveat = Caveat::Dead;
  grade(finding, Thresholds().speedup);
  finding.fix.reset();
  finding.isFixUntried = false;
  finding.estimatedSaving = 0;
  finding.notes.push_back({kernel.place, "nothing in the program launches the kernel"});
}

class Summariser {
public:
  explicit Summariser(Workspace &workspace) : workspace(workspace) {}

  llvm::Expected<Summary> run(std::vector<FinishedJob> jobs) {
    llvm::append_range(summary.files, workspace.requested);
    llvm::append_range(summary.files, workspace.plainHeaders);
    summary.failures = workspace.failures;
    summary.unread = workspace.unread;
    summary.shard = workspace.options.shard;
    summary.shards = workspace.options.shards;
    for (const FinishedJob &done : jobs)
      if (done.result.failure.empty())
        lastJobs[done.job.file] = &done;
    accountForLaunches(jobs);
    accountForFunctors(jobs);
    for (FinishedJob &done : jobs)
      collect(done);
    for (auto &[place, results] : kernels) {
      llvm::Expected<const Config &> config = workspace.configFor(place.file);
      if (!config)
        return config.takeError();
      if (!config->excluded.covers(place.file))
        settle(results);
    }
    for (Finding &finding : candidates)
      if (llvm::Error error = admit(std::move(finding)))
        return error;
    mergeFindings(summary.findings);
    for (const Finding &finding : summary.findings)
      ++(finding.severity == Severity::Warning ? summary.warnings : summary.notes);
    const auto isHidden = [&](const Finding &finding) {
      return finding.severity == Severity::Note && !showingNotes.contains(finding.place.file);
    };
    llvm::copy_if(summary.findings, std::back_inserter(summary.hiddenNotes), isHidden);
    std::erase_if(summary.findings, isHidden);
    llvm::append_range(summary.rows, llvm::make_second_range(libraryCalls));
    if (workspace.options.verbose)
      summary.advice.push_back({{"warplint"}, llvm::formatv("the model took {0:f1} ms", 1000 * summary.modelSeconds)});
    assignFingerprints(summary);
    makeRelative(summary);
    return std::move(summary);
  }

private:
  /// What the units made of one launch file: the lines that they used, their remarks on lines, and their kernels.
  struct Use {
    std::set<unsigned> matched;
    std::map<unsigned, std::set<std::string>> stale;
    std::set<std::string> linted;
  };

  Use useOf(const std::string &path, llvm::ArrayRef<FinishedJob> jobs) {
    Use use;
    auto &[matched, stale, linted] = use;
    std::map<unsigned, std::set<std::string>> refusals;
    for (const FinishedJob &done :
         llvm::make_filter_range(jobs, [&](const FinishedJob &own) { return own.job.recording == path; })) {
      // A unit's later job knows the launches that other files make.
      if (lastJobs[done.job.file] != &done)
        continue;
      std::set<unsigned> used;
      for (const MatchedLine &match : done.result.unit.matchedLines)
        used.insert(match.line);
      llvm::append_range(summary.matchedLines, done.result.unit.matchedLines);
      for (const Remark &remark : done.result.unit.staleLaunches)
        (used.contains(remark.place.line) ? stale : refusals)[remark.place.line].insert(remark.message);
      matched.merge(used);
      for (const KernelResult &kernel : done.result.unit.kernels)
        linted.insert(unqualified(kernel.name).str());
    }
    // An entry that one unit refuses may be that of a namesake in another.
    for (const auto &[line, messages] : refusals)
      if (!matched.contains(line))
        stale[line] = messages;
    return use;
  }

  void accountForLaunches(llvm::ArrayRef<FinishedJob> jobs) {
    for (const auto &[path, recording] : workspace.recordings) {
      const auto [matched, stale, linted] = useOf(path, jobs);
      std::set<std::string> others;
      // A kernel's entries mostly go stale together.
      std::set<std::string> said;
      for (const auto &[line, messages] : stale)
        for (const std::string &message : messages)
          if (said.insert(message).second)
            summary.advice.push_back({{path, line}, message});
      llvm::append_range(summary.advice, recording.problems);
      for (const RecordedLaunch &launch : recording.launches) {
        summary.recordedMicroseconds += launch.tally.totalMicroseconds();
        if (matched.contains(launch.line))
          continue;
        const std::string name = KernelName(launch.kernel).qualified;
        if (!llvm::is_contained(summary.unmatchedLaunches, launch.kernel))
          summary.unmatchedLaunches.push_back(launch.kernel);
        if (stale.contains(launch.line))
          continue;
        if (linted.contains(unqualified(name).str()))
          summary.advice.push_back({{path, launch.line},
                                    "no `" + name +
                                        "` has this launch's types, so it is left out; record the program again, or "
                                        "give the macros that it was built with"});
        else
          others.insert(name);
      }
      listUnmatched(path, others);
    }
  }

  void listUnmatched(const std::string &path, const std::set<std::string> &others) {
    constexpr size_t kMostNamed = 5;
    // A run on a few files is not meant to hold every kernel.
    const Options &options = workspace.options;
    const bool isWhole =
        options.shards == 1 && (options.paths.empty() || llvm::any_of(options.paths, [](const std::string &given) {
                                  return llvm::sys::fs::is_directory(given);
                                }));
    const std::vector<std::string> names(others.begin(), others.end());
    if (const size_t shown = options.verbose ? names.size() : std::min(names.size(), kMostNamed);
        shown > 0 && (isWhole || !options.launches.empty()))
      summary.advice.push_back(
          {{path},
           "these recorded kernels are in none of the files: " +
               llvm::join(llvm::ArrayRef(names).take_front(shown), ", ") +
               (shown < names.size() ? llvm::formatv(", and {0} more (see --verbose)", names.size() - shown).str()
                                     : "")});
  }

  /// Lists those that no unit's kernel runs, unless they are listed as kernels already.
  void accountForFunctors(llvm::ArrayRef<FinishedJob> jobs) {
    constexpr unsigned kLinesOfALaunch = 4;
    std::set<std::pair<std::string, unsigned>> known;
    for (const FinishedJob &done : jobs) {
      for (const Place &place : done.result.functorsRun)
        known.emplace(place.file, place.line);
      for (const KernelResult &kernel : done.result.unit.kernels)
        for (unsigned below = 0; kernel.coverage == Coverage::Skipped && below < kLinesOfALaunch; ++below)
          known.insert(
              {{kernel.place.file, kernel.place.line + below}, {kernel.place.file, kernel.place.line - below}});
    }
    for (const FinishedJob &done : jobs)
      for (const Place &place : done.result.otherFunctors)
        if (workspace.requested.contains(place.file) && known.emplace(place.file, place.line).second)
          summary.unread.push_back(
              {place,
               "a device lambda or function object that no kernel here runs; warplint does not read the library's"});
  }

  /// A unit that was read only for a header's sake, or for its launches, contributes only what touches the request.
  void collect(FinishedJob &done) {
    const Architecture architecture = Architecture::nearest(done.job.target);
    if (done.job.gpu)
      summary.gpus.try_emplace(architecture.target->name.str(), *done.job.gpu);
    if (architecture.hasStandIn() && standIns.insert(architecture.name).second)
      summary.advice.push_back({{"warplint"},
                                llvm::formatv("there are no figures for {0}, so it is judged as {1}", architecture.name,
                                              architecture.target->name)});
    for (KernelResult &kernel : done.result.unit.kernels)
      nameTarget(kernel.findings, architecture);
    nameTarget(done.result.unit.hostFindings, architecture);
    const auto isRequested = [&](const Place &place) { return workspace.requested.contains(place.file); };
    const bool isWanted = workspace.requested.contains(done.job.file);
    if (!done.result.failure.empty() && isWanted &&
        llvm::none_of(summary.failures, [&](const Failure &known) { return known.file == done.job.file; }))
      summary.failures.push_back({done.job.file, done.result.failure});
    for (const Remark &gap : done.result.unread)
      if ((isWanted || isRequested(gap.place)) && !llvm::is_contained(summary.unread, gap))
        summary.unread.push_back(gap);
    for (const auto &[place, header] : done.result.missingLibraries)
      if ((isWanted || isRequested(place)) && missingLibraries.insert(libraryHolding(header).str()).second)
        summary.unread.push_back(
            {place, "'" + header + "' was not found, and may hold kernels; give its folder with -I"});
    summary.inputs.insert(done.result.files.begin(), done.result.files.end());
    summary.modelSeconds += done.result.modelSeconds;

    if (workspace.options.verbose)
      for (const std::string &problem : done.result.problems)
        summary.advice.push_back({{done.job.file}, problem});
    const auto touchesRequest = [&](const Finding &finding) {
      return isWanted || isRequested(finding.place) || llvm::any_of(finding.also, isRequested) ||
             isLaunchedByRequest(finding, done.job);
    };
    const std::set<Place> dead = deadKernels.among(done.result.unit.kernels);
    for (KernelResult &kernel : done.result.unit.kernels) {
      if (kernel.basis == KernelResult::Basis::LeftToOwner && !isRequested(kernel.place))
        continue;
      // A unit's later job knows the same recorded launches, and where other files make them.
      if (kernel.basis == KernelResult::Basis::Recorded && lastJobs[done.job.file] != &done)
        continue;
      deadVotes[kernel.place] += dead.count(kernel.place);
      if (isWanted || isRequested(kernel.place))
        kernels[kernel.place].push_back(std::move(kernel));
      else
        llvm::copy_if(kernel.findings, std::back_inserter(candidates), touchesRequest);
    }
    for (const Fitness &call : done.result.unit.libraryCalls)
      if (isWanted || isRequested(call.place))
        libraryCalls.emplace(call.place, call);
    llvm::copy_if(done.result.unit.hostFindings, std::back_inserter(candidates), touchesRequest);
  }

  bool isLaunchedByRequest(const Finding &finding, const Job &job) const {
    return llvm::any_of(job.launches, [&](const Launch &launch) {
      return workspace.requested.contains(launch.place.file) &&
             llvm::any_of(finding.notes, [&](const Remark &note) { return note.place == launch.place; });
    });
  }

  /// Of one kernel's results in several units, those that stood on the most facts count.
  void settle(const std::vector<KernelResult> &results) {
    const auto standing = [](const KernelResult &result) {
      return std::pair(result.coverage != Coverage::Skipped, result.basis);
    };
    // A later result comes from a parse with more macros defined, and knows better why it failed.
    const KernelResult &best = *llvm::max_element(llvm::reverse(results), [&](const KernelResult &a,
                                                                              const KernelResult &b) {
      const auto hasFigures = [](const KernelResult &result) {
        return result.fitness && result.fitness->sectorEfficiency;
      };
      return std::tuple(standing(a), a.coverage, hasFigures(a)) < std::tuple(standing(b), b.coverage, hasFigures(b));
    });
    ++(best.coverage == Coverage::Skipped ? summary.skipped : summary.analysed);
    if (best.fitness && best.instances.empty())
      summary.rows.push_back(*best.fitness);
    std::set<std::string> symbols;
    for (const KernelResult &result : results)
      llvm::copy_if(result.instances, std::back_inserter(summary.rows),
                    [&](const Fitness &row) { return symbols.insert(row.symbol).second; });
    llvm::append_range(summary.hovers, best.hovers);
    if (best.basis == KernelResult::Basis::Recorded && workspace.options.command == Options::Command::Tune)
      summary.recorded.push_back(best);
    if (best.coverage != Coverage::Full)
      summary.incomplete.push_back(best);
    const bool isDead = deadVotes[best.place] == results.size();
    for (const KernelResult &result : results)
      if (standing(result) == standing(best)) {
        for (const Finding &finding : result.findings)
          if (Finding &own = candidates.emplace_back(finding); isDead)
            markDead(own, result);
        summary.instancesLeft += result.instancesLeft;
        summary.traces += result.traces;
      }
  }

  bool isWaived(const Finding &finding) {
    if (finding.waivers.empty() ||
        !workspace.repositoryOf(finding.place.file).mentions(finding.waivers, finding.place.file))
      return false;
    if (const auto call = libraryCalls.find(finding.place); call != libraryCalls.end()) {
      call->second.bucket = bucket::kMatrix;
      call->second.roof.clear();
    }
    return true;
  }

  bool isSuppressed(const Place &place, CheckId check) {
    auto found = suppressions.find(place.file);
    if (found == suppressions.end()) {
      found = suppressions.emplace(place.file, Suppressions(withLineFeeds(workspace.textOf(place.file)))).first;
      for (const unsigned line : found->second.unmatched)
        summary.advice.push_back(
            {{place.file, line},
             "this NOLINTBEGIN or NOLINTEND has no partner with the same checks, and suppresses nothing"});
    }
    return found->second.covers(place.line, nameOf(check));
  }

  llvm::Error admit(Finding finding) {
    llvm::Expected<const Config &> config = workspace.configFor(finding.place.file);
    if (!config)
      return config.takeError();
    CheckSelection checks = config->checks;
    llvm::cantFail(checks.apply(workspace.options.checks));
    if (isWaived(finding) || !checks.enabled.contains(finding.check) || config->excluded.covers(finding.place.file) ||
        isSuppressed(finding.place, finding.check))
      return llvm::Error::success();
    finding.waivers.clear();
    std::erase_if(finding.also, [&](const Place &place) { return isSuppressed(place, finding.check); });
    if (const auto chosen = config->severities.find(finding.check); chosen != config->severities.end())
      finding.severity = chosen->second;
    if (checks.showsNotes || workspace.options.showsNotes)
      showingNotes.insert(finding.place.file);
    summary.findings.push_back(std::move(finding));
    return llvm::Error::success();
  }

  Workspace &workspace;
  Summary summary;
  std::map<Place, std::vector<KernelResult>> kernels;
  DeadKernels deadKernels{workspace};
  /// How many of a kernel's results are of units that never launch it.
  std::map<Place, size_t> deadVotes;
  std::map<std::string, const FinishedJob *> lastJobs;
  std::vector<Finding> candidates;
  std::map<Place, Fitness> libraryCalls;
  std::map<std::string, Suppressions> suppressions;
  std::set<std::string> showingNotes, standIns, missingLibraries;
};

} // namespace

size_t Summary::remove(llvm::function_ref<bool(const Finding &)> isGone) {
  const auto uncount = [&](const Finding &finding) {
    const bool gone = isGone(finding);
    (finding.severity == Severity::Warning ? warnings : notes) -= gone ? 1 : 0;
    return gone;
  };
  std::erase_if(hiddenNotes, uncount);
  return std::erase_if(findings, uncount);
}

void Summary::leaveOutKnown(const llvm::StringMap<Extent> &earlier) {
  known += remove([&](const Finding &finding) {
    const auto found = earlier.find(finding.fingerprint);
    const Extent now = Extent::of(finding);
    return found != earlier.end() && found->second.severity >= now.severity && found->second.lines >= now.lines;
  });
}

void assignFingerprints(Summary &summary) {
  std::multimap<Place, Finding *> inOrder;
  for (Finding &finding : llvm::concat<Finding>(summary.findings, summary.hiddenNotes))
    inOrder.emplace(finding.place, &finding);
  llvm::StringMap<unsigned> counts;
  for (Finding *finding : llvm::make_second_range(inOrder)) {
    const std::string key =
        nameOf(finding->check).str() + '\n' + pathInRepository(finding->place.file) + '\n' + finding->subject + '\n';
    finding->fingerprint = hashOf(key + std::to_string(counts[key]++));
  }
}

llvm::Expected<Summary> summarise(Workspace &workspace, std::vector<FinishedJob> jobs) {
  return Summariser(workspace).run(std::move(jobs));
}

} // namespace warplint
