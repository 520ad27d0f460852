#include "driver/unit/Interrupt.h"

#include <atomic>
#include <csignal>
#include <initializer_list>
#include <tuple>

namespace warplint {

static std::atomic<int> received = 0;

void noteInterrupts() {
  // One that the caller ignores, as `nohup` does, stays so.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, [](int own) { received = own; }) == SIG_IGN)
      std::ignore = std::signal(signal, SIG_IGN);
}

int interruptSignal() { return received; }

void endIfInterrupted() {
  if (const int signal = received) {
    std::ignore = std::signal(signal, SIG_DFL);
    std::ignore = std::raise(signal);
  }
}

} // namespace warplint
