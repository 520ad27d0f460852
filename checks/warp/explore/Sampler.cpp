#include "checks/warp/explore/Sampler.h"

#include "checks/ast/Types.h"
#include "checks/program/LeastValues.h"

namespace warplint {
using namespace clang;
namespace {

constexpr int64_t kAwkwardSize = 3001, kTotalScale = 1 << 13;
constexpr Dim3 kAssumedGrid{64, 64, 8};
constexpr int64_t kAllocationAlignment = 256;

/// `rank` counts the unknowns. Awkward sizes differ from each other, so that no finding rests on two being equal.
int64_t plausibleValue(const Term &term, unsigned sample, int64_t rank) {
  constexpr int64_t kSpacing = 6, kDistinctSizes = 16;
  if (term.kind == Term::Kind::Pointer)
    return 0;
  if (term.hasDefault)
    return convert(term.number + sample % 2, kLong, term.type);
  if (term.type.isFloat)
    return fromReal(1.5);
  if (term.type == kBool)
    return sample % 2 == 0 ? 1 : 0;
  const int64_t size = sample % 2 == 0 ? kSampledSize : kAwkwardSize + kSpacing * (rank % kDistinctSizes);
  return term.type.bits <= 8 ? size / 32 : size;
}

Dim3 dimensions(llvm::ArrayRef<TermId> terms, llvm::ArrayRef<int64_t> values) {
  return {values[terms[0]], values[terms[1]], values[terms[2]]};
}

/// A PyTorch accessor ends with its strides.
bool isLastStride(const Leaf &leaf, llvm::ArrayRef<Leaf> all) {
  const StringRef array = StringRef(leaf.path).rsplit('[').first;
  return array.ends_with(".strides_") && (&leaf == &all.back() || !StringRef((&leaf)[1].path).starts_with(array));
}

bool isValidBlock(const Dim3 &block) {
  return llvm::all_of(block, [](int64_t size) { return size >= 1 && size <= kMaxBlockThreads; }) &&
         block[0] * block[1] * block[2] <= kMaxBlockThreads;
}

} // namespace

Sampler::Sampler(const KernelEntry &entry, const Launch *given, const KernelHints &hints,
                 std::optional<Dim3> fallbackBlock, const Pins &usual)
    : launch(given ? *given : Launch{}), hostConditions(launch.conditions.size()), uploads(hints.uploads) {
  takeDefaults(&Term::isSettled);
  scripted.insert_range(takeDefaults(&Term::isGiven));
  takeDefaultShape();
  Terms &terms = launch.terms;
  const bool isBlockOpen = llvm::is_contained(knownBlock(), 0);
  if (const std::optional<Dim3> block = hints.block || !isBlockOpen ? hints.block : fallbackBlock)
    launch.block = {terms.constant((*block)[0]), terms.constant((*block)[1]), terms.constant((*block)[2])};
  if (hints.grid)
    launch.grid = {terms.constant((*hints.grid)[0]), terms.constant((*hints.grid)[1]),
                   terms.constant((*hints.grid)[2])};
  if (hints.sharedBytes)
    launch.sharedBytes = terms.constant(*hints.sharedBytes);
  bindArguments(entry, hints);
  const std::vector<double> least = leastValuesOf(terms, launch.conditions);
  for (const auto [argument, term] : llvm::zip(arguments, argumentTerms))
    argument.least = least[term];
  dropOpaqueGrid();
  for (const auto [argument, value] : usual)
    if (const std::optional<TermId> unknown =
            argument < argumentTerms.size() ? terms.bareUnknown(argumentTerms[argument]) : std::nullopt)
      usualValues[*unknown] = value;
  // Sizes should give the grid an interior block, and a quotient such as items per thread a real size.
  const auto preferAtLeast = [&](TermId term, int64_t least) {
    if (!terms.constantValue(term))
      launch.conditions.push_back(terms.binary(Op::Ge, term, terms.constant(least), kLong));
  };
  for (const TermId size : launch.grid)
    preferAtLeast(size, 3);
  for (const TermId term : argumentTerms)
    if (const llvm::SmallBitVector parts = terms.partsOf(term);
        terms[term].resultType().bits >= 32 && !terms[term].type.isFloat &&
        llvm::any_of(parts.set_bits(), [&](TermId part) { return terms[part].op == Op::Div; }))
      preferAtLeast(term, 64);
}

std::vector<TermId> Sampler::takeDefaults(bool Term::*isTaken) {
  if (llvm::none_of(launch.terms.all(), std::mem_fn(isTaken)))
    return {};
  Terms fixed = launch.terms.withDefaults([&](TermId id) { return launch.terms[id].*isTaken; });
  const auto failsBy = [&](TermId term) { return fixed.constantValue(term) == 0; };
  if (llvm::any_of(llvm::concat<const TermId>(launch.conditions, launch.grid, launch.block), failsBy))
    return {};
  std::vector<TermId> decided;
  for (const TermId id : llvm::seq<TermId>(fixed.size()))
    if (fixed.constantValue(id) && !launch.terms.constantValue(id))
      decided.push_back(id);
  launch.terms = std::move(fixed);
  return decided;
}

void Sampler::takeDefaultShape() {
  llvm::SmallVector<TermId> arguments;
  for (const ByOffset<TermId> &argument : launch.arguments)
    llvm::append_range(arguments, llvm::make_second_range(argument));
  const llvm::SmallBitVector told = launch.terms.partsOf(arguments);
  llvm::SmallDenseSet<TermId> options;
  for (const TermId size : llvm::concat<const TermId>(launch.grid, launch.block))
    if (const std::optional<TermId> unknown = launch.terms.bareUnknown(size);
        unknown && launch.terms[*unknown].hasDefault && launch.terms[*unknown].number > 1 && !told[*unknown])
      options.insert(*unknown);
  if (!options.empty())
    launch.terms = launch.terms.withDefaults([&](TermId id) { return options.contains(id); });
}

void Sampler::bindArguments(const KernelEntry &entry, const KernelHints &hints) {
  const ASTContext &context = entry.function->getASTContext();
  Terms &terms = launch.terms;
  launch.arguments.resize(entry.inputs.size());
  for (const auto [index, input] : llvm::enumerate(entry.inputs))
    for (const std::vector<Leaf> leaves = leavesOf(input.variable->getType(), context); const Leaf &leaf : leaves) {
      const std::string name = StringRef(shownName(*input.variable).str() + leaf.path).ltrim('.').str();
      const ScalarType type = scalarTypeOf(leaf.type, context);
      const bool isPointer = leaf.type->isPointerType() || leaf.type->isReferenceType();
      const auto hint = hints.arguments.find(name);
      const ByOffset<TermId> &passed = launch.arguments[index];
      TermId term = 0;
      if (hint != hints.arguments.end())
        term = terms.converted(terms.constant(fromReal(hint->second), kDouble), type);
      else if (passed.contains(leaf.offset))
        term = isPointer ? passed.at(leaf.offset) : terms.converted(passed.at(leaf.offset), type);
      else
        term = isPointer ? terms.pointer() : terms.unknown(type);
      const bool isPresumed = terms.bareUnknown(term) && isLastStride(leaf, leaves);
      if (isPresumed)
        term = terms.constant(1, type);
      argumentTerms.push_back(term);
      arguments.push_back({.parameter = static_cast<unsigned>(index),
                           .offset = leaf.offset,
                           .type = leaf.type,
                           .name = name,
                           .sampled = !isPointer && !terms.constantValue(term),
                           .free = !isPointer && terms.bareUnknown(term),
                           .isNull = isPointer && terms.constantValue(term) == 0,
                           .isLocal = leaf.isLocal,
                           .isPresumed = isPresumed,
                           .ground = hint != hints.arguments.end() ? Ground::Config
                                     : launch.recorded             ? Ground::Recording
                                     : isPresumed                  ? Ground::None
                                                                   : Ground::HostCode});
      if (arguments.back().ground == Ground::HostCode && passed.contains(leaf.offset) &&
          scripted.contains(passed.at(leaf.offset)))
        arguments.back().ground = Ground::Script;
    }
}

void Sampler::dropOpaqueGrid() {
  const llvm::SmallBitVector told = launch.terms.partsOf(argumentTerms);
  if (llvm::all_of(launch.grid,
                   [&](TermId size) { return launch.terms[size].kind == Term::Kind::Unknown && !told[size]; }))
    launch.grid.clear();
}

Ground Sampler::groundOf(unsigned argument, const Values &values, const Values &unconditioned, const Pins &pins) const {
  const TermId term = argumentTerms[argument];
  const std::vector<TermId> unknowns = unknownsOf(term);
  const auto any = [&](auto holds) { return llvm::any_of(unknowns, holds); };
  if (pins.contains(argument) || any([&](TermId id) { return totals.contains(id); }))
    return Ground::Reach;
  if (any([&](TermId id) { return values[id] != unconditioned[id]; }))
    return Ground::Condition;
  if (any([&](TermId id) { return launch.terms[id].hasDefault && values[id] == launch.terms[id].number; }))
    return Ground::Default;
  if (!arguments[argument].free)
    return Ground::Formula;
  return any([&](TermId id) { return usualValues.contains(id); }) ? Ground::Name : Ground::None;
}

Dim3 Sampler::knownBlock() const {
  Dim3 block{};
  for (const auto [size, term] : llvm::zip(block, launch.block))
    size = launch.terms.constantValue(term).value_or(0);
  return block;
}

bool Sampler::hasSampledArguments() const {
  return llvm::any_of(arguments, [](const Argument &argument) { return argument.sampled; }) ||
         llvm::any_of(launch.grid, [&](TermId size) { return !launch.terms.constantValue(size); });
}

std::vector<TermId> Sampler::unknownsOf(TermId term) const {
  std::vector<TermId> unknowns;
  for (const llvm::SmallBitVector parts = launch.terms.partsOf(term); const TermId part : parts.set_bits())
    if (launch.terms[part].kind == Term::Kind::Unknown && !launch.terms[part].type.isFloat)
      unknowns.push_back(part);
  return unknowns;
}

uint64_t Sampler::argumentsOfGrid() const {
  const llvm::SmallBitVector parts = launch.terms.partsOf(launch.grid);
  uint64_t mask = 0;
  for (const auto [index, term] : llvm::enumerate(llvm::ArrayRef(argumentTerms).take_front(64)))
    if (llvm::any_of(unknownsOf(term), [&](TermId unknown) { return parts[unknown]; }))
      mask |= uint64_t{1} << index;
  return mask;
}

bool Sampler::treatAsTotals(uint64_t mask) {
  const size_t known = totals.size();
  for (const auto [index, term] : llvm::enumerate(argumentTerms))
    if (index < 64 && (mask >> index & 1) != 0)
      if (const std::vector<TermId> unknowns = unknownsOf(term);
          !unknowns.empty() && launch.terms[unknowns.front()].type.bits >= 32)
        totals.insert(unknowns.front());
  return totals.size() > known;
}

void Sampler::fitBlock(Values &values, const Dim3 &shape, llvm::SmallBitVector &fixed) const {
  for (const auto [size, term] : llvm::zip(shape, launch.block))
    if (const std::optional<TermId> unknown = launch.terms.bareUnknown(term); unknown && !fixed[*unknown]) {
      values[*unknown] = size;
      fixed.set(*unknown);
    }
  launch.terms.evaluate(values);
  // A width that is a formula of something that the kernel is not told, such as a logarithm, is taken to be the usual
  // one.
  const llvm::SmallBitVector told = launch.terms.partsOf(argumentTerms),
                             width = launch.terms.partsOf(llvm::ArrayRef(launch.block).take_front());
  for (const TermId unknown : width.set_bits()) {
    const Term &term = launch.terms[unknown];
    if (term.kind != Term::Kind::Unknown || fixed[unknown] || told[unknown])
      continue;
    const int64_t sampled = values[unknown];
    for (int64_t candidate = 1; values[launch.block[0]] < std::min<int64_t>(shape[0], 32);
         candidate += candidate < 10 ? 1 : candidate) {
      values[unknown] = candidate > kSampledSize ? sampled : convert(candidate, kLong, term.type);
      launch.terms.evaluate(values);
      if (candidate > kSampledSize)
        break;
    }
  }
  // A dimension that is a formula: shrink its unknowns, one at a time, until the block is legal.
  for (const auto [size, term] : llvm::zip(shape, launch.block))
    for (const TermId unknown : unknownsOf(term)) {
      if (isValidBlock(dimensions(launch.block, values)))
        return;
      if (fixed[unknown])
        continue;
      for (const int64_t candidate : {size, int64_t{8}, values[unknown]}) {
        values[unknown] = candidate;
        launch.terms.evaluate(values);
        if (isValidBlock(dimensions(launch.block, values)))
          break;
      }
    }
}

void Sampler::shrinkOverflows(Values &values, const llvm::SmallBitVector &fixed) const {
  constexpr int64_t kLeastSize = 8;
  const Terms &terms = launch.terms;
  const auto overflows = [&](TermId id) {
    const Term &term = terms[id];
    if (term.type.isFloat || term.type.bits != 32)
      return false;
    const auto operand = [&](unsigned index) { return static_cast<double>(values[term.operands[index]]); };
    return (term.kind == Term::Kind::Binary && term.op == Op::Mul ? operand(0) * operand(1)
            : term.kind == Term::Kind::Convert && !terms[term.operands[0]].resultType().isFloat ? operand(0)
                                                                                                : 0) > INT32_MAX;
  };
  for (const llvm::SmallBitVector parts = terms.partsOf(argumentTerms); const TermId part : parts.set_bits())
    for (bool canShrink = true; canShrink && overflows(part);) {
      canShrink = false;
      for (const TermId unknown : unknownsOf(part))
        if (!fixed[unknown] && values[unknown] >= 2 * kLeastSize) {
          values[unknown] = values[unknown] / 2 | values[unknown] % 2;
          canShrink = true;
        }
      terms.evaluate(values);
    }
}

void Sampler::satisfyConditions(Values &values, const llvm::SmallBitVector &fixed) const {
  std::vector<TermId> held;
  const bool keepsBlock = isBlockGiven() && isValidBlock(dimensions(launch.block, values));
  const auto keepsTheRest = [&](const Values &trial) {
    return llvm::all_of(held, [&](TermId earlier) { return trial[earlier] != 0; }) &&
           (!keepsBlock || isValidBlock(dimensions(launch.block, trial)));
  };
  for (const auto [at, condition] : llvm::enumerate(launch.conditions)) {
    // A wish for a large grid does not overrule evidence.
    const auto isFree = [&, isWish = at >= hostConditions](TermId unknown) {
      return !fixed[unknown] && !(isWish && (usualValues.contains(unknown) || launch.terms[unknown].hasDefault));
    };
    if (values[condition] != 0 || solver.satisfy(launch.terms, condition, values, isFree, keepsTheRest))
      held.push_back(condition);
  }
}

Sampler::Values Sampler::plausibleValues(unsigned index, Sizing sizing) const {
  const Terms &terms = launch.terms;
  Values values(terms.size());

  int64_t rank = 0;
  for (const auto [id, term] : llvm::enumerate(terms.all()))
    if (usualValues.contains(id))
      values[id] = usualValues.lookup(id) + index % 2;
    else if (term.isOpen())
      values[id] = plausibleValue(term, index, term.kind == Term::Kind::Unknown ? rank++ : 0) *
                   (totals.contains(id) && !term.hasDefault ? kTotalScale : 1);
  for (const auto [id, term] : llvm::enumerate(terms.all()))
    if (sizing.rest != 0 && term.kind == Term::Kind::Unknown && !term.type.isFloat && term.type.bits > 8 &&
        !usualValues.contains(id))
      values[id] = totals.contains(id) ? sizing.rest * sizing.rest * sizing.rest : sizing.rest;
  if (sizing.grown != 0) {
    std::vector<TermId> sizes = launch.grid;
    for (const auto [argument, term] : llvm::enumerate(llvm::ArrayRef(argumentTerms).take_front(64)))
      if (hasLane(sizing.arguments, argument))
        sizes.push_back(term);
    for (const TermId size : sizes)
      for (const TermId unknown : unknownsOf(size))
        if (terms[unknown].type.bits >= 32 && !totals.contains(unknown) && !usualValues.contains(unknown) &&
            !terms[unknown].hasDefault)
          values[unknown] = sizing.grown;
  }
  return values;
}

Scenario Sampler::sample(unsigned index, const Dim3 &shape, const Pins &pins, Sizing sizing) const {
  const Terms &terms = launch.terms;
  Values values = plausibleValues(index, sizing);
  llvm::SmallBitVector fixed(terms.size());
  for (const auto [argument, number] : pins)
    if (const std::vector<TermId> unknowns = unknownsOf(argumentTerms[argument]); !unknowns.empty()) {
      values[unknowns.front()] = number;
      fixed.set(unknowns.front());
    }
  const Values unconditioned = values;
  fitBlock(values, shape, fixed);
  shrinkOverflows(values, fixed);
  satisfyConditions(values, fixed);

  Scenario scenario{.grid = launch.grid.empty() ? kAssumedGrid : dimensions(launch.grid, values),
                    .block = isBlockGiven() ? dimensions(launch.block, values) : shape,
                    .blockSampled = llvm::is_contained(knownBlock(), 0),
                    .arguments = arguments,
                    .isGridGiven = !launch.grid.empty(),
                    .gridSampled = launch.grid.empty() ||
                                   llvm::any_of(launch.grid, [&](TermId size) { return !terms.constantValue(size); }),
                    .breaksCondition = llvm::any_of(llvm::ArrayRef(launch.conditions).take_front(hostConditions),
                                                    [&](TermId condition) { return values[condition] == 0; }),
                    .isAsScripted = !scripted.empty(),
                    .sample = index,
                    .pins = pins,
                    .uploads = uploads};
  scenario.missesDispatch = llvm::any_of(llvm::ArrayRef(launch.conditions).take_front(hostConditions), [&](TermId id) {
    const Term &test = terms[id];
    return values[id] == 0 &&
           (test.kind == Term::Kind::Constant ||
            (test.kind == Term::Kind::Binary && test.op == Op::Eq && terms.constantValue(test.operands[1]) > 0));
  });
  if (launch.sharedBytes)
    scenario.sharedBytes = values[*launch.sharedBytes];
  if (!isValidBlock(scenario.block)) {
    scenario.block = shape;
    scenario.blockSampled = true;
  }
  for (const auto [size, at] : llvm::zip(scenario.grid, scenario.blockIndex)) {
    size = std::max<int64_t>(size, 1);
    at = size > 2 ? 1 : 0;
  }
  // A block on the diagonal is often special.
  if (scenario.blockIndex[0] == 1 && scenario.grid[1] > 3)
    scenario.blockIndex[1] = 2;
  for (const auto [argument, term] : llvm::zip(scenario.arguments, argumentTerms))
    argument.number = argument.type->isPointerType() ? values[term] & (kAllocationAlignment - 1) : values[term];
  for (const auto [at, argument] : llvm::enumerate(scenario.arguments))
    argument.ground = argument.sampled ? groundOf(at, values, unconditioned, pins) : argument.ground;
  return scenario;
}

} // namespace warplint
