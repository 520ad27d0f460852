#include "driver/commands/Calibrate.h"

#include "driver/commands/Toolkit.h"
#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "driver/project/Settings.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace warplint {
namespace fs = llvm::sys::fs;

llvm::Error calibrate(const Options &options) {
  const std::string output = options.output.empty() ? "gpu.json" : options.output;
  if (fs::is_directory(output) || !fs::can_write(llvm::sys::path::parent_path(canonicalPath(output))))
    return llvm::createStringError("cannot write " + output);
  if (llvm::Error error = requireGpu("calibrate"))
    return error;
  llvm::Expected<std::string> nvcc = findNvcc(options.toolkit, "calibrate");
  if (!nvcc)
    return nvcc.takeError();
  llvm::SmallString<128> folder;
  if (const std::error_code error = fs::createUniqueDirectory("warplint-calibrate", folder))
    return llvm::createStringError("cannot make a temporary folder: " + error.message());
  const llvm::scope_exit remover([&] { std::ignore = fs::remove_directories(folder); });

  const std::string program = joinPath(folder, "calibrate"), log = joinPath(folder, "log"),
                    draft = joinPath(folder, "gpu.json"), source = resourcePath("calibrate/Calibrate.cu");
  llvm::errs() << "warplint: building and running the benchmarks; keep other work off the GPU\n";
  if (llvm::sys::ExecuteAndWait(
          *nvcc, {"nvcc", "-O3", "-w", "-std=c++17", "--extended-lambda", "-arch=native", source, "-o", program},
          std::nullopt, {"", log, log}) != 0)
    return llvm::createStringError("the benchmarks did not build:\n" + textOrNothing(log));
  if (llvm::sys::ExecuteAndWait(program, {program}, std::nullopt, {"", draft, log}) != 0)
    return llvm::createStringError("the benchmarks failed: " + llvm::StringRef(textOrNothing(log)).rtrim());
  llvm::Expected<Gpu> gpu = loadGpu(draft, "");
  if (!gpu)
    return gpu.takeError();
  if (llvm::Error error = writeText(output, textOrNothing(draft)))
    return error;
  llvm::errs() << "warplint: described the " << gpu->name << " in " << output << "; judge for it with --gpu\n";
  return llvm::Error::success();
}

} // namespace warplint
