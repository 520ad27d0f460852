// The memory that a recorded launch ran on, with what the model's warps have stored since.
//
// Guarantees: the capture's files are only read. What is in none of them reads as 0.
// Assumes: the model's address of global memory is its region's base plus the device's own address.
#pragma once

#include "checks/launch/DataCounts.h"
#include "checks/warp/value/Number.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/MemoryBuffer.h>

#include <functional>

namespace warplint {

class CapturedMemory {
public:
  /// Unset if a file cannot be read.
  static std::optional<CapturedMemory> open(llvm::ArrayRef<CapturedRegion> regions);
  static int64_t onDevice(int64_t address) { return address & ((int64_t{1} << 48) - 1); }

  int64_t read(int64_t address, ScalarType type) const;
  void write(int64_t address, ScalarType type, int64_t number);
  /// Of a `__device__` or `__constant__` variable; 0 if it was not captured.
  int64_t addressOf(llvm::StringRef variable) const;

  /// Lets the block's other warps run up to the same barrier.
  std::function<void()> waitAtBarrier = [] {};
  /// A warp runs every iteration of its loops until it has taken this many steps.
  uint64_t stepsInFull = 0;

private:
  /// The aligned word around the address.
  uint64_t wordAt(int64_t address) const;

  std::map<int64_t, std::unique_ptr<llvm::MemoryBuffer>> files;
  std::map<std::string, int64_t> symbols;
  llvm::DenseMap<int64_t, uint64_t> stored;
};

/// Computes a function of the math library. Unset for one that is not known.
std::optional<int64_t> computeFunction(llvm::StringRef name, llvm::ArrayRef<double> arguments, ScalarType result);

} // namespace warplint
