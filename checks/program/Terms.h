// Host values as formulas over the unknowns that the source leaves open.
#pragma once

#include "checks/warp/value/Number.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallBitVector.h>

#include <optional>
#include <string>
#include <vector>

namespace warplint {

using TermId = unsigned;

struct Term {
  /// A `Pointer` is an unknown that is taken to be aligned as an allocation is.
  enum class Kind : uint8_t { Constant, Unknown, Pointer, Binary, Convert, Select };

  Kind kind = Kind::Constant;
  /// Of the operands for `Binary`, otherwise of the result.
  ScalarType type;
  Op op = Op::Add;
  int64_t number = 0;
  llvm::SmallVector<TermId, 3> operands;
  /// Of an unknown: whether `number` is what the program takes when its user says nothing.
  bool hasDefault = false;
  /// Whether it is also what the project's own script runs the program with.
  bool isGiven = false;
  /// Whether only what is out of view could make it another: a second file, or another make of GPU.
  bool isSettled = false;

  bool isOpen() const { return kind == Kind::Unknown || kind == Kind::Pointer; }
  ScalarType resultType() const { return kind == Kind::Binary && isComparison(op) ? kBool : type; }
  bool operator==(const Term &) const = default;
};

/// A pool of terms in which operands come before their users. Constants fold as terms are made.
class Terms {
public:
  TermId constant(int64_t number, ScalarType type = kLong);
  TermId unknown(ScalarType type, std::optional<int64_t> byDefault = std::nullopt);
  /// An unknown that the project's script gives this value.
  TermId given(int64_t number, ScalarType type);
  /// An unknown that the model may take as this number, and an edit may not.
  TermId settled(int64_t number, ScalarType type);
  TermId pointer();
  TermId binary(Op op, TermId a, TermId b, ScalarType type);
  TermId converted(TermId term, ScalarType type);
  TermId select(TermId condition, TermId ifTrue, TermId ifFalse);
  TermId negated(TermId condition);
  TermId add(Term term);

  /// Makes the later of two unknowns a name for the earlier.
  void identify(TermId a, TermId b);
  /// The same terms, under the same ids, where some unknowns with a default have that as a constant.
  Terms withDefaults(llvm::function_ref<bool(TermId)> isTaken) const;

  const Term &operator[](TermId id) const { return terms[id]; }
  llvm::ArrayRef<Term> all() const { return terms; }
  size_t size() const { return terms.size(); }

  std::optional<int64_t> constantValue(TermId id) const;
  /// The unknown that `id` is, but for conversions.
  std::optional<TermId> bareUnknown(TermId id) const;
  /// The terms that `roots` are made of, themselves included.
  llvm::SmallBitVector partsOf(llvm::ArrayRef<TermId> roots) const;
  /// Those of `among` that are made with `id`, operands first.
  std::vector<TermId> usersOf(TermId id, const llvm::SmallBitVector &among) const;

  /// Completes `values`, which holds a number for each unknown at its id.
  void evaluate(llvm::MutableArrayRef<int64_t> values) const;
  /// Gives an unknown another value, and works out those of its `users` again that this reaches.
  void update(llvm::MutableArrayRef<int64_t> values, TermId unknown, int64_t value, llvm::ArrayRef<TermId> users) const;
  /// The values of `root` where an unknown has each of `candidates`. `users` are those of its users that `root` needs.
  std::vector<int64_t> sweep(TermId root, llvm::ArrayRef<int64_t> values, TermId unknown,
                             llvm::ArrayRef<int64_t> candidates, llvm::ArrayRef<TermId> users) const;

  /// Copies a term of another pool. `copies` remembers what is copied, and may be seeded to substitute terms.
  TermId import(const Terms &from, TermId id, llvm::DenseMap<TermId, TermId> &copies);

  /// Equal pools have the same one, in every run.
  uint64_t hash() const;
  bool operator==(const Terms &) const = default;

private:
  std::vector<Term> terms;
};

} // namespace warplint
