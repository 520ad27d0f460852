#include "driver/editor/Residents.h"

#include "driver/cache/Results.h"
#include "driver/project/Installation.h"
#include "driver/unit/Checkpoint.h"
#include "driver/unit/Command.h"
#include "driver/unit/UnitLint.h"
#include "driver/unit/Worker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <poll.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace warplint {
namespace json = llvm::json;
namespace {

template <typename Contents> std::optional<Contents> receive(Channel &channel) {
  const std::optional<json::Object> message = channel.receive();
  Contents contents;
  json::Path::Root root;
  return message && fromJSON(valueAt(*message, {"contents"}), contents, root) ? std::optional(std::move(contents))
                                                                              : std::nullopt;
}

constexpr int kCancelledStatus = 3;

/// Held from the start of an answer on, so that none is cut short.
std::mutex answering;

/// The editor speaks during a job only to cancel it. The message is left for whoever outlives this process.
void endAtNextMessage() {
  std::thread([] {
    pollfd input{STDIN_FILENO, POLLIN, 0};
    poll(&input, 1, -1);
    const std::scoped_lock guard(answering);
    std::_Exit(kCancelledStatus);
  }).detach();
}

/// Passes over the messages that cancel.
bool awaitJob(Channel &editor) {
  while (const std::optional<json::Object> message = editor.receive())
    if (message->get("contents"))
      return true;
  return false;
}

/// Returns in a new process, now and after each further job.
void forkForEachMessage(Channel &editor, Checkpoint::Renew renew) {
  alarm(0);
  while (const pid_t copy = fork()) {
    int status = 0;
    if (copy < 0 || waitpid(copy, &status, 0) < 0)
      std::_Exit(0);
    const bool wasCancelled = WIFEXITED(status) && WEXITSTATUS(status) == kCancelledStatus;
    if (wasCancelled)
      editor.send(json::Object{{"contents", JobResult{.failure = "cancelled"}}});
    if ((status != 0 && !wasCancelled) || !awaitJob(editor) || !renew())
      std::_Exit(0);
  }
  endAtNextMessage();
  alarm(kJobSeconds);
}

} // namespace

void residentMain(llvm::StringRef editedFile) {
  Channel editor(STDIN_FILENO, STDOUT_FILENO);
  if (const std::optional<Job> job = receive<Job>(editor))
    runAsWorker([&] {
      // The headers ahead of a checkpoint serve the next version too, so their parse is not cancelled.
      if (editedFile.empty())
        endAtNextMessage();
      const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job->overlays);
      Checkpoint checkpoint(editedFile.str(), *inputs,
                            [&](Checkpoint::Renew renew) { forkForEachMessage(editor, renew); });
      const JobResult result = lintUnit(*job, *inputs, &checkpoint);
      // A half-typed version is not worth a place in the cache.
      if (!checkpoint.wasReached)
        storeResult(*job, result, *inputs);
      const std::scoped_lock guard(answering);
      editor.send(json::Object{{"contents", result}});
      std::_Exit(checkpoint.isWasted ? 1 : 0);
    });
  std::_Exit(1);
}

llvm::Expected<JobResult> Residents::run(const Job &job, const std::string &editedFile) {
  const std::string key = llvm::formatv("{0} {1} {2}", editedFile, toJSON(job), llvm::join(commandFor(job), "\n"));
  std::unique_lock guard(lock);
  std::unique_ptr<Child> &resident = busy[key] = std::move(idle[key]);
  std::optional<JobResult> result;
  for (bool isNew = false; !result && !isNew && !isCancelled;) {
    isNew = !resident;
    if (llvm::Error error = isNew ? Child::start({programPath(), kResidentFlag.str(), editedFile}).moveInto(resident)
                                  : llvm::Error::success())
      return error;
    resident->channel->send(json::Object{{"contents", job}});
    working.insert(resident.get());
    guard.unlock();
    result = receive<JobResult>(*resident->channel);
    guard.lock();
    working.erase(resident.get());
    if (!result || editedFile.empty())
      resident.reset();
  }
  if (!result)
    return llvm::createStringError("the analysis crashed, or ran out of time, memory or stack");
  return std::move(*result);
}

void Residents::cancel() {
  const std::scoped_lock guard(lock);
  isCancelled = true;
  for (const Child *resident : std::exchange(working, {}))
    resident->channel->notify("cancel", {});
}

void Residents::resume() {
  const std::scoped_lock guard(lock);
  isCancelled = false;
}

void Residents::dismissIdle() {
  const std::scoped_lock guard(lock);
  // A run that was cut short may not have got to every resident.
  if (isCancelled)
    busy.merge(idle);
  idle = std::exchange(busy, {});
}

} // namespace warplint
