#include "checks/search/LaunchTrial.h"

#include <clang/AST/Attr.h>

using namespace clang;

namespace warplint {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// The most that a size can be.
double upperBoundOf(TermId id, const Terms &terms) {
  const Term &term = terms[id];
  const auto operand = [&](unsigned index) { return upperBoundOf(term.operands[index], terms); };
  if (term.kind == Term::Kind::Constant)
    return toReal(convert(term.number, term.type, kDouble));
  if (term.kind == Term::Kind::Convert)
    return operand(0);
  if (term.kind == Term::Kind::Select) {
    // `a < b ? a : b`, in any of its spellings.
    const Term &test = terms[term.operands[0]];
    const bool isLess = test.op == Op::Lt || test.op == Op::Le, isGreater = test.op == Op::Gt || test.op == Op::Ge;
    const auto isSame = [&](TermId a, TermId b) {
      return a == b || (terms.constantValue(a) && terms.constantValue(a) == terms.constantValue(b));
    };
    const bool takesLeast = test.kind == Term::Kind::Binary && (isLess || isGreater) &&
                            isSame(test.operands[isLess ? 0 : 1], term.operands[1]) &&
                            isSame(test.operands[isLess ? 1 : 0], term.operands[2]);
    return takesLeast ? std::min(operand(1), operand(2)) : std::max(operand(1), operand(2));
  }
  if (term.kind != Term::Kind::Binary)
    return kUnbounded;
  switch (term.op) {
  case Op::Min: return std::min(operand(0), operand(1));
  case Op::Max: return std::max(operand(0), operand(1));
  case Op::Add: return operand(0) + operand(1);
  case Op::Mul: return operand(0) * operand(1);
  case Op::Div:
    return operand(0) / static_cast<double>(std::max<int64_t>(terms.constantValue(term.operands[1]).value_or(1), 1));
  default: return kUnbounded;
  }
}

/// Values for a launch's unknown numbers: number `k` is `first + k * step`.
struct Probe {
  int64_t first, step;
};
/// A grid may be made of the difference between two sizes.
constexpr std::array<Probe, 6> kProbes{{{1, 2}, {203, 2}, {512, 2}, {4099, 2}, {203, 509}, {4099, -509}}};

/// Its grid and its block.
Shape shapeAt(const Launch &launch, Probe probe) {
  std::vector<int64_t> values(launch.terms.size());
  for (const auto [id, term] : llvm::enumerate(launch.terms.all()))
    if (term.kind == Term::Kind::Unknown)
      values[id] = convert(std::exchange(probe.first, probe.first + probe.step), kLong, term.type);
  launch.terms.evaluate(values);
  Shape shape;
  for (const auto [size, term] : llvm::zip(shape.grid, launch.grid))
    size = values[term];
  for (const auto [size, term] : llvm::zip(shape.block, launch.block))
    size = values[term];
  return shape;
}

/// Arithmetic on a launch that no GPU would take may overflow, so such probes count only where there is no other.
std::vector<Probe> probesFor(const Launch &launch) {
  std::vector<Probe> valid;
  llvm::copy_if(kProbes, std::back_inserter(valid), [&](Probe probe) {
    const Shape shape = shapeAt(launch, probe);
    return llvm::all_of(shape.grid, [](int64_t size) { return size >= 0 && size <= kMaxGrid[0]; }) &&
           llvm::all_of(shape.block, [](int64_t size) { return size > 0 && size <= kMaxBlockThreads; });
  });
  return valid.empty() ? std::vector(kProbes.begin(), kProbes.end()) : valid;
}

bool keepsLimits(const Launch &launch, const KernelEntry &entry, const Launch &original, const Plan &plan) {
  const auto grows = [&](auto sizeOf) {
    return llvm::any_of(probesFor(original),
                        [&](Probe probe) { return sizeOf(shapeAt(launch, probe)) > sizeOf(shapeAt(original, probe)); });
  };
  if (launch.grid.empty() || launch.block.empty())
    return false;
  const auto boundOf = [&](TermId term) { return upperBoundOf(term, launch.terms); };
  const double threads = boundOf(launch.block[0]) * boundOf(launch.block[1]) * boundOf(launch.block[2]);
  if (grows([](const Shape &shape) { return shape.block[0] * shape.block[1] * shape.block[2]; }) &&
      threads > static_cast<double>(entry.mostThreads.value_or(kMaxBlockThreads)))
    return false;
  return llvm::all_of(llvm::seq(3U), [&](unsigned axis) {
    const double blocks = boundOf(launch.grid[axis]);
    const double width = std::min<double>(boundOf(launch.block[axis]), kMaxBlockThreads);
    // No GPU has the memory for so many items that a group of lanes for each would pass the limit along x.
    const bool followsItems = (axis == 0 || plan.assumptions.contains(Assumption::GridWithinLimit)) &&
                              blocks == kUnbounded && !plan.stridesOverGrid;
    return !grows([&](const Shape &shape) { return shape.grid[axis]; }) || followsItems ||
           (blocks <= static_cast<double>(kMaxGrid[axis]) &&
            (!plan.stridesOverGrid || blocks * width <= INT32_MAX / 2));
  });
}

} // namespace

std::optional<Refusal> tryLaunches(const FunctionDecl &kernel, const Plan &plan, const Surroundings &surroundings,
                                   const EditedKernels &edited) {
  if (plan.relaunches.empty())
    return std::nullopt;
  llvm::SetVector<const FunctionDecl *> instances;
  for (const Variant &variant : surroundings.variantsThatRun(kernel))
    instances.insert(variant.kernel);
  LaunchReader reader(surroundings.index);
  for (const FunctionDecl *instance : instances) {
    // A cluster's size must divide the grid's, and its blocks belong together.
    if (instance->hasAttr<CUDAClusterDimsAttr>())
      return Refusal::LaunchLimit;
    const FunctionDecl *counterpart = edited.counterpartOf(*instance);
    if (!counterpart)
      return Refusal::Untried;
    const std::vector<const Launch *> before = reader.launchesOf(*instance), after = edited.launchesOf(*counterpart);
    // A grid that is worked out anew has other unknowns, and is no larger than a count.
    if (plan.hasNewGrid)
      continue;
    if (before.size() != after.size())
      return Refusal::OtherLaunch;
    for (const auto [original, changed] : llvm::zip(before, after)) {
      if (!plan.editsLaunch(original->place))
        continue;
      if (llvm::any_of(probesFor(*original), [&](Probe probe) {
            return plan.shapeOf(shapeAt(*original, probe)) != shapeAt(*changed, probe);
          }))
        return Refusal::OtherLaunch;
      if (!keepsLimits(*changed, cudaLanguage().entryOf(*counterpart), *original, plan))
        return Refusal::LaunchLimit;
    }
  }
  return std::nullopt;
}

} // namespace warplint
