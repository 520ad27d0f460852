// Relates the symbols in a recording to the kernels in a unit.
#pragma once

#include "checks/launch/Language.h"
#include "checks/launch/Recording.h"

namespace warplint {

std::string symbolOf(const clang::FunctionDecl &kernel);

/// A symbol as it reads, without what nvcc and Clang spell differently: unnamed namespaces and lambdas.
struct KernelName {
  explicit KernelName(const std::string &symbol);

  bool operator==(const KernelName &) const = default;

  /// `space::scale`; each of `float` and `4`; and `(float*, int)`.
  std::string qualified;
  std::vector<std::string> arguments;
  std::string parameters;
};

/// The recorded launch as the model takes it. It stands where the likest of `written` does, if there is one. Fails if
/// the arguments do not fit the kernel's parameters.
llvm::Expected<Launch> launchOf(const RecordedLaunch &recorded, const KernelEntry &entry,
                                llvm::ArrayRef<const Launch *> written);

} // namespace warplint
