#include "checks/measure/Work.h"

#include "checks/target/MatrixInstructions.h"

namespace warplint {
namespace {

// In instructions, by nvcc 13's output for typical code.
constexpr double kStart = 12, kBranch = 1.5, kFragmentProduct = 4, kLongProduct = 4;
/// The shares that are left of an index's constant offsets and addresses, and of what is the same in every lane.
constexpr double kFolded = 0.4, kAddress = 1, kUniform = 0.4;
/// A loop's count, test and jump, once it is unrolled.
constexpr double kPass = 0.5;

std::optional<Routine> routineOf(Operation operation, Operands operands) {
  using enum Operation;
  const auto inPrecision = [&](Routine single) {
    return static_cast<Routine>(static_cast<unsigned>(single) + (operands == Operands::Double ? 1 : 0));
  };
  switch (operation) {
  case Reciprocal: return Routine::Reciprocal;
  case DivideLong: return Routine::LongQuotient;
  case DivideBySteady:
  case Divide: return operands < Operands::Float ? Routine::Quotient : inPrecision(Routine::Divide);
  case SquareRoot: return inPrecision(Routine::SquareRoot);
  case ReciprocalRoot: return inPrecision(Routine::ReciprocalRoot);
  case Exponential: return inPrecision(Routine::Exponential);
  case Hyperbolic: return inPrecision(Routine::Hyperbolic);
  case Logarithm: return inPrecision(Routine::Logarithm);
  case Trigonometric: return inPrecision(Routine::Trigonometric);
  default: return isPower(operation) ? std::optional(inPrecision(Routine::Power)) : std::nullopt;
  }
}

/// A multiplier and a shift in place of a division; products, a root or an exponential in place of a power.
Cost costOfSimplified(const Event &event, const Rates &rates) {
  using enum Operation;
  const auto times = [&](double count, Operation operation) {
    const Cost one = costOf(operation, event.operands, rates);
    return Cost{count * one.instructions, one.pipe, count * one.cycles, count * one.latency};
  };
  switch (event.operation) {
  case Reciprocal: return {};
  case Divide: return times(1, DivideByConstant);
  case DivideBySteady: return times(1, Multiply);
  case DivideLong: return times(2, DivideByConstant);
  case SmallPower:
  case RunningPower: return times(2, Multiply);
  case RootPower: return times(1, SquareRoot);
  case PowerOfConstant: return times(1, Exponential);
  default: return times(1, event.operation);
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

/// The share of an operation that is no instruction of its own.
double fusedShareOf(const Event &event, const Trace &trace) {
  using enum Operation;
  const auto inputsOf = [&](Operation operation) {
    return llvm::count_if(event.inputs, [&](EventId input) {
      // One that was made long before has other users.
      constexpr EventId kNearby = 16;
      const Event &maker = trace[input];
      return maker.kind == Event::Kind::Arithmetic && maker.operation == operation &&
             maker.operands == event.operands && trace.idOf(event) - input < kNearby;
    });
  };
  // A cast rounds in any direction.
  if (event.operation == Round)
    return inputsOf(Round) > 0 ? 1 : 0;
  if (event.operation != Bitwise)
    return (event.operation == Add || event.operation == Offset) && inputsOf(Multiply) > 0 ? 1 : 0;
  // Two shifts of one value, joined, are a rotation.
  if (inputsOf(Shift) == 2 && trace[event.inputs[0]].inputs[0] == trace[event.inputs[1]].inputs[0])
    return 1;
  // One instruction is any function of three words' bits, so every other operation of a chain is saved.
  return inputsOf(Bitwise) > 0 ? 0.5 : 0;
}

} // namespace

Cost costOf(Operation operation, Operands operands, const Rates &rates) {
  using enum Operation;
  const bool isDouble = operands == Operands::Double;
  if (const std::optional<Routine> routine = routineOf(operation, operands)) {
    const Rates::OfRoutine &own = rates.routines[static_cast<unsigned>(*routine)];
    const double share = operands == Operands::Uniform ? kUniform : 1;
    return {share * own.instructions, isDouble ? Unit::Double : Unit::Special,
            share * (isDouble                        ? own.cycles
                     : *routine == Routine::Quotient ? 0
                                                     : rates.special),
            own.latency};
  }
  if (operands == Operands::Uniform)
    return {kUniform, Unit::Issue, 0, rates.arithmeticLatency * kUniform};
  if (llvm::is_contained({Approximate, Narrow, Round, CountBits}, operation) || (operation == Convert && isDouble) ||
      (operation == FromInteger && rates.convertsOnSpecial))
    return {1, Unit::Special, rates.special, rates.specialLatency};
  if (isDouble)
    return {1, Unit::Double, rates.doubleFloat, std::max(rates.doubleLatency, 4 * rates.doubleFloat)};
  const double count = (operation == Offset               ? kFolded
                        : operation == Address            ? kAddress
                        : operation == DivideByConstant   ? 4
                        : operation == DivideByPowerOfTwo ? 2
                                                          : 1) *
                       (operands != Operands::Long ? 1
                        : operation == Multiply    ? kLongProduct
                                                   : 2);
  if (operands == Operands::Float && rates.singleFloat > rates.issue && operation != Compare && operation != Select)
    return {1, Unit::Float, rates.singleFloat, rates.arithmeticLatency};
  const bool isOnIntegerPipe = llvm::is_contained({Shift, Bitwise, Compare, Select, DivideByPowerOfTwo}, operation);
  return {count, isOnIntegerPipe ? Unit::Integer : Unit::Issue, isOnIntegerPipe ? count * rates.integer : 0,
          count * rates.arithmeticLatency};
}

Cost costOf(const Event &event, const Trace &trace, const Rates &rates, Form form) {
  using enum Event::Kind;
  switch (event.kind) {
  case Start: return {kStart};
  case Arithmetic: {
    if (form == Form::Simplified)
      return costOfSimplified(event, rates);
    const bool narrows = form == Form::Single && event.operands == Operands::Double;
    if (narrows && (event.operation == Operation::Narrow || event.operation == Operation::Convert))
      return {};
    const Cost cost = costOf(event.operation, narrows ? Operands::Float : event.operands, rates);
    const double left = 1 - fusedShareOf(event, trace);
    return {left * cost.instructions, cost.pipe, left * cost.cycles, cost.latency};
  }
  case Load:
  case Store:
  case Atomic: {
    const Access &access = trace.accessOf(event);
    // A constant that every lane reads is an operand. Other accesses are counted once they are merged.
    return {access.space == Space::Constant && trace.valueOf(access.address).mayVary() ? 1.0 : 0.0};
  }
  case Branch: return {kBranch};
  case Iteration: return {trace.loops[event.detail].isUnrolled ? 0 : kPass};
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
  const Rates &rates = target.rates;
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
