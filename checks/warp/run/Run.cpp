#include "checks/warp/run/Warp.h"

namespace warplint {

/// Settles what only all of an array's subscripts show.
static void reviseSubscripts(Trace &trace) {
  llvm::SmallPtrSet<const void *, 2> written, varying;
  for (const Subscript &subscript : trace.subscripts) {
    if (subscript.isWritten)
      written.insert(subscript.array);
    if (subscript.isWritten || !subscript.isTable)
      varying.insert(subscript.array);
  }
  for (Subscript &subscript : trace.subscripts) {
    subscript.isTable = !varying.contains(subscript.array);
    // The hardware can index a kernel's argument where it lies, as long as nothing writes to it so.
    if (llvm::isa_and_nonnull<clang::ParmVarDecl>(static_cast<const clang::VarDecl *>(subscript.array)) &&
        !written.contains(subscript.array))
      subscript.array = nullptr;
  }
}

Trace runWarp(Model &model, const KernelEntry &entry, const Scenario &scenario, unsigned index, double weight,
              const RunOptions &options) {
  const unsigned width = model.target.warpSize;
  assert(scenario.threads() <= kMaxBlockThreads && int64_t{index} * width < scenario.threads());
  const LaneMask launched = firstLanes(std::min<int64_t>(scenario.threads() - int64_t{index} * width, width));
  Warp warp{model, entry, scenario, options, TraceWriter(index, width, launched, weight, options.isDetailed)};
  warp.writer.countsExecutions = options.countsExecutions;
  warp.writer.trace.events.reserve(model.usualEvents + model.usualEvents / 8);
  warp.stack.frame->function = entry.function;
  warp.variables.bindArguments();
  warp.statements.execute(entry.body);
  warp.writer.setActive(launched);
  assert(warp.stack.guards.empty() && warp.writer.weight == weight);
  reviseSubscripts(warp.writer.trace);
  model.usualEvents = warp.writer.trace.events.size();
  return std::move(warp.writer.trace);
}

} // namespace warplint
