#include "driver/job/Command.h"

#include "checks/target/Architecture.h"
#include "driver/project/Installation.h"
#include "driver/project/Paths.h"

#include <llvm/Support/FileSystem.h>

namespace warplint {
namespace {

bool hasAnyHeader(llvm::StringRef folder, std::initializer_list<llvm::StringRef> headers) {
  return llvm::any_of(headers, [&](llvm::StringRef header) { return llvm::sys::fs::exists(joinPath(folder, header)); });
}

bool isInstalledPyTorch(llvm::StringRef folder, llvm::StringRef repository) {
  return hasAnyHeader(folder, {"ATen/ATen.h", "torch/all.h"}) &&
         (folder.contains("-packages/") || !isWithin(folder, repository));
}

/// Builds name these with `-I`. As system headers they can be precompiled, and what they do is blamed on their caller.
bool isLibrary(llvm::StringRef folder, const Job &job) {
  return isInstalledPyTorch(folder, job.repository) ||
         (hasAnyHeader(folder, {"cutlass/cutlass.h", "cute/tensor.hpp", "cutlass/util/device_memory.h", "cub/cub.cuh",
                                "thrust/version.h", "cuda/std/version"}) &&
          !isWithin(job.file, folder));
}

bool hasStandIn(llvm::StringRef folder, const Job &job) {
  return hasAnyHeader(folder, {"Kokkos_Core.hpp", "sycl/sycl.hpp", "CL/sycl.hpp"})
             ? !isWithin(job.file, folder)
             : !job.readsPyTorch && isInstalledPyTorch(folder, job.repository);
}

/// Every language is parsed as CUDA's device side. It differs in the macros that its compiler defines, and in the
/// header that spells its builtins in CUDA's terms.
std::vector<std::string> preludeFor(Dialect language, const Architecture &architecture) {
  const Target &target = *architecture.target;
  // Clang needs no more of the GPU than its name in a macro, and may not know the newest ones.
  std::vector<std::string> words{"-U__CUDA_ARCH__", "-D__WARPLINT__",
                                 "-D__WARPLINT_WARP=" + std::to_string(target.warpSize),
                                 target.isAmd() ? "-D__WARPLINT_AMD=1" : "-D__WARPLINT_AMD=0"};
  if (language == Dialect::Cuda || (language == Dialect::Hip && !target.isAmd())) {
    llvm::append_range(words, architecture.cudaMacros());
    llvm::append_values(words, "-D__CUDACC__", "-D__NVCC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0",
                        "-D__CUDACC_VER_BUILD__=0", "-D__CUDACC_RELAXED_CONSTEXPR__", "-D__CUDACC_EXTENDED_LAMBDA__");
  }
  if (language == Dialect::Hip)
    llvm::append_values(words, "-D__HIPCC__", "-D__HIP_DEVICE_COMPILE__",
                        target.isAmd() ? "-D__HIP_PLATFORM_AMD__" : "-D__HIP_PLATFORM_NVIDIA__");
  if ((language == Dialect::Hip || language == Dialect::OpenCl) && target.isAmd())
    llvm::append_values(words, "-D__AMDGCN__", "-D__AMDGCN_WAVEFRONT_SIZE=__WARPLINT_WARP",
                        "-D__AMDGCN_WAVEFRONT_SIZE__=__WARPLINT_WARP", "-D__" + architecture.name + "__",
                        "-D__" + llvm::StringRef(architecture.name).drop_back(2).upper() + "__");
  llvm::append_values(words, "-isystem", resourcePath("headers/device"), "-include",
                      language == Dialect::OpenCl     ? "warplint/opencl.h"
                      : language == Dialect::Portable ? "warplint/portable.h"
                      : language == Dialect::Hip      ? "hip/hip_runtime.h"
                                                      : "cuda_runtime.h");
  return words;
}

} // namespace

Architecture architectureOf(const Job &job) {
  return Architecture::nearest(job.isTargetAssumed && job.target == defaultTarget().name ? job.target + "a"
                                                                                         : job.target);
}

bool hasPyTorch(const Job &job) {
  return llvm::any_of(job.flags, [&](llvm::StringRef word) {
    return word.starts_with("/") && isInstalledPyTorch(word, job.repository);
  });
}

std::vector<std::string> unknownSystemFoldersOf(const Job &job) {
  std::vector<std::string> folders;
  for (const auto [flag, folder] : llvm::zip(job.flags, llvm::drop_begin(job.flags, job.flags.empty() ? 0 : 1)))
    if ((flag == "-isystem" || flag == "-idirafter") && !folder.starts_with("/usr/include") &&
        !holdsToolkitHeaders(folder) && !isLibrary(folder, job) && !hasAnyHeader(folder, {"hip/hip_runtime.h"}))
      folders.push_back(folder.ends_with('/') ? folder : folder + "/");
  return folders;
}

std::vector<std::string> commandFor(const Job &job) {
  std::string toolkit = job.language == Dialect::Cuda ? job.toolkit : "";
  std::vector<std::string> flags, last;
  for (llvm::ArrayRef<std::string> rest = job.flags; !rest.empty();) {
    const bool isFolder = rest.size() > 1 && (rest[0] == "-I" || rest[0] == "-isystem");
    // The build's own toolkit takes the place of ours, behind the device headers that we ship. So does ROCm.
    if (isFolder && holdsToolkitHeaders(rest[1])) {
      toolkit = toolkit.empty() || canonicalPath(rest[1]) == "/usr/include" ? toolkit : rest[1];
      rest = rest.drop_front(2);
    } else if (isFolder && llvm::sys::fs::exists(joinPath(rest[1], "hip/hip_runtime.h"))) {
      llvm::append_values(last, "-idirafter", rest[1]);
      rest = rest.drop_front(2);
    } else if (isFolder && hasStandIn(rest[1], job)) {
      rest = rest.drop_front(2);
    } else if (isFolder && isLibrary(rest[1], job)) {
      llvm::append_values(flags, "-isystem", rest[1]);
      rest = rest.drop_front(2);
    } else {
      flags.push_back(rest.consume_front());
    }
  }
  std::vector<std::string> command{"/usr/bin/clang++",
                                   "-x",
                                   "cuda",
                                   job.readsOpenMp ? "--cuda-host-only" : "--cuda-device-only",
                                   "--cuda-gpu-arch=sm_90",
                                   "-nocudainc",
                                   "-nocudalib",
                                   "--cuda-path=" + resourcePath("headers"),
                                   "--no-default-config",
                                   "-fsyntax-only",
                                   "-std=gnu++17",
                                   "-w",
                                   "-ferror-limit=0",
                                   "-fno-spell-checking",
                                   "-fno-caret-diagnostics",
                                   "-Wno-c++11-narrowing",
                                   "-Wno-register",
                                   "-Wno-reserved-user-defined-literal",
                                   "-Wno-missing-template-arg-list-after-template-kw",
                                   "-Wno-invalid-constexpr",
                                   "-Xclang",
                                   "-fcuda-allow-variadic-functions",
                                   "-resource-dir",
                                   resourcePath("clang")};
  llvm::append_range(command, preludeFor(job.language, architectureOf(job)));
  if (job.readsOpenMp)
    llvm::append_values(command, "-fopenmp", "-include", "warplint/openmp.h");
  llvm::append_range(command, flags);
  if (!toolkit.empty())
    llvm::append_values(command, "-isystem", toolkit, "-isystem", joinPath(toolkit, "cccl"));
  llvm::append_values(command, "-isystem", resourcePath("headers/host"), "-isystem", resourcePath("headers/libraries"),
                      "-idirafter", resourcePath("headers/standard"));
  llvm::append_range(command, last);
  command.push_back(job.file);
  return command;
}

} // namespace warplint
