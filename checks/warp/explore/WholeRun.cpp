#include "checks/warp/explore/WholeRun.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"

#include <llvm/Support/thread.h>

#include <deque>
#include <semaphore>
#include <set>

namespace warplint {
namespace {

/// Warps take turns, each on a stack of its own, and hand over at barriers. Only one runs at a time.
void runInTurns(unsigned warps, Machine &machine, llvm::function_ref<void(unsigned)> run) {
  constexpr unsigned kStackBytes = 16U << 20;
  struct Turn {
    std::binary_semaphore start{0};
    bool hasEnded = false;
  };
  std::deque<Turn> turns(warps);
  std::binary_semaphore paused(0);
  unsigned current = 0;
  machine.waitAtBarrier = [&] {
    Turn &own = turns[current];
    paused.release();
    own.start.acquire();
  };
  std::vector<llvm::thread> threads;
  threads.reserve(warps);
  for (unsigned warp = 0; warp < warps; ++warp)
    threads.emplace_back(std::optional(kStackBytes), [&, warp] {
      turns[warp].start.acquire();
      run(warp);
      turns[warp].hasEnded = true;
      paused.release();
    });
  for (; !llvm::all_of(turns, [](const Turn &turn) { return turn.hasEnded; }); machine.passBarrier())
    for (current = 0; current < warps; ++current)
      if (!turns[current].hasEnded) {
        turns[current].start.release();
        paused.acquire();
      }
  for (llvm::thread &thread : threads)
    thread.join();
}

bool isWhole(const Trace &trace) {
  return trace.gap.empty() && !trace.isContradicted && trace.instructions.empty() &&
         llvm::all_of(trace.branches, [](const Branch &branch) { return branch.from.isExact(); }) &&
         llvm::none_of(trace.loops, [](const Loop &loop) { return loop.isOpen; });
}

} // namespace

std::optional<Coverage> runWhole(Model &model, const KernelEntry &entry, Scenario scenario, Machine &machine,
                                 uint64_t mostSteps) {
  const auto warps = static_cast<unsigned>(llvm::divideCeil(scenario.threads(), model.target.warpSize));
  const bool hasSharedMemory = !Reach(*entry.function).sharedVariables.empty();
  uint64_t steps = 0;
  size_t accesses = 0;
  bool isSound = true;
  Coverage coverage;
  const auto run = [&](unsigned warp) {
    if (!isSound)
      return;
    const Trace trace = runWarp(model, entry, scenario, warp, 1, {.machine = &machine});
    steps += trace.steps;
    accesses += trace.accesses.size();
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Loop) {
        int64_t &most = coverage[model.sites[event.site].stmt];
        most = std::max<int64_t>(most, std::ssize(trace.loops[event.detail].iterations));
      } else if (event.kind == Event::Kind::Store) {
        coverage[model.sites[event.site].stmt] += std::popcount(event.lanes);
      }
    isSound = isSound && isWhole(trace) && !machine.isUnsure && steps < mostSteps;
  };
  for (int64_t block = 0; block < scenario.blocks() && isSound; ++block) {
    scenario.blockIndex = {block % scenario.grid[0], block / scenario.grid[0] % scenario.grid[1],
                           block / scenario.grid[0] / scenario.grid[1]};
    machine.startBlock();
    // Without shared memory barriers are rare, and what one orders then shows as a race.
    machine.waitAtBarrier = [] {};
    if (hasSharedMemory)
      runInTurns(warps, machine, run);
    else
      llvm::for_each(llvm::seq(warps), run);
  }
  for (const clang::Stmt *code : machine.reached)
    coverage.try_emplace(code, 1);
  return isSound && accesses == machine.accesses ? std::optional(coverage) : std::nullopt;
}

Scenario shrink(Scenario scenario, int64_t least) {
  constexpr int64_t kLargestKept = 32, kApart = 6;
  const auto isSize = [&](const Argument &argument) {
    return argument.type->isIntegerType() && !argument.type->isEnumeralType() &&
           argument.number > std::min(kLargestKept, least);
  };
  std::set<int64_t> sizes;
  for (const Argument &argument : llvm::make_filter_range(scenario.arguments, isSize))
    sizes.insert(argument.number);
  for (Argument &argument : scenario.arguments) {
    if (isSize(argument))
      argument.number = least + kApart * std::distance(sizes.begin(), sizes.find(argument.number));
    argument.sampled = false;
  }
  scenario.grid = {std::min<int64_t>(scenario.grid[0], 2),
                   std::min<int64_t>(scenario.grid[1], scenario.isGridGiven ? 2 : 1), 1};
  return scenario;
}

} // namespace warplint
