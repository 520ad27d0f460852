#include "driver/unit/Worker.h"

#include "driver/cache/Results.h"
#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "driver/unit/Interrupt.h"
#include "driver/unit/UnitComparison.h"
#include "driver/unit/UnitLint.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Support/thread.h>

#include <condition_variable>
#include <csignal>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace warplint {
namespace {

constexpr unsigned kJobSeconds = 300, kStackBytes = 64U << 20;

/// Puts a worker's limits on this process, and runs `work` on a large stack.
void runAsWorker(llvm::function_ref<void()> work) {
  constexpr rlimit kMemory{4000ULL << 20, 4000ULL << 20};
  alarm(kJobSeconds);
  // AddressSanitizer reserves terabytes.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    setrlimit(RLIMIT_DATA, &kMemory);
  // A second thread's own arena would grow a page at a time.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, 16 << 20);
  // What is freed stays at hand, since the kernel would have to clear it again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  llvm::thread(std::optional(kStackBytes), work).join();
}

} // namespace

llvm::Expected<JobResult> Workers::runOne(const Job &job) {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("warplint", "json", path))
    return llvm::createStringError("cannot make a temporary file: " + error.message());
  const llvm::FileRemover remover(path);
  if (llvm::Error error = writeJson(path, job))
    return error;
  const std::string program = programPath();
  std::string problem;
  // A parse makes millions of small objects. Huge pages and long free lists take a twelfth off its time.
  std::vector<llvm::StringRef> environment = llvm::toStringRefArray(environ);
  environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=60000");
  std::unique_lock guard(lock);
  if (isCancelled || interruptSignal() != 0)
    return llvm::createStringError("cancelled");
  const llvm::sys::ProcessInfo worker =
      llvm::sys::ExecuteNoWait(program, {program, kWorkerFlag, path}, environment, {}, 0, &problem);
  if (worker.Pid == llvm::sys::ProcessInfo::InvalidPid)
    return llvm::createStringError("cannot start a worker: " + problem);
  running.insert(worker.Pid);
  guard.unlock();
  const int status = llvm::sys::Wait(worker, std::nullopt, &problem).ReturnCode;
  guard.lock();
  running.erase(worker.Pid);
  guard.unlock();
  if (status == 0)
    return readJson<JobResult>(path);
  if (llvm::StringRef(problem).starts_with("Alarm"))
    return llvm::createStringError(llvm::formatv("the analysis took more than the limit of {0} seconds", kJobSeconds));
  return llvm::createStringError("the analysis crashed or ran out of memory or stack (" +
                                 (problem.empty() ? "exit " + std::to_string(status) : problem) + ")");
}

int workerMain(llvm::StringRef path) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  runAsWorker([&] {
    const llvm::ExitOnError orExit("warplint: error: ", 2);
    const Job job = orExit(readJson<Job>(path));
    const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job.overlays);
    const JobResult result = job.earlier.empty() ? lintUnit(job, *inputs) : compareWithEarlier(job);
    if (job.earlier.empty())
      storeResult(job, result, *inputs);
    orExit(writeJson(path, result));
    // The thread's end would go through its free lists.
    std::_Exit(0);
  });
  return 0;
}

void Workers::cancel() {
  const std::scoped_lock guard(lock);
  isCancelled = true;
  for (const int worker : running)
    kill(worker, SIGKILL);
}

void Workers::resume() {
  const std::scoped_lock guard(lock);
  isCancelled = false;
}

std::vector<JobResult> Workers::run(llvm::ArrayRef<Job> jobs, unsigned threads) {
  using namespace std::chrono_literals;
  std::vector<JobResult> results(jobs.size());
  std::mutex progressLock;
  std::condition_variable progress;
  size_t done = 0;
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(threads));
  for (size_t index = 0; index < jobs.size(); ++index)
    pool.async([&, index] {
      if (llvm::Error error = runOne(jobs[index]).moveInto(results[index])) {
        const std::string problem = llvm::toString(std::move(error));
        results[index].failure = interruptSignal() != 0 ? kInterrupted.str() : problem;
      }
      const std::scoped_lock guard(progressLock);
      ++done;
      progress.notify_one();
    });

  const bool isDisplayed = llvm::errs().is_displayed();
  Clock::time_point told = Clock::now();
  for (std::unique_lock guard(progressLock); done < jobs.size(); progress.wait_for(guard, 100ms)) {
    if (interruptSignal() != 0 || Clock::now() > deadline)
      cancel();
    // A log gets a line now and then, so that a long run is not taken for a dead one.
    if (isDisplayed || (Clock::now() - told > 15s)) {
      llvm::errs() << (isDisplayed ? "\r\033[K" : "") << llvm::formatv("warplint: {0}/{1} files", done, jobs.size())
                   << (isDisplayed ? "" : "\n");
      told = Clock::now();
    }
  }
  llvm::errs() << (isDisplayed ? "\r\033[K" : "");
  pool.wait();
  return results;
}

} // namespace warplint
