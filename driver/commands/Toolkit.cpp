#include "driver/commands/Toolkit.h"

#include "driver/project/Paths.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace warplint {

// Looks for the driver of a discrete GPU, of an integrated one, or of WSL. A static program cannot load libcuda to ask.
llvm::Error requireGpu(llvm::StringRef command) {
  if (llvm::any_of(std::array{"/dev/nvidiactl", "/proc/driver/nvidia", "/dev/nvmap", "/dev/dxg"},
                   [](const char *path) { return llvm::sys::fs::exists(path); }))
    return llvm::Error::success();
  return llvm::createStringError("there is no NVIDIA driver here; `" + command + "` needs a GPU");
}

llvm::Expected<std::string> findNvcc(llvm::StringRef headers, llvm::StringRef command) {
  const llvm::StringRef toolkit = llvm::sys::path::parent_path(headers);
  // conda keeps the headers and libraries in `targets/PLATFORM`, and nvcc beside `targets`.
  const llvm::ErrorOr<std::string> nvcc = llvm::sys::findProgramByName(
      "nvcc", {joinPath(toolkit, toolkit.contains("/targets/") ? "../../bin" : "bin"), "/usr/bin"});
  if (!nvcc)
    return llvm::createStringError("`" + command +
                                   "` needs a CUDA toolkit, and nvcc was not found; name the toolkit with --cuda-path");
  return *nvcc;
}

} // namespace warplint
