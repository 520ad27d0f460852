#include "checks/facts/Polynomial.h"

#include "checks/warp/value/Number.h"

#include <llvm/ADT/STLExtras.h>

namespace warplint {

void Polynomial::add(const Product &product, int64_t coefficient) {
  int64_t &sum = terms[product];
  sum = fold(Op::Add, sum, coefficient, kLong);
  if (sum == 0)
    terms.erase(product);
}

Polynomial Polynomial::constant(int64_t number) {
  Polynomial result;
  result.add({}, number);
  return result;
}

Polynomial Polynomial::symbol(Symbol symbol) {
  Polynomial result;
  result.add({symbol}, 1);
  return result;
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &[product, coefficient] : other.terms)
    sum.add(product, coefficient);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial result;
  for (const auto &[left, a] : terms)
    for (const auto &[right, b] : other.terms) {
      Product product;
      std::ranges::merge(left, right, std::back_inserter(product));
      result.add(product, fold(Op::Mul, a, b, kLong));
    }
  return result;
}

std::optional<int64_t> Polynomial::constantValue() const {
  if (terms.empty())
    return 0;
  return terms.size() == 1 && terms.begin()->first.empty() ? std::optional(terms.begin()->second) : std::nullopt;
}

bool Polynomial::anySymbol(llvm::function_ref<bool(Symbol)> holds) const {
  return llvm::any_of(terms, [&](const auto &term) { return llvm::any_of(term.first, holds); });
}

bool Polynomial::mentions(Symbol symbol) const {
  return anySymbol([&](Symbol own) { return own == symbol; });
}

Polynomial Polynomial::substitute(Symbol symbol, const Polynomial &value) const {
  Polynomial result;
  for (const auto &[product, coefficient] : terms) {
    Polynomial term = constant(coefficient);
    for (const Symbol factor : product)
      term = term * (factor == symbol ? value : Polynomial::symbol(factor));
    result = result + term;
  }
  return result;
}

std::optional<Polynomial> Polynomial::coefficientOf(Symbol symbol) const {
  if (llvm::any_of(terms, [&](const auto &term) { return llvm::count(term.first, symbol) > 1; }))
    return std::nullopt;
  return substitute(symbol, constant(1)) - substitute(symbol, {});
}

std::optional<int64_t> Polynomial::ratioTo(const Polynomial &divisor) const {
  if (terms.empty() || divisor.terms.empty())
    return terms.empty() ? std::optional<int64_t>(0) : std::nullopt;
  const int64_t ratio = fold(Op::Div, terms.begin()->second, divisor.terms.begin()->second, kLong);
  return divisor * ratio == *this ? std::optional(ratio) : std::nullopt;
}

std::pair<Polynomial, Polynomial> Polynomial::dividedBy(Symbol symbol) const {
  Polynomial quotient, rest;
  for (const auto &[product, coefficient] : terms) {
    Product others = product;
    if (const auto factor = llvm::find(others, symbol); factor != others.end())
      others.erase(factor);
    (others == product ? rest : quotient).add(others, coefficient);
  }
  return {quotient, rest};
}

std::optional<Polynomial> Polynomial::dividedExactly(int64_t divisor) const {
  Polynomial quotient;
  for (const auto &[product, coefficient] : terms)
    quotient.add(product, coefficient / divisor);
  return quotient * divisor == *this ? std::optional(quotient) : std::nullopt;
}

} // namespace warplint
