#include "checks/program/LeastValues.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace warplint {
namespace {

class Bounds {
public:
  explicit Bounds(const Terms &terms) : least(terms.size()), terms(terms) {}

  void assume(TermId condition, bool holds) {
    const Term &test = terms[condition];
    if (test.kind != Term::Kind::Binary || test.type.isFloat || !assumed.insert(condition).second)
      return;
    const TermId left = test.operands[0], right = test.operands[1];
    if (test.type == kBool && test.op == (holds ? Op::And : Op::Or)) {
      assume(left, holds);
      assume(right, holds);
    } else if (test.type == kBool && test.op == Op::Xor && terms.constantValue(right) == 1) {
      assume(left, !holds);
    } else if (test.op == (holds ? Op::Ge : Op::Lt) || test.op == (holds ? Op::Gt : Op::Le)) {
      raise(left, right);
    } else if (test.op == (holds ? Op::Le : Op::Gt) || test.op == (holds ? Op::Lt : Op::Ge)) {
      raise(right, left);
    } else if (const Term &rest = terms[left]; test.op == (holds ? Op::Eq : Op::Ne) &&
                                               terms.constantValue(right) == 0 && rest.kind == Term::Kind::Binary &&
                                               rest.op == Op::Rem) {
      raise(rest.operands[0], rest.operands[1]);
    }
  }

  double fromOperands(const Term &term) const {
    const auto of = [&](unsigned index) { return least[term.operands[index]]; };
    const auto isNegative = [&](TermId operand) { return terms.constantValue(operand).value_or(0) < 0; };
    if (term.type.isFloat || llvm::any_of(term.operands, isNegative))
      return 0;
    switch (term.kind) {
    case Term::Kind::Constant: return static_cast<double>(std::max<int64_t>(term.number, 0));
    case Term::Kind::Unknown: return term.type == kBool ? 0 : 1;
    case Term::Kind::Convert: return term.type == kBool ? 0 : of(0);
    case Term::Kind::Select: return std::min(of(1), of(2));
    case Term::Kind::Pointer: return 0;
    case Term::Kind::Binary: break;
    }
    switch (term.op) {
    case Op::Add: return of(0) + of(1);
    case Op::Mul: return of(0) * of(1);
    case Op::Min: return std::min(of(0), of(1));
    case Op::Max: return std::max(of(0), of(1));
    case Op::Sub: return terms.constantValue(term.operands[1]) ? std::max(of(0) - of(1), 0.0) : 0;
    case Op::Div: return terms.constantValue(term.operands[1]) > 0 ? std::floor(of(0) / of(1)) : 0;
    default: return 0;
    }
  }

  std::vector<double> least;

private:
  void raise(TermId size, TermId bound) {
    while (terms[size].kind == Term::Kind::Convert)
      size = terms[size].operands[0];
    least[size] = std::max(least[size], static_cast<double>(terms.constantValue(bound).value_or(0)));
  }

  const Terms &terms;
  llvm::DenseSet<TermId> assumed;
};

} // namespace

std::vector<double> leastValuesOf(const Terms &terms, llvm::ArrayRef<TermId> conditions) {
  Bounds bounds(terms);
  for (const TermId condition : conditions)
    bounds.assume(condition, true);
  for (const auto [id, term] : llvm::enumerate(terms.all()))
    bounds.least[id] = std::max(bounds.least[id], bounds.fromOperands(term));
  return bounds.least;
}

} // namespace warplint
