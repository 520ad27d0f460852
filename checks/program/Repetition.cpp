#include "checks/program/Repetition.h"

#include "checks/ast/Types.h"

namespace warplint {
using namespace clang;

const Expr *boundOf(const ForStmt &loop) {
  const auto *test = loop.getCond() ? dyn_cast<BinaryOperator>(loop.getCond()->IgnoreParenImpCasts()) : nullptr;
  return test && (test->getOpcode() == BO_LT || test->getOpcode() == BO_LE) &&
                 test->getRHS()->getType()->isIntegerType()
             ? test->getRHS()
             : nullptr;
}

double Repetition::of(const CallSite &site) {
  constexpr double kMost = 1e9;
  double times = of(*site.caller);
  for (const Stmt *loop = site.loop; loop; loop = index.loopAround(*loop)) {
    const auto *counting = dyn_cast<ForStmt>(loop);
    const Expr *bound = counting ? boundOf(*counting) : nullptr;
    const std::optional<int64_t> rounds = bound ? constantOf(*bound, index.context) : std::nullopt;
    times *= static_cast<double>(std::max<int64_t>(rounds.value_or(kFewestRounds), 1));
  }
  return std::min(times, kMost);
}

double Repetition::of(const FunctionDecl &function) {
  // It is entered first, for a function that calls itself.
  if (const auto [known, isNew] = functions.try_emplace(&function, 1); !isNew)
    return known->second;
  // Callers are mostly the arms of a dispatch, of which one runs.
  double most = 1;
  for (const CallSite &site : index.callersOf(function))
    most = std::max(most, of(site));
  return functions[&function] = most;
}

} // namespace warplint
