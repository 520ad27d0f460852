// Which architecture and which device a file is judged for.
#pragma once

#include "checks/launch/Recording.h"
#include "driver/options/Options.h"
#include "driver/project/Config.h"

namespace warplint {

/// Either is unset where nothing names it.
struct Device {
  std::optional<Architecture> target;
  std::optional<Gpu> gpu;
};

/// The command line comes first, then the config, the recording and the build.
Device chooseDevice(const Options &options, const Config &config, const Recording &recording,
                    const std::optional<Architecture> &built);

} // namespace warplint
