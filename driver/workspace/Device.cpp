#include "driver/workspace/Device.h"

namespace warplint {

Device chooseDevice(const Options &options, const Config &config, const Recording &recording,
                    const std::optional<Architecture> &built) {
  Device device;
  // A later source may still name the device of an earlier one's architecture, or that architecture's variant.
  const auto offer = [&](const std::optional<Architecture> &target, const std::optional<Gpu> &gpu) {
    if (target && !device.target && (!device.gpu || Architecture::nearest(device.gpu->arch).target == target->target))
      device.target = target;
    if (gpu && !device.gpu && (!device.target || Architecture::nearest(gpu->arch).target == device.target->target))
      device.gpu = gpu;
  };
  offer(options.targets.empty() ? std::nullopt : std::optional(options.targets.front()), options.gpu);
  offer(config.target, config.gpu);
  for (const RecordedLaunch &launch : recording.launches)
    offer(std::nullopt, device.gpu ? std::nullopt : launch.describeGpu());
  offer(built, std::nullopt);
  // With no word on the variant, code that needs one still compiles.
  if (device.gpu && !device.target && device.gpu->arch != defaultTarget().name)
    device.target = Architecture::nearest(device.gpu->arch);
  return device;
}

} // namespace warplint
