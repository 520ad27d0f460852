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
    if (usual && llvm::none_of(run.branches, spreadsThreads) && !shapesBlock(argument, launch))
      small[index] = *usual;
  }
  return small;
}

void restrictToLarge(Finding &finding, const Scenario &scenario, const Pins &small) {
  std::vector<std::string> names;
  for (const unsigned index : llvm::make_first_range(small))
    names.push_back("`" + scenario.arguments[index].name + "`");
  finding.caveat = Caveat::Unsure;
  finding.notes.insert(
      finding.notes.begin(),
      {finding.place, "this holds where " + llvm::join(names, " or ") +
                          " is large, which its name speaks against; the config or a recording can give its value"});
}

} // namespace warplint
