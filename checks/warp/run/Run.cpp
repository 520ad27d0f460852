#include "checks/warp/run/Warp.h"

namespace warplint {

Trace runWarp(Model &model, const KernelEntry &entry, const Scenario &scenario, unsigned index, double weight,
              const RunOptions &options) {
  const unsigned width = model.target.warpSize;
  assert(scenario.threads() <= kMaxBlockThreads && int64_t{index} * width < scenario.threads());
  const LaneMask launched = firstLanes(std::min<int64_t>(scenario.threads() - int64_t{index} * width, width));
  Warp warp{model, entry, scenario, options, TraceWriter(index, width, launched, weight, options.isDetailed)};
  // A trial is many runs, and one that is given up has been for nothing.
  if (options.machine)
    warp.writer.mostSteps /= 10;
  warp.writer.trace.events.reserve(model.usualEvents + model.usualEvents / 8);
  warp.stack.frame->function = entry.function;
  warp.variables.bindArguments();
  warp.statements.execute(entry.body);
  warp.writer.setActive(launched);
  assert(warp.stack.guards.empty() && warp.writer.weight == weight);
  model.usualEvents = warp.writer.trace.events.size();
  return std::move(warp.writer.trace);
}

} // namespace warplint
