// A block of 16 by 16 threads works out a tile of a contraction's sums, from tiles of its operands in shared memory.
// Each thread then runs the rest of the kernel for each of its items.
#pragma once

#include "checks/facts/Contraction.h"
#include "checks/transform/Draft.h"

namespace warplint {

/// What a kernel must be for its tiles to be made.
Contraction requireContraction(Draft &draft);

/// A subclass says how the sums are made, and which of them each thread gets.
class Tiling {
public:
  static constexpr int64_t kWidth = 16;

  /// Each thread gets a square of `side` by `side` items, and a round takes `depth` iterations of the loop.
  Tiling(const Contraction &product, int64_t side, int64_t depth, Draft &draft);
  virtual ~Tiling() = default;

  void apply();

protected:
  /// Declares the tiles, and leaves each item's sum in `ownSum()`.
  virtual Lines sumAll() = 0;
  /// From the block's corner to the item of `at`.
  virtual std::string placeOn(unsigned axis) const = 0;

  struct Tile {
    std::string name;
    /// Whether a row holds one item's operands, and not one iteration's.
    bool hasItemRows = false;
    /// A function that each operand goes through; may be empty.
    std::string conversion;
  };
  std::string nameFor(const Contraction::Operand &operand);
  std::string typeOf(const Contraction::Operand &operand) { return text.spell(operand.mentions.front()->getType()); }
  /// The loop of rounds: each fills the tiles, one for each operand, and then does `work`.
  Lines rounds(llvm::ArrayRef<Tile> tiles, const Lines &work);
  Lines unrolled(const std::string &counter, const std::string &count, const Lines &body) const;
  std::string ownSum() const { return llvm::formatv("{0}[{1}][{2}]", sums, at[1], at[0]); }

  const Contraction &product;
  Draft &draft;
  Writer &text;
  const Size tile;
  const std::string side, depth, sums, start, step, bound;
  const std::array<std::string, 2> at;
  /// The axis along which the results lie side by side.
  unsigned fastAxis = 0;

private:
  std::string cornerOn(unsigned axis) const { return llvm::formatv("blockIdx.{0} * {1}", "xy"[axis], tile.code); }
  Lines declarationsOf(llvm::ArrayRef<const clang::VarDecl *> variables);
  Lines loadOf(const Contraction::Operand &operand, const Tile &target);
  void repeatForItems();

  const int64_t items, iterations;
  /// Code for the number of items along each axis.
  std::array<std::string, 2> counts;
};

} // namespace warplint
