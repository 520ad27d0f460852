// An entry with all that it runs, host code and kernels alike, as code for a register machine.
//
// It is a plain value that outlives its AST. Nothing recurses, so each function has registers and locals of its own.
#pragma once

#include "checks/finding/Place.h"
#include "checks/verify/code/Numbers.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace warplint::verify {

using Register = uint32_t;

/// A kernel's first registers: `threadIdx`, `blockIdx`, `blockDim`, `gridDim` and the lane.
constexpr Register kThreadIndex = 0, kBlockIndex = 3, kBlockSize = 6, kGridSize = 9, kLane = 12, kFirstFree = 13;
constexpr unsigned kLanes = 32;

/// A pointer is its object's number and an offset, which may be negative. So no index leads into another object.
constexpr unsigned kOffsetBits = 40;
constexpr int64_t kMostOffset = int64_t{1} << (kOffsetBits - 1);
constexpr uint64_t addressOf(uint64_t object, int64_t offset = 0) {
  return (object << kOffsetBits) + kMostOffset + offset;
}
constexpr uint32_t objectOf(uint64_t address) { return address >> kOffsetBits; }
constexpr int64_t offsetOf(uint64_t address) { return static_cast<int64_t>(address - addressOf(objectOf(address))); }
/// Where each kind of object's numbers start. Below them all is null.
constexpr uint32_t kGlobals = 1, kInputs = 1 << 16, kAllocations = 1 << 20, kRoutines = 1 << 22, kHostLocals = 1 << 23,
                   kDeviceLocals = 3 << 22;

enum class Op : uint8_t {
  Move,
  /// Makes `to` undefined.
  Forget,
  /// `to` = `a`, as if it had been read from an input.
  Vary,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  /// `a` + `b` * the number `c`.
  Index,
  AddReals,
  SubtractReals,
  MultiplyReals,
  DivideReals,
  /// From the type `detail`: by value, and by bits.
  Convert,
  Reinterpret,
  /// The `Function` `detail`; `flag` if it is not rational.
  Apply,
  /// Goes to `to` if the `Relation` `detail` of `a` and `b` is `flag`. `c` is its site.
  Branch,
  /// Only tells the site how they relate.
  Probe,
  Jump,
  /// `a` holds the way back.
  Call,
  Return,
  /// At `a` plus the number `c`; `b` is what is stored. `flag` if it is volatile.
  Load,
  Store,
  /// The number `c` of bytes from `b` to `a`, which must be aligned to `detail` bytes.
  Copy,
  /// The `Update` `detail` at `a`, with `b` and `c`.
  Atomic,
  /// The `Collective` `detail`, and the library's function `c`. Both take the `b` registers that are listed from `a`
  /// on.
  Wait,
  Library,
  /// What is not modelled; `a` is the message.
  Stop,
  End,
};

enum class Relation : uint8_t { Equal, Less, LessOrEqual };
enum class Update : uint8_t { Add, Subtract, Min, Max, And, Or, Xor, Exchange, Increment, Decrement, CompareAndSwap };

/// Those from `WarpBarrier` on take a mask first.
enum class Collective : uint8_t {
  /// Counts the threads whose operand holds.
  Barrier,
  GridBarrier,
  ActiveMask,
  /// Lets the warp's other lanes catch up, so that they contend.
  Pause,
  WarpBarrier,
  Shuffle,
  ShuffleUp,
  ShuffleDown,
  ShuffleXor,
  Ballot,
  Match,
  /// Its last operand is an `Update`.
  Reduce,
  MultiplyMatrices,
};

struct Instruction {
  Op op;
  Scalar type = Scalar::UInt64;
  uint8_t detail = 0;
  bool flag = false;
  PlaceId place = 0;
  uint32_t to = 0, a = 0, b = 0, c = 0;

  bool operator==(const Instruction &) const = default;
};

/// An operation on integers. A divisor is not 0.
inline uint64_t calculate(Op op, Scalar type, uint64_t a, uint64_t b) {
  const auto first = static_cast<int64_t>(a), second = static_cast<int64_t>(b);
  switch (op) {
  case Op::Add: return wrap(a + b, type);
  case Op::Subtract: return wrap(a - b, type);
  case Op::Multiply: return wrap(a * b, type);
  case Op::Divide: return wrap(!isSigned(type) ? a / b : second == -1 ? -a : first / second, type);
  case Op::Remainder: return !isSigned(type) ? a % b : second == -1 ? 0 : first % second;
  case Op::And: return a & b;
  case Op::Or: return a | b;
  case Op::Xor: return a ^ b;
  case Op::ShiftLeft: return b < 64 ? wrap(a << b, type) : 0;
  default: return isSigned(type) ? first >> std::min<uint64_t>(b, 63) : b < 64 ? a >> b : 0;
  }
}

inline bool relates(Relation relation, Scalar type, uint64_t a, uint64_t b) {
  const bool isLess = isSigned(type) ? static_cast<int64_t>(a) < static_cast<int64_t>(b) : a < b;
  return relation == Relation::Equal ? a == b : isLess || (relation == Relation::LessOrEqual && a == b);
}

/// A constant from this on is taken for a size. In host code, one from `kLeastHostSize` on may be.
constexpr int64_t kLeastSize = 512, kLeastHostSize = 12;

struct Local {
  std::string name;
  uint32_t start, bytes;
};

/// The entry's host code, or one kernel, with the functions that it calls.
struct Routine {
  struct Parameter {
    Register own;
    Scalar type;
    /// Of a record, which is passed by its address; else 0.
    uint32_t bytes = 0;
    bool isRestricted = false, isWritable = false;

    bool operator==(const Parameter &) const = default;
  };

  std::string name;
  std::vector<Instruction> code;
  /// As a thread finds them: the constants are in place.
  std::vector<Value> registers;
  std::vector<Register> lists;
  std::vector<Local> locals;
  uint32_t localBytes = 0;
  std::vector<Parameter> parameters;
  /// The registers of the large constants, which a run may scale down.
  std::vector<Register> sizes;
  int64_t mostThreads = 1024, sharedBytes = 0;
  std::array<int64_t, 3> cluster{1, 1, 1};
  /// The index registers that it reads, one bit each.
  uint16_t indices = 0;
};

enum class Space : uint8_t { Host, Device, Anywhere, Shared };

/// The scalars of a type, by their offsets.
struct Layout {
  struct Field {
    int64_t offset;
    Scalar type;
    /// As it would follow the object's name: `.size[1]`.
    std::string path;
    /// The layout that it points to.
    std::optional<unsigned> pointee;
    /// An enum's values.
    std::vector<int64_t> choices;
    /// The class whose inner state it is, where made-up numbers would not do.
    std::string privateTo;
  };

  int64_t bytes = 0;
  /// None for `void` and for a type that is only declared.
  std::vector<Field> fields;
};

struct Global {
  std::string name;
  Space space;
  /// 0 for dynamic shared memory.
  int64_t bytes;
  /// Of an array's element.
  unsigned layout = 0;
  /// `isOpen` if it can change, and `isConstant` if it is in constant memory.
  bool isOpen = false, isConstant = false, hasInitialiser = false, isArray = false, isLocal = false;
  /// A string literal's.
  std::string text;

  bool operator==(const Global &) const = default;
};

/// Whether an outcome of a condition must be seen before two versions are said to agree.
enum class Need : uint8_t {
  Never,
  /// It is looked for, but not missed.
  Wished,
  /// It stops with an error, so it matters only where the new version brings it.
  IfAdded,
  /// It does little, so it is excused if the other version has the same condition.
  IfChanged,
  Always
};

struct Site {
  PlaceId place = 0;
  std::string text;
  /// By whether the relation holds.
  std::array<Need, 2> needs{};
  /// Likewise: a hash of the condition and of what it leads to, by which the other version's is known.
  std::array<uint64_t, 2> keys{};
  /// Whether the text is false where the relation holds.
  bool isNegated = false;
  bool isEquality = false;
  /// The constant that it compares with, as a double.
  std::optional<Value> threshold;
};

/// What `cudaGetDeviceProperties` tells.
struct Device {
  int64_t processors, capability, sharedBytes, residentThreads;
  unsigned warpSize;
};

/// `<shape>` gives a kernel's grid, block and shared bytes, and after those the arguments that an edit has added.
constexpr unsigned kShapeNumbers = 7;

struct Program {
  struct Parameter {
    std::string name;
    unsigned layout;
    /// Whether the caller sees what becomes of it: a reference, `this` or the result.
    bool isKept = false;
  };

  /// Whether it does just what the other does, on any input.
  bool isSameCodeAs(const Program &other) const;
  /// Whether the same arguments suit both.
  bool takesSameAs(const Program &other) const;

  std::string name;
  Place place;
  Device device;
  /// Whether the entry is a kernel, whose launch a run must give.
  bool isKernel = false;
  /// False if a `Stop` stands for code that may differ where the messages do not.
  bool isComplete = true;
  /// Each is an input of the same number, and so is the result, which comes last.
  std::vector<Parameter> parameters;
  /// The host's comes first.
  std::vector<Routine> routines;
  std::vector<Global> globals;
  /// The names of all variables at namespace scope, used or not.
  std::set<std::string> declared;
  std::vector<Layout> layouts;
  std::vector<Place> places{{}};
  /// The first stands for all of the libraries' conditions.
  std::vector<Site> sites{{}};
  std::vector<std::string> messages;
  /// The numbers that the user's code spells, as doubles.
  std::map<double, Value> numbers;
  bool testsForNan = false;
};

bool areAlike(const Program &a, unsigned first, const Program &b, unsigned second);

} // namespace warplint::verify
