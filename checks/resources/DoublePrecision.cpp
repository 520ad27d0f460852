#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/resources/Promotion.h"
#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;

namespace {

/// How often a `double` became something narrower.
std::map<SiteId, double> narrowingsOf(const Observations &run) {
  std::map<SiteId, double> executions;
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Arithmetic && event.operation == Operation::Narrow)
        executions[event.site] += event.weight;
  return executions;
}

} // namespace

std::vector<Finding> checkDoublePrecision(const KernelView &view) {
  // Measured where FP64 has half the rate: a conversion still takes the time of six instructions.
  const double slowdown = view.target.fp64Slowdown, conversionCost = std::max(6.0, slowdown);
  std::optional<Finding> finding;
  const Observations *run = nullptr;
  double converting = 0, computing = 0;

  for (const Evidence<double> &narrowing : view.evidence(narrowingsOf, expr(anyOf(castExpr(), binaryOperator())))) {
    const Promotion promotion(*cast<Expr>(view.site(narrowing.site).stmt), view.ast());
    if (!promotion.isAccidental())
      continue;
    if (finding) {
      view.addSite(*finding, narrowing.site);
    } else {
      run = &narrowing.run();
      finding = view.findingAt(narrowing.site, *run);
      finding->message =
          llvm::formatv("`{0}` is a double, so this float arithmetic runs in FP64, which {1} does at 1/{2} of the rate",
                        compactText(promotion.constants.front()->getSourceRange(), view.ast()), view.target.name,
                        view.target.fp64Slowdown);
    }
    const double executions = run == &narrowing.run() ? narrowing.seen() : 0;
    converting += executions * promotion.conversions * conversionCost;
    computing += executions * promotion.instructions * (slowdown - 1);
  }
  if (!finding)
    return {};
  Demand before = run->idealDemand(), after = before;
  before.issue += converting * kCyclesPerInstruction;
  after.issue = std::max(after.issue - computing * kCyclesPerInstruction, after.issue / slowdown);
  finding->speedup = before.cycles() / after.cycles();
  finding->severity = *finding->speedup >= view.thresholds.speedup ? Severity::Warning : Severity::Note;
  finding->cause = Cause::Constant;
  finding->help = "write the constants as floats, with an `f`";

  return {*finding};
}

} // namespace warplint
