// One run's memory. Every access is checked: its bounds, its alignment, who may make it, and what it races with.
#pragma once

#include "checks/verify/run/Cells.h"
#include "checks/verify/run/Halt.h"
#include "checks/verify/run/History.h"
#include "checks/verify/run/Interface.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <memory>

namespace warplint::verify {

struct Object;

/// Made when it is first touched, so that a sample of a huge launch costs only what it uses.
struct Page {
  static constexpr int64_t kBytes = 1024;

  Cells cells() { return {bytes.data(), marks.data(), tags.data()}; }
  const History &historyAt(size_t at) const { return history[at >> grain]; }

  Object *object;
  int64_t start;
  /// Each history is of 2^`grain` bytes: the least that has been accessed, up to a word.
  unsigned grain = 2;
  std::vector<History> history;
  std::array<uint8_t, kBytes + 8> bytes, marks;
  std::array<uint64_t, kBytes / 2> tags;
};

struct Object {
  /// What it holds where nothing has written.
  enum class Contents : uint8_t { Undefined, Zeros, Given, Undecided, SetElsewhere };

  bool isTouched() const { return low < high; }

  std::string name;
  Space space = Space::Anywhere;
  Contents contents = Contents::Undefined;
  /// Its bounds, and the part of them that has been touched.
  int64_t begin = 0, end = 0, low = kMostOffset, high = -kMostOffset;
  /// Where it was touched at its lowest, and at its highest.
  std::array<PlaceId, 2> edges{};
  /// Its number in the interface.
  std::optional<unsigned> buffer;
  int64_t accesses = 0;
  Slice lastWrite = 0;
  /// Whether data has decided an address in it.
  bool isGathered = false, isFreed = false;
  std::map<int64_t, std::unique_ptr<Page>> pages;
};

/// A thread's own memory.
struct Frame {
  Frame(const Routine &routine, bool isDevice);
  Cells cells() { return {bytes.data(), marks.data(), tags.data()}; }

  const Routine *routine;
  bool isDevice;
  std::vector<uint8_t> bytes, marks;
  std::vector<uint64_t> tags;
};

class Memory {
public:
  Memory(Interface &interface, Side side, const Input &input, Order &order, Budget &budget);

  Value load(Value pointer, Scalar type, PlaceId place);
  void store(Value pointer, Scalar type, Value value, PlaceId place);
  /// Gives what was there, and stores what `change` makes of it.
  Value update(Value pointer, Scalar type, PlaceId place, llvm::function_ref<Value(Value)> change);
  void copy(Value to, Value from, int64_t size, unsigned alignment, PlaceId place);
  void fill(Value to, uint8_t byte, int64_t size, PlaceId place);
  /// Of a local.
  void forget(Value pointer, int64_t size) { cellsOfLocal(pointer.bits, size, 0).forget(size); }

  uint64_t allocate(std::string name, Space space, int64_t size, Object::Contents contents);
  void release(Value pointer, PlaceId place);
  /// Null for a local, and where the address is in nothing.
  Object *objectAt(uint64_t address);
  Object &objectOfBuffer(unsigned buffer) { return *objectAt(addressOf(interface.buffers[buffer].objects[side])); }
  /// Reads as no part of the program.
  Value peek(Page &page, int64_t offset, Scalar type);
  Page &pageOf(Object &object, int64_t offset);

  void beginBlock(int64_t dynamicSharedBytes);
  /// For a block that waits while others run.
  std::vector<Page> saveShared() const;
  void restoreShared(const std::vector<Page> &saved);
  /// Leaves open all that the blocks which were not run may have stored, in what the others stored to since `start`.
  /// With no start, in every object that a kernel can reach.
  void leaveUndecided(std::optional<Slice> start);
  void leaveUndecided(Object &object, Slice start);
  /// What has been stored so far is no result.
  void forgetStores();

  /// The thread that runs.
  Frame *frame = nullptr;
  /// Whether the runtime is at work, which reaches the host's memory and the device's.
  bool isTransfer = false;
  int64_t stores = 0;
  std::map<uint32_t, Object> objects;

private:
  enum class Access : uint8_t { Read, Write, SilentWrite, Update };
  struct Spot {
    Page *page;
    Cells cells;
  };

  Cells cellsOfLocal(uint64_t address, int64_t size, PlaceId place) const;
  /// The bytes lie in one page.
  Spot locate(Value pointer, int64_t size, unsigned alignment, PlaceId place);
  Page &findPage(uint64_t address, PlaceId place);
  static void extend(Object &object, int64_t offset, int64_t size, PlaceId place);
  void supply(Page &page, int64_t offset, int64_t size, Scalar type, PlaceId place);
  void note(const Spot &spot, size_t size, Access access, PlaceId place);
  void noteStore(const Spot &spot, const Cells &stored, size_t size, PlaceId place);
  std::string nameAt(const Object &object, int64_t offset) const;

  Interface &interface;
  const Side side;
  const Input &input;
  Order &order;
  Budget &budget;
  /// The pages that were used last, each with its address over the page size.
  std::vector<std::pair<uint64_t, Page *>> recent;
  std::vector<Object *> shared;
  Object *dynamicShared = nullptr;
  size_t pageCount = 0;
  uint32_t allocations = 0;
};

} // namespace warplint::verify
