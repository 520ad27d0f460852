#include "checks/measure/Fetch.h"

namespace warplint {
namespace {

struct Code {
  /// In instructions: as the compiler lays it out, and as often as it is fetched if it does not stay in the caches.
  double size = 0, fetched = 0;
};

Code codeOf(const Trace &trace, EventId first, EventId end, llvm::ArrayRef<double> work, double room) {
  Code code;
  for (EventId id = first; id < end; ++id) {
    const Event &event = trace[id];
    const Loop *loop = event.kind == Event::Kind::Loop ? &trace.loops[event.detail] : nullptr;
    if (!loop || loop->iterations.empty() || loop->isUnrolled || loop->end <= id) {
      // An unrolled iteration that stands for several is laid out as often.
      const double once = std::min(event.weight, trace[first].weight);
      code.size += once > 0 ? (work[id + 1] - work[id]) / once : 0;
      code.fetched += work[id + 1] - work[id];
      continue;
    }
    Code body;
    for (const auto [at, start] : llvm::enumerate(loop->iterations)) {
      const Code own =
          codeOf(trace, start, at + 1 < loop->iterations.size() ? loop->iterations[at + 1] : loop->end, work, room);
      body = {std::max(body.size, own.size), body.fetched + own.fetched};
    }
    code.size += body.size;
    code.fetched += body.size > room ? body.fetched : body.size * event.weight;
    id = loop->end - 1;
  }
  return code;
}

} // namespace

double measureFetchedShare(const Trace &trace, llvm::ArrayRef<double> work, const Rates &rates) {
  const Code code = codeOf(trace, 0, trace.events.size(), work, rates.cachedInstructions);
  return code.size > rates.cachedInstructions ? std::min(code.fetched / work.back(), 1.0) : 0;
}

} // namespace warplint
