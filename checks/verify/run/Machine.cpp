#include "checks/verify/run/Machine.h"

#include "checks/verify/code/Functions.h"
#include "checks/verify/run/Library.h"

namespace warplint::verify {
namespace {

constexpr int64_t kFunctionSteps = 20, kDivisionSteps = 10;
constexpr uint8_t kBothOutcomes = 3;

template <Op kOp> Value integerStep(Scalar type, Value a, Value b) {
  return eitherIsPoison(a, b) ? poisonOf(a, b) : Value{calculate(kOp, type, a.bits, b.bits), flagsOf(a, b)};
}

void noteOutcome(Outcomes &site, bool holds, Scalar type, Value a, Value b) {
  site.seen |= holds ? 2 : 1;
  site.isFromData |= flagsOf(a, b) != 0;
  const double first = numberOf(a, type), second = numberOf(b, type);
  // Doubles do not tell two pointers apart.
  const double gap = type == Scalar::UInt64 ? static_cast<double>(std::max(a.bits, b.bits) - std::min(a.bits, b.bits))
                                            : std::abs(first - second);
  if (gap < site.gap) {
    site.gap = gap;
    site.operands = {first, second};
  }
}

bool relateReals(Record &record, Relation relation, Value a, Value b) {
  constexpr double kClose = 1e-5;
  const double first = a.real(), second = b.real();
  bool isEqual = first == second;
  if (a.residue() == b.residue()) {
    if (!isEqual && areOneNumber(a, b))
      isEqual = record.overruledRounding = true;
  } else if (std::abs(first - second) < kClose * std::abs(first)) {
    record.hadCloseCall = true;
  }
  record.comparedNan |= std::isunordered(first, second);
  return isEqual ? relation != Relation::Less : relation != Relation::Equal && first < second;
}

inline bool decide(Record &record, const Instruction &step, Value a, Value b) {
  const auto relation = static_cast<Relation>(step.detail);
  const bool holds =
      isReal(step.type) ? relateReals(record, relation, a, b) : relates(relation, step.type, a.bits, b.bits);
  if (Outcomes &site = record.sites[step.c]; site.seen != kBothOutcomes)
    noteOutcome(site, holds, step.type, a, b);
  return holds;
}

template <Op kOp>
Value divisionStep(Machine &machine, const Thread &thread, const Instruction &step, Value a, Value b) {
  if (eitherIsPoison(a, b))
    return poisonOf(a, b);
  if (kOp != Op::ShiftRight && b.bits == 0)
    return {0, undefinedAt(step.place)};
  const uint64_t result = calculate(kOp, step.type, a.bits, b.bits);
  if (!thread.frame.isDevice) {
    const uint64_t rest =
        kOp == Op::Remainder ? result : a.bits - (kOp == Op::Divide ? result * b.bits : result << b.bits % 64);
    machine.record.divisions.try_emplace(&step - thread.frame.routine->code.data(), rest, result == 0);
  }
  return {result, flagsOf(a, b)};
}

Value conversionStep(Record &record, const Instruction &step, Value a) {
  const auto from = static_cast<Scalar>(step.detail);
  record.usedShortReals |= isReal(step.type) && bytesOf(step.type) == 2;
  if (isReal(from) && !isReal(step.type) && !a.isPoison()) {
    record.comparedNan |= std::isnan(a.real());
    record.overruledRounding |= std::trunc(snapped(a)) != std::trunc(a.real()) && !std::isnan(a.real());
  }
  return convert(a, from, step.type);
}

Value functionStep(Machine &machine, const Instruction &step, const Value *registers) {
  const Function &function = functionAt(step.detail);
  machine.record.usedShortReals |= isReal(step.type) && bytesOf(step.type) == 2;
  machine.record.usedFunctions |= step.flag;
  machine.budget.left -= step.flag ? kFunctionSteps : 2;
  return apply(step.detail, {registers[step.a], function.arity > 1 ? registers[step.b] : Value(),
                             function.arity > 2 ? registers[step.c] : Value(), step.type});
}

Value atomicStep(Machine &machine, const Instruction &step, const Value *registers) {
  machine.record.usedAtomics = true;
  machine.record.usedRealAtomics |= isReal(step.type) || registers[step.c].residue().p != 0;
  machine.order.acquire();
  return machine.memory.update(registers[step.a], step.type, step.place, [&](Value before) {
    return updated(static_cast<Update>(step.detail), step.type, before, registers[step.b], registers[step.c]);
  });
}

Value displaced(Value pointer, uint32_t offset) { return {pointer.bits + static_cast<int32_t>(offset), pointer.tag}; }

/// Another thread may have added so little that the bits stayed, which a compare-and-swap loop takes for nothing. Over
/// the reals it still counts.
Value swappedIn(Value replacement, Value before, Value expected, Scalar type) {
  if (replacement.isPoison() || replacement.residue().p == 0 || before.tag == expected.tag || bytesOf(type) < 4)
    return replacement;
  const Scalar real = bytesOf(type) == 4 ? Scalar::Float : Scalar::Double;
  const Residue whole = replacement.residue() + decode(before, real).residue() + -decode(expected, real).residue();
  return {replacement.bits, encode(Value::ofReal(0, whole, flagsOf(replacement)), real).tag};
}

} // namespace

Value updated(Update update, Scalar type, Value before, Value operand, Value replacement) {
  if (update == Update::Exchange)
    return operand;
  if (eitherIsPoison(before, operand))
    return poisonOf(before, operand);
  const bool isLess =
      isReal(type) ? before.real() < operand.real() : relates(Relation::Less, type, before.bits, operand.bits);
  const auto integer = [&](uint64_t bits) { return Value{wrap(bits, type), flagsOf(before, operand)}; };
  switch (update) {
  case Update::Add: return isReal(type) ? add(before, operand, type) : integer(before.bits + operand.bits);
  case Update::Subtract: return isReal(type) ? add(before, negate(operand), type) : integer(before.bits - operand.bits);
  case Update::Min: return isLess ? before : operand;
  case Update::Max: return isLess ? operand : before;
  case Update::And: return integer(before.bits & operand.bits);
  case Update::Or: return integer(before.bits | operand.bits);
  case Update::Xor: return integer(before.bits ^ operand.bits);
  case Update::Increment: return integer(isLess ? before.bits + 1 : 0);
  case Update::Decrement:
    return integer(before.bits == 0 || before.bits > operand.bits ? operand.bits : before.bits - 1);
  default: return before.bits == operand.bits ? swappedIn(replacement, before, operand, type) : before;
  }
}

void advance(Machine &machine, Thread &thread) {
  const Instruction *const code = thread.frame.routine->code.data(), *next = code + thread.next, *counted = next;
  Value *const registers = thread.registers.data();
  Memory &memory = machine.memory;
  memory.frame = &thread.frame;
  const bool isCoarse = machine.input.roundsCoarsely;
  const auto jump = [&](uint64_t target) {
    machine.budget.spend(next - counted);
    next = counted = code + target;
  };
  for (;;) {
    const Instruction &step = *next++;
    const Scalar type = step.type;
    // Not every field is a register, so each is read only where it is one.
    const auto to = [&]() -> Value & { return registers[step.to]; };
    const auto a = [&] { return registers[step.a]; };
    const auto b = [&] { return registers[step.b]; };
    const auto rounding = [&] { return isCoarse ? Scalar::BFloat : type; };
    switch (step.op) {
    case Op::Move: to() = a(); break;
    case Op::Forget: to() = {0, undefinedAt(step.place)}; break;
    case Op::Vary: to() = {a().bits, a().tag | kFromData}; break;
    case Op::Add: to() = integerStep<Op::Add>(type, a(), b()); break;
    case Op::Subtract: to() = integerStep<Op::Subtract>(type, a(), b()); break;
    case Op::Multiply: to() = integerStep<Op::Multiply>(type, a(), b()); break;
    case Op::Divide: to() = divisionStep<Op::Divide>(machine, thread, step, a(), b()); break;
    case Op::Remainder: to() = divisionStep<Op::Remainder>(machine, thread, step, a(), b()); break;
    case Op::And: to() = integerStep<Op::And>(type, a(), b()); break;
    case Op::Or: to() = integerStep<Op::Or>(type, a(), b()); break;
    case Op::Xor: to() = integerStep<Op::Xor>(type, a(), b()); break;
    case Op::ShiftLeft: to() = integerStep<Op::ShiftLeft>(type, a(), b()); break;
    case Op::ShiftRight: to() = divisionStep<Op::ShiftRight>(machine, thread, step, a(), b()); break;
    case Op::Index: to() = integerStep<Op::Add>(Scalar::UInt64, a(), {b().bits * step.c, b().tag}); break;
    case Op::AddReals: to() = add(a(), b(), rounding()); break;
    case Op::SubtractReals: to() = add(a(), negate(b()), rounding()); break;
    case Op::MultiplyReals: to() = multiply(a(), b(), rounding()); break;
    case Op::DivideReals:
      machine.budget.left -= kDivisionSteps;
      to() = divide(a(), b(), type);
      break;
    case Op::Convert: to() = conversionStep(machine.record, step, a()); break;
    case Op::Reinterpret: to() = decode(encode(a(), static_cast<Scalar>(step.detail)), type); break;
    case Op::Apply: to() = functionStep(machine, step, registers); break;
    case Op::Branch:
      if (eitherIsPoison(a(), b()))
        haltOnPoison(poisonOf(a(), b()), step.place);
      if (decide(machine.record, step, a(), b()) == step.flag)
        jump(step.to);
      break;
    case Op::Probe:
      if (!eitherIsPoison(a(), b()))
        decide(machine.record, step, a(), b());
      break;
    case Op::Jump: jump(step.to); break;
    case Op::Call:
      if (std::exchange(registers[step.a].bits, next - code) != 0)
        throw Halt{Halt::Kind::Unmodelled, "has a function that calls itself", step.place};
      jump(step.to);
      break;
    case Op::Return: jump(std::exchange(registers[step.a].bits, 0)); break;
    case Op::Load:
      if (step.flag)
        machine.order.acquire();
      to() = memory.load(displaced(a(), step.c), type, step.place);
      break;
    case Op::Store: memory.store(displaced(a(), step.c), type, b(), step.place); break;
    case Op::Copy: memory.copy(a(), b(), step.c, step.detail, step.place); break;
    case Op::Atomic: to() = atomicStep(machine, step, registers); break;
    case Op::Library: to() = callLibrary(machine, thread, step); break;
    case Op::Stop: throw Halt{Halt::Kind::Unmodelled, machine.program.messages[step.a], step.place};
    case Op::Wait:
    case Op::End:
      machine.budget.spend(next - counted + kDivisionSteps);
      thread.next = next - code;
      thread.hasEnded = step.op == Op::End;
      thread.waitsAt = thread.hasEnded ? nullptr : &step;
      return;
    }
  }
}

Thread::Thread(const Routine &routine, bool isDevice, const std::map<int64_t, int64_t> &scale)
    : registers(routine.registers), frame(routine, isDevice) {
  for (const Register size : routine.sizes)
    if (const auto scaled = scale.find(registers[size].integer()); scaled != scale.end())
      registers[size].bits = scaled->second;
}

Machine::Machine(Interface &interface, Side side, Input given, int64_t steps, bool givesUpEarly)
    : program(*interface.programs[side]), side(side), input(std::move(given)), allowed(steps),
      givesUpEarly(givesUpEarly), budget{steps}, memory(interface, side, input, order, budget),
      sampleSteps(input.extent == Input::Extent::Sample ? steps / 2 : 0) {
  record.sites.resize(program.sites.size());
  record.sites.front().seen = kBothOutcomes;
}

std::optional<Halt> Machine::run() {
  try {
    Thread host(program.routines.front(), /*isDevice=*/false, input.scale);
    // The host's code ends three times: after the globals' initialisers, and after each of two calls of the entry.
    for (unsigned part = 0; part < (input.isRepeated ? 3 : 2); ++part) {
      advance(*this, host);
      if (!host.hasEnded)
        throw Halt{Halt::Kind::Unmodelled, "calls a function of the device's on the host", host.waitsAt->place};
      if (part == 0)
        memory.forgetStores();
      order.streams.waitForAll();
      order.beginOperation(std::nullopt);
    }
  } catch (const Halt &halt) {
    return halt;
  }
  return std::nullopt;
}

} // namespace warplint::verify
