// Writes one routine: its registers, constants, labels and instructions.
#pragma once

#include "checks/verify/code/Program.h"

#include <llvm/ADT/ArrayRef.h>

namespace warplint::verify {

struct Address {
  Address operator+(int64_t bytes) const { return {base, offset + bytes}; }

  Register base = 0;
  int64_t offset = 0;
};

/// A scalar in a register.
struct Part {
  Register value;
  Scalar type;
};

class Emitter {
public:
  using Label = uint32_t;

  explicit Emitter(bool isDevice) : isDevice(isDevice) { routine.registers.resize(kFirstFree); }
  Routine finish();

  /// One that nothing else uses, and that holds 0 at first.
  Register fresh();
  /// One of the current function's, until it is released.
  Register temporary();
  size_t mark() const { return used; }
  void release(size_t mark) { used = mark; }
  void beginFunction();

  Register constant(Value value);
  Register number(uint64_t bits) { return constant({bits}); }
  /// A constant that a run may scale down.
  Register size(uint64_t bits);
  /// Unset for a size, unless it is asked for as it is `written`.
  std::optional<Value> known(Register source, bool written = false) const;
  /// Memory of the thread's own.
  Address local(std::string name, int64_t bytes);

  Label label();
  void bind(Label label);
  void jump(Label label) { emit({.op = Op::Jump, .to = label}); }

  void emit(Instruction step);
  /// Gives its result a temporary.
  Register compute(Instruction step);
  void move(Register to, Register from) { emit({.op = Op::Move, .to = to, .a = from}); }
  /// The same, where `from` is not used again.
  void assign(Register to, Register from);
  Register copyOf(Register source) { return compute({.op = Op::Move, .a = source}); }

  /// `op` is for integers, and stands for its like on reals.
  Register binary(Op op, Scalar type, Register a, Register b);
  Register convert(Part from, Scalar to);
  Register apply(llvm::StringRef function, Scalar type, llvm::ArrayRef<Register> operands, bool isIrrational = false);
  Register pointerTo(Address address);
  Register load(Address address, Scalar type, bool isVolatile = false);
  void store(Address address, Part value);
  void copy(Address to, Address from, int64_t bytes, int64_t alignment);
  Register wait(Collective kind, llvm::ArrayRef<Register> operands, Scalar type = Scalar::UInt32);
  Register callLibrary(uint32_t function, llvm::ArrayRef<Register> operands);

  const bool isDevice;
  Routine routine;
  /// Of the instructions that come next.
  PlaceId place = 0;

private:
  Instruction listing(Instruction step, llvm::ArrayRef<Register> operands);
  Address withShortOffset(Address address);

  std::vector<Register> pool;
  size_t used = 0;
  std::map<std::pair<uint64_t, uint64_t>, Register> constants;
  std::map<uint64_t, Register> sizes;
  /// Whether each is a size.
  std::map<Register, bool> fixed;
  std::vector<uint32_t> labels;
  /// The temporary that the last instruction made, if no jump leads in behind it.
  std::optional<Register> latest;
};

} // namespace warplint::verify
