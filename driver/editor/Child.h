// A process that is spoken to over its standard input and output.
#pragma once

#include "driver/editor/Channel.h"

#include <sys/types.h>

namespace warplint {

class Child {
public:
  /// `command` starts with the program's path.
  static llvm::Expected<std::unique_ptr<Child>> start(std::vector<std::string> command);

  Child(pid_t process, int from, int to) : channel(std::make_unique<Channel>(from, to)), process(process) {}
  /// Closes its input, and waits for it to end.
  ~Child();

  /// Gives its exit status.
  int wait() const;

  std::unique_ptr<Channel> channel;

private:
  const pid_t process;
};

} // namespace warplint
