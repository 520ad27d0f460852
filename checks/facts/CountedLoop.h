// A loop of the form `for (i = start; i < bound; i += step)`.
#pragma once

#include "checks/facts/Forms.h"

namespace warplint {

struct CountedLoop {
  /// Unset if it is of another form, or its body changes the counter.
  static std::optional<CountedLoop> read(const clang::ForStmt &loop, Forms &forms);

  Polynomial stepForm(Forms &forms) const { return step ? forms.numberOf(*step) : Polynomial::constant(1); }
  /// How many values lie from the start up to the bound.
  Polynomial extent(Forms &forms) const;

  const clang::ForStmt *loop;
  const clang::VarDecl *counter;
  /// `step` is null for `++`.
  const clang::Expr *start, *bound, *step;
  bool isInclusive;
};

} // namespace warplint
