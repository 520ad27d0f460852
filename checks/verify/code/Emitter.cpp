#include "checks/verify/code/Emitter.h"

#include "checks/verify/code/Functions.h"

#include <llvm/Support/MathExtras.h>

namespace warplint::verify {

Routine Emitter::finish() {
  for (Instruction &step : routine.code)
    if (step.op == Op::Branch || step.op == Op::Jump || step.op == Op::Call)
      step.to = labels[step.to];
  return std::move(routine);
}

Register Emitter::fresh() {
  routine.registers.emplace_back();
  return routine.registers.size() - 1;
}

Register Emitter::temporary() {
  if (used == pool.size())
    pool.push_back(fresh());
  return pool[used++];
}

void Emitter::beginFunction() {
  pool.clear();
  used = 0;
}

Register Emitter::constant(Value value) {
  const auto [found, isNew] = constants.try_emplace({value.bits, value.tag});
  if (isNew) {
    fixed[found->second = fresh()] = false;
    routine.registers.back() = value;
  }
  return found->second;
}

Register Emitter::size(uint64_t bits) {
  const auto [found, isNew] = sizes.try_emplace(bits);
  if (isNew) {
    fixed[found->second = fresh()] = true;
    routine.registers.back() = {bits};
    routine.sizes.push_back(found->second);
  }
  return found->second;
}

std::optional<Value> Emitter::known(Register source, bool written) const {
  const auto found = fixed.find(source);
  return found != fixed.end() && (written || !found->second) ? std::optional(routine.registers[source]) : std::nullopt;
}

Address Emitter::local(std::string name, int64_t bytes) {
  routine.locals.push_back({std::move(name), routine.localBytes, static_cast<uint32_t>(bytes)});
  routine.localBytes += llvm::alignTo(bytes, 2);
  return {number(addressOf((isDevice ? kDeviceLocals : kHostLocals) + routine.locals.size() - 1))};
}

Emitter::Label Emitter::label() {
  labels.emplace_back();
  return labels.size() - 1;
}

void Emitter::bind(Label label) {
  labels[label] = routine.code.size();
  latest.reset();
}

void Emitter::emit(Instruction step) {
  step.place = place;
  routine.code.push_back(step);
  latest.reset();
}

Register Emitter::compute(Instruction step) {
  step.to = temporary();
  emit(step);
  latest = step.to;
  return step.to;
}

void Emitter::assign(Register to, Register from) {
  if (std::exchange(latest, std::nullopt) == from)
    routine.code.back().to = to;
  else
    move(to, from);
}

Register Emitter::binary(Op op, Scalar type, Register a, Register b) {
  const std::optional<Value> first = known(a), second = known(b);
  if (isReal(type)) {
    const auto offset = static_cast<unsigned>(op) - static_cast<unsigned>(Op::Add);
    if (first && second)
      return constant(op == Op::Multiply ? multiply(*first, *second, type)
                      : op == Op::Divide ? divide(*first, *second, type)
                                         : add(*first, op == Op::Add ? *second : negate(*second), type));
    return compute({.op = static_cast<Op>(static_cast<unsigned>(Op::AddReals) + offset), .type = type, .a = a, .b = b});
  }
  if (first && second && (second->bits != 0 || (op != Op::Divide && op != Op::Remainder)))
    return number(calculate(op, type, first->bits, second->bits));
  return compute({.op = op, .type = type, .a = a, .b = b});
}

Register Emitter::convert(Part from, Scalar to) {
  // An integer is held extended to 64 bits, so most widenings change nothing.
  const bool isWidening = !isReal(from.type) && !isReal(to) && to != Scalar::Bool &&
                          (bytesOf(to) == 8 || from.type == Scalar::Bool ||
                           (bytesOf(to) > bytesOf(from.type) && (isSigned(to) || !isSigned(from.type))));
  if (from.type == to || isWidening)
    return from.value;
  if (const std::optional<Value> value = known(from.value, /*written=*/true)) {
    const Value converted = verify::convert(*value, from.type, to);
    if (known(from.value) || converted == *value)
      return converted == *value ? from.value : constant(converted);
  }
  return compute({.op = Op::Convert, .type = to, .detail = static_cast<uint8_t>(from.type), .a = from.value});
}

Register Emitter::apply(llvm::StringRef function, Scalar type, llvm::ArrayRef<Register> operands, bool isIrrational) {
  const uint8_t index = *functionNamed(function, isReal(type));
  if (const std::optional<Value> value = known(operands.front()); value && operands.size() == 1 && !isIrrational)
    return constant(verify::apply(index, {.a = *value, .type = type}));
  return compute({.op = Op::Apply,
                  .type = type,
                  .detail = index,
                  .flag = isIrrational,
                  .a = operands.front(),
                  .b = operands[std::min<size_t>(1, operands.size() - 1)],
                  .c = operands.back()});
}

Register Emitter::pointerTo(Address address) {
  return address.offset == 0 ? address.base : binary(Op::Add, Scalar::UInt64, address.base, number(address.offset));
}

Address Emitter::withShortOffset(Address address) {
  return llvm::isInt<32>(address.offset) ? address : Address{pointerTo(address)};
}

Register Emitter::load(Address address, Scalar type, bool isVolatile) {
  address = withShortOffset(address);
  return compute({.op = Op::Load,
                  .type = type,
                  .flag = isVolatile,
                  .a = address.base,
                  .c = static_cast<uint32_t>(address.offset)});
}

void Emitter::store(Address address, Part value) {
  address = withShortOffset(address);
  emit({.op = Op::Store,
        .type = value.type,
        .a = address.base,
        .b = value.value,
        .c = static_cast<uint32_t>(address.offset)});
}

void Emitter::copy(Address to, Address from, int64_t bytes, int64_t alignment) {
  // No instruction needs more.
  constexpr int64_t kWidest = 16;
  const Register target = pointerTo(to), source = pointerTo(from);
  emit({.op = Op::Copy,
        .detail = static_cast<uint8_t>(std::min(alignment, kWidest)),
        .a = target,
        .b = source,
        .c = static_cast<uint32_t>(bytes)});
}

Instruction Emitter::listing(Instruction step, llvm::ArrayRef<Register> operands) {
  step.a = routine.lists.size();
  step.b = operands.size();
  routine.lists.insert(routine.lists.end(), operands.begin(), operands.end());
  return step;
}

Register Emitter::wait(Collective kind, llvm::ArrayRef<Register> operands, Scalar type) {
  return compute(listing({.op = Op::Wait, .type = type, .detail = static_cast<uint8_t>(kind)}, operands));
}

Register Emitter::callLibrary(uint32_t function, llvm::ArrayRef<Register> operands) {
  return compute(listing({.op = Op::Library, .c = function}, operands));
}

} // namespace warplint::verify
