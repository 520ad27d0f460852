#include "checks/core/Workload.h"

#include "checks/core/Check.h"

namespace warplint {

Workload Workload::of(const KernelView &view) {
  const Observations &run = view.exploration.plainRuns().front();
  const Scenario &scenario = run.scenario;
  const Estimate estimate = view.estimate(run);
  Observations busy = run;
  busy.scenario.gridSampled = true;
  const Estimate filled = view.estimate(busy);
  Workload work{.microseconds = estimate.microseconds,
                .busyMicroseconds = filled.microseconds * estimate.blocks / filled.blocks,
                .dramBytes = estimate.dramBytes,
                .repeats = view.launch->repeats,
                .isSized = run.isSized() && !run.hasLoopThatDataEnds() && view.exploration.gap().empty(),
                .isElementWise = run.syncs.empty() && view.exploration.gap().empty(),
                .grid = scenario.grid,
                .block = scenario.block,
                .recorded = view.launch->recorded};
  const Trace &trace = run.traces.front();
  for (const Event &event : trace.events) {
    if (!event.isAccess())
      continue;
    const Access &access = trace.accessOf(event);
    const Provenance &from = access.address.from;
    work.isElementWise &= event.kind != Event::Kind::Atomic && access.space != Space::Shared && from.isExact();
    const auto argument = llvm::find_if(scenario.arguments,
                                        [&](const Argument &own) { return own.name == view.region(from.region).name; });
    if (argument == scenario.arguments.end())
      continue;
    Buffer &buffer = work.buffers[argument->parameter];
    buffer.isRead |= event.kind != Event::Kind::Store;
    buffer.isWritten |= event.kind != Event::Kind::Load;
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1) {
      const int64_t offset = fold(Op::Sub, trace.valueOf(access.address).at(std::countr_zero(rest)),
                                  view.exploration.sites().baseOf(from.region), kLong);
      buffer.offsets.insert(offset);
      if (event.kind != Event::Kind::Load)
        buffer.writtenOffsets.insert(offset);
    }
    for (uint64_t rest = event.kind == Event::Kind::Store ? from.arguments() : 0; rest != 0; rest &= rest - 1)
      buffer.movers.insert(scenario.arguments[std::countr_zero(rest)].parameter);
  }
  return work;
}

} // namespace warplint
