// Whether a program can come to launch a kernel, through its wrappers in any file and through Python.
#pragma once

#include "checks/finding/UnitResult.h"
#include "driver/project/Outline.h"
#include "driver/workspace/Workspace.h"

namespace warplint {

class DeadKernels {
public:
  explicit DeadKernels(Workspace &workspace) : workspace(workspace) {}

  /// Those of a unit's kernels with findings that nothing can reach, while another is launched.
  std::set<Place> among(llvm::ArrayRef<KernelResult> kernels);

private:
  struct Function {
    std::string name, file;
    /// 0 for a kernel, 1 for its wrapper, and so on.
    unsigned depth = 0;
    /// Whether a function that it calls has shown the whole program to be in view.
    bool isInProgram = false;

    auto operator<=>(const Function &) const = default;
  };

  bool isDead(const KernelResult &kernel);
  /// Whether only unused functions name it.
  bool isUnused(const Function &function);
  bool seemsUnused(const Function &function);
  /// The other files that may call it, the nearest first. Unset if some are out of view.
  std::optional<llvm::ArrayRef<std::string>> callersInView(const Function &function, bool isStatic);
  bool isOfProgram(const std::string &file);
  bool calls(const std::string &caller, llvm::StringRef name, const std::string &definition);
  bool isCalledFromItsFolder(const std::string &file);
  /// Python files and notebooks, but for tests.
  llvm::ArrayRef<std::string> scriptsOf(const Repository &repository);
  bool isUnusedByPython(const std::string &binding, const std::string &module);
  bool mentions(const std::string &file, llvm::StringRef word);
  const Outline &outlineOf(const std::string &file);

  Workspace &workspace;
  /// Of the first files that were read, which are the nearest.
  std::map<std::string, std::string> texts;
  size_t bytesRead = 0;
  std::map<std::string, Outline> outlines;
  std::map<std::string, std::vector<std::string>> neighbours;
  std::map<std::string, bool> ofProgram, calledFromFolder;
  std::map<const Repository *, std::vector<std::string>> scriptLists;
  std::map<Function, bool> verdicts;
  /// The names and files of those whose calls the text shows. A macro may paste any other's name together.
  std::set<std::pair<std::string, std::string>> called;
};

} // namespace warplint
