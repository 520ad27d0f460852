// Finds the entries of a launch file that are a kernel's, and judges it under them.
#pragma once

#include "checks/analysis/KernelAnalyser.h"
#include "checks/launch/Symbols.h"

namespace warplint {

class RecordedKernels {
public:
  struct Entry {
    const RecordedLaunch *launch;
    KernelName name;
  };

  explicit RecordedKernels(llvm::ArrayRef<RecordedLaunch> launches);

  /// Runs it under the entries of its name, and under the source's launches that those do not stand for. Returns
  /// whether any entry fits.
  bool run(KernelAnalyser &kernel) const;

private:
  /// By the kernel's qualified name.
  std::map<std::string, std::vector<Entry>> entries;
};

} // namespace warplint
