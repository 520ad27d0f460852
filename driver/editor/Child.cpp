#include "driver/editor/Child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace warplint {

llvm::Expected<std::unique_ptr<Child>> Child::start(std::vector<std::string> command) {
  std::vector<char *> words(command.size() + 1);
  llvm::transform(command, words.begin(), [](std::string &word) { return word.data(); });
  std::array<int, 2> down{}, up{};
  if (pipe2(down.data(), O_CLOEXEC) != 0 || pipe2(up.data(), O_CLOEXEC) != 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, down[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, up[1], STDOUT_FILENO);
  pid_t process = 0;
  const int error = posix_spawn(&process, command.front().c_str(), &streams, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  close(down[0]);
  close(up[1]);
  if (error == 0)
    return std::make_unique<Child>(process, up[0], down[1]);
  close(down[1]);
  close(up[0]);
  return llvm::createFileError(command.front(), std::error_code(error, std::generic_category()));
}

Child::~Child() {
  channel.reset();
  wait();
}

int Child::wait() const {
  int status = 0;
  waitpid(process, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

} // namespace warplint
