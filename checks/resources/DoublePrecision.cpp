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

/// Adds the statements of the `double` arithmetic that leads to an event.
void collectDoubles(const Trace &trace, EventId id, llvm::DenseSet<EventId> &seen, Cure &cure) {
  const Event &event = trace[id];
  if (event.kind != Event::Kind::Arithmetic || event.operands != Operands::Double || !seen.insert(id).second)
    return;
  cure.narrowed.insert(event.site);
  for (const EventId input : event.operation == Operation::Convert ? std::array<EventId, 2>{} : event.inputs)
    collectDoubles(trace, input, seen, cure);
}

Cure cureFor(const Observations &run, llvm::ArrayRef<SiteId> narrowings) {
  Cure cure;
  for (const Trace &trace : run.traces) {
    llvm::DenseSet<EventId> seen;
    for (const Event &event : trace.events)
      if (event.operation == Operation::Narrow && llvm::is_contained(narrowings, event.site))
        collectDoubles(trace, trace.idOf(event), seen, cure);
  }
  return cure;
}

} // namespace

std::vector<Diagnosis> checkDoublePrecision(const KernelView &view) {
  std::optional<Diagnosis> finding;
  const Observations *run = nullptr;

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
  }
  if (!finding)
    return {};
  view.weigh(*finding, run, cureFor(*run, finding->sites));
  finding->cause = Cause::Constant;
  finding->help = "write the constants as floats, with an `f`";

  return {*finding};
}

} // namespace warplint
