// The Language Server Protocol's messages, over a pair of file descriptors.
#pragma once

#include <llvm/Support/JSON.h>

#include <cstdio>
#include <mutex>

namespace warplint {

class Channel {
public:
  Channel(int from, int to) : input(fdopen(from, "r")), output(to, /*shouldClose=*/true) {}
  ~Channel() { std::ignore = std::fclose(input); }

  /// Unset at the end of the input. A message that is no JSON object is passed over.
  std::optional<llvm::json::Object> receive();
  /// From any thread.
  void send(llvm::json::Object message);
  void notify(llvm::StringRef method, llvm::json::Object parameters) {
    send(llvm::json::Object{{"method", method}, {"params", std::move(parameters)}});
  }

private:
  std::FILE *input;
  llvm::raw_fd_ostream output;
  std::mutex lock;
};

/// The value under a chain of keys; null where one is missing.
const llvm::json::Value &valueAt(const llvm::json::Object &message, std::initializer_list<llvm::StringRef> keys);

} // namespace warplint
