// The threads' private storage: variables, temporaries and constant tables.
//
// Guarantees: a read gives what was last written there, or a value that is marked as not understood.
// Assumes: objects are freed in the reverse of their order.
#pragma once

#include "checks/warp/value/LaneArithmetic.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <functional>
#include <vector>

namespace warplint {

/// Objects are sparse: only the scalars that were written take room. An address is an object and an offset in one
/// number, so pointer arithmetic needs no special case.
class Locals {
  struct Cell {
    uint32_t offset;
    ScalarType type;
    Value value;
  };

  struct Object {
    /// In order of offset.
    llvm::SmallVector<Cell, 1> cells;
    int64_t size;
    /// The lanes that were active when the object was made. No other lane can see it.
    LaneMask owners;
    /// What a read finds where nothing was written.
    Value rest = opaqueValue();
    const void *tag = nullptr;
  };

public:
  /// Scalars kept for one object. Reads of further ones are not understood.
  static constexpr size_t kMaxCells = 4096;

  /// `onReinterpret` is told of each value whose bytes are read as another type.
  Locals(LaneArithmetic &arithmetic, std::function<void(const Value &)> onReinterpret)
      : arithmetic(arithmetic), onReinterpret(std::move(onReinterpret)) {}

  /// A permanent object is not freed by `release`.
  Value allocate(int64_t size, LaneMask owners, bool permanent = false);
  /// The caller's own name for an object; null if it gave none.
  const void *&tagAt(const Value &address);
  size_t height() const { return stack.size(); }
  void release(size_t toHeight) { stack.resize(std::min(toHeight, stack.size())); }

  Value read(const Value &address, ScalarType type, LaneMask active);
  /// Lanes outside `live` have left the kernel, and their old values do not matter.
  void write(const Value &address, ScalarType type, const Value &value, LaneMask active, LaneMask live);
  /// Makes every read of the object give `value`.
  void fill(const Value &address, const Value &value);

  struct Contents {
    /// A narrower scalar counts as one.
    int64_t words = 0;
    bool isConstant = true;
  };
  /// What has been written to the object.
  Contents contentsAt(const Value &address);

  /// A point in the history of writes, for `revise`.
  size_t writeCount() const { return writes.size(); }
  /// Applies `change` once to each scalar written since `firstWrite`.
  void revise(size_t firstWrite, llvm::function_ref<void(Value &)> change);

  using Snapshot = std::vector<Object>;
  Snapshot snapshot() const { return stack; }
  void restore(Snapshot saved) { stack = std::move(saved); }

private:
  Object *objectAt(int64_t address);
  Value readOne(int64_t address, ScalarType type);
  void writeOne(int64_t address, ScalarType type, const Value &value, LaneMask active, LaneMask live);

  const void *noTag = nullptr;
  LaneArithmetic &arithmetic;
  std::function<void(const Value &)> onReinterpret;
  std::vector<Object> stack, permanents;
  std::vector<int64_t> writes;
};

} // namespace warplint
