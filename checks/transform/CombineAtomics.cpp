// Sums ahead of atomics, where all of a warp comes by.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

/// The outermost statement of a block that holds the atomic and keeps its address. Null unless every thread comes to
/// the end of it as often as the others.
const Stmt *statementAround(const CallExpr &atomic, const Stmt &block, Forms &forms) {
  for (const Stmt *stmt : statementsOf(block)) {
    if (jumpsOutOf(*stmt).any())
      return nullptr;
    if (!holds(stmt, atomic))
      continue;
    if (isInvariant(*atomic.getArg(0), *stmt, {}, forms))
      return stmt;
    const auto *loop = dyn_cast<ForStmt>(isa<AttributedStmt>(stmt) ? cast<AttributedStmt>(stmt)->getSubStmt() : stmt);
    const bool isInStep = loop && !jumpsOutOf(*loop->getBody()).any() &&
                          llvm::all_of(std::array<const Stmt *, 3>{loop->getInit(), loop->getCond(), loop->getInc()},
                                       [&](const Stmt *part) { return part && isUniform(*part, nullptr, forms); });
    return isInStep ? statementAround(atomic, *loop->getBody(), forms) : nullptr;
  }
  return nullptr;
}

/// Lets the threads that a guard turned away go past the code behind it, and so come to the shuffles. Gives the
/// statements from the guard on.
std::vector<const Stmt *> encloseInGuard(Draft &draft) {
  const Stmt &body = *draft.kernel.getBody();
  const std::vector<const Stmt *> all = statementsOf(body);
  const auto at = llvm::find_if(all, [](const Stmt *stmt) { return jumpsOutOf(*stmt).any(); });
  const auto *guard = at == all.end() ? nullptr : dyn_cast<IfStmt>(*at);
  require(guard && at + 1 != all.end() && jumpsOutOf(body).returns.size() == 1 && !jumpsOutOf(body).hasGoto &&
              !guard->getElse() && !guard->getInit() && !guard->getConditionVariable() &&
              statementsOf(*guard->getThen()).size() == 1 && isa<ReturnStmt>(statementsOf(*guard->getThen()).front()),
          Refusal::LeavesLoop);
  Writer &text = draft.text;
  const auto *test = dyn_cast<BinaryOperator>(guard->getCond()->IgnoreImpCasts());
  const std::string negated =
      test && test->isComparisonOp() && test->getLHS()->getType()->isIntegerType()
          ? llvm::formatv("{0} {1} {2}", text.spell(*test->getLHS()),
                          BinaryOperator::getOpcodeStr(BinaryOperator::negateComparisonOp(test->getOpcode())),
                          text.spell(*test->getRHS()))
                .str()
          : "!(" + text.spell(*guard->getCond()) + ")";
  text.encloseInPlaceOf(*guard, *all.back(), "if (" + negated + ")");
  return {at, all.end()};
}

/// The lines that add up `sums` in each warp, and have its first lane run `atomics`.
Lines warpSumOf(const Lines &sums, const Lines &atomics, Draft &draft) {
  Writer &text = draft.text;
  const Habits &habits = text.habits;
  const std::string offset = text.localName("offset"),
                    loop = llvm::formatv("for (int {0} = 16; {0} > 0; {0} /= 2)", offset);
  Lines lines, round;
  std::string lane = "threadIdx.x % 32";
  if (llvm::all_of(draft.original.variants,
                   [&](const Variant &variant) {
                     const int64_t width = draft.original.blockOf(variant)[0];
                     return width != 0 && width % kWarp == 0;
                   }) &&
      !isSharedWithOtherUnits(draft.kernel)) {
    for (const std::string &sum : sums)
      round.push_back(llvm::formatv("{0} += __shfl_down_sync(0xffffffff, {0}, {1});", sum, offset));
    draft.assume(Assumption::WidthIsMultiple, "32");
  } else {
    const std::string thread = text.name("thread"), lanes = text.name("lanes"), mask = text.name("mask");
    lane = thread + " % 32";
    lines = {"// The block's last warp may have fewer than 32 lanes.",
             "const int " + thread + " = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
             llvm::formatv("const int {0} = min(32, int(blockDim.x * blockDim.y * blockDim.z) - {1} / 32 * 32);", lanes,
                           thread),
             llvm::formatv("const unsigned {0} = ~0u >> (32 - {1});", mask, lanes)};
    for (const std::string &sum : sums) {
      const std::string other = text.name("other");
      llvm::append_values(
          round, llvm::formatv("const auto {0} = __shfl_down_sync({1}, {2}, {3});", other, mask, sum, offset).str(),
          llvm::formatv("if ({0} + {1} < {2}) {3} += {4};", lane, offset, lanes, sum, other).str());
    }
  }
  llvm::append_range(lines, habits.block(loop, round));
  llvm::append_range(lines, habits.block("if (" + lane + " == 0)", atomics));
  return lines;
}

} // namespace

void combineAtConvergence(Draft &draft, llvm::ArrayRef<const CallExpr *> atomics) {
  draft.tolerate(BuildDependence::Settable);
  draft.requireShuffles();
  Writer &text = draft.text;
  struct Sums {
    Lines declarations, names, atomics;
  };
  llvm::MapVector<std::pair<const Stmt *, const Stmt *>, Sums> ranges;
  std::vector<const Stmt *> guarded;
  for (const CallExpr *atomic : atomics) {
    require(isUniform(*atomic->getArg(0), nullptr, draft.forms), Refusal::KnowsItsPlace);
    const Stmt *around = statementAround(*atomic, *draft.kernel.getBody(), draft.forms);
    guarded = around || !guarded.empty() ? guarded : encloseInGuard(draft);
    const std::vector<const Stmt *> code = around ? std::vector{around} : guarded;
    requireUnobserved(*atomic, code, draft);
    require(llvm::any_of(code, [&](const Stmt *stmt) { return holds(stmt, *atomic); }) &&
                llvm::all_of(code,
                             [&](const Stmt *stmt) {
                               return isInvariant(*atomic->getArg(0), *stmt, draft.overlaps, draft.forms);
                             }),
            Refusal::OtherForm);

    const std::string name = text.name("warp sum"), value = text.spell(*atomic->getArg(1)),
                      declaration = text.spell(atomic->getArg(0)->getType()->getPointeeType()) + " " + name,
                      call = llvm::formatv("atomicAdd({0}, {1});", text.spell(*atomic->getArg(0)), name);
    Sums &sums = ranges[{code.front(), code.back()}];
    sums.names.push_back(name);
    // Where no lane has added anything, the address may not exist.
    sums.atomics.push_back(around == atomic ? call : llvm::formatv("if ({0} != 0) {1}", name, call).str());
    if (around != atomic)
      sums.declarations.push_back(declaration + " = 0;");
    text.rewrite(*atomic, Twine(around == atomic ? declaration + " = " : name + " += ") + value);
  }
  for (const auto &[range, sums] : ranges)
    text.surround(*range.first, *range.second, sums.declarations, warpSumOf(sums.names, sums.atomics, draft));
  draft.plan.isProved = false;
}

} // namespace warplint::steps
