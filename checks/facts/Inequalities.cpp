#include "checks/facts/Inequalities.h"

#include "checks/facts/Forms.h"

#include <llvm/Analysis/ConstraintSystem.h>

#include <numeric>

namespace warplint {

bool Inequalities::mayHold() const {
  std::map<Polynomial::Product, size_t> columns{{{}, 0}};
  for (const Polynomial &row : rows)
    for (const Polynomial::Product &product : llvm::make_first_range(row.coefficients()))
      columns.try_emplace(product, columns.size());

  // A row says that its first number is at least the sum of the others, each times its unknown.
  llvm::ConstraintSystem system;
  for (const Polynomial &row : rows) {
    std::vector<int64_t> numbers(columns.size());
    int64_t common = 0;
    for (const auto &[product, coefficient] : row.coefficients()) {
      numbers[columns[product]] = product.empty() ? coefficient : -coefficient;
      common = product.empty() ? common : std::gcd(common, coefficient);
    }
    if (common == 0 && numbers.front() < 0)
      return false;
    // Rounding down keeps every whole solution.
    for (int64_t &number : numbers)
      number = llvm::divideFloorSigned(number, std::max<int64_t>(common, 1));
    system.addVariableRow(numbers);
  }
  for (const auto &[product, column] : columns)
    if (column != 0 &&
        llvm::all_of(product, [](Symbol symbol) { return symbol < Forms::symbolOf(Forms::kBuiltins); })) {
      std::vector<int64_t> isPositive(columns.size());
      isPositive[column] = -1;
      system.addVariableRow(isPositive);
    }
  return system.mayHaveSolution();
}

bool Inequalities::showAtMost(const Polynomial &a, const Polynomial &b) const {
  Inequalities otherwise = *this;
  otherwise.addLess(b, a);
  return !otherwise.mayHold();
}

} // namespace warplint
