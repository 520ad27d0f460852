// What one warp did, in order: a plain value that holds nothing of Clang, of costs or of checks.
//
// Guarantees: an event's inputs come before it. An event that is weighted stands for that many executions by the warps
// of its block, so sums over the traces of a block's sampled warps estimate the whole block.
// Assumes: sites and regions mean the same in all traces that are read together.
#pragma once

#include "checks/finding/Gap.h"
#include "checks/target/Fragments.h"
#include "checks/trace/Operation.h"
#include "checks/warp/value/Value.h"

#include <llvm/ADT/SmallVector.h>

#include <map>
#include <string>
#include <vector>

namespace warplint {

/// A piece of source, reached through one chain of calls.
using SiteId = unsigned;
/// Clear of the keys that `DenseMap` keeps for itself.
constexpr SiteId kNoSite = INT32_MAX;

struct Event {
  /// A kind that names a type below has its `detail` in the trace's list of that type.
  enum class Kind : uint8_t {
    /// The warp's first event.
    Start,
    /// `Product`, where both operands are loaded.
    Arithmetic,
    /// `Access`.
    Load,
    Store,
    Atomic,
    /// `Branch`.
    Branch,
    /// `Loop`: its start, the start of each iteration, and some lanes' leaving it before others.
    Loop,
    Iteration,
    Parting,
    /// Lanes jump out of a loop or a function, on account of the branch that is the event's site.
    LeaveLoop,
    LeaveFunction,
    /// Lanes go idle, on account of the event's site if it has one, and come back.
    Stop,
    Resume,
    /// `Sync`.
    Barrier,
    Exchange,
    /// No access moves across it.
    Fence,
    /// `Instruction`: one of the matrix path or in assembly; or, costing nothing, what one asks of an address.
    Instruction,
    Alignment,
    /// `Subscript`, of a thread's own array and unknown to the compiler; in a detailed trace, of any array of a known
    /// size.
    Subscript,
    /// In a detailed trace: `Test`; two loads, its inputs, whose values meet in one variable; and `Doubt`.
    Test,
    Meeting,
    Doubt,
  };
  static constexpr uint32_t kNoDetail = ~0U;

  Kind kind = Kind::Start;
  Operation operation = Operation::Simple;
  Operands operands = Operands::Integer;
  /// In an arm that the warp may not take, which is run only for what it shows.
  bool isOnTheSide = false;
  /// For arithmetic with no `Product`, its statement.
  SiteId site = kNoSite;
  uint32_t detail = kNoDetail;
  std::array<EventId, 2> inputs{};
  /// The innermost statement around it; for a loop's tests and its `Iteration`, the loop.
  SiteId statement = kNoSite;
  LaneMask lanes = 0;
  double weight = 0;

  bool isAccess() const { return kind == Kind::Load || kind == Kind::Store || kind == Kind::Atomic; }
};

/// A value whose lanes, if they differ, are in the trace's pool.
struct StoredValue {
  static constexpr uint32_t kUniform = ~0U;

  int64_t number = 0;
  uint32_t first = kUniform;
  Provenance from;
};

struct Access {
  StoredValue address;
  /// The latest test that decides whether it is made.
  EventId predicate = kNoEvent;
  Space space = Space::Global;
  /// In bytes: a power of two.
  uint8_t width = 0;
  /// How many such requests a fragment takes; 0 for any other access.
  uint8_t fragmentRequests = 0;
  /// Whether the compiler may join it with its neighbours, and whether anything reads what it loads.
  bool isMergeable = false, isUsed = true;
  /// Whether it is not known which lanes make it, or it is of a library's own scratch memory.
  bool isUncertain = false;
  /// Whether values refer to it as their load.
  bool isFollowed = false;
  /// The compiler has its value in a register already, or keeps it there until a later store.
  bool isElided = false;
  /// It repeats an access whose value the compiler could have kept, had another pointer not perhaps led there too.
  bool isForcedByAlias = false;
  /// Whether no other pointer can lead to its memory, and whether it is of a float.
  bool isExclusive = false, isFloat = false;

  bool isIssued() const { return isUsed && !isElided; }
  bool mayOverlap(const Access &other) const {
    return address.from.region == other.address.from.region ||
           (space == other.space && !isExclusive && !other.isExclusive);
  }
};

struct Branch {
  struct Arm {
    LaneMask lanes = 0;
    /// Its events, up to but not including `end`.
    EventId first = kNoEvent, end = kNoEvent;
    bool endsInJump = false, endsKernel = false;
    /// Whether it goes on to its loop's next pass, and calls nothing on the way.
    bool onlyContinues = false;
    /// Whether it has no code at all.
    bool isEmpty = false;
  };

  Provenance from;
  llvm::SmallVector<Arm, 2> arms;
  /// The innermost loop around it in its function.
  SiteId loop = kNoSite;
  bool isSwitch = false;
  /// Whether every lane's way is known.
  bool isDecided = false;
};

struct Loop {
  /// Of all its tests.
  Provenance from;
  /// For each lane.
  std::vector<int64_t> trips;
  /// The first event of each iteration that was run, and the first after the loop.
  std::vector<EventId> iterations;
  EventId end = kNoEvent;
  /// The most trips that any lane makes, as far as the condition shows it; 0 where it does not.
  int64_t countedTrips = 0;
  /// Its condition depends on data, or on something that is not understood.
  bool isOpen = false;
  bool isSplitByData = false;
  /// Whether it steps a counter evenly; and one that may wrap, so that the compiler cannot tell its trips as it starts.
  bool isCountable = false, mayWrap = false;
  /// Whether the compiler knows the counter's step.
  bool hasConstantStep = false;
  /// Whether the source has it unrolled in full, and its bounds allow that.
  bool isUnrolled = false;
  /// Whether `trips` are the true ones.
  bool isDecided = false;
};

/// A branch or a loop around an event.
struct Guard {
  SiteId site;
  unsigned arm;
  Provenance from;
  bool isLoop, isSplit;
  /// Tells one execution of it from another: its event, or its arm's first.
  EventId start = kNoEvent;
  /// For a loop: the most trips that keep its subscripts within their arrays.
  int64_t room = INT64_MAX;
  bool isUnrolled = false;
};

struct Sync {
  /// The lanes that should arrive, where that is known.
  std::optional<LaneMask> expected;
  /// Of a barrier.
  std::vector<Guard> guards;
};

struct Product {
  std::array<EventId, 2> loads;
  SiteId loop;
  /// The numbers in each operand: two halves, or four bytes.
  unsigned packed = 1;
};

struct Instruction {
  /// An opcode, or a name for the user.
  std::string name;
  /// Set for a product of fragments.
  std::optional<Fragment> fragment;
  MatrixType type = kHalf;
  /// For an `Alignment`: the address, the bytes that it must be a multiple of, and a fragment's rows.
  StoredValue address;
  int64_t alignment = 0;
  bool isUncertain = false;
  std::optional<int64_t> pitch;
  int64_t pitchBytes = 0, elementBytes = 0;
};

struct Subscript {
  Provenance from;
  bool differsByLane = false, isWritten = false;
  /// Of a thread's own array: whether it holds only constants, and whether its numbers have 32 bits.
  bool isTable = false, isOfWords = true;
  /// The declaration of a thread's own array, with its size; or the length of any other.
  const void *array = nullptr;
  int64_t bytes = 0, length = 0;
  /// How many words the thread has stored to fill it. A narrower store counts as one.
  int64_t storedWords = 0;
};

/// A comparison in a condition. The lanes' numbers are not kept.
struct Test {
  struct Side {
    int64_t number;
    bool mayVary;
    Provenance from;
  };

  Op op;
  Side left, right;
  bool endsLoop;
};

/// Why a value stopped being understood.
enum class Doubt : uint8_t {
  AssumedOperand,
  UnknownFunction,
  UnreadExpression,
  LoopCutShort,
  Exchange,
  AtomicResult,
  Assembly
};

/// An arm that no lane took because `argument op other` came out as it did.
struct Alternative {
  SiteId site;
  unsigned arm, argument;
  Op op;
  bool wanted;
  /// Of `other`, over the lanes.
  int64_t least, greatest;
};

struct Trace {
  const Event &operator[](EventId id) const { return events[id]; }
  EventId idOf(const Event &event) const { return &event - events.data(); }
  const Access &accessOf(const Event &event) const {
    assert(event.isAccess());
    return accesses[event.detail];
  }
  /// Valid while the trace is not changed.
  Value valueOf(const StoredValue &value) const {
    return {value.number, value.first == StoredValue::kUniform ? nullptr : &pool[value.first], value.from};
  }
  StoredValue store(const Value &value) {
    const StoredValue stored{value.number, value.lanes ? static_cast<uint32_t>(pool.size()) : StoredValue::kUniform,
                             value.from};
    pool.insert(pool.end(), value.lanes, value.lanes + (value.lanes ? width : 0));
    return stored;
  }

  /// The warp's place in its block, and its number of lanes.
  unsigned warp = 0, width = 32;
  /// The first is the `Start`, whose id is `kNoEvent`.
  std::vector<Event> events;
  std::vector<Access> accesses;
  std::vector<Branch> branches;
  std::vector<Loop> loops;
  std::vector<Sync> syncs;
  std::vector<Product> products;
  std::vector<Instruction> instructions;
  std::vector<Subscript> subscripts;
  std::vector<Test> tests;
  std::vector<Alternative> alternatives;
  std::vector<int64_t> pool;
  /// Each integer division by a run-time value that all lanes share, with that value.
  std::vector<std::pair<SiteId, Value>> divisors;
  /// Where they are asked for: how often each statement was run, and each loop's body.
  std::map<SiteId, double> executions;

  /// The axes of the thread index that were read, one bit each.
  unsigned threadAxes = 0;
  /// An assertion failed, or an array was overrun: the scenario cannot be a real one.
  bool isContradicted = false;
  /// The sampled arguments that led to it, one bit each, and a bound on them that may mend it.
  uint64_t suspects = 0;
  int64_t suspectLimit = 0;
  /// Why some code was not run.
  Gap gap;
  uint64_t steps = 0;
};

} // namespace warplint
