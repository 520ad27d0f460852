#include "checks/transform/Extents.h"

#include "checks/warp/value/Number.h"

namespace warplint {

Size Size::operator*(const Size &factor) const {
  const int64_t product = fold(Op::Mul, value, factor.value, kLong);
  if (code == "1" || factor.code == "1")
    return code == "1" ? factor : *this;
  return isLiteral && factor.isLiteral
             ? Size(product)
             : Size(within(Binding::Product) + " * " + factor.within(Binding::Word), product, Binding::Product);
}

Size Size::operator/(const Size &divisor) const {
  const int64_t quotient = fold(Op::Div, value, divisor.value, kLong);
  if (divisor.code == "1")
    return *this;
  return isLiteral && divisor.isLiteral
             ? Size(quotient)
             : Size(within(Binding::Product) + " / " + divisor.within(Binding::Word), quotient, Binding::Product);
}

Size Size::operator+(const Size &term) const {
  const int64_t sum = fold(Op::Add, value, term.value, kLong);
  if (term.code == "0")
    return *this;
  return isLiteral && term.isLiteral
             ? Size(sum)
             : Size(within(Binding::Sum) + " + " + term.within(Binding::Sum), sum, Binding::Sum);
}

Size Size::dividedRoundingUp(const Size &divisor) const {
  const Size less = divisor.isLiteral ? Size(divisor.value - 1)
                                      : Size(divisor.within(Binding::Sum) + " - 1", divisor.value - 1, Binding::Sum);
  return (*this + less) / divisor;
}

Size Size::ifMultipleOf(const Size &factor, const Size &then, const Size &otherwise) const {
  const Size &chosen = fold(Op::Rem, value, factor.value, kLong) == 0 ? then : otherwise;
  return isLiteral ? chosen
                   : Size(within(Binding::Product) + " % " + factor.within(Binding::Word) + " == 0 ? " +
                              then.within(Binding::Sum) + " : " + otherwise.within(Binding::Sum),
                          chosen.value, Binding::Loose);
}

} // namespace warplint
