#include "validation/design/WhatIf.h"

#include "checks/ast/Edits.h"
#include "checks/resources/Promotion.h"
#include "checks/target/Fragments.h"
#include "validation/design/LoopTwins.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

/// The space keeps it from making one token with a `%` or a `:` of the user's.
constexpr llvm::StringLiteral kRunner = " ::warplint::";

class Twin {
public:
  Twin(const KernelView &view, const Diagnosis &finding, CaseInputs &inputs)
      : editor(view.ast(), Editor::Macros::Edited), view(view), finding(finding), sites(finding.sites), inputs(inputs) {
    llvm::sort(sites, [&](SiteId a, SiteId b) { return view.site(a).range.getEnd() > view.site(b).range.getEnd(); });
  }

  StringRef coalesce() {
    for (const SiteId site : sites) {
      // What the compiler has at hand must move with the access that loaded it.
      const auto seen = inputs.run.accesses.find(inputs.run.accesses.contains(site) ? site : finding.sites.front());
      if (seen == inputs.run.accesses.end())
        continue;
      const AccessObservation &access = seen->second;
      const std::optional<size_t> buffer = inputs.bufferOf(access.region);
      const int64_t stride = access.worst.stride, group = stride * view.target.warpSize;
      if (!buffer || stride <= access.worst.width || group > INT32_MAX / 2) {
        wrapAccess(site, "contiguous");
        continue;
      }
      // Rows that start at odd places may leave only a few lanes in a request, several chunks apart.
      if (const std::optional<ShortLoop> loop = shortLoopAround(*view.site(site).stmt, view.ast());
          loop && access.worst.grain == static_cast<uint64_t>(loop->trips * access.worst.width) &&
          2 * access.runLength > static_cast<double>(loop->trips) &&
          sizeOf(cast<Expr>(view.site(site).stmt)->getType(), view.ast()) == access.worst.width) {
        wrapAccess(site, llvm::formatv("dealt<{0}>", loop->trips), loop->counter.str() + ", ");
        continue;
      }
      int64_t &bytes = inputs.buffers[*buffer].bytes;
      bytes = static_cast<int64_t>(llvm::alignTo(bytes, group));
      const auto &object = *cast<Expr>(view.site(site).stmt);
      const bool isStruct =
          object.isGLValue() && sizeOf(object.getType(), view.ast()) > alignOf(object.getType(), view.ast());
      const StringRef function = !isStruct                                  ? "interleaved"
                                 : view.site(site).kind == Site::Kind::Load ? "readInterleaved"
                                                                            : "writeInterleaved";
      wrapAccess(site, llvm::formatv("{0}<{1}, {2}>", function, *buffer, stride));
    }
    return "contiguous addresses over the same memory";
  }

  /// Moves every access of the array alike, so that the kernel still computes with its own values.
  StringRef swizzle(RegionId array) {
    std::vector<SiteId> all;
    for (const Trace &trace : inputs.run.traces)
      for (const Event &event : trace.events)
        if (event.isAccess() && trace.accessOf(event).address.from.region == array && view.matches(event.site, expr()))
          all.push_back(event.site);
    llvm::sort(all, [&](SiteId a, SiteId b) {
      return std::pair(view.site(a).range.getEnd(), view.site(a).stmt) >
             std::pair(view.site(b).range.getEnd(), view.site(b).stmt);
    });
    llvm::SmallPtrSet<const Stmt *, 32> wrapped;
    for (const SiteId site : all)
      if (wrapped.insert(view.site(site).stmt).second)
        wrapAccess(site, "swizzled");
    return "the array's words, swizzled over the banks";
  }

  StringRef separateBanks() {
    const AccessObservation &worst =
        view.exploration.witnessOf(finding.sites.front()).accesses.at(finding.sites.front());
    if (std::has_single_bit<uint64_t>(worst.worst.stride) && worst.worst.stride <= view.target.lineBytes &&
        llvm::all_of(llvm::make_second_range(inputs.run.accesses), [&](const AccessObservation &access) {
          return access.region != worst.region ||
                 (access.worst.width == 4 && !access.isFragment && !access.from.isLaneData());
        }))
      return swizzle(worst.region);
    for (const SiteId site : sites) {
      const auto *call = dyn_cast<CallExpr>(view.site(site).stmt);
      if (!view.exploration.witnessOf(site).accesses.at(site).isFragment || !call || call->getNumArgs() < 3) {
        wrapAccess(site, "ownBank");
        continue;
      }
      const Expr *pointer = call->getArg(view.site(site).kind == Site::Kind::Load ? 1 : 0);
      editor.wrap(call->getArg(2)->getSourceRange(), "(",
                  ") + " + Twine(kFragmentPitchBytes / sizeOf(pointer->getType()->getPointeeType(), view.ast())));
    }
    return "each lane in a bank of its own";
  }

  StringRef packGuard() {
    const auto isZero = ignoringParenImpCasts(integerLiteral(equals(0)));
    const auto wraps = ignoringParenImpCasts(binaryOperator(hasAnyOperatorName("%", "&")).bind("wrap"));
    const auto found = match(
        ifStmt(hasCondition(ignoringParenImpCasts(binaryOperator(hasOperatorName("=="), hasOperands(wraps, isZero))))),
        *view.site(sites.front()).stmt, view.ast());
    if (found.empty())
      return unify();
    const auto *wrap = found[0].getNodeAs<BinaryOperator>("wrap");
    editor.replace(view.site(sites.front()).range,
                   llvm::formatv("({0}) * (({1}) + {2}) < blockDim.x * blockDim.y",
                                 editor.textOf(wrap->getLHS()->getSourceRange()),
                                 editor.textOf(wrap->getRHS()->getSourceRange()), wrap->getOpcode() == BO_And ? 1 : 0));
    return "as many working threads, but consecutive ones";
  }

  StringRef unify() {
    for (const SiteId id : sites) {
      const Site &site = view.site(id);
      if (const auto *loop = dyn_cast<ForStmt>(site.stmt); !loop || !unifyTrips(*loop))
        editor.wrap(site.range, kRunner + (isa<SwitchStmt>(site.stmt) ? "uniform(" : "uniform((bool)("),
                    isa<SwitchStmt>(site.stmt) ? ")" : "))");
    }
    return "one outcome for each warp, in the same mix";
  }

  StringRef computeLinks() {
    for (const auto &[site, offsets] : inputs.links) {
      const std::optional<size_t> index = inputs.bufferOf(view.exploration.witnessOf(site).accesses.at(site).region);
      if (!index || !inputs.buffers[*index].fields.contains(offsets.front()))
        continue;
      const PlannedBuffer &buffer = inputs.buffers[*index];
      const Field &link = buffer.fields.at(offsets.front());
      const auto &read = *cast<Expr>(view.site(site).stmt);
      const bool isStruct = isAggregate(read.getType());
      const std::string function =
          llvm::formatv("computedLinks<{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8:$[, ]}>", *index, buffer.stride,
                        link.slotBytes != 0 ? "char *" : llvm::formatv("int{0}_t", 8 * link.width).str(), link.range,
                        link.step, link.levels, link.end, link.sentinel,
                        llvm::iterator_range(llvm::ArrayRef(isStruct ? offsets : std::vector<int64_t>{0})));
      if (const auto *call = dyn_cast<CallExpr>(&read); call && call->isPRValue() && call->getNumArgs() == 1)
        editor.replace(read.getSourceRange(),
                       kRunner + function + "(*(" + editor.textOf(call->getArg(0)->getSourceRange()) + "))");
      else
        wrapAccess(site, function);
    }
    return "chains laid out in order, with each link computed";
  }

  StringRef pinSubscripts() {
    for (const SiteId site : sites) {
      if (const auto *sum = dyn_cast<BinaryOperator>(view.site(site).stmt)) {
        editor.wrap(sum->getRHS()->getSourceRange(), kRunner + "pinned<0>(", ")");
        continue;
      }
      const auto &element = *cast<ArraySubscriptExpr>(view.site(site).stmt);
      // The last element, since it is the one that a running sum needs all others for.
      const ConstantArrayType *array =
          view.ast().getAsConstantArrayType(element.getBase()->IgnoreParenImpCasts()->getType());
      editor.wrap(element.getIdx()->getSourceRange(),
                  kRunner + "pinned<" + Twine(array ? array->getSExtSize() - 1 : 0) + ">(", ")");
    }
    return "a constant subscript, which keeps the array in registers";
  }

  std::string shareLoops() {
    for (const SiteId site : finding.sharedLoops) {
      lengthenStep(*view.site(site).stmt, std::lround(finding.factor), "WARPLINT_SHARE", editor);
      if (finding.cause == Cause::IdleThreads && editor.finish())
        openGuard(view, inputs.run, *view.site(site).stmt, editor);
    }
    return formatCount(finding.factor) + " threads for each one, which share its loop";
  }

  StringRef prefetch() {
    constexpr int64_t kIterationsAhead = 8;
    for (const SiteId loop : sites)
      for (const auto [site, stride] : stridesIn(inputs.run, loop))
        wrapAccess(site, llvm::formatv("prefetched<{0}>", kIterationsAhead * stride));
    return "each load asked for eight passes ahead";
  }

  StringRef separateAtomics() {
    for (const SiteId site : sites) {
      const AccessObservation &access = view.exploration.witnessOf(site).accesses.at(site);
      // The compiler makes one atomic of a warp's, if it can tell that they have one address.
      const bool isSummed = !access.isFloat && !access.from.followsThread() && !access.from.isLaneData();
      wrapAccess(site, access.space == Space::Shared ? "ownBank" : isSummed ? "apartByBlock" : "apart");
    }
    return "as many atomics, at addresses that are apart";
  }

  StringRef holdInRegisters() {
    for (const SiteId site : sites)
      wrapAccess(site, "inRegister");
    return "a register in place of the memory";
  }

  StringRef widen() {
    // An element that is updated in place is one expression, which then both loads and stores.
    for (const Site::Kind kind : {Site::Kind::Store, Site::Kind::Load})
      for (const SiteId site : llvm::make_filter_range(sites, [&](SiteId own) { return view.site(own).kind == kind; }))
        if (const auto *object = cast<Expr>(view.site(site).stmt); object->isGLValue())
          editor.wrap(
              object->getSourceRange(),
              llvm::formatv("{0}wide<{1}, {2}>(", kRunner, std::lround(finding.factor), kind == Site::Kind::Store),
              ").first()");
    for (const auto &[site, branch] : inputs.run.branches)
      if (branch.mostTrips > 0 && branch.from.followsThread())
        lengthenStep(*view.site(site).stmt, std::lround(finding.factor), "", editor);
    return "the same bytes in vectors, with the arithmetic of one element for each";
  }

  StringRef leaveConstantMemory() {
    const VarDecl *table =
        view.region(view.exploration.witnessOf(sites.front()).accesses.at(sites.front()).region).variable;
    if (const auto *attribute = table ? table->getAttr<CUDAConstantAttr>() : nullptr)
      editor.replace(view.ast().getSourceManager().getExpansionRange(attribute->getLocation()).getAsRange(),
                     "__device__");
    return "the table in global memory";
  }

  StringRef boundRegisters() {
    const Scenario &scenario = inputs.run.scenario;
    editor.wrap(view.kernel.getLocation(),
                llvm::formatv("__launch_bounds__({0}, {1}) ", scenario.threads(),
                              view.estimate(inputs.run).occupancy.blocks + 1),
                "");
    return "launch bounds that make room for one more block";
  }

  StringRef fixDivisors() {
    constexpr size_t kMostValues = 4;
    llvm::MapVector<const Stmt *, llvm::SmallSetVector<int64_t, kMostValues>> values;
    for (const SiteId site : sites)
      for (const auto &[own, divisor] : inputs.run.traces.front().divisors)
        if (own == site && divisor.number > 0 && values[view.site(site).stmt].size() < kMostValues)
          values[view.site(site).stmt].insert(divisor.number);
    for (const auto &[division, known] : values)
      editor.wrap(cast<BinaryOperator>(division)->getRHS()->getSourceRange(),
                  llvm::formatv("{0}divisor<{1:$[, ]}>(", kRunner, llvm::iterator_range(known)), ")");
    return "each divisor as the constant that it is in this launch";
  }

  /// Gives each site's call to one of the runner's functions.
  void redirectCalls(StringRef function) {
    llvm::SmallPtrSet<const Stmt *, 8> done;
    for (const SiteId site : sites)
      if (const auto *call = cast<CallExpr>(view.site(site).stmt); done.insert(call).second)
        editor.replace(call->getCallee()->getSourceRange(), (kRunner + function).str());
  }

  StringRef lengthenSteps() {
    const Trace &trace = view.exploration.witnessOf(sites.front()).traces.front();
    const auto store = llvm::find_if(trace.events, [&](const Event &event) { return event.site == sites.front(); });
    const auto outermost = llvm::find_if(trace.events, [&](const Event &event) {
      return event.kind == Event::Kind::Loop && trace.idOf(*store) < trace.loops[event.detail].end;
    });
    const auto *loop = dyn_cast<ForStmt>(view.site(outermost->site).stmt);
    if (const auto *step = loop ? dyn_cast_or_null<CompoundAssignOperator>(loop->getInc()) : nullptr)
      editor.wrap(step->getRHS()->getSourceRange(), "(", ") * " + formatCount(std::round(finding.factor)));
    return "steps so long that each element is stored about once";
  }

  StringRef multiplyPowers() {
    redirectCalls("shortPower");
    return "products, roots and exponentials in place of the powers";
  }

  StringRef multiplyDivisors() {
    for (const SiteId site : sites) {
      const auto &division = *cast<BinaryOperator>(view.site(site).stmt);
      editor.replace(division.getOperatorLoc(), division.isAssignmentOp() ? "*=" : "*");
      editor.wrap(division.getRHS()->getSourceRange(),
                  "(decltype(1.f * (" + editor.textOf(division.getRHS()->getSourceRange()) + "))(1) / (", "))");
    }
    return "products with the divisors' reciprocals";
  }

  StringRef swapOnce() {
    redirectCalls("swapOnce");
    return "one atomic sum in place of the loop";
  }

  StringRef narrowConstants() {
    for (const SiteId site : sites)
      for (const Promotion promotion(*cast<Expr>(view.site(site).stmt), view.ast());
           const Expr *constant : promotion.constants)
        editor.wrap(constant->getSourceRange(), "float(", ")");
    return "the constants as floats";
  }

  Editor editor;

private:
  /// A site is the object itself, a pointer to it, or a call that is given one.
  void wrapAccess(SiteId site, const std::string &function, const std::string &firstArguments = "") {
    const auto *expr = cast<Expr>(view.site(site).stmt);
    const auto *overloaded = dyn_cast<CXXOperatorCallExpr>(expr);
    if (const auto *call = dyn_cast<CallExpr>(expr);
        call && (call->isPRValue() || (overloaded && overloaded->isAssignmentOp())) && call->getNumArgs() > 0)
      expr = call->getArg(0);
    if (expr->isGLValue() && !expr->getType()->isArrayType())
      editor.wrap(expr->getSourceRange(), kRunner + function + "(" + firstArguments, ")");
    else if (expr->getType()->isPointerType())
      editor.wrap(expr->getSourceRange(), "&" + kRunner + function + "(" + firstArguments + "*(", "))");
  }

  /// Agrees on the trip count once, ahead of the loop: a shuffle in each iteration would cost more than a short body
  /// does.
  bool unifyTrips(const ForStmt &loop) {
    const auto *test = loop.getCond() ? dyn_cast<BinaryOperator>(loop.getCond()->IgnoreParenImpCasts()) : nullptr;
    if (!test || !test->isComparisonOp() || test->getLHS()->getType()->isFloatingType() || !loop.getInc() ||
        !isa<DeclRefExpr>(test->getLHS()->IgnoreParenImpCasts()))
      return false;
    std::string init = loop.getInit() ? editor.textOf(loop.getInit()->getSourceRange()) : "";
    init += StringRef(init).ends_with(";") ? "" : ";";
    // Unlike a block, a switch opens a scope that needs no closing.
    editor.replace(
        {loop.getForLoc(), loop.getCond()->getEndLoc()},
        llvm::formatv(
            "switch ({0} 0) default: switch (const auto warplint_end = {1} + ::warplint::uniform(({2}) - {1}); 0) "
            "default: for (; {1} {3} warplint_end",
            init, editor.textOf(test->getLHS()->getSourceRange()), editor.textOf(test->getRHS()->getSourceRange()),
            test->getOpcodeStr()));
    return true;
  }

  const KernelView &view;
  const Diagnosis &finding;
  std::vector<SiteId> sites;
  CaseInputs &inputs;
};

} // namespace

void makeWhatIf(const KernelView &view, const Diagnosis &finding, CaseInputs &inputs, Experiment &experiment) {
  Twin twin(view, finding, inputs);
  if (!finding.sharedLoops.empty())
    experiment.change = twin.shareLoops();
  else if (finding.cause == Cause::WaitingLoads)
    experiment.change = twin.prefetch();
  else if (finding.cause == Cause::ConstantTable)
    experiment.change = twin.leaveConstantMemory();
  else if (finding.cause == Cause::Registers)
    experiment.change = twin.boundRegisters();
  else if (finding.check == CheckId::ContendedAtomic)
    experiment.change = twin.separateAtomics();
  else if (finding.cause == Cause::Overlap)
    experiment.change = twin.lengthenSteps();
  else if (finding.check == CheckId::RedundantAccess)
    experiment.change = twin.holdInRegisters();
  else if (finding.check == CheckId::NarrowAccess)
    experiment.change = twin.widen();
  else if (finding.check == CheckId::UncoalescedAccess)
    experiment.change = twin.coalesce();
  else if (finding.check == CheckId::BankConflict)
    experiment.change = twin.separateBanks();
  else if (finding.check == CheckId::PointerChasing)
    experiment.change = twin.computeLinks();
  else if (finding.check == CheckId::LocalMemory)
    experiment.change = twin.pinSubscripts();
  else if (finding.check == CheckId::IntegerDivision)
    experiment.change = twin.fixDivisors();
  else if (finding.check == CheckId::CostlyMath)
    experiment.change = finding.cause == Cause::Divisor ? twin.multiplyDivisors() : twin.multiplyPowers();
  else if (finding.check == CheckId::EmulatedAtomic)
    experiment.change = twin.swapOnce();
  else if (finding.check == CheckId::DoublePrecision)
    experiment.change = twin.narrowConstants();
  else if (finding.cause == Cause::InterleavedGuard)
    experiment.change = twin.packGuard();
  else if (finding.check == CheckId::DivergentBranch || finding.check == CheckId::DivergentLoop)
    experiment.change = twin.unify();
  if (const std::optional<std::vector<Edit>> edits = twin.editor.finish())
    experiment.edits = *edits;
  else
    experiment.obstacle = "no twin can be written for this site: it is inside assembly, a library, nested macros or a "
                          "loop of another form";
}

} // namespace warplint
