// Makes a host's condition true by giving one of its unknowns the nearest value that will do.
//
// A search for a scenario asks the same many times, and most answers are that nothing helps. So the answers are kept.
#pragma once

#include "checks/program/Terms.h"

#include <map>

namespace warplint {

class Solver {
public:
  /// One for each term.
  using Values = std::vector<int64_t>;

  /// Changes `values` at an unknown that `isFree`, to the first that `accepts`. `terms` is the same in every call.
  bool satisfy(const Terms &terms, TermId condition, Values &values, llvm::function_ref<bool(TermId)> isFree,
               llvm::function_ref<bool(const Values &)> accepts);

private:
  struct Formula {
    llvm::SmallBitVector parts;
    std::vector<TermId> unknowns;
  };
  struct Answers {
    /// The values that are worth a try.
    std::vector<int64_t> candidates;
    /// For each unknown that has been tried, those that make the condition true, nearest first.
    std::map<TermId, std::vector<int64_t>> solutions;
  };

  const Formula &formulaOf(const Terms &terms, TermId condition);

  std::map<TermId, Formula> formulas;
  /// By the condition and the values of its unknowns.
  std::map<std::pair<TermId, Values>, Answers> answers;
};

} // namespace warplint
