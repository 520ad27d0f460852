#include "driver/project/Installation.h"

#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace warplint {
namespace {

std::string prefixOf(llvm::StringRef program) {
  return llvm::sys::path::parent_path(llvm::sys::path::parent_path(program)).str();
}

} // namespace

std::string programPath() {
  static const std::string path = llvm::sys::fs::getMainExecutable("warplint", nullptr);
  return path;
}

std::string resourcePath(const llvm::Twine &name) {
  return joinPath(prefixOf(programPath()), "share/warplint/" + name);
}

bool holdsToolkitHeaders(llvm::StringRef directory) {
  return llvm::sys::fs::exists(joinPath(directory, "cuda_runtime_api.h")) &&
         llvm::sys::fs::exists(joinPath(directory, "crt/host_defines.h"));
}

std::string headersOfToolkit(llvm::StringRef prefix) {
  // conda's has them only under the name of its platform.
  for (const char *folder :
       {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include", "targets/aarch64-linux/include"})
    if (holdsToolkitHeaders(joinPath(prefix, folder)))
      return joinPath(prefix, folder);
  return joinPath(prefix, "include");
}

std::string findToolkitHeaders() {
  const llvm::ErrorOr<std::string> nvcc = llvm::sys::findProgramByName("nvcc");
  for (const std::string &prefix :
       {llvm::sys::Process::GetEnv("CUDA_HOME").value_or(""), llvm::sys::Process::GetEnv("CUDA_PATH").value_or(""),
        nvcc ? prefixOf(canonicalPath(*nvcc)) : "", std::string("/usr/local/cuda")})
    // Putting /usr/include ahead of the C++ library's folders would break their `#include_next`.
    if (!prefix.empty() && prefix != "/usr" && holdsToolkitHeaders(headersOfToolkit(prefix)))
      return headersOfToolkit(prefix);
  return {};
}

llvm::Expected<std::string> findNativeArchitecture() {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("nvidia-smi");
  llvm::SmallString<128> output;
  if (program && !llvm::sys::fs::createTemporaryFile("warplint", "txt", output)) {
    const llvm::FileRemover remover(output);
    const int status = llvm::sys::ExecuteAndWait(
        *program, {*program, "--query-gpu=compute_cap", "--format=csv,noheader"}, std::nullopt, {"", output.str(), ""});
    const std::string text = textOrNothing(output);
    if (const auto [major, minor] = llvm::StringRef(text).split('\n').first.trim().split('.');
        status == 0 && !minor.empty())
      return ("sm_" + major + minor).str();
  }
  return llvm::createStringError("--arch native: nvidia-smi shows no GPU here; name a target, such as sm_90");
}

std::vector<std::string> includeFlagsOfEnvironment() {
  std::vector<std::string> flags;
  for (const auto [variable, flag] : {std::pair{"CPATH", "-I"}, std::pair{"CPLUS_INCLUDE_PATH", "-isystem"}})
    if (const std::string list = llvm::sys::Process::GetEnv(variable).value_or(""); !list.empty())
      for (const llvm::StringRef folder : llvm::split(list, ':'))
        llvm::append_values(flags, flag, canonicalPath(folder.empty() ? "." : folder));
  return flags;
}

} // namespace warplint
