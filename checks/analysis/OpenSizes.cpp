#include "checks/analysis/OpenSizes.h"

#include "checks/program/SizeNames.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace warplint {

/// Whether the block's shape is made of it.
static bool shapesBlock(const Argument &argument, const Launch *launch) {
  if (!launch || argument.parameter >= launch->arguments.size() ||
      !launch->arguments[argument.parameter].contains(argument.offset))
    return false;
  const std::optional<TermId> unknown =
      launch->terms.bareUnknown(launch->arguments[argument.parameter].at(argument.offset));
  return unknown && launch->terms.partsOf(launch->block).test(*unknown);
}

Pins smallSizesOf(const Exploration &large, const Launch *launch) {
  const Observations &run = large.plainRuns().front();
  const llvm::ArrayRef<Argument> arguments = llvm::ArrayRef(run.scenario.arguments).take_front(64);
  const auto names = llvm::map_to_vector(arguments, [](const Argument &argument) { return argument.name; });
  Pins small;
  for (const auto [index, argument] : llvm::enumerate(arguments)) {
    const bool isOpen = argument.free && argument.ground >= Ground::Condition && argument.ground != Ground::Reach &&
                        argument.type->isIntegerType() && !argument.type->isBooleanType();
    const std::optional<int64_t> usual = isOpen ? usualValueOf(argument.name, names) : std::nullopt;
    const auto spreadsThreads = [bit = uint64_t{1} << index](const auto &branch) {
      return branch.second.from.followsThread() && !branch.second.from.isLoaded() &&
             branch.second.from.arguments() == bit;
    };
    // A test against a border's width turns every thread away if that is large.
    if (usual && (run.accesses.empty() || llvm::none_of(run.branches, spreadsThreads)) &&
        !shapesBlock(argument, launch))
      small[index] = *usual;
  }
  return small;
}

constexpr std::array<int64_t, 3> kRungs{4, 32, 256};

/// "`n` is 32 or more".
static std::string describeRange(uint64_t arguments, int64_t least, const Scenario &scenario) {
  std::vector<std::string> names;
  for (uint64_t rest = arguments; rest != 0; rest &= rest - 1)
    names.push_back("`" + scenario.arguments[std::countr_zero(rest)].name + "`");
  return llvm::join(names, " and ") + (names.size() > 1 ? " are " : " is ") + std::to_string(least) + " or more";
}

int64_t SizeLadder::leastSizeFor(const Finding &finding, uint64_t arguments) {
  int64_t least = kSampledSize;
  for (const int64_t rung : llvm::reverse(kRungs)) {
    Pins sizes = small;
    for (uint64_t rest = arguments; rest != 0; rest &= rest - 1)
      sizes[std::countr_zero(rest)] = rung;
    const auto [known, isNew] = judged.try_emplace(sizes);
    if (isNew)
      known->second = judge(sizes);
    if (llvm::none_of(known->second, [&](const Finding &other) {
          return other.check == finding.check && other.severity == Severity::Warning &&
                 (other.place == finding.place || llvm::is_contained(other.also, finding.place));
        }))
      break;
    least = rung;
  }
  return least;
}

void SizeLadder::noteLeastSize(Diagnosis &finding, const Exploration &exploration) {
  const SiteId site = finding.sites.front();
  const Observations &run = exploration.witnessOf(site);
  // Only a stride or a number of trips is worth a bound.
  uint64_t arguments = run.accesses.contains(site)   ? run.accesses.at(site).from.arguments()
                       : run.branches.contains(site) ? run.branches.at(site).from.arguments()
                                                     : 0;
  for (const auto [index, argument] : llvm::enumerate(llvm::ArrayRef(run.scenario.arguments).take_front(64)))
    if (!argument.free || argument.ground != Ground::None)
      arguments &= ~(uint64_t{1} << index);
  if (arguments == 0 || !finding.speedup || finding.check == CheckId::LowOccupancy || finding.notes.empty())
    return;
  if (const int64_t least = leastSizeFor(finding, arguments); least > kRungs.front())
    finding.notes.insert(finding.notes.end() - 1,
                         {finding.place, "this holds where " + describeRange(arguments, least, run.scenario)});
}

void SizeLadder::restrictToLarge(Finding &finding, const Scenario &scenario) {
  uint64_t arguments = 0;
  for (const unsigned index : llvm::make_first_range(small))
    arguments |= uint64_t{1} << index;
  finding.caveat = Caveat::Unsure;
  finding.notes.insert(
      finding.notes.begin(),
      {finding.place, "this holds where " + describeRange(arguments, leastSizeFor(finding, arguments), scenario) +
                          ", which the name speaks against; the config or a recording can give its value"});
}

} // namespace warplint
