#include "driver/editor/Residents.h"

#include "driver/cache/Results.h"
#include "driver/project/Installation.h"
#include "driver/unit/Checkpoint.h"
#include "driver/unit/Command.h"
#include "driver/unit/UnitLint.h"
#include "driver/unit/Worker.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <sys/wait.h>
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

std::optional<JobResult> ask(const Child &resident, const Job &job) {
  resident.channel->send(json::Object{{"contents", job}});
  return receive<JobResult>(*resident.channel);
}

/// Returns in a new process, now and after each further message.
void forkForEachMessage(Channel &editor, Checkpoint::Renew renew) {
  alarm(0);
  while (const pid_t copy = fork()) {
    int status = 0;
    if (copy < 0 || waitpid(copy, &status, 0) < 0 || status != 0 || !editor.receive() || !renew())
      std::_Exit(0);
  }
  alarm(kJobSeconds);
}

} // namespace

void residentMain(llvm::StringRef editedFile) {
  Channel editor(STDIN_FILENO, STDOUT_FILENO);
  if (const std::optional<Job> job = receive<Job>(editor))
    runAsWorker([&] {
      const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job->overlays);
      Checkpoint checkpoint(editedFile.str(), *inputs,
                            [&](Checkpoint::Renew renew) { forkForEachMessage(editor, renew); });
      const JobResult result = lintUnit(*job, *inputs, &checkpoint);
      // A half-typed version is not worth a place in the cache.
      if (!checkpoint.wasReached)
        storeResult(*job, result, *inputs);
      editor.send(json::Object{{"contents", result}});
      std::_Exit(checkpoint.isWasted ? 1 : 0);
    });
  std::_Exit(1);
}

llvm::Expected<JobResult> Residents::run(const Job &job, const std::string &editedFile) {
  const std::string key = llvm::formatv("{0} {1} {2}", editedFile, toJSON(job), llvm::join(commandFor(job), "\n"));
  std::unique_lock guard(lock);
  std::unique_ptr<Child> &resident = busy[key] = std::move(idle[key]);
  guard.unlock();
  std::optional<JobResult> result = resident ? ask(*resident, job) : std::nullopt;
  if (!result) {
    if (llvm::Error error = Child::start({programPath(), kResidentFlag.str(), editedFile}).moveInto(resident))
      return error;
    result = ask(*resident, job);
  }
  if (!result)
    return llvm::createStringError("the analysis crashed, or ran out of time, memory or stack");
  return std::move(*result);
}

void Residents::dismissIdle() { idle = std::exchange(busy, {}); }

} // namespace warplint
