// Relates the symbols in a recording to the kernels in a unit.
#pragma once

#include "checks/launch/Language.h"
#include "checks/launch/Recording.h"

namespace warplint {

std::string symbolOf(const clang::FunctionDecl &kernel);

/// A symbol as it reads, without what nvcc and Clang spell differently: unnamed namespaces.
struct KernelName {
  explicit KernelName(const std::string &symbol);

  bool operator==(const KernelName &) const = default;
  /// Whether they differ only in the numbers of lambdas in one function, which compilers may count differently.
  bool mayBe(const KernelName &other) const;
  /// Whether it is the other, or what that becomes when an edit adds one or two `unsigned` parameters.
  bool succeeds(const KernelName &other) const;

  /// `space::scale`; each of `float` and `4`; and `(float*, int)`.
  std::string qualified;
  std::vector<std::string> arguments;
  std::string parameters;
};

} // namespace warplint
