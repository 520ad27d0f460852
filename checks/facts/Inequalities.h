// What follows from some polynomials being at least 0.
//
// Guarantees: what it shows holds for all integers. Each product of symbols is an unknown of its own, so it may fail to
// show what is so.
#pragma once

#include "checks/facts/Polynomial.h"

namespace warplint {

class Inequalities {
public:
  void addAtMost(const Polynomial &a, const Polynomial &b) { rows.push_back(b - a); }
  void addLess(const Polynomial &a, const Polynomial &b) { addAtMost(a + Polynomial::constant(1), b); }
  void addEqual(const Polynomial &a, const Polynomial &b) { rows.insert(rows.end(), {a - b, b - a}); }

  bool mayHold() const;
  bool showAtMost(const Polynomial &a, const Polynomial &b) const;

private:
  std::vector<Polynomial> rows;
};

} // namespace warplint
