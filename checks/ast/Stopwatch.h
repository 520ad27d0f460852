#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <chrono>

namespace warplint {

inline double secondsFor(llvm::function_ref<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace warplint
