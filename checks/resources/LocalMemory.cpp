#include "checks/ast/Types.h"
#include "checks/measure/Paths.h"
#include "checks/measure/Spills.h"
#include "checks/resources/ResourceChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// A subscript of a thread's own array that the compiler cannot resolve.
struct LocalIndexObservation {
  Subscript subscript;
  double executions = 0;
};

std::map<SiteId, LocalIndexObservation> subscriptsOf(const Observations &run) {
  std::map<SiteId, LocalIndexObservation> sites;
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Subscript && trace.subscripts[event.detail].array)
        sites[event.site] = {trace.subscripts[event.detail], sites[event.site].executions + event.weight};
  return sites;
}

std::optional<Diagnosis> findingFor(const KernelView &view, const VarDecl &array,
                                    llvm::ArrayRef<Evidence<LocalIndexObservation>> subscripts) {
  const Observations &run = subscripts.front().run();
  const int64_t bytes = sizeOf(array.getType(), view.ast());
  const double warps = std::ceil(static_cast<double>(run.scenario.threads()) / view.target.warpSize);
  Diagnosis finding = view.findingAt(subscripts.front().site, run);
  double executions = 0;
  for (const Evidence<LocalIndexObservation> &subscript : subscripts) {
    if (&subscript != &subscripts.front())
      view.addSite(finding, subscript.site);
    executions += &subscript.run() == &run ? subscript.seen().executions : 0;
  }
  const bool isSpilled = warplint::isSpilled(subscripts.front().seen().subscript, executions > 2 * warps),
             isTable = llvm::all_of(subscripts, [](const auto &own) { return own.seen().subscript.isTable; });
  if (isTable && !isSpilled)
    return std::nullopt;
  view.weigh(finding, &run, {.removed = {finding.sites.begin(), finding.sites.end()}});
  if (isTable) {
    finding.cause = Cause::Table;
    finding.message = view.say("this subscript is not known at compile time, so each $thread fills its own copy of the "
                               "table `{0}`, {1} bytes of local memory",
                               plainName(array), bytes);
    finding.help = view.say(
        array.hasInit()
            ? "declare it `static const`, so that one copy serves all $threads"
            : "fill one copy for all $threads ahead of the launch, or write its values into a `static const` array");
    return finding;
  }
  // With constant subscripts, a list whose length data decides would be gone through at its longest each time.
  const bool isList = llvm::any_of(subscripts, [](const Evidence<LocalIndexObservation> &subscript) {
    return Enclosure(subscript.run().traces, subscript.site).loop.isLaneData();
  });
  const bool isArgument = isa<ParmVarDecl>(array);
  if (!isSpilled || isList || (bytes > kAlwaysSpilled && !isArgument))
    finding.caveat = Caveat::Inherent;
  finding.cause = isSpilled ? Cause::Stack : Cause::Selects;
  finding.message = llvm::formatv("this {0} is not known at compile time, so the {1} bytes of `{2}` {3}",
                                  view.matches(finding.sites.front(), arraySubscriptExpr()) ? "subscript" : "offset",
                                  bytes, plainName(array),
                                  isSpilled ? "live in local memory, not in registers"
                                            : "are searched register by register, or go to local memory");
  finding.help =
      view.say("index it only with constants and the counters of loops of constant length, selecting the wanted "
               "element on the way; or keep it in $shared");
  if (isArgument)
    finding.help = view.say("leave the argument unwritten, so that no $thread needs a copy of it: work in local "
                            "variables, or add a kernel for flat data");
  return finding;
}

} // namespace

std::vector<Diagnosis> checkLocalMemory(const KernelView &view) {
  llvm::MapVector<const VarDecl *, std::vector<Evidence<LocalIndexObservation>>> arrays;
  for (const Evidence<LocalIndexObservation> &subscript : view.evidence(subscriptsOf, expr()))
    arrays[static_cast<const VarDecl *>(subscript.seen().subscript.array)].push_back(subscript);
  // It is the write that copies an argument.
  for (auto &[array, subscripts] : arrays)
    if (isa<ParmVarDecl>(array))
      std::iter_swap(subscripts.begin(), llvm::max_element(subscripts, [](const auto &a, const auto &b) {
                       return a.seen().subscript.isWritten < b.seen().subscript.isWritten;
                     }));
  std::vector<Diagnosis> findings;
  for (const auto &[array, subscripts] : arrays)
    if (sizeOf(array->getType(), view.ast()) > static_cast<int64_t>(sizeof(double)))
      if (std::optional<Diagnosis> finding = findingFor(view, *array, subscripts))
        findings.push_back(std::move(*finding));
  return findings;
}

} // namespace warplint
