// Finds the launches in host code.
#pragma once

#include "checks/launch/Launch.h"
#include "checks/program/CallTrace.h"
#include "checks/program/Repetition.h"

namespace warplint {

/// Reads `<<<>>>`, `cudaLaunchKernel`, `cudaLaunchCooperativeKernel`, `cudaLaunchKernelEx` and
/// `clEnqueueNDRangeKernel`. A launch whose kernel is named, there or by its function's callers, is read only when it
/// is asked for.
class LaunchReader {
public:
  explicit LaunchReader(const UnitIndex &index, bool hashesText = false, bool isThorough = false);

  /// `kernel` is one of the index's. It is a template pattern where Clang could not pick an instance.
  bool launches(const clang::FunctionDecl &kernel) const { return byKernel.contains(&kernel); }
  /// In the order of the source.
  std::vector<const Launch *> launchesOf(const clang::FunctionDecl &kernel);

  /// Of kernels that are defined elsewhere.
  std::vector<Launch> foreign;

private:
  struct Found {
    /// The launch and, where its function is passed the kernel, that call.
    llvm::SmallVector<CallSite, 2> chain;
    /// One for each way to those; empty until they are read.
    std::vector<Launch> ways;
  };

  /// Returns false, and notes nothing, unless the text shows each kernel that the site launches.
  bool noteNamed(const CallSite &site);
  void read(const CallSite &site);
  Launch launchOf(const CallSite &site, const CallTrace &trace, std::string kernel);

  const UnitIndex &index;
  const bool hashesText;
  CallTracer tracer;
  Repetition repetition;
  /// The kernel that each OpenCL handle stands for.
  const llvm::DenseMap<const clang::Decl *, std::string> handles;
  llvm::DenseMap<const clang::FunctionDecl *, std::vector<Found>> byKernel;
};

} // namespace warplint
