#include "checks/warp/explore/Turns.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/thread.h>

#include <deque>
#include <semaphore>

namespace warplint {

void runInTurns(unsigned warps, std::function<void()> &waitAtBarrier, llvm::function_ref<void(unsigned)> run) {
  constexpr unsigned kStackBytes = 16U << 20;
  struct Turn {
    std::binary_semaphore start{0};
    bool hasEnded = false;
  };
  std::deque<Turn> turns(warps);
  std::binary_semaphore paused(0);
  unsigned current = 0;
  const llvm::SaveAndRestore<std::function<void()>> handOver(waitAtBarrier, [&] {
    Turn &own = turns[current];
    paused.release();
    own.start.acquire();
  });
  std::vector<llvm::thread> threads;
  threads.reserve(warps);
  for (unsigned warp = 0; warp < warps; ++warp)
    threads.emplace_back(std::optional(kStackBytes), [&, warp] {
      turns[warp].start.acquire();
      run(warp);
      turns[warp].hasEnded = true;
      paused.release();
    });
  while (!llvm::all_of(turns, [](const Turn &turn) { return turn.hasEnded; }))
    for (current = 0; current < warps; ++current)
      if (!turns[current].hasEnded) {
        turns[current].start.release();
        paused.acquire();
      }
  for (llvm::thread &thread : threads)
    thread.join();
}

} // namespace warplint
