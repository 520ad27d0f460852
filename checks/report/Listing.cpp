#include "checks/report/Listing.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/Offload.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace {

/// "0-7,16".
std::string listLanes(LaneMask lanes) {
  std::vector<std::string> ranges;
  while (lanes != 0) {
    const unsigned first = std::countr_zero(lanes), count = std::countr_one(lanes >> first);
    ranges.push_back(std::to_string(first) + (count > 1 ? "-" + std::to_string(first + count - 1) : ""));
    lanes &= ~firstLanes(first + count);
  }
  return ranges.empty() ? "none" : llvm::join(ranges, ",");
}

llvm::StringRef explain(Doubt doubt) {
  switch (doubt) {
  case Doubt::AssumedOperand: return "a shift, a mask, a quotient or a float is made with an assumed value";
  case Doubt::UnknownFunction: return "the model does not compute this function";
  case Doubt::UnreadExpression: return "this expression did not compile, or is of a kind that the model cannot run";
  case Doubt::LoopCutShort: return "the loop was not run to its end, so what it wrote is stale";
  case Doubt::Exchange: return "lanes exchange values that are not known";
  case Doubt::AtomicResult: return "the order of the lanes' atomics is not known";
  case Doubt::Assembly: return "the model does not compute this assembly";
  }
  llvm_unreachable("every doubt has its words");
}

llvm::StringRef explain(Ground ground) {
  switch (ground) {
  case Ground::Recording: return "as recorded";
  case Ground::Config: return "as the config says";
  case Ground::HostCode: return "as the host code says";
  case Ground::Script: return "as the Makefile runs the program";
  case Ground::Default: return "the program's default";
  case Ground::Condition: return "chosen so that the host's conditions hold and the launch is a real one";
  case Ground::Formula: return "computed by the host from assumed sizes";
  case Ground::Name: return "small, as that name usually is";
  case Ground::Reach: return "chosen to reach more of the kernel";
  case Ground::None: return "nothing gives it";
  }
  llvm_unreachable("every ground has its words");
}

std::string describeTrust(const Provenance &from) {
  return from.isOpaque()   ? " (not understood)"
         : from.isLoaded() ? " (by data)"
         : from.isOpen()   ? " (by an assumed value)"
                           : "";
}

class Lister {
public:
  Lister(const KernelView &view, const Trace &trace, llvm::raw_ostream &out) : view(view), trace(trace), out(out) {}

  void run() {
    for (const Event &event : trace.events) {
      if (event.kind == Event::Kind::Arithmetic) {
        ++operations;
        continue;
      }
      const std::string text = describe(event);
      if (text.empty())
        continue;
      if (operations > 0)
        out << llvm::formatv("  {0,-24} {1} of arithmetic\n", "", std::exchange(operations, 0));
      const Place place = event.site == kNoSite ? Place{} : view.placeOf(event.site);
      out << llvm::formatv("  {0,-24} {1}; lanes {2}",
                           llvm::formatv("{0}:{1}", llvm::sys::path::filename(place.file), place.line).str(), text,
                           listLanes(event.lanes));
      if (const double times = event.weight / trace.events.front().weight; times != 1)
        out << "; stands for " << llvm::formatv("{0:f2}", times);
      out << (event.isOnTheSide ? "; on the side\n" : "\n");
    }
    if (!trace.gap.empty())
      out << "  not all was run: " << trace.gap.message << '\n';
  }

private:
  std::string describeAccess(const Event &event, llvm::StringRef verb) const {
    constexpr size_t kMostShown = 8;
    const Access &access = trace.accessOf(event);
    const Value address = trace.valueOf(access.address);
    const int64_t base = view.exploration.sites().baseOf(address.from.region);
    std::vector<int64_t> offsets;
    for (LaneMask rest = event.lanes; rest != 0; rest &= rest - 1)
      offsets.push_back(fold(Op::Sub, address.at(std::countr_zero(rest)), base, kLong));
    std::vector<int64_t> steps;
    for (const auto [before, after] : llvm::zip(offsets, llvm::drop_begin(offsets)))
      steps.push_back(fold(Op::Sub, after, before, kLong));
    const std::string where =
        !address.from.isExact() ? "addresses that the source does not show"
        : llvm::all_equal(steps)
            ? llvm::formatv("{0} + {1} a lane", offsets.front(), steps.empty() ? 0 : steps.front()).str()
            : llvm::formatv("{0:$[, ]}{1}", llvm::iterator_range(llvm::ArrayRef(offsets).take_front(kMostShown)),
                            offsets.size() > kMostShown ? ", ..." : "")
                  .str();
    return llvm::formatv("{0} {1} bytes of {2} {3} at {4}{5}{6}", verb, unsigned{access.width},
                         std::array{"global", "shared", "constant"}[static_cast<size_t>(access.space)],
                         view.nameOf(address.from.region), where, describeTrust(address.from),
                         access.isUsed ? "" : ", unused");
  }

  /// Empty for what only the measures need.
  std::string describe(const Event &event) const {
    using enum Event::Kind;
    switch (event.kind) {
    case Load: return describeAccess(event, "load");
    case Store: return describeAccess(event, "store");
    case Atomic: return describeAccess(event, "update");
    case Branch: {
      const warplint::Branch &branch = trace.branches[event.detail];
      return "branch" + describeTrust(branch.from) + " into " +
             llvm::join(llvm::map_range(branch.arms, [](const auto &arm) { return listLanes(arm.lanes); }), " | ");
    }
    case Loop: {
      const warplint::Loop &loop = trace.loops[event.detail];
      return llvm::formatv("loop{0} of {1} trips, {2} run", describeTrust(loop.from),
                           loop.isDecided ? std::to_string(*llvm::max_element(loop.trips)) : "unknown",
                           loop.iterations.size());
    }
    case Iteration: return "iteration";
    case Barrier: return "barrier";
    case Exchange: return "exchange between lanes";
    case Instruction: return "instruction " + trace.instructions[event.detail].name;
    case Subscript: return trace.subscripts[event.detail].array ? "subscript of a thread's own array" : "";
    case Doubt: return "no longer understood: " + explain(static_cast<warplint::Doubt>(event.detail)).str();
    default: return "";
    }
  }

  const KernelView &view;
  const Trace &trace;
  llvm::raw_ostream &out;
  size_t operations = 0;
};

void describeScenario(const KernelView &view, const Observations &run, llvm::raw_ostream &out) {
  const Scenario &scenario = run.scenario;
  const auto shape = [](const Dim3 &sizes, bool isAssumed) {
    return llvm::formatv("{0:$[x]}{1}", llvm::iterator_range(sizes), isAssumed ? " (assumed)" : "").str();
  };
  out << "kernel " << kernelNameOf(*run.entry->function)
      << (view.launch ? llvm::formatv(", launched at {0}:{1}\n", llvm::sys::path::filename(view.launch->place.file),
                                      view.launch->place.line)
                            .str()
                      : ", with no launch\n")
      << llvm::formatv("scenario: grid {0}, block {1}, in block ({2:$[, ]})",
                       shape(scenario.grid, scenario.gridSampled), shape(scenario.block, scenario.blockSampled),
                       llvm::iterator_range(scenario.blockIndex));
  std::map<Ground, std::vector<std::string>> byGround;
  for (const Argument &argument : scenario.arguments)
    if (argument.type->isIntegralOrEnumerationType())
      byGround[argument.ground].push_back(argument.name);
  for (const Argument &argument : scenario.arguments)
    if (const ScalarType type = scalarTypeOf(argument.type, view.ast());
        argument.type->isArithmeticType() || argument.type->isEnumeralType())
      out << ", " << argument.name << " = "
          << (type.isFloat ? llvm::formatv("{0}", toReal(argument.number)).str() : std::to_string(argument.number))
          << (argument.sampled ? " (assumed)" : "");
  out << '\n';
  for (const auto &[ground, names] : byGround)
    out << "  " << llvm::join(names, ", ") << ": " << explain(ground) << '\n';
}

} // namespace

std::string listTraces(const KernelView &view, bool isWhole) {
  std::string text;
  llvm::raw_string_ostream out(text);
  const size_t most = isWhole ? SIZE_MAX : 1;
  for (const llvm::ArrayRef<Observations> group : view.exploration.allRuns())
    for (const Observations &run : group.take_front(most)) {
      describeScenario(view, run, out);
      const Observations detailed = view.exploration.runAgain(run, run.scenario, {.isDetailed = true});
      for (const Trace &trace : llvm::ArrayRef(detailed.traces).take_front(most)) {
        out << "warp " << trace.warp << '\n';
        Lister(view, trace, out).run();
      }
      out << '\n';
    }
  return text;
}

} // namespace warplint
