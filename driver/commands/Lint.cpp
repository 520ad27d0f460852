#include "driver/commands/Lint.h"

#include "driver/adoption/EarlierTree.h"
#include "driver/project/Paths.h"
#include "validation/Bundle.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

/// Shards may run on different machines, so nothing here holds a path outside the repository.
std::map<std::string, std::string> settingOf(const Workspace &workspace) {
  const Options &options = workspace.options;
  std::string files, configs, macros, launches;
  for (const Recording &recording : llvm::make_second_range(workspace.recordings))
    launches += llvm::join(llvm::map_range(recording.launches, toLine), "");
  for (const std::string &flag : options.compilerFlags)
    macros += llvm::StringRef(flag).contains('/') ? "" : flag + ' ';
  std::set<std::string> seen;
  for (const std::string &file : workspace.allShares) {
    files += pathInRepository(file) + hashOf(llvm::join(llvm::split(textOrNothing(file), '\r'), ""));
    if (const std::string config = Config::locate(file); seen.insert(config).second)
      configs += llvm::join(llvm::split(textOrNothing(config), '\r'), "");
  }
  return {{"files", hashOf(files)},
          {"configs", hashOf(configs)},
          {"launch files", hashOf(launches)},
          {"checks", llvm::join(options.checks, ",")},
          {"targets", options.targets.empty() ? "" : options.targets.front().name},
          {"GPUs", options.gpu ? hashOf(llvm::formatv("{0}", toJSON(*options.gpu)).str()) : ""},
          {"versions of warplint", WARPLINT_VERSION},
          {"options", hashOf(llvm::formatv("{0} {1} {2} {3} {4} {5}", options.block, options.showsNotes,
                                           options.isThorough, options.since, hashOfFile(options.baseline), macros)
                                 .str())}};
}

llvm::Expected<Summary> lintTree(const Options &options) {
  Workspace workspace(options);
  if (llvm::Error error = workspace.collectFiles())
    return error;
  llvm::Expected<std::vector<FinishedJob>> jobs = analyseWorkspace(workspace);
  if (!jobs)
    return jobs.takeError();
  llvm::Expected<Summary> summary = summarise(workspace, std::move(*jobs));
  if (summary && options.shards > 1)
    summary->setting = settingOf(workspace);
  return summary;
}

/// Each finding stands once, as it is on the target where it costs most, and names those where it is as severe.
llvm::Expected<Summary> lintTargets(const Options &options) {
  if (options.targets.size() <= 1)
    return lintTree(options);
  std::vector<Summary> parts(options.targets.size());
  std::map<std::tuple<CheckId, std::string, unsigned, Severity>, std::vector<std::string>> holders;
  for (const auto [target, part] : llvm::zip(options.targets, parts)) {
    Options one = options;
    one.targets = {target};
    one.hasAmdTarget = llvm::any_of(options.targets, [](const Architecture &own) { return own.target->isAmd(); });
    if (llvm::Error error = lintTree(one).moveInto(part))
      return error;
    for (const Finding &finding : llvm::concat<Finding>(part.findings, part.hiddenNotes))
      for (const Place &place : llvm::concat<const Place>(llvm::ArrayRef(finding.place), finding.also))
        holders[{finding.check, place.file, place.line, finding.severity}].push_back(target.name);
  }
  Summary all = combine(parts);
  for (Finding &finding : llvm::concat<Finding>(all.findings, all.hiddenNotes)) {
    finding.targets = holders[{finding.check, finding.place.file, finding.place.line, finding.severity}];
    finding.message += " (on " + llvm::join(finding.targets, ", ") + ")";
  }
  all.setting = parts.front().setting;
  for (const Architecture &target : llvm::drop_begin(options.targets))
    all.setting["targets"] += "," + target.name;
  all.shard = options.shard;
  all.shards = options.shards;
  assignFingerprints(all);
  return all;
}

} // namespace

llvm::Expected<Summary> lint(const Options &options) {
  if (options.since.empty())
    return lintTargets(options);
  EarlierTree tree;
  Options earlier = options;
  if (llvm::Error error =
          tree.checkOut(options.since, options.paths.empty() ? std::vector<std::string>{"."} : options.paths)
              .moveInto(earlier.overlays))
    return error;
  llvm::Expected<Summary> now = lintTargets(options);
  if (!now || now->warnings + now->notes == 0)
    return now;
  llvm::Expected<Summary> before = lintTargets(earlier);
  if (!before)
    return before;
  llvm::StringMap<Extent> known;
  for (const Finding &finding : llvm::concat<Finding>(before->findings, before->hiddenNotes))
    known[finding.fingerprint] = Extent::of(finding);
  now->leaveOutKnown(known);
  return now;
}

} // namespace warplint
