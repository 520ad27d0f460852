// One run of one version of an entry, with no GPU.
//
// Guarantees: a run that ends with no halt did nothing that a GPU leaves undefined, as far as its own order of threads
// shows. It executes nothing natively, and takes no more steps than its budget.
#pragma once

#include "checks/verify/run/Memory.h"

#include <llvm/ADT/ArrayRef.h>

#include <cmath>

namespace warplint::verify {

/// What a run saw of a condition.
struct Outcomes {
  /// One bit for where the relation failed, and one for where it held.
  uint8_t seen = 0;
  bool isFromData = false;
  /// While only one was seen: how near its operands came, and what they were then.
  double gap = INFINITY;
  std::array<double, 2> operands{};
};

/// Launches that are alike are kept once.
struct LaunchRecord {
  unsigned routine;
  Shape shape;
  /// For each parameter, its words by their offsets: one for a scalar. Those that are not defined are left out.
  std::vector<std::map<int64_t, uint64_t>> arguments;
  int64_t count = 1;

  bool operator==(const LaunchRecord &) const = default;
};

/// A matrix product of a library's.
struct ProductRecord {
  int64_t rows, columns, depth, batches;
  Scalar type;

  bool operator==(const ProductRecord &) const = default;
};

/// What a run did, besides what it left in memory.
struct Record {
  int64_t steps = 0;
  std::vector<Outcomes> sites;
  std::vector<LaunchRecord> launches;
  std::vector<ProductRecord> products;
  /// The bytes that the runtime copied or set, within the device and to or from it, and how often the host waited.
  int64_t bytesSet = 0, bytesTransferred = 0, waits = 0;
  /// For each division of the host's, by its instruction: the remainder, and whether the quotient was 0.
  std::map<uint32_t, std::pair<uint64_t, bool>> divisions;
  /// Hashes of what was printed, in any order, and of what was copied to the host.
  uint64_t printed = 0, downloaded = 0;
  /// Where it first launched no blocks, and where it gave one buffer to a `__restrict__` pointer and another.
  PlaceId emptyLaunch = 0, brokenRestrict = 0, firstPrint = 0;
  bool comparedNan = false;
  /// Whether rounding may have decided a comparison, and whether it would have but for the residues.
  bool hadCloseCall = false, overruledRounding = false;
  /// Whether it used a function whose identities the residues do not all know, and a type of 16 bits.
  bool usedFunctions = false, usedShortReals = false;
  bool usedAtomics = false, usedRealAtomics = false;
  /// Of a sample: whether some launch or block was not run to its end.
  bool isCutShort = false;
};

struct Thread {
  Thread(const Routine &routine, bool isDevice, const std::map<int64_t, int64_t> &scale);

  Value operand(const Instruction &call, unsigned index) const {
    return registers[frame.routine->lists[call.a + index]];
  }

  std::vector<Value> registers;
  Frame frame;
  uint32_t next = 0;
  /// The collective that it has come to; null while it can run.
  const Instruction *waitsAt = nullptr;
  bool hasEnded = false;
};

struct Machine {
  /// `givesUpEarly` ends the run as soon as its first blocks show that the budget will not do.
  Machine(Interface &interface, Side side, Input given, int64_t steps, bool givesUpEarly);
  Machine(const Machine &) = delete;

  /// Unset if the entry returned.
  std::optional<Halt> run();
  int64_t stepsTaken() const { return allowed - budget.left; }

  const Program &program;
  const Side side;
  const Input input;
  const int64_t allowed;
  const bool givesUpEarly;
  Budget budget;
  Order order;
  Memory memory;
  Record record;

  /// The runtime's state: the last error, what each kernel may have of dynamic shared memory, and handles' streams.
  uint64_t lastError = 0, randomState = 1;
  std::map<unsigned, int64_t> sharedLimits;
  std::map<uint64_t, Streams::Handle> streamsOfHandles;
  /// Each kernel's threads, kept from launch to launch.
  std::map<unsigned, std::vector<Thread>> pools;
  /// In a sample: the steps that its blocks may still take.
  int64_t sampleSteps;
};

/// Runs a thread until it ends or must wait for others.
void advance(Machine &machine, Thread &thread);
/// What an atomic leaves where `before` was.
Value updated(Update update, Scalar type, Value before, Value operand, Value replacement = {});

} // namespace warplint::verify
