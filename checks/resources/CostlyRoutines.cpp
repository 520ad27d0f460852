// `integer-division` and `costly-math`: arithmetic that takes a general routine where a few instructions would do.
#include "checks/ast/Source.h"
#include "checks/facts/Effects.h"
#include "checks/program/Offload.h"
#include "checks/resources/ResourceChecks.h"

using namespace clang;
using namespace clang::ast_matchers;

namespace warplint {
namespace {

struct Use {
  Operation operation = Operation::Simple;
  double executions = 0;
};

std::map<SiteId, Use> powersOf(const Observations &run) {
  std::map<SiteId, Use> sites;
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Arithmetic && isPower(event.operation)) {
        Use &use = sites.try_emplace(event.site, event.operation).first->second;
        // A counter looks like a constant until it has moved.
        const auto [lesser, greater] = std::minmax(use.operation, event.operation);
        use.operation = lesser == greater || (lesser == Operation::SmallPower && greater == Operation::RunningPower)
                            ? greater
                            : Operation::Power;
        use.executions += event.weight;
      }
  std::erase_if(sites, [](const auto &site) { return site.second.operation == Operation::Power; });
  return sites;
}

std::map<SiteId, Use> steadyDivisionsOf(const Observations &run) {
  std::map<SiteId, Use> sites;
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Arithmetic && event.operation == Operation::DivideBySteady)
        sites.try_emplace(event.site, event.operation).first->second.executions += event.weight;
  return sites;
}

/// Only a divisor that the host has can be given a multiplier ahead of time.
std::map<SiteId, Use> divisionsOf(const Observations &run) {
  std::map<SiteId, Use> sites;
  llvm::DenseSet<SiteId> others;
  for (const Trace &trace : run.traces) {
    for (const auto &[site, divisor] : trace.divisors)
      if (const Provenance &from = divisor.from;
          from.isExact() && !from.followsThread() && !from.followsBlock() && from.step.size == 0)
        sites[site];
      else
        others.insert(site);
    for (const Event &event : trace.events)
      if (const auto site = event.kind == Event::Kind::Arithmetic ? sites.find(event.site) : sites.end();
          site != sites.end())
        site->second = {
            std::max(site->second.operation == Operation::DivideLong ? Operation::DivideLong : Operation::Divide,
                     event.operation == Operation::DivideLong ? Operation::DivideLong : Operation::Divide),
            site->second.executions + event.weight};
  }
  std::erase_if(sites, [&](const auto &site) { return others.contains(site.first); });
  return sites;
}

/// One finding for all of a kernel's sites, at the first of those that run most. Unset if it gains next to nothing.
std::optional<Diagnosis> weighRoutines(const KernelView &view, std::vector<Evidence<Use>> &sites) {
  if (sites.empty())
    return std::nullopt;
  const double most =
      llvm::max_element(sites, [](const auto &a, const auto &b) { return a.seen().executions < b.seen().executions; })
          ->seen()
          .executions;
  std::iter_swap(sites.begin(),
                 llvm::find_if(sites, [&](const auto &site) { return 4 * site.seen().executions >= most; }));
  Diagnosis finding = view.findingFor(sites);
  view.weigh(finding, sites.front().runs(), {.simplified = {finding.sites.begin(), finding.sites.end()}});
  if (sites.front().run().isSized() && finding.microseconds < kShortLaunch)
    finding.caveat = Caveat::Small;
  return finding.speedup < kLeastNotedSpeedup ? std::nullopt : std::optional(finding);
}

std::optional<Diagnosis> findCostlyPowers(const KernelView &view) {
  std::vector<Evidence<Use>> sites = view.evidence(powersOf, callExpr(argumentCountIs(2)));
  std::optional<Diagnosis> finding = weighRoutines(view, sites);
  if (!finding)
    return std::nullopt;
  const Operation operation = sites.front().seen().operation;
  const auto &call = *cast<CallExpr>(view.site(sites.front().site).stmt);
  const bool isOfConstant = operation == Operation::PowerOfConstant;
  finding->cause = Cause::Power;
  finding->message =
      view.say("this power runs the general routine, of a hundred instructions or more, although its {0} `{1}` {2}",
               isOfConstant ? "base" : "exponent", spell(*call.getArg(isOfConstant ? 0 : 1), view.ast()),
               operation == Operation::RunningPower ? "counts the passes of a loop"
               : isOfConstant                       ? "is the same for the whole launch"
                                                    : "is known");
  finding->help = isOfConstant                           ? "call `exp2`, with the exponent times the base's logarithm"
                  : operation == Operation::RunningPower ? "keep the power in a variable, and multiply it in each pass"
                  : operation == Operation::RootPower    ? "call `sqrt` or `rsqrt`, and multiply"
                                                         : "multiply, as in `x * x * x`";
  return finding;
}

std::optional<Diagnosis> findSteadyDivisions(const KernelView &view) {
  // The cure changes the rounding, which few accept for a small gain.
  constexpr double kLeastSpeedup = 2;
  std::vector<Evidence<Use>> sites = view.evidence(steadyDivisionsOf, binaryOperator());
  std::optional<Diagnosis> finding = weighRoutines(view, sites);
  // A kernel that watches the clock may be there to take time.
  if (Forms forms(view.ast());
      !finding || finding->speedup < view.thresholds.speedup || Effects::of(*view.kernel.getBody(), forms).readsClock)
    return std::nullopt;
  // The routine for floats is short, and easily hidden by what the model does not see.
  if (finding->speedup < kLeastSpeedup || !cast<Expr>(view.site(sites.front().site).stmt)->getType()->isDoubleType())
    finding->caveat = Caveat::Small;
  finding->cause = Cause::Divisor;
  finding->message =
      view.say("this division runs a routine of many instructions, although its divisor `{0}` is the same for the "
               "whole launch{1}",
               spell(*cast<BinaryOperator>(view.site(sites.front().site).stmt)->getRHS(), view.ast()),
               sites.size() > 1 ? "; the kernel has " + std::to_string(sites.size()) + " such divisions" : "");
  finding->help = "multiply by the reciprocal, worked out once; the compiler does not, since that rounds differently";
  return finding;
}

} // namespace

std::vector<Diagnosis> checkIntegerDivision(const KernelView &view) {
  // The cure takes new arguments and work on the host, so it must promise this much, and twice over at assumed sizes.
  constexpr double kLeastSpeedup = 1.5;
  std::vector<Evidence<Use>> sites = view.evidence(divisionsOf, binaryOperator());
  // Those that split a collapsed nest's index are the compiler's own.
  std::erase_if(sites, [&](const Evidence<Use> &site) {
    return isOffload(view.kernel) &&
           compactText(view.site(site.site).range, view.ast()).find_first_of("/%") == std::string::npos;
  });
  std::optional<Diagnosis> finding = weighRoutines(view, sites);
  if (!finding)
    return {};
  if (finding->speedup < kLeastSpeedup)
    finding->caveat = Caveat::Small;
  else if (!sites.front().run().isSized() && finding->speedup < kLeastSpeedup * kLeastSpeedup)
    finding->caveat = Caveat::Unsure;
  const bool isLong =
      llvm::any_of(sites, [](const Evidence<Use> &site) { return site.seen().operation == Operation::DivideLong; });
  finding->cause = Cause::Divisor;
  finding->message = view.say(
      "each $thread divides by `{0}`, which is known only at run time, and a GPU has no instruction for that{1}",
      spell(*cast<BinaryOperator>(view.site(sites.front().site).stmt)->getRHS(), view.ast()),
      sites.size() > 1 ? "; the kernel has " + std::to_string(sites.size()) + " such divisions" : "");
  finding->help = view.say("have the host turn each divisor into a multiplier and a shift, or take the coordinates "
                           "from the axes of the $grid{0}",
                           isLong ? "; use 32-bit indices where they fit" : "");
  return {*finding};
}

std::vector<Diagnosis> checkCostlyMath(const KernelView &view) {
  std::vector<Diagnosis> findings;
  for (const auto find : {findCostlyPowers, findSteadyDivisions})
    if (std::optional<Diagnosis> finding = find(view))
      findings.push_back(std::move(*finding));
  return findings;
}

} // namespace warplint
