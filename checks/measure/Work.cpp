#include "checks/measure/Work.h"

#include "checks/target/MatrixInstructions.h"

namespace warplint {
namespace {

// In instructions, by nvcc 13's output for typical code.
constexpr double kStart = 8, kBarrier = 4, kExchange = 2, kFragmentProduct = 32, kMatrixInstruction = 8;
constexpr double kFused = 0.6, kIndex = 0.5, kHoisted = 0.1;

double instructionsOf(const Event &event, const Trace &trace, const Target &target) {
  using enum Event::Kind;
  switch (event.kind) {
  case Start: return kStart;
  case Arithmetic: return warplint::instructionsOf(event.operation, event.operands, target);
  case Load:
  case Store:
  case Atomic: return trace.accessOf(event).space == Space::Constant ? 0 : 1;
  case Branch: return trace.branches[event.detail].isSwitch ? 0 : 1;
  case Pass: return trace.loops[event.detail].from.isConstant() ? kHoisted : kIndex;
  case Barrier: return kBarrier;
  case Exchange: return kExchange;
  case Instruction: {
    const warplint::Instruction &instruction = trace.instructions[event.detail];
    return instruction.fragment ? kFragmentProduct : instruction.name.starts_with("mma") ? kMatrixInstruction : 1;
  }
  default: return 0;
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

} // namespace

double instructionsOf(Operation operation, Operands operands, const Target &target) {
  using enum Operation;
  const bool isInteger = operands < Operands::Float;
  const auto single = [&]() -> double {
    switch (operation) {
    case Add:
    case Multiply: return isInteger ? kIndex : kFused;
    case Compare: return isInteger ? kIndex : 1;
    case Address: return kIndex;
    case Divide: return isInteger ? 12 : 8;
    case DivideByConstant: return 3;
    case Narrow: return 0;
    case Approximate:
    case ReciprocalRoot: return 4;
    case Exponential:
    case SquareRoot: return 8;
    case CubeRoot: return 12;
    case Transcendental: return 20;
    case Tangent: return 24;
    case Power: return 50;
    default: return 1;
    }
  };
  return operands == Operands::Uniform ? kHoisted : single() * (operands == Operands::Double ? target.fp64Slowdown : 1);
}

std::vector<double> measureWork(const Trace &trace, const Target &target, Measures &measures) {
  std::vector<double> work{0};
  work.reserve(trace.events.size() + 1);
  for (const Event &event : trace.events) {
    const double instructions = event.weight * instructionsOf(event, trace, target);
    work.push_back(work.back() + instructions);
    measures.laneInstructions += instructions * std::popcount(event.lanes);
    measures.laneFlops += event.weight * flopsOf(event) * std::popcount(event.lanes);
    if (event.kind == Event::Kind::Instruction)
      measures.matrixFlops += event.weight * 2 * multiplyAddsOf(trace.instructions[event.detail]);
  }
  measures.instructions += work.back();
  return work;
}

} // namespace warplint
