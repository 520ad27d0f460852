// What two versions of an entry are given: its arguments, the buffers behind them, and the globals of both.
#pragma once

#include "checks/verify/run/Data.h"

#include <deque>

namespace warplint::verify {

enum Side : uint8_t { kOld, kNew };

struct Shape {
  std::array<int64_t, 3> grid{1, 1, 1}, block{1, 1, 1};
  int64_t sharedBytes = 0;

  int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
  int64_t threads() const { return block[0] * block[1] * block[2]; }
  bool operator==(const Shape &) const = default;
};

/// One choice for all that an entry leaves open, and how much of it is run.
struct Input {
  enum class Extent : uint8_t { Whole, Sample, HostOnly };

  /// For each slot. A pointer's is its offset in bytes, or `kNull`.
  std::vector<double> numbers;
  static constexpr double kNull = -1;
  /// The pointer slots that lead into the buffer of another.
  std::map<unsigned, unsigned> aliases;
  Data data;
  /// What stands in for large constants.
  std::map<int64_t, int64_t> scale;
  /// Each side's launch, where the entry is a kernel.
  std::array<Shape, 2> shapes;
  /// What the new side's launch passes beyond the old one's arguments.
  std::vector<int64_t> addedArguments;
  Extent extent = Extent::Whole;
  /// Whether the last block and the last thread go first.
  bool isReversed = false;
  /// Whether sums and products keep only eight bits, so that any change of their order shows.
  bool roundsCoarsely = false;
  /// Whether the entry is called again, on what its first call left.
  bool isRepeated = false;

  bool operator==(const Input &) const = default;
};

class Interface {
public:
  /// A scalar that the caller chooses.
  struct Slot {
    enum class Kind : uint8_t { Size, Choice, Real, Pointer };

    std::string name;
    Kind kind;
    const Layout::Field *field;
    /// The buffer that holds it, which for a parameter has the parameter's number.
    unsigned holder;
  };

  struct Buffer {
    std::string name;
    const Layout *layout;
    /// Whether it is one object, as an argument is, and not an array.
    bool isSingle = false;
    bool isOutput = true;
    /// Set where its scalars are slots.
    std::optional<unsigned> firstSlot;
    /// How many pointers lead to it.
    unsigned depth = 0;
    /// Its number as an object on each side.
    std::array<uint32_t, 2> objects{};
  };

  /// The programs take the same arguments, and outlive it.
  Interface(const Program &before, const Program &after);

  /// What a field holds at first. A pointer may add a buffer.
  Value initial(unsigned buffer, int64_t element, const Layout::Field &field, const Input &input);
  /// The buffer that a pointer field leads to.
  unsigned targetOf(unsigned buffer, int64_t element, const Layout::Field &field);
  const Layout &pointeeOf(const Layout &holder, const Layout::Field &field) const;
  /// A `void *` holds what it is first used for.
  void settleType(unsigned buffer, Scalar type);
  std::optional<unsigned> bufferOf(uint32_t object, Side side) const;
  /// `out[3].x`.
  std::string nameAt(unsigned buffer, int64_t offset) const;
  bool hasSizes() const;

  std::array<const Program *, 2> programs;
  std::vector<Slot> slots;
  std::deque<Buffer> buffers;
  /// Whether a version keeps something of its own from one call to the next.
  bool hasOwnState = false;

private:
  Buffer &add(Buffer buffer);
  void addSlots(unsigned buffer);
  void addGlobals(Side side);

  std::map<std::pair<unsigned, int64_t>, unsigned> targets;
  std::map<std::pair<Side, uint32_t>, unsigned> globals;
  std::deque<Layout> settled;
};

/// Calls `visit` with the element, the field and the offset of each field that overlaps the bytes from `begin` to
/// `end`.
template <typename Visit> void forEachField(const Layout &layout, int64_t begin, int64_t end, Visit visit) {
  if (layout.fields.empty())
    return;
  for (int64_t element = (begin - (begin < 0 ? layout.bytes - 1 : 0)) / layout.bytes; element * layout.bytes < end;
       ++element) {
    const int64_t start = element * layout.bytes;
    auto field = std::partition_point(layout.fields.begin(), layout.fields.end(), [&](const Layout::Field &each) {
      return start + each.offset + bytesOf(each.type) <= begin;
    });
    for (; field != layout.fields.end() && start + field->offset < end; ++field)
      visit(element, *field, start + field->offset);
  }
}

} // namespace warplint::verify
