// The functions with effects that a run does itself: the C library's, the CUDA runtime's and cuBLAS's.
//
// Each takes its arguments as its declaration does, with a reference or a record as an address. The names in angle
// brackets are no library's, and serve the lowering.
#pragma once

#include "checks/verify/run/Machine.h"

namespace warplint::verify {

struct LibraryCall {
  /// 0 for one that was left out.
  Value operator[](unsigned index) const { return index < step.b ? thread.operand(step, index) : Value(); }
  int64_t number(unsigned index) const { return static_cast<int64_t>(definite((*this)[index], step.place)); }
  Value load(Value pointer, Scalar type) const { return machine.memory.load(pointer, type, step.place); }
  void store(Value pointer, Scalar type, Value value) const { machine.memory.store(pointer, type, value, step.place); }

  Machine &machine;
  Thread &thread;
  const Instruction &step;
};

struct LibraryFunction {
  /// Separated by spaces.
  llvm::StringLiteral names;
  Value (*run)(const LibraryCall &);
};

std::optional<uint32_t> libraryFunctionNamed(llvm::StringRef name);
Value callLibrary(Machine &machine, Thread &thread, const Instruction &step);

} // namespace warplint::verify
