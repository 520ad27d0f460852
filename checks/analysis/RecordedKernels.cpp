#include "checks/analysis/RecordedKernels.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/instances/Instances.h"
#include "checks/launch/RecordedEntry.h"
#include "checks/launch/TextHashes.h"
#include "checks/report/Fitness.h"
#include "checks/warp/explore/OwnData.h"

namespace warplint {
using namespace clang;
namespace {

/// One kernel, and the entries of its name.
class Matching {
public:
  explicit Matching(KernelAnalyser &kernel) : kernel(kernel), context(kernel.context), written(kernel.written) {
    for (const FunctionDecl *instance : written.instances)
      for (const Launch *launch : context.launchesOf(*instance))
        hashes.insert(launch->textHash);
  }

  bool run(std::vector<RecordedKernels::Entry> entries) {
    if (context.options.editSearch == EditSearch::Candidates)
      keepLongest(entries);
    std::vector<const FunctionDecl *> named;
    named.reserve(entries.size());
    for (const RecordedKernels::Entry &entry : entries)
      named.push_back(instanceNamed(entry.name));
    isOtherLaunched = !hashes.empty() && llvm::none_of(named, [&](const FunctionDecl *instance) {
      return instance && context.hasLaunch(*instance);
    });
    for (const auto [entry, instance] : llvm::zip(entries, named))
      if (instance)
        runEntry(*entry.launch, *instance);
    if (matched && !context.options.onlyMatchesLaunches && context.options.editSearch != EditSearch::Candidates)
      runUnrecorded();
    return matched != nullptr;
  }

private:
  /// Leaves its own entries that take the most time, from the first.
  void keepLongest(std::vector<RecordedKernels::Entry> &entries) const {
    constexpr size_t kMostEntries = 8;
    std::erase_if(entries, [&](const RecordedKernels::Entry &entry) { return !instanceNamed(entry.name); });
    // Generated data is no match for a capture of a launch that takes about as long.
    double longestCaptured = 0;
    for (const RecordedKernels::Entry &entry : entries)
      if (!entry.launch->capture.empty())
        longestCaptured = std::max(longestCaptured, entry.launch->tally.microseconds.value_or(0));
    std::erase_if(entries, [&](const RecordedKernels::Entry &entry) {
      return entry.launch->capture.empty() && entry.launch->tally.microseconds.value_or(0) < 2 * longestCaptured;
    });
    llvm::sort(entries, [](const RecordedKernels::Entry &a, const RecordedKernels::Entry &b) {
      return std::pair(a.launch->tally.totalMicroseconds(), b.launch->line) >
             std::pair(b.launch->tally.totalMicroseconds(), a.launch->line);
    });
    // A capture has a place, however short its launch.
    const auto captured = llvm::find_if(entries, [](const auto &entry) { return !entry.launch->capture.empty(); });
    if (captured != entries.end() && captured - entries.begin() >= static_cast<ptrdiff_t>(kMostEntries))
      entries[kMostEntries - 1] = *captured;
    entries.erase(entries.begin() + static_cast<ptrdiff_t>(std::min(entries.size(), kMostEntries)), entries.end());
  }

  const FunctionDecl *instanceNamed(const KernelName &name) const {
    std::vector<const FunctionDecl *> alike;
    for (const FunctionDecl *instance : written.instances)
      if (const KernelName own(symbolOf(*instance)); own == name)
        return instance;
      else if (own.mayBe(name))
        alike.push_back(instance);
    if (alike.empty() && written.pattern->isDependentContext()) {
      // An explicit specialisation is a kernel of its own.
      const FunctionDecl *made = nameInstance(*written.pattern, name.arguments, context.unit);
      return made && made->getTemplateSpecializationKind() == TSK_ExplicitSpecialization ? nullptr : made;
    }
    return alike.size() == 1 ? alike.front() : nullptr;
  }

  void remark(const RecordedLaunch &entry, StringRef text) {
    context.result.staleLaunches.push_back(
        {{"", entry.line}, ("this launch of `" + displayName(*written.pattern) + "` " + text).str()});
  }

  void runEntry(const RecordedLaunch &entry, const FunctionDecl &instance) {
    defineInstance(instance, context.unit);
    Reconciled now = reconcile(entry, context.entryOf(instance), context.launchesOf(instance), isOtherLaunched,
                               context.options.target);
    for (const std::string &text : now.remarks)
      remark(entry, text);
    if (isOtherLaunched && now.doubtsLaunches) {
      remark(entry, "is of an instance that the source does not launch, so both are judged; record again, or give the "
                    "macros that the program was built with");
      doubted.insert_range(written.instances);
    } else if (now.doubtsLaunches) {
      doubted.insert(&instance);
    }
    if (!now.launch)
      return;
    // `tune` makes its plans under the first entry, and only times them on the others.
    const bool needsCounts = !kernel.hasPlans() || context.options.editSearch != EditSearch::Candidates;
    matched = &entry;
    std::optional<DataCounts> &counts = now.launch->counts;
    if (needsCounts && !counts && !entry.memory.empty() && instance.getBody() &&
        !context.unit.errors.damageTo(instance))
      counts = countOnData(context.entryOf(instance), *now.launch, entry.memory, context.options.target,
                           context.unit.errors);
    context.result.matchedLines.push_back(
        {entry.line, hashOfKernel(instance), {hashes.begin(), hashes.end()}, counts ? toText(*counts) : ""});
    KernelResult &result = kernel.result;
    result.basis = KernelResult::Basis::Recorded;
    if (context.options.onlyMatchesLaunches)
      return;
    covered.emplace(&instance, now.launch->place);
    context.noteRecorded(instance, *now.launch);
    result.fitness.reset();
    kernel.explore(&instance, {&*now.launch});
    if (!result.fitness)
      return;
    if (const auto [row, isNew] = rows.try_emplace(entry.kernel, result.instances.size()); isNew)
      result.instances.push_back(*result.fitness);
    else
      addLaunch(result.instances[row->second], *result.fitness);
  }

  void runUnrecorded() {
    bool hasNewLaunch = false;
    for (const FunctionDecl *instance : written.instances) {
      std::vector<const Launch *> unrecorded = context.launchesOf(*instance);
      if (!doubted.contains(instance)) {
        std::erase_if(unrecorded, [&](const Launch *launch) {
          return !isNewSince(*matched, *launch) || covered.contains({instance, launch->place});
        });
        hasNewLaunch |= !unrecorded.empty();
      }
      if (!unrecorded.empty())
        kernel.runInstance(*instance, [&] { return unrecorded; });
    }
    if (hasNewLaunch)
      remark(*matched,
             "was recorded before another was written or edited, which is judged from the source; record again");
  }

  KernelAnalyser &kernel;
  UnitContext &context;
  const WrittenKernel &written;
  /// Of the text of its launches.
  std::set<std::string> hashes;
  /// Whether the source launches it, but only as instances that no entry names.
  bool isOtherLaunched = false;
  /// The last entry that was used; and all those, by instance and by the place of their launch.
  const RecordedLaunch *matched = nullptr;
  std::set<std::pair<const FunctionDecl *, Place>> covered;
  /// The instances whose launches in the source may be other than the recorded ones.
  llvm::DenseSet<const FunctionDecl *> doubted;
  /// Each symbol's place among the result's instances.
  std::map<std::string, size_t> rows;
};

} // namespace

RecordedKernels::RecordedKernels(llvm::ArrayRef<RecordedLaunch> launches) {
  for (const RecordedLaunch &launch : launches) {
    const KernelName name(launch.kernel);
    entries[name.qualified].push_back({&launch, name});
  }
}

bool RecordedKernels::run(KernelAnalyser &kernel) const {
  const FunctionDecl &pattern = *kernel.written.pattern;
  const std::string name = displayName(pattern);
  const auto found = entries.find(pattern.isExternC() ? plainName(pattern).str() : name.substr(0, name.find('<')));
  if (found == entries.end() || pattern.isInvalidDecl())
    return false;
  return Matching(kernel).run(found->second);
}

} // namespace warplint
