#include "checks/verify/run/Grid.h"

#include "checks/verify/run/Warp.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint::verify {
namespace {

constexpr int64_t kPlainSharedBytes = 48 << 10, kThreadSteps = 12;
constexpr uint64_t kInvalidConfiguration = 9;
constexpr size_t kMostRecords = 256;

void checkLimits(const Machine &machine, const KernelCall &call) {
  const Routine &kernel = machine.program.routines[call.routine];
  const auto &[grid, block, dynamicBytes] = call.shape;
  const auto check = [&](int64_t asked, int64_t most, llvm::StringRef what) {
    if (asked > most || asked < 0)
      throw Halt{Halt::Kind::LaunchLimit,
                 llvm::formatv("launches `{0}` with {1} {2}, past the limit of {3}", kernel.name, asked, what, most),
                 call.place};
  };
  check(grid[0], INT32_MAX, "blocks along x");
  check(grid[1], UINT16_MAX, "blocks along y");
  check(grid[2], UINT16_MAX, "blocks along z");
  check(std::max(block[0], block[1]), kernel.mostThreads, "threads in a block");
  check(block[2], 64, "threads along z");
  check(call.shape.threads(), kernel.mostThreads, "threads in a block");
  check(kernel.sharedBytes, kPlainSharedBytes, "bytes of static shared memory");
  for (const auto [blocks, cluster] : llvm::zip(grid, kernel.cluster))
    if (blocks % cluster != 0)
      throw Halt{Halt::Kind::LaunchLimit, "launches `" + kernel.name + "` with a grid that its clusters do not divide",
                 call.place};
  const auto raised = machine.sharedLimits.find(call.routine);
  check(dynamicBytes,
        raised == machine.sharedLimits.end()
            ? kPlainSharedBytes - kernel.sharedBytes
            : std::min(raised->second, machine.program.device.sharedBytes - kernel.sharedBytes),
        "bytes of dynamic shared memory");
}

/// Takes the kernel's own copy of each record, and notes the launch.
void passArguments(Machine &machine, KernelCall &call) {
  const Routine &kernel = machine.program.routines[call.routine];
  LaunchRecord noted{call.routine, call.shape};
  for (const auto [parameter, argument] : llvm::zip(kernel.parameters, call.arguments)) {
    std::map<int64_t, uint64_t> &words = noted.arguments.emplace_back();
    if (parameter.bytes == 0) {
      if (!argument.isPoison())
        words[0] = argument.bits;
      for (const auto [other, given] : llvm::zip(kernel.parameters, call.arguments))
        if (parameter.isRestricted && &other != &parameter && given.bits == argument.bits && argument.bits != 0 &&
            (parameter.isWritable || other.isWritable))
          machine.record.brokenRestrict = call.place;
      continue;
    }
    const Value copy{machine.memory.allocate("an argument", Space::Anywhere, parameter.bytes, Object::Contents::Zeros)};
    machine.memory.copy(copy, argument, parameter.bytes, 1, call.place);
    argument = copy;
    for (int64_t offset = 0; offset + 4 <= parameter.bytes; offset += 4)
      if (const Value word = machine.memory.load({copy.bits + offset}, Scalar::UInt32, call.place); !word.isPoison())
        words[offset] = word.bits;
  }
  std::vector<LaunchRecord> &launches = machine.record.launches;
  const auto alike = llvm::find_if(
      launches, [&](const LaunchRecord &each) { return each.routine == call.routine && each.shape == call.shape; });
  if (alike != launches.end())
    ++alike->count;
  else if (launches.size() < kMostRecords)
    launches.push_back(std::move(noted));
  else
    ++launches.back().count;
}

class Grid {
public:
  Grid(Machine &machine, const KernelCall &call)
      : machine(machine), call(call), kernel(machine.program.routines[call.routine]),
        pool(machine.pools[call.routine]) {}

  void runWhole() {
    constexpr int64_t kBlocksToJudgeBy = 4;
    const int64_t blocks = call.shape.blocks(), before = machine.budget.left;
    if (blocks > before / (call.shape.threads() * kThreadSteps))
      Budget::runOut();
    for (int64_t done = 0; done < blocks; ++done) {
      // The first blocks make the pages and the threads, so the estimate is generous.
      if (machine.givesUpEarly && done >= kBlocksToJudgeBy &&
          (before - machine.budget.left) / done / 2 > before / blocks)
        Budget::runOut();
      runBlock(machine.input.isReversed ? blocks - 1 - done : done);
    }
    while (!waiting.empty()) {
      machine.order.passGridBarrier();
      for (WaitingBlock &block : std::exchange(waiting, {})) {
        pool = std::move(block.threads);
        machine.memory.beginBlock(call.shape.sharedBytes);
        machine.memory.restoreShared(block.shared);
        goOn();
      }
    }
  }

  /// The first blocks, those that end each axis, and the last that stores anything.
  void runSample() {
    const auto &grid = call.shape.grid;
    const int64_t last = call.shape.blocks() - 1, kept = machine.budget.left - machine.sampleSteps;
    const Slice start = machine.order.now;
    std::map<int64_t, bool> stored;
    const auto stores = [&](int64_t block) {
      const auto [entry, isNew] = stored.try_emplace(std::min(block, last));
      if (const int64_t before = machine.memory.stores; isNew) {
        runBlock(entry->first);
        entry->second = machine.memory.stores != before;
      }
      return entry->second;
    };
    machine.budget.left -= kept;
    try {
      for (const int64_t block : {int64_t{0}, int64_t{1}, last, grid[0], grid[0] - 1})
        stores(block);
      for (int64_t busy = 0, idle = last; stores(0) && !stores(idle) && idle - busy > 1;)
        (stores((busy + idle) / 2) ? busy : idle) = (busy + idle) / 2;
    } catch (const Halt &halt) {
      if (halt.kind != Halt::Kind::TooLong && halt.kind != Halt::Kind::Undecided)
        throw;
      machine.record.isCutShort = true;
      pool.clear();
    }
    machine.record.isCutShort |= !waiting.empty();
    machine.sampleSteps = machine.budget.left;
    machine.budget.left += kept;
    if (machine.record.isCutShort || std::ssize(stored) <= last)
      machine.memory.leaveUndecided(machine.record.isCutShort ? std::nullopt : std::optional(start));
  }

private:
  struct WaitingBlock {
    std::vector<Thread> threads;
    std::vector<Page> shared;
  };

  void runBlock(int64_t block) {
    const auto &[grid, size, sharedBytes] = call.shape;
    while (std::ssize(pool) < call.shape.threads()) {
      machine.budget.spend(std::ssize(kernel.registers) / 2 + kernel.localBytes / 4);
      pool.emplace_back(kernel, /*isDevice=*/true, machine.input.scale);
    }
    std::array<int64_t, kFirstFree> place{0,
                                          0,
                                          0,
                                          block % grid[0],
                                          block / grid[0] % grid[1],
                                          block / grid[0] / grid[1],
                                          size[0],
                                          size[1],
                                          size[2],
                                          grid[0],
                                          grid[1],
                                          grid[2]};
    for (Thread &thread : threads()) {
      for (Register index = 0; index < kFirstFree; ++index)
        thread.registers[index].bits = place[index];
      for (const auto [parameter, argument] : llvm::zip(kernel.parameters, call.arguments))
        thread.registers[parameter.own] = argument;
      thread.next = 0;
      thread.hasEnded = false;
      place[kLane] = (place[kLane] + 1) % kLanes;
      for (unsigned axis = 0; axis < 3 && ++place[axis] == size[axis]; ++axis)
        place[axis] = 0;
    }
    machine.budget.spend(call.shape.threads() * kThreadSteps);
    machine.memory.beginBlock(sharedBytes);
    goOn();
  }

  llvm::MutableArrayRef<Thread> threads() { return llvm::MutableArrayRef(pool).take_front(call.shape.threads()); }

  /// Runs the block to its end, or to a barrier of the grid.
  void goOn() {
    const unsigned warps = llvm::divideCeil(call.shape.threads(), kLanes);
    machine.order.beginBlock();
    for (const Instruction *barrier = nullptr;
         !barrier || static_cast<Collective>(barrier->detail) == Collective::Barrier;) {
      for (unsigned turn = 0; turn < warps; ++turn) {
        const unsigned warp = machine.input.isReversed ? warps - 1 - turn : turn;
        runWarp(machine, warp, threads().drop_front(warp * kLanes).take_front(kLanes));
      }
      barrier = passBarrier();
      if (!barrier)
        return;
    }
    waiting.push_back({std::exchange(pool, {}), machine.memory.saveShared()});
  }

  /// Null if all threads have ended. A GPU counts the warps that arrive, so each may wait at a barrier of its own.
  const Instruction *passBarrier() {
    const Instruction *barrier = nullptr;
    size_t warp = 0;
    Value count;
    for (const auto [index, thread] : llvm::enumerate(threads())) {
      if (thread.hasEnded)
        continue;
      if (barrier && barrier != thread.waitsAt && (warp == index / kLanes || barrier->detail != thread.waitsAt->detail))
        throw Halt{Halt::Kind::Fault, "has lanes of one warp that wait at different barriers", barrier->place,
                   thread.waitsAt->place};
      barrier = thread.waitsAt;
      warp = index / kLanes;
      if (barrier->b > 0)
        count = updated(Update::Add, Scalar::Int32, count, thread.operand(*barrier, 0));
    }
    for (Thread &thread : threads())
      if (const Instruction *own = std::exchange(thread.waitsAt, nullptr))
        thread.registers[own->to] = count;
    machine.order.passBarrier();
    return barrier;
  }

  Machine &machine;
  const KernelCall &call;
  const Routine &kernel;
  std::vector<Thread> &pool;
  std::vector<WaitingBlock> waiting;
};

} // namespace

void launch(Machine &machine, KernelCall call) {
  Frame *const host = machine.memory.frame;
  if (host->isDevice)
    throw Halt{Halt::Kind::Unmodelled, "launches a kernel from a kernel", call.place};
  checkLimits(machine, call);
  if (call.shape.blocks() == 0 || call.shape.threads() == 0) {
    machine.record.emptyLaunch = call.place;
    machine.lastError = kInvalidConfiguration;
    return;
  }
  passArguments(machine, call);
  machine.order.beginOperation(call.stream);
  if (machine.input.extent == Input::Extent::Whole)
    Grid(machine, call).runWhole();
  else if (machine.sampleSteps > 0 && !machine.record.isCutShort)
    Grid(machine, call).runSample();
  else if (!std::exchange(machine.record.isCutShort, true))
    machine.memory.leaveUndecided(std::nullopt);
  machine.order.beginOperation(std::nullopt);
  machine.memory.frame = host;
}

} // namespace warplint::verify
