// Sums of products of symbols, such as `4 * row * n + 4 * k`.
//
// Guarantees: two polynomials that are equal for all values of their symbols compare equal.
// Assumes: coefficients fit 64 bits; past that they wrap.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace warplint {

using Symbol = unsigned;

class Polynomial {
public:
  Polynomial() = default;
  static Polynomial constant(int64_t number);
  static Polynomial symbol(Symbol symbol);

  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial &other) const;
  Polynomial operator*(int64_t factor) const { return *this * constant(factor); }
  auto operator<=>(const Polynomial &) const = default;

  std::optional<int64_t> constantValue() const;
  bool mentions(Symbol symbol) const;
  bool anySymbol(llvm::function_ref<bool(Symbol)> holds) const;
  size_t size() const { return terms.size(); }
  Polynomial substitute(Symbol symbol, const Polynomial &value) const;
  /// The `a` of `a * symbol + b`. Unset if the symbol has a higher power.
  std::optional<Polynomial> coefficientOf(Symbol symbol) const;
  /// Whether it is one product, whose coefficient `unit` divides.
  bool isMultipleOf(int64_t unit) const { return terms.size() == 1 && terms.begin()->second % unit == 0; }
  /// The whole number `q` for which this is `q * divisor`, if there is one.
  std::optional<int64_t> ratioTo(const Polynomial &divisor) const;

  /// The `a` and the `b` of `a * symbol + b`, where `b` lacks the symbol.
  std::pair<Polynomial, Polynomial> dividedBy(Symbol symbol) const;
  /// Unset unless it divides every coefficient.
  std::optional<Polynomial> dividedExactly(int64_t divisor) const;

  /// In order, with a repeat for each power.
  using Product = std::vector<Symbol>;
  const std::map<Product, int64_t> &coefficients() const { return terms; }

private:
  void add(const Product &product, int64_t coefficient);

  /// No coefficient is 0.
  std::map<Product, int64_t> terms;
};

} // namespace warplint
