#include "checks/core/Check.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/Offload.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace warplint {
using namespace clang;
namespace {

std::string describeBlock(const Dim3 &block) {
  std::string text = std::to_string(block[0]);
  if (block[1] > 1 || block[2] > 1)
    text += "x" + std::to_string(block[1]);
  if (block[2] > 1)
    text += "x" + std::to_string(block[2]);
  return text + (text == "1" ? " $thread a $block" : " $threads a $block");
}

Witness witnessOf(const Scenario &scenario, const ASTContext &context) {
  Witness witness{scenario.grid, scenario.block, scenario.blockSampled, {}};
  for (const Argument &argument : scenario.arguments)
    if (argument.type->isArithmeticType() || argument.type->isEnumeralType())
      witness.arguments.push_back({argument.name,
                                   toReal(convert(argument.number, scalarTypeOf(argument.type, context), kDouble)),
                                   argument.sampled});
  return witness;
}

Picture pictureOf(const KernelView &view, SiteId id, const Observations &run) {
  if (const auto access = run.accesses.find(id); access != run.accesses.end() && !access->second.worst.lanes.empty())
    return {view.region(access->second.region).space == Space::Shared ? "bank" : "sector", access->second.worst.lanes};
  if (const auto sync = run.syncs.find(id); sync != run.syncs.end())
    id = sync->second.splitBy.value_or(id);
  if (const auto branch = run.branches.find(id); branch != run.branches.end() && !branch->second.lanes.empty())
    return {view.site(id).kind == Site::Kind::Loop ? "trips" : "arm", branch->second.lanes};
  return {};
}

} // namespace

std::string formatCount(double count) {
  const double tenths = std::round(count * 10);
  return std::fmod(tenths, 10) == 0 || count >= 10 ? llvm::formatv("{0:f0}", count) : llvm::formatv("{0:f1}", count);
}

Place KernelView::placeOf(SiteId id) const { return warplint::placeOf(site(id).range, ast()); }

bool KernelView::matches(SiteId id, const ast_matchers::StatementMatcher &matcher) const {
  return isUserCode(site(id).range.getBegin(), ast()) && !ast_matchers::match(matcher, *site(id).stmt, ast()).empty();
}

std::string KernelView::nameOf(RegionId id) const {
  return region(id).name.empty() ? "through a loaded pointer" : "`" + region(id).name + "`";
}

Diagnosis KernelView::findingAt(SiteId id, const Observations &run) const {
  Diagnosis finding{
      {.place = placeOf(id),
       .sourceLine = sourceLineAt(site(id).range.getBegin(), ast()),
       .kernel = kernelNameOf(kernel),
       .subject = (site(id).context == 0 ? plainName(kernel).str() + ":" : "") + compactText(site(id).range, ast()),
       .witness = witnessOf(run.scenario, ast())},
      {id}};
  finding.picture = pictureOf(*this, id, run);
  std::vector<const Expr *> calls = exploration.sites().callsTo(id);
  llvm::erase_if(calls, [&](const Expr *call) { return !isUserCode(call->getExprLoc(), ast()); });
  for (const Expr *call : calls)
    finding.notes.push_back({warplint::placeOf(call->getExprLoc(), ast()),
                             call == calls.back() ? "reached from kernel `" + finding.kernel + "` through this call"
                                                  : "reached through this call"});
  if (llvm::any_of(run.scenario.arguments, [](const Argument &argument) { return argument.isPresumed; }))
    finding.notes.push_back({finding.place, "assumed that the accessors' last axes are contiguous"});
  if (run.scenario.isAsScripted)
    finding.notes.push_back({finding.place, kAsScripted.str()});
  const std::string block = say(describeBlock(run.scenario.block));
  if (launch)
    finding.notes.push_back(
        {launch->place, run.scenario.blockSampled
                            ? "launched here; assumed " + block
                            : (launch->recorded ? "recorded with " : "launched here with ") + block});
  else
    finding.notes.push_back(
        {warplint::placeOf(authorOf(kernel).getLocation(), ast()),
         (run.scenario.blockSampled ? "no launch found; assumed " : "no launch found; given ") + block});
  return finding;
}

void KernelView::addSite(Diagnosis &finding, SiteId id) const {
  finding.also.push_back(placeOf(id));
  finding.sites.push_back(id);
}

HostDiagnosis HostView::findingAt(const CallExpr &call) const {
  return {{.place = placeOf(call.getCallee()->getSourceRange(), ast),
           .sourceLine = sourceLineAt(call.getBeginLoc(), ast),
           .subject = compactText(call.getSourceRange(), ast)}};
}

} // namespace warplint
