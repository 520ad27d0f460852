#include "checks/transform/Plan.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

std::string wordsFor(Assumption assumption, const std::string &detail) {
  using enum Assumption;
  switch (assumption) {
  case OrderOfWork: return "changes the order of the work";
  case OrderOfSums: return "changes the order of sums";
  case Rounding: return "changes the rounding";
  case LowerPrecision: return "lowers the precision";
  case LaterErrors: return "reports a kernel's failure later";
  case OtherCallers: return "does so for every caller of `" + detail + "`";
  case SpeedOfOthers: return "may slow other kernels that read it";
  case NoOtherLaunch: return "no other file launches the kernel";
  case NoOtherCaller: return "no other file calls `" + detail + "`";
  case WidthIsMultiple: return "its blocks are a multiple of " + detail + " wide";
  case BlockStaysSquare: return "the " + detail + " stays square";
  case GridCoversItems: return "the grid has a thread for each item";
  case BuffersApart: return "the buffers never overlap";
  case BuffersAligned: return "the buffers are aligned to 16 bytes";
  case BuffersCoverItems: return "each buffer has an element for every item";
  case IterationsApart: return "no iteration of the loop needs what another one stores";
  case ElementIsOwn: return "no other thread uses `" + detail + "` meanwhile";
  case ElementExists: return "`" + detail + "` exists even if the loop makes no trip";
  case OnlyAdds: return "`" + detail + "` only adds to the element";
  case NoNan: return "no value is NaN";
  case FloatRange: return "every value is within the range of " + detail;
  case PositiveBases: return "the base of each power is positive";
  case SmallAngles: return "no angle is more than a few turns";
  case GridWithinLimit: return "the grid stays under 65536 blocks along y and z";
  case IndicesInRow: return "no index leaves its row";
  case IndicesInArray: return "no index passes the end of `" + detail + "`";
  case SharedRoom: return "every instance and launch has the shared memory to spare";
  case LengthIsMultiple: return "its length is a multiple of " + detail + " in every instance, launch and build";
  case HostObjectsApart: return "the host's objects keep nothing in managed or mapped memory";
  case LoopRuns: return "allocating does no harm if the loop makes no trip";
  case BuiltForTensorCores: return "every build is for " + detail + " or later";
  }
  return "";
}

} // namespace

Fix Plan::toFix() const {
  std::vector<std::string> effects, premises;
  for (const auto &[assumption, detail] : assumptions)
    if ((assumption != Assumption::OrderOfWork || !assumptions.contains(Assumption::OrderOfSums)) &&
        (assumption != Assumption::Rounding || !assumptions.contains(Assumption::LowerPrecision)))
      (assumption <= Assumption::SpeedOfOthers ? effects : premises).push_back(wordsFor(assumption, detail));
  if (!premises.empty())
    effects.push_back("assumes that " + llvm::join(premises, ", and that "));
  return {.description = action + (effects.empty() ? "" : ", which " + llvm::join(effects, " and ")),
          .isSafe = assumptions.empty(),
          .edits = edits,
          .helpers = helpers};
}

static Extents extentsAfter(llvm::ArrayRef<Relaunch> relaunches, const Shape &before,
                            llvm::ArrayRef<int64_t> arguments) {
  Extents extents;
  for (const unsigned axis : llvm::seq(3U))
    std::tie(extents.grid[axis], extents.block[axis]) = std::pair(before.grid[axis], before.block[axis]);
  extents.arguments.assign(arguments.begin(), arguments.end());
  for (const Relaunch &relaunch : relaunches)
    relaunch(extents);
  return extents;
}

std::vector<int64_t> Plan::addedArgumentsOf(const Shape &before) const {
  std::vector<int64_t> values;
  for (const Size &argument : extentsAfter(relaunches, before, {}).addedArguments)
    values.push_back(argument.value);
  return values;
}

Shape Plan::shapeOf(const Shape &before, llvm::ArrayRef<int64_t> arguments) const {
  const Extents extents = extentsAfter(relaunches, before, arguments);
  Shape after;
  for (const unsigned axis : llvm::seq(3U))
    std::tie(after.grid[axis], after.block[axis]) = std::pair(extents.grid[axis].value, extents.block[axis].value);
  return after;
}

} // namespace warplint
