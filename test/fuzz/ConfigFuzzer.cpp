#include "driver/project/Config.h"

/// Any text gives an error or a config that can be used.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  if (const auto config = llvm::expectedToOptional(warplint::Config::parse({data, size}, "/r/c"))) {
    warplint::hintsFor({"kernel"}, config->kernels);
    config->excluded.covers("/r/src/a.cu");
  }
  return 0;
}
