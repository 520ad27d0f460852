#include "checks/measure/Latency.h"

#include <numeric>

namespace warplint {
namespace {

/// Cycles from one of a warp's instructions to its next, and for a jump.
constexpr double kIssueGap = 1.5, kJump = 12;
/// In events: the longest arm that nvcc 13 predicates, and the longest bodies that it unrolls 4 to 16 times, and 4
/// times.
constexpr EventId kLongestPredicated = 10, kTinyBody = 12, kSmallBody = 60, kMostLaidOut = 400;

/// A routine that branches on its argument, so that no load moves across it.
bool hasSlowPath(const Event &event) {
  using enum Operation;
  return event.kind == Event::Kind::Arithmetic && event.operands >= Operands::Float &&
         (llvm::is_contained({Divide, SquareRoot, Trigonometric}, event.operation) || isPower(event.operation) ||
          (event.operands == Operands::Double && event.operation > Approximate));
}

bool isIndexSum(const Event &event) {
  return event.kind == Event::Kind::Arithmetic && event.operands < Operands::Float &&
         llvm::is_contained({Operation::Add, Operation::Offset, Operation::Address}, event.operation);
}

class Scheduler {
public:
  Scheduler(const Trace &trace, llvm::ArrayRef<SiteTiming> timings, const Rates &rates)
      : trace(trace), timings(timings), rates(rates), results(trace.events.size()),
        weight(trace.events.front().weight) {}

  Chains run() {
    chains.stretches.push_back(0);
    for (const Event &event : trace.events) {
      const EventId id = trace.idOf(event);
      for (; !scopes.empty() && scopes.back().end <= id; scopes.pop_back())
        closeWindow();
      if (event.weight != weight)
        closeWindow();
      weight = event.weight;
      schedule(event, id);
    }
    closeWindow();
    return std::move(chains);
  }

private:
  struct Result {
    double ready = 0;
    /// The slowest link of the chain that leads here.
    double longest = 0;
    SiteId culprit = kNoSite;
    /// Whether it hangs on an earlier iteration of its loop.
    bool isCarried = false;
    /// Made in its loop's first iteration or of what precedes the loop, so that later iterations may only be using it
    /// again.
    bool isInvariant = false;
    /// Made of nothing but what precedes its loop, which the compiler works out there.
    bool isHoisted = false;
  };

  /// A loop, or a branch that is not predicated.
  struct Scope {
    EventId start, end, iteration = kNoEvent;
    double unrolled = 1, scale = 1, batch = 1;
    unsigned iterations = 0;
  };

  const SiteTiming &timingOf(const Event &event) const {
    static constexpr SiteTiming kPlain;
    return event.site < timings.size() ? timings[event.site] : kPlain;
  }

  bool isIssued(const Event &event) const {
    return event.isAccess() && trace.accessOf(event).isIssued() && !timingOf(event).isRemoved;
  }

  static EventId endOf(const Branch &branch) {
    return llvm::max_element(branch.arms, [](const Branch::Arm &a, const Branch::Arm &b) { return a.end < b.end; })
        ->end;
  }

  /// Whether the compiler sees that a pass stores only the element which it loaded, and that no other pass does.
  bool isUpdateInPlace(const Access &load, const Access &store, const Loop &loop, EventId pass) const {
    EventId maker = load.address.from.maker;
    while (maker > pass && isIndexSum(trace[maker]))
      maker = *llvm::max_element(trace[maker].inputs);
    return loop.hasConstantStep && load.address.from.region == store.address.from.region &&
           load.address.number == store.address.number && load.address.from.isExact() && maker <= pass;
  }

  double unrollingOf(const Loop &loop) const {
    if (loop.iterations.size() < 2 || loop.mayWrap)
      return 1;
    llvm::SmallVector<const Access *> loads, stores;
    // The first iteration also makes the accesses that the compiler moves out of the loop.
    const EventId *iteration = &loop.iterations[loop.iterations.size() > 2 ? 1 : 0];
    const llvm::ArrayRef<Event> body = llvm::ArrayRef(trace.events).slice(iteration[0], iteration[1] - iteration[0]);
    if (loop.isOpen && !loop.isCountable &&
        llvm::none_of(body, [&](const Event &event) { return timingOf(event).isUnchained; }))
      return 1;
    for (const Event &event : body) {
      const bool isFlat =
          event.kind != Event::Kind::Loop || trace.loops[event.detail].isUnrolled ||
          (trace.loops[event.detail].from.isConstant() && trace.loops[event.detail].countedTrips <= kTinyBody);
      if (!isFlat || event.kind == Event::Kind::Barrier || event.kind == Event::Kind::LeaveLoop ||
          event.kind == Event::Kind::Atomic || (hasSlowPath(event) && timingOf(event).form != Form::Simplified) ||
          (event.kind == Event::Kind::Branch &&
           endOf(trace.branches[event.detail]) > trace.idOf(event) + kLongestPredicated))
        return 1;
      if (isIssued(event))
        (event.kind == Event::Kind::Load ? loads : stores).push_back(&trace.accessOf(event));
    }
    for (const Access *store : stores)
      if (llvm::any_of(loads, [&](const Access *load) {
            return load->mayOverlap(*store) && !isUpdateInPlace(*load, *store, loop, iteration[0]);
          }))
        return 1;

    // ptxas unrolls a tiny body further, but moves no load ahead of any other store through the same pointer.
    const bool storesWhereItLoads = llvm::any_of(body, [&](const Event &event) {
      return event.kind == Event::Kind::Store && llvm::any_of(loads, [&](const Access *load) {
               return load->space == Space::Global &&
                      !isUpdateInPlace(*load, trace.accessOf(event), loop, iteration[0]) &&
                      load->address.from.region == trace.accessOf(event).address.from.region;
             });
    });
    const double trips = static_cast<double>(*llvm::max_element(loop.trips));
    const double most = loop.isUnrolled && !storesWhereItLoads            ? 16
                        : body.size() <= kTinyBody && !storesWhereItLoads ? (loop.from.isConstant() ? 16 : 6)
                        : body.size() <= kSmallBody                       ? 4
                                                                          : 1;
    // Trips that come at run time go in fours, and those that are left over go one by one.
    const double ofFours = loop.from.isConstant() || loop.isOpen
                               ? trips
                               : trips / (std::floor(trips / 4) * 4 / most + std::fmod(trips, 4));
    return trips < 1 ? 1 : std::max(std::min(most, ofFours), 1.0);
  }

  /// An index that steps is no chain, since the compiler works each iteration's out from the first.
  bool isCarried(EventId input) const {
    if (scopes.empty() || input <= scopes.back().start)
      return false;
    return input < scopes.back().iteration ? !isIndexSum(trace[input]) && !results[input].isInvariant
                                           : results[input].isCarried;
  }

  bool isHoisted(const Event &event) const {
    return !scopes.empty() && event.kind == Event::Kind::Arithmetic && llvm::all_of(event.inputs, [&](EventId input) {
      return input <= scopes.back().start || (input > scopes.back().iteration && results[input].isHoisted);
    });
  }

  void schedule(const Event &event, EventId id) {
    const SiteTiming &timing = timingOf(event);
    const Cost cost = costOf(event, trace, rates, timing.form);
    Result &result = results[id];
    result.ready = clock;
    for (const EventId input : timing.isUnchained ? std::array<EventId, 2>{} : event.inputs) {
      result.isCarried |= isCarried(input);
      if (results[input].ready > result.ready)
        result = {results[input].ready, results[input].longest, results[input].culprit, result.isCarried};
    }
    result.isHoisted = isHoisted(event);
    result.isInvariant = result.isHoisted || (!scopes.empty() && isInFirstIteration());
    double latency = cost.latency;
    const double batch = scopes.empty() || event.kind != Event::Kind::Load ? 1 : scopes.back().batch;
    const double unrolled = scopes.empty() || result.isCarried ? 1 : std::max(scopes.back().unrolled, batch);
    if (isIssued(event)) {
      order(event, result);
      latency = unrolled > 1 ? timing.groupLatency : timing.latency;
      issued += (timing.busy + kIssueGap) * timing.issuedShare;
    } else if (event.kind == Event::Kind::Subscript && !timing.isRemoved) {
      latency = timing.latency;
      issued += timing.busy;
    }
    issued += cost.instructions * kIssueGap;
    if (result.ready > lastStart)
      lastStart = result.ready, culprit = result.culprit;
    if (latency / unrolled > result.longest)
      result.longest = latency / unrolled, result.culprit = event.site;
    result.ready += latency / unrolled;
    steer(event, id);
  }

  bool isInFirstIteration() const { return scopes.back().iterations == 1; }

  /// No load moves ahead of the test that guards it, nor of a store that may alias it.
  void order(const Event &event, Result &result) {
    const Access &access = trace.accessOf(event);
    if (event.kind != Event::Kind::Load) {
      if (stores.size() == kLongestPredicated)
        stores.erase(stores.begin());
      stores.emplace_back(&access, result);
      return;
    }
    if (const Result &test = results[access.predicate]; test.ready > result.ready)
      result = {test.ready, test.longest, test.culprit, result.isCarried};
    for (const auto &[store, start] : stores)
      if (start.ready > result.ready && store->mayOverlap(access))
        result = {start.ready, start.longest, start.culprit, result.isCarried};
  }

  void steer(const Event &event, EventId id) {
    const double scale = scopes.empty() ? 1 : scopes.back().scale;
    if (event.kind == Event::Kind::Barrier) {
      issued += rates.barrierLatency;
      lastStart += rates.barrierLatency;
      closeWindow();
      chains.stretches.push_back(0);
    } else if (event.kind == Event::Kind::Loop) {
      // The iterations of a short loop of known length are laid end to end, as if there were no loop.
      const Loop &loop = trace.loops[event.detail];
      const bool isWhole = loop.isDecided && *llvm::max_element(loop.trips) == std::ssize(loop.iterations);
      if (loop.from.isConstant() && isWhole && (loop.isUnrolled || loop.end - id <= kMostLaidOut) &&
          timingOf(event).tripScale == 1 && timingOf(event).batch == 1)
        return;
      closeWindow();
      scopes.push_back(
          {id, loop.end, kNoEvent, unrollingOf(loop), scale * timingOf(event).tripScale, timingOf(event).batch});
    } else if (event.kind == Event::Kind::Iteration && !scopes.empty() &&
               trace[scopes.back().start].detail == event.detail &&
               trace[scopes.back().start].kind == Event::Kind::Loop) {
      lastStart = std::max(lastStart, clock + issued) + kJump / scopes.back().unrolled;
      closeWindow();
      scopes.back().iteration = id;
      ++scopes.back().iterations;
    } else if (event.kind == Event::Kind::Branch && endOf(trace.branches[event.detail]) > id + kLongestPredicated) {
      lastStart = std::max(lastStart, clock + issued) + kJump;
      closeWindow();
      scopes.push_back({id, endOf(trace.branches[event.detail]), id, 1, scale});
    }
  }

  /// Nothing after this starts before all ahead of it has.
  void closeWindow() {
    const double end = std::max(lastStart, clock + issued);
    const double cycles =
        (end - clock) * weight / trace.events.front().weight * (scopes.empty() ? 1 : scopes.back().scale);
    chains.stretches.back() += cycles;
    if (cycles > 0)
      chains.waits[culprit] += cycles;
    clock = lastStart = end;
    issued = 0;
    stores.clear();
  }

  const Trace &trace;
  llvm::ArrayRef<SiteTiming> timings;
  const Rates &rates;
  std::vector<Result> results;
  std::vector<Scope> scopes;
  /// Those of the window, each with its start.
  llvm::SmallVector<std::pair<const Access *, Result>> stores;
  /// When the window opened, how long its instructions take to issue, and when its last event can start.
  double clock = 0, issued = 0, lastStart = 0;
  double weight;
  SiteId culprit = kNoSite;
  Chains chains;
};

} // namespace

Chains measureChains(const Trace &trace, llvm::ArrayRef<SiteTiming> timings, const Rates &rates) {
  return Scheduler(trace, timings, rates).run();
}

int64_t estimateRegisters(const Trace &trace) {
  // What nvcc 13 gives a kernel that does next to nothing, and the most that a thread can have.
  constexpr int64_t kLeast = 20, kMost = 255;
  std::vector<EventId> lastUse(trace.events.size());
  for (const Event &event : trace.events)
    for (const EventId input : event.inputs)
      lastUse[input] = trace.idOf(event);
  std::vector<int> changes(trace.events.size() + 1);
  for (const Event &event : llvm::drop_begin(trace.events)) {
    const EventId id = trace.idOf(event);
    // An index is cheap to work out again.
    const int words = event.isAccess()                        ? (trace.accessOf(event).width + 3) / 4
                      : event.kind != Event::Kind::Arithmetic ? 0
                      : event.operands == Operands::Double    ? 2
                      : event.operands == Operands::Float || isOfBits(event.operation) ? 1
                                                                                       : 0;
    if (lastUse[id] > id) {
      changes[id] += words;
      changes[lastUse[id]] -= words;
    }
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return std::min(kLeast + *llvm::max_element(changes), kMost);
}

} // namespace warplint
