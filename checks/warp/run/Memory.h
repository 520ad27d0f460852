// Reads and writes: of a thread's own objects, which are kept, and of shared and global memory, which become events.
//
// Guarantees: every access to a known region is an event, and one to an address that was lost is a gap.
// Assumes: what a warp stores in shared or global memory need not be remembered.
#pragma once

#include "checks/warp/run/Registers.h"
#include "checks/warp/run/Run.h"
#include "checks/warp/value/Locals.h"

namespace warplint {

class Memory {
public:
  /// Where an access is written, and how the compiler may treat it.
  struct Use {
    const clang::Expr &site;
    bool mergeable = true;
    /// Part of a copied struct, which the compiler loads only if something reads it.
    bool lazy = false;
  };

  Memory(Model &model, const RunOptions &options, LaneArithmetic &lanes, TraceWriter &writer, CallStack &stack,
         Registers &registers)
      : locals(lanes, [&writer](const Value &value) { writer.markUsed(value); }), model(model), options(options),
        lanes(lanes), writer(writer), stack(stack), registers(registers) {}

  Value allocate(clang::QualType type) { return locals.allocate(model.bytesOf(type), writer.active); }
  Value regionStart(Region region);
  Value offsetBy(const Value &address, int64_t bytes) {
    return bytes == 0 ? address : lanes.apply(Op::Add, address, constantValue(bytes), kLong);
  }
  bool isShared(const Value &address) const {
    return address.from.region >= kFirstRegion && model.sites.region(address.from.region).space == Space::Shared;
  }

  Value load(const Value &address, clang::QualType type, const Use &use);
  void store(const Value &address, clang::QualType type, const Value &value, const Use &use);
  void copy(const Value &to, const Value &from, clang::QualType type, const clang::Expr &toSite,
            const clang::Expr &fromSite);
  void fill(const Value &address, clang::QualType type, const Value &value, const clang::Expr &site);
  /// Adds an event for an access outside the thread's own objects; null for any other. Valid until the next one.
  Access *request(Event::Kind kind, const Value &address, unsigned width, const clang::Expr &site,
                  const Value &stored = {});
  /// What the latest request, which was for `address`, reads.
  Value requestedData(const Value &address, ScalarType type);
  /// Adds an event for what an instruction asks of an address.
  Instruction &requireAlignment(const clang::Expr &site, llvm::StringRef name, const Value &address, int64_t alignment);

  /// What was written to a thread's objects since `firstWrite` depends on which way its lane went.
  void dependOnControl(size_t firstWrite, const Provenance &condition);

  Locals locals;
  /// For each table in constant memory whose contents are known, a copy among the locals.
  llvm::SmallDenseMap<RegionId, Value, 2> knownTables;
  /// The integers that the host has put there, by their addresses.
  std::map<int64_t, int64_t> uploaded;

  /// On a program's own data: applies an atomic lane by lane, and gives the old values. `name` is the atomic's.
  Value updateCaptured(const Value &address, clang::QualType type, llvm::StringRef name,
                       llvm::ArrayRef<Value> operands);

private:
  /// `loaded` says which event the value waits for.
  Value readCaptured(const Value &address, clang::QualType type, const Provenance &loaded);
  void noteWrittenSubscript(const Value &address);
  void noteIfLost(const Value &address, const clang::Expr &site);
  Value givenContents(const Value &hashed, const Value &address, clang::QualType type);

  Model &model;
  const RunOptions &options;
  LaneArithmetic &lanes;
  TraceWriter &writer;
  CallStack &stack;
  Registers &registers;
};

} // namespace warplint
