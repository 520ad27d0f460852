// Where a value's numbers came from, and so how far they can be trusted.
//
// Guarantees: an operation's result has every source of its operands, save where a method says that it takes one away.
// A value that is exact holds the numbers that the GPU would compute in the scenario. The known low bits are the same
// in every lane and for every thread index, argument and datum.
// Assumes: data in memory is unrelated from one address to the next, and real sizes do not overflow.
#pragma once

#include "checks/target/Target.h"
#include "checks/warp/value/Number.h"

namespace warplint {

struct Value;

/// What a pointer points into. Ids from `kFirstRegion` on are shared arrays and global buffers.
using RegionId = uint16_t;
constexpr RegionId kNoRegion = 0, kLocalRegion = 1, kFirstRegion = 2;

/// An event's place in its trace. Later events have greater ids.
using EventId = uint32_t;
constexpr EventId kNoEvent = 0;

/// The finest term of an index that is not scaled by an assumed value: `k` in `row * n + k`.
struct Step {
  enum Source : uint8_t { Loop, ThreadX, ThreadYZ, Block };

  /// 0 where there is none.
  uint32_t size = 0;
  Source source = Loop;

  Step finer(Step other) const {
    return size == 0 || (other.size != 0 && std::pair(other.size, other.source) < std::pair(size, source)) ? other
                                                                                                           : *this;
  }
};

class Provenance {
public:
  /// Of a compile-time constant.
  Provenance() = default;

  // Sources. `varies` says whether the index takes more than one value in the launch.
  static Provenance threadIndex(unsigned axis, bool varies);
  static Provenance blockIndex(unsigned axis, bool varies);
  static Provenance laneIndex();
  static Provenance blockSize() { return Provenance(BlockSize); }
  static Provenance gridSize() { return Provenance(GridSize); }
  static Provenance givenArgument() { return Provenance(Argument); }
  /// `isFree` says that the host may pass any other value.
  static Provenance sampledArgument(size_t index, bool isFloat, bool isFree);
  /// The compiler knows the address of what it places itself.
  static Provenance startOf(RegionId region, bool isPlacedByCompiler);
  /// The same in all of a warp's lanes, but not in every warp.
  static Provenance warpWide() { return Provenance(ThreadX); }
  static Provenance uniformData() { return Provenance(Loaded); }
  static Provenance guessed() { return Provenance(Guessed); }
  static Provenance opaque() { return Provenance(Opaque); }

  // Results.
  static Provenance ofArithmetic(Op op, const Value &a, const Value &b, bool isFloat);
  /// Of `chosen` in some lanes and `other` in the rest. `differs` says whether the lanes then hold different numbers.
  static Provenance ofBlend(const Value &chosen, const Value &other, bool differs);
  /// Of a function that the model does not compute: data if it is given data, else not understood.
  static Provenance ofUnknownFunction(llvm::ArrayRef<Value> inputs);
  /// Of what is loaded from an address on which aligned groups of `agreement` lanes agree.
  static Provenance ofLoad(const Provenance &address, unsigned agreement);
  /// Of a computed function of this value that is no index.
  Provenance derived() const;

  // What it is made of.
  bool isConstant() const { return sources == 0; }
  bool followsThread() const { return has(Thread); }
  bool followsBlock() const { return has(Block); }
  /// One bit for each axis.
  unsigned threadAxes() const { return (sources & Thread) / ThreadX; }
  unsigned blockAxes() const { return (sources & Block) / BlockX; }
  bool hasGridSize() const { return has(GridSize); }
  bool hasArgument() const { return has(Argument); }
  /// Made with an argument whose value is assumed.
  bool isSampled() const { return has(Sampled); }
  /// Made with data from memory. The numbers are hashes, and never decide control flow.
  bool isLoaded() const { return has(Loaded); }
  /// Has a part that is not understood, but is the same in every lane.
  bool isGuessed() const { return has(Guessed); }
  /// Differs between lanes in a way that is not understood.
  bool isOpaque() const { return has(Opaque); }
  bool isExact() const { return !has(Loaded | Guessed | Opaque); }
  bool isUnderstood() const { return !has(Guessed | Opaque); }
  /// Another run of the same launch may give other numbers.
  bool isOpen() const { return has(Sampled | Loaded | Guessed); }
  /// Lanes are apart by a multiple of an assumed or loaded value, which may well be 1.
  bool hasOpenStride() const { return has(OpenStride); }
  /// Went through a remainder or a mask, so it repeats along the grid.
  bool isWrapped() const { return has(Wrapped); }
  /// A counter that each thread advances from its own start.
  bool isCursor() const { return has(Cursor); }
  bool isLaneData() const { return sharers < kMaxLanes; }
  /// Whether data sends the lanes different ways at a branch on it.
  bool splitsLanes() const { return isLaneData() && !isOpaque(); }
  /// Aligned groups of this many lanes hold the same loaded data.
  unsigned sharedBy() const { return sharers; }
  /// How many low bits the compiler knows.
  unsigned knownBits() const { return lowBits; }
  /// The sampled arguments in the value, one bit each.
  uint64_t arguments() const { return sampled; }
  /// The free argument that the value is, unchanged.
  std::optional<unsigned> freeArgument() const { return bare < 0 ? std::nullopt : std::optional<unsigned>(bare); }
  /// Of a value that is made with data: its low 32 bits if all that data were 0. An address then has its table's start.
  uint32_t withoutData() const { return origin; }
  /// The end of the longest chain of loads behind the value.
  EventId load() const { return lastLoad; }

  // Changes.
  void dependOn(const Provenance &other) {
    sources |= other.sources;
    sampled |= other.sampled;
    sharers = std::min(sharers, other.sharers);
    bare = -1;
    steadyBits = 0;
    maker = std::max(maker, other.maker);
    if (other.loadDepth > loadDepth)
      lastLoad = other.lastLoad, loadDepth = other.loadDepth;
  }
  /// It was written under this condition. Which way a lane went is no dependence of one load on another.
  void dependOnControl(const Provenance &condition);
  /// It is one of two values, as this condition says.
  void dependOnChoice(const Provenance &condition);
  /// It is returned from one of several places, as these conditions say.
  void dependOnExits(const Provenance &conditions);
  /// It adds multiples of `pitch`.
  void dependOnPitch(const Provenance &pitch);
  void comeFromLoad(EventId event, const Provenance &address);
  void comeFromArgument() { sources = Argument; }
  /// A loop moves it on by `size`.
  void advance(uint32_t size, bool isCursor);
  /// Groups of `width` lanes take one lane's value; 0 is the whole warp.
  void broadcast(unsigned width, bool isSourceExact);
  /// It is the warp's answer about the value.
  void poll(bool isComputed);
  void alignTo(int64_t bytes) { lowBits = std::max<uint8_t>(lowBits, std::countr_zero<uint64_t>(bytes)); }
  void forgetBits() { lowBits = steadyBits = 0; }
  void markGuessed() { sources |= Guessed; }
  void markOpaque() { sources |= Opaque; }
  /// Its numbers are stale, as after a loop that was cut short.
  void blur(bool differsByLane);
  /// Takes away the data, which has cancelled out.
  void cancelData();
  /// Each lane's own data is data still, whatever number it was scaled by.
  void absorbGuesses() { sources &= isLaneData() ? ~Guessed : ~0U; }
  /// Takes away all that is not exact, since the rest has decided the value.
  void settle();

  Step step;
  /// The latest event that the value waits for.
  EventId maker = kNoEvent;
  RegionId region = kNoRegion;

private:
  enum Source : uint16_t {
    ThreadX = 1U << 0,
    BlockX = 1U << 3,
    GridSize = 1U << 6,
    BlockSize = 1U << 7,
    Argument = 1U << 8,
    Sampled = 1U << 9,
    Loaded = 1U << 10,
    Guessed = 1U << 11,
    Opaque = 1U << 12,
    OpenStride = 1U << 13,
    Wrapped = 1U << 14,
    Cursor = 1U << 15,
    Thread = 7 * ThreadX,
    Block = 7 * BlockX,
  };

  explicit Provenance(unsigned sources, Step step = {}) : step(step), sources(sources), lowBits(0) {}
  bool has(unsigned any) const { return (sources & any) != 0; }
  void dependOnSources(const Provenance &other, unsigned kept);
  void describeProduct(const Value &a, const Value &b);
  void describeBitOperation(const Value &bits, const Value &control);
  void describeInteger(Op op, const Value &a, const Value &b);
  void describeSteadyBits(Op op, const Value &a, const Value &b);

  uint16_t sources = 0;
  EventId lastLoad = kNoEvent;
  uint32_t origin = 0;
  uint16_t loadDepth = 0;
  int16_t bare = -1;
  uint8_t sharers = kMaxLanes, lowBits = 64;
  /// Of a value that is made with data: how many low bits the data has no part in.
  uint8_t steadyBits = 0;
  uint64_t sampled = 0;
};

} // namespace warplint
