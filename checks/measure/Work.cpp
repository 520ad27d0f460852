#include "checks/measure/Work.h"

#include "checks/target/MatrixInstructions.h"

namespace warplint {
namespace {

// In instructions, by nvcc 13's output for typical code.
constexpr double kStart = 12, kBranch = 1.5, kFragmentProduct = 4;
/// The shares that are left of an index's constant offsets and addresses, and of what is the same in every lane.
constexpr double kFolded = 0.4, kAddress = 1, kUniform = 0.4;
/// A loop's count, test and jump, once it is unrolled.
constexpr double kPass = 0.5;

/// A routine's cycles of an H100's multiprocessor, and its latency, from `benchmark/rates.cu`.
struct Routine {
  double cycles, latency;
};

std::optional<Routine> routineOf(Operation operation, Operands operands) {
  using enum Operation;
  const bool isDouble = operands == Operands::Double;
  switch (operation) {
  // The reciprocal of an integer divisor is mostly hoisted, which leaves half of what is measured.
  case Divide: return operands < Operands::Float ? Routine{4.5, 70} : isDouble ? Routine{7.4, 125} : Routine{3.3, 59};
  case SquareRoot: return isDouble ? Routine{7.4, 92} : Routine{3.3, 57};
  case ReciprocalRoot: return isDouble ? Routine{4, 60} : Routine{2, 30};
  case Exponential: return isDouble ? Routine{10.5, 150} : Routine{2.4, 45};
  case Hyperbolic: return isDouble ? Routine{16, 232} : Routine{4.5, 64};
  case Logarithm: return isDouble ? Routine{29, 290} : Routine{7.2, 87};
  case Trigonometric: return isDouble ? Routine{16, 232} : Routine{8.1, 113};
  case Power: return isDouble ? Routine{68, 813} : Routine{23, 258};
  default: return std::nullopt;
  }
}

double flopsOf(const Event &event) {
  using enum Operation;
  if (event.kind != Event::Kind::Arithmetic || event.operands < Operands::Float)
    return 0;
  return event.operation == FusedProduct                                               ? 2
         : llvm::is_contained({Add, Multiply, Divide, SimpleProduct}, event.operation) ? 1
                                                                                       : 0;
}

double multiplyAddsOf(const Instruction &instruction) {
  const std::optional<Fragment> &fragment = instruction.fragment;
  return fragment ? fragment->m * fragment->n * fragment->k : warplint::multiplyAddsOf(instruction.name);
}

bool isFusedWithProduct(const Event &sum, const Trace &trace) {
  return (sum.operation == Operation::Add || sum.operation == Operation::Offset) &&
         llvm::any_of(sum.inputs, [&](EventId input) {
           // One that was made long before has other users.
           constexpr EventId kNearby = 16;
           const Event &maker = trace[input];
           return maker.kind == Event::Kind::Arithmetic && maker.operation == Operation::Multiply &&
                  maker.operands == sum.operands && trace.idOf(sum) - input < kNearby;
         });
}

} // namespace

Cost costOf(Operation operation, Operands operands, const Rates &rates) {
  using enum Operation;
  constexpr Rates kMeasured;
  const bool isDouble = operands == Operands::Double;
  if (const std::optional<Routine> routine = routineOf(operation, operands)) {
    const double share = operands == Operands::Uniform ? kUniform : 1;
    // A routine in double precision keeps its pipe about as busy as its issue slots.
    return {share * routine->cycles / kMeasured.issue * (isDouble ? 0.75 : 1), isDouble ? Unit::Double : Unit::Special,
            share * (isDouble ? routine->cycles / kMeasured.doubleFloat * rates.doubleFloat : rates.special),
            routine->latency};
  }
  if (operands == Operands::Uniform)
    return {kUniform, Unit::Issue, 0, rates.arithmeticLatency * kUniform};
  if (operation == Approximate || operation == Narrow || (operation == Convert && isDouble))
    return {1, Unit::Special, rates.special, rates.specialLatency};
  if (isDouble)
    return {1, Unit::Double, rates.doubleFloat, std::max(rates.doubleLatency, 4 * rates.doubleFloat)};
  const double count = operation == Offset               ? kFolded
                       : operation == Address            ? kAddress
                       : operation == DivideByConstant   ? 4
                       : operation == DivideByPowerOfTwo ? 2
                                                         : 1;
  const bool isOnIntegerPipe = llvm::is_contained({Bitwise, Compare, Select, DivideByPowerOfTwo}, operation);
  return {count, isOnIntegerPipe ? Unit::Integer : Unit::Issue, isOnIntegerPipe ? count * rates.integer : 0,
          count * rates.arithmeticLatency};
}

Cost costOf(const Event &event, const Trace &trace, const Rates &rates, bool isNarrowed) {
  using enum Event::Kind;
  switch (event.kind) {
  case Start: return {kStart};
  case Arithmetic: {
    const bool narrows = isNarrowed && event.operands == Operands::Double;
    if (narrows && (event.operation == Operation::Narrow || event.operation == Operation::Convert))
      return {};
    const Cost cost = costOf(event.operation, narrows ? Operands::Float : event.operands, rates);
    return isFusedWithProduct(event, trace) ? Cost{.latency = cost.latency} : cost;
  }
  case Load:
  case Store:
  case Atomic: {
    const Access &access = trace.accessOf(event);
    // A constant that every lane reads is an operand. Other accesses are counted once they are merged.
    return {access.space == Space::Constant && trace.valueOf(access.address).mayVary() ? 1.0 : 0.0};
  }
  case Branch: return {kBranch};
  case Iteration: return {kPass};
  case Barrier: return {1, Unit::L1, 0, rates.barrierLatency};
  case Exchange: return {1, Unit::L1, rates.exchange, rates.exchangeLatency};
  case Instruction: {
    const double products = multiplyAddsOf(trace.instructions[event.detail]);
    return {products > 0 ? kFragmentProduct : 1, Unit::Matrix, products / rates.matrixProducts,
            rates.arithmeticLatency};
  }
  default: return {};
  }
}

std::vector<double> measureWork(const Trace &trace, const Target &target, Measures &measures) {
  const Rates rates = ratesOf(target);
  std::vector<double> work{0};
  work.reserve(trace.events.size() + 1);
  SiteId site = kNoSite;
  Demand *demand = &measures.work[site];
  for (const Event &event : trace.events) {
    const Cost cost = costOf(event, trace, rates);
    const double instructions =
        event.weight * (cost.instructions + (event.isAccess() && trace.accessOf(event).isIssued() ? 1 : 0));
    work.push_back(work.back() + instructions);
    if (instructions == 0 && event.kind != Event::Kind::Arithmetic)
      continue;
    if (std::exchange(site, event.site) != event.site)
      demand = &measures.work[site];
    (*demand)[Unit::Issue] += event.weight * cost.instructions * rates.issue;
    (*demand)[cost.pipe] += event.weight * cost.cycles;
    measures.laneInstructions += instructions * std::popcount(event.lanes);
    measures.laneFlops += event.weight * flopsOf(event) * std::popcount(event.lanes);
    if (event.kind == Event::Kind::Instruction)
      measures.matrixFlops += event.weight * 2 * multiplyAddsOf(trace.instructions[event.detail]);
  }
  measures.instructions += work.back();
  return work;
}

} // namespace warplint
