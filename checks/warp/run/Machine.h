// Memory that keeps what a small launch stores, so that its threads compute with real numbers from end to end.
//
// Guarantees: what was never stored depends only on the buffer's name and the offset, so two versions of a kernel start
// from the same data. An access that another thread's may overtake is noticed.
// Assumes: buffers of different names do not overlap, and an object is read as the type that it was stored as.
#pragma once

#include "checks/warp/run/Sites.h"

#include <llvm/ADT/DenseSet.h>

#include <functional>

namespace warplint {

class Machine {
public:
  enum class Likeness : uint8_t { Different, Rounded, Same };

  /// What memory holds at the start.
  struct Data {
    /// `Usual` floats are near 1. `Mixed` ones are that, negative, 0 or one of `special`, as a hash of the place says.
    enum class Kind : uint8_t { Usual, Mixed, Negative, Zero, Large, Small };
    Kind kind = Kind::Usual;
    /// Integers are small and scattered; or, with a rise, grow by that from one to the next.
    int64_t rise = 0;
    uint64_t seed = 0;
    llvm::ArrayRef<double> special;
  };

  Machine(const Sites &sites, Data data) : sites(sites), data(data) {}

  /// `thread` is counted within the block.
  int64_t read(RegionId region, int64_t address, ScalarType type, unsigned thread);
  void write(RegionId region, int64_t address, ScalarType type, int64_t number, unsigned thread);
  /// Every atomic is taken to add, which no order changes. Gives the old value.
  int64_t update(RegionId region, int64_t address, ScalarType type, int64_t operand);
  /// Stands for any function that the model does not compute. Close inputs give close results.
  static int64_t apply(llvm::ArrayRef<std::pair<int64_t, ScalarType>> inputs, ScalarType type);

  void startBlock();
  void passBarrier() { ++phase; }
  /// The lanes of a warp have met at a shuffle or a vote.
  void passExchange() { ++exchanges; }

  bool hasStored() const { return !global.empty() || prints > 0; }
  /// Of what the two have left in global memory.
  Likeness compareWith(const Machine &other) const;

  /// Lets the block's other warps run up to the same barrier.
  std::function<void()> waitAtBarrier;
  /// The warps' accesses that went through it, and the lanes' calls that print.
  size_t accesses = 0, prints = 0;
  /// A run that stored to the same places. Reads of those are kept, to notice a store that may overtake one.
  const Machine *twin = nullptr;
  bool hasRace = false, hasReadIntegers = false;
  /// Whether it has read global memory that its twin never touched, and which may therefore not be there.
  bool hasStrayed = false;
  /// The statements and the arms of expressions that some thread has run.
  llvm::DenseSet<const clang::Stmt *> reached;
  /// Whether two of a block's threads stored the same value in one place.
  bool hasEchoes = false;
  /// A value or an address was not understood.
  bool isUnsure = false;

private:
  struct Cell {
    int64_t number;
    ScalarType type;
    /// Who stored it, and when.
    unsigned block, phase, thread;
    /// It holds what it did at the start, so no reader can tell whether the store came first.
    bool isUnchanged;
  };
  /// The threads that have read a place since the last barrier.
  struct Readers {
    unsigned block = 0, phase = 0, exchanges = 0;
    llvm::SmallVector<unsigned, 2> threads;
  };
  /// A hash of the buffer's name, and the offset.
  using Key = std::pair<uint64_t, int64_t>;
  static constexpr unsigned kAtomic = ~0U;

  Key keyOf(RegionId region, int64_t address) const;
  int64_t firstContents(Key place, ScalarType type) const;
  llvm::DenseMap<Key, Cell> &cellsOf(RegionId region) {
    return sites.region(region).space == Space::Shared ? shared : global;
  }
  void noteAccess(RegionId region, const Cell &cell, unsigned thread);

  const Sites &sites;
  const Data data;
  llvm::DenseMap<Key, Cell> global, shared;
  llvm::DenseMap<Key, Readers> readers;
  llvm::DenseSet<Key> loaded;
  unsigned block = 0, phase = 0, exchanges = 0;
};

} // namespace warplint
