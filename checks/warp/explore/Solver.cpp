#include "checks/warp/explore/Solver.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <set>

namespace warplint {
namespace {

bool isSize(const Term &term) { return term.kind == Term::Kind::Unknown && !term.type.isFloat; }

std::vector<int64_t> candidatesFor(const Terms &terms, const llvm::SmallBitVector &parts,
                                   const Solver::Values &values) {
  std::vector<int64_t> candidates{0, 1, 2, 32, 256, 3072, 1 << 16, 1 << 20, 1 << 24};
  std::set<int64_t> units, sizes;
  for (const TermId part : parts.set_bits()) {
    if (!terms[part].resultType().isFloat && values[part] > 0 && values[part] < INT32_MAX)
      candidates.insert(candidates.end(), {values[part], values[part] - 1, values[part] + 1, values[part] / 2});
    if (const int64_t unit = terms.constantValue(part).value_or(0); unit > 1 && unit < INT32_MAX)
      units.insert({unit, unit + 1});
    if (isSize(terms[part]))
      sizes.insert(values[part]);
  }
  // The next multiple of a constant, for `n % 32 == 0` and its like.
  for (const int64_t unit : units)
    for (const int64_t size : sizes)
      candidates.insert(candidates.end(), {size / unit * unit, (size / unit + 1) * unit});
  std::erase_if(candidates, [](int64_t candidate) { return candidate < 0; });
  llvm::sort(candidates);
  candidates.erase(llvm::unique(candidates), candidates.end());
  return candidates;
}

/// The order in which to try other values for a size, from `candidates` that ascend. A round one stays round where it
/// can, or a launch that only needs a larger size would seem to have misaligned rows.
std::vector<int64_t> nearestFirst(llvm::ArrayRef<int64_t> candidates, int64_t size, ScalarType type) {
  constexpr int64_t kRound = 32;
  const double from = std::abs(static_cast<double>(size)) + 1;
  const auto isNearer = [&](int64_t a, int64_t b) {
    const auto ratioOf = [&](double value) { return std::max(value + 1, from) / std::min(value + 1, from); };
    return ratioOf(static_cast<double>(a)) < ratioOf(static_cast<double>(b));
  };
  const auto *above = llvm::lower_bound(candidates, from - 1);
  std::vector<int64_t> nearest, ordered;
  std::merge(std::reverse_iterator(above), candidates.rend(), above, candidates.end(), std::back_inserter(nearest),
             isNearer);
  for (const int64_t candidate : nearest) {
    if (size % kRound == 0 && candidate % kRound != 0 && candidate > 2 * kRound)
      ordered.push_back(convert((candidate / kRound + (candidate > size ? 1 : 0)) * kRound, kLong, type));
    ordered.push_back(convert(candidate, kLong, type));
  }
  return ordered;
}

} // namespace

const Solver::Formula &Solver::formulaOf(const Terms &terms, TermId condition) {
  const auto [known, isNew] = formulas.try_emplace(condition);
  Formula &formula = known->second;
  if (isNew) {
    formula.parts = terms.partsOf(condition);
    llvm::copy_if(formula.parts.set_bits(), std::back_inserter(formula.unknowns),
                  [&](TermId part) { return terms[part].isOpen(); });
  }
  return formula;
}

bool Solver::satisfy(const Terms &terms, TermId condition, Values &values, llvm::function_ref<bool(TermId)> isFree,
                     llvm::function_ref<bool(const Values &)> accepts) {
  const Formula &formula = formulaOf(terms, condition);
  Values given(formula.unknowns.size());
  llvm::transform(formula.unknowns, given.begin(), [&](TermId unknown) { return values[unknown]; });
  Answers &known = answers[{condition, std::move(given)}];
  if (known.candidates.empty())
    known.candidates = candidatesFor(terms, formula.parts, values);

  for (const TermId unknown : formula.unknowns) {
    if (!isSize(terms[unknown]) || !isFree(unknown))
      continue;
    const auto [found, isNew] = known.solutions.try_emplace(unknown);
    std::vector<int64_t> &solutions = found->second;
    if (isNew) {
      const std::vector<int64_t> tried = nearestFirst(known.candidates, values[unknown], terms[unknown].type);
      for (const auto [candidate, holds] :
           llvm::zip(tried, terms.sweep(condition, values, unknown, tried, terms.usersOf(unknown, formula.parts))))
        if (holds != 0)
          solutions.push_back(candidate);
    }
    if (solutions.empty())
      continue;
    const std::vector<TermId> users = terms.usersOf(unknown, llvm::SmallBitVector(terms.size(), true));
    Values trial = values;
    for (const int64_t solution : solutions) {
      terms.update(trial, unknown, solution, users);
      if (accepts(trial)) {
        values = std::move(trial);
        return true;
      }
    }
  }
  return false;
}

} // namespace warplint
