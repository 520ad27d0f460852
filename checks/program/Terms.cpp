#include "checks/program/Terms.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

namespace warplint {
namespace {

template <typename ValueOf> int64_t compute(const Term &term, const Terms &terms, ValueOf valueOf) {
  const auto operand = [&](unsigned index) { return valueOf(term.operands[index]); };
  switch (term.kind) {
  case Term::Kind::Binary: return fold(term.op, operand(0), operand(1), term.type);
  case Term::Kind::Convert: return convert(operand(0), terms[term.operands[0]].resultType(), term.type);
  case Term::Kind::Select: return operand(operand(0) != 0 ? 1 : 2);
  default: return term.number;
  }
}

} // namespace

TermId Terms::add(Term term) {
  if (term.kind == Term::Kind::Select) {
    if (const std::optional<int64_t> condition = constantValue(term.operands[0]))
      return term.operands[*condition != 0 ? 1 : 2];
    if (const TermId a = term.operands[1], b = term.operands[2]; a == b || (constantValue(a) && terms[a] == terms[b]))
      return a;
  }
  if (!term.operands.empty() && llvm::all_of(term.operands, [&](TermId id) { return constantValue(id).has_value(); }))
    return constant(compute(term, *this, [&](TermId id) { return terms[id].number; }), term.resultType());
  terms.push_back(std::move(term));
  return terms.size() - 1;
}

TermId Terms::constant(int64_t number, ScalarType type) { return add({.type = type, .number = number}); }

TermId Terms::unknown(ScalarType type, std::optional<int64_t> byDefault) {
  return add({.kind = Term::Kind::Unknown,
              .type = type,
              .number = byDefault.value_or(0),
              .hasDefault = byDefault.has_value()});
}

TermId Terms::given(int64_t number, ScalarType type) {
  return add({.kind = Term::Kind::Unknown, .type = type, .number = number, .hasDefault = true, .isGiven = true});
}

TermId Terms::settled(int64_t number, ScalarType type) {
  return add({.kind = Term::Kind::Unknown, .type = type, .number = number, .hasDefault = true, .isSettled = true});
}

TermId Terms::pointer() { return add({.kind = Term::Kind::Pointer}); }

TermId Terms::binary(Op op, TermId a, TermId b, ScalarType type) {
  if (type == kBool && (op == Op::And || op == Op::Or))
    for (const auto [one, other] : {std::pair{a, b}, std::pair{b, a}})
      if (const std::optional<int64_t> known = constantValue(one))
        return (*known != 0) == (op == Op::And) ? other : one;
  if (op == Op::Rem && constantValue(b) == 1)
    return constant(0, type);
  return add({.kind = Term::Kind::Binary, .type = type, .op = op, .operands = {a, b}});
}

TermId Terms::converted(TermId term, ScalarType type) {
  return terms[term].resultType() == type ? term : add({.kind = Term::Kind::Convert, .type = type, .operands = {term}});
}

TermId Terms::select(TermId condition, TermId ifTrue, TermId ifFalse) {
  return add(
      {.kind = Term::Kind::Select, .type = terms[ifTrue].resultType(), .operands = {condition, ifTrue, ifFalse}});
}

TermId Terms::negated(TermId condition) {
  const Term term = terms[condition];
  if (term.kind == Term::Kind::Binary && (term.op == Op::Eq || term.op == Op::Ne))
    return binary(term.op == Op::Eq ? Op::Ne : Op::Eq, term.operands[0], term.operands[1], term.type);
  if (term.kind == Term::Kind::Binary && term.op == Op::Xor && term.type == kBool &&
      constantValue(term.operands[1]) == 1)
    return term.operands[0];
  return binary(Op::Xor, converted(condition, kBool), constant(1, kBool), kBool);
}

void Terms::identify(TermId a, TermId b) {
  if (a != b)
    terms[std::max(a, b)] = {
        .kind = Term::Kind::Convert, .type = terms[std::max(a, b)].type, .operands = {std::min(a, b)}};
}

Terms Terms::withDefaults(llvm::function_ref<bool(TermId)> isTaken) const {
  Terms fixed;
  for (const Term &term : terms) {
    const size_t known = fixed.size();
    const TermId id = term.hasDefault && isTaken(known) ? fixed.constant(term.number, term.type) : fixed.add(term);
    // A selection that is decided has become one of its arms.
    if (fixed.size() == known)
      fixed.add({.kind = Term::Kind::Convert, .type = term.resultType(), .operands = {id}});
  }
  return fixed;
}

std::optional<int64_t> Terms::constantValue(TermId id) const {
  return terms[id].kind == Term::Kind::Constant ? std::optional(terms[id].number) : std::nullopt;
}

std::optional<TermId> Terms::bareUnknown(TermId id) const {
  while (terms[id].kind == Term::Kind::Convert)
    id = terms[id].operands[0];
  return terms[id].kind == Term::Kind::Unknown ? std::optional(id) : std::nullopt;
}

llvm::SmallBitVector Terms::partsOf(llvm::ArrayRef<TermId> roots) const {
  llvm::SmallBitVector parts(terms.size());
  llvm::SmallVector<TermId> pending(roots);
  while (!pending.empty())
    if (const TermId id = pending.pop_back_val(); !parts.test(id)) {
      parts.set(id);
      llvm::append_range(pending, terms[id].operands);
    }
  return parts;
}

std::vector<TermId> Terms::usersOf(TermId id, const llvm::SmallBitVector &among) const {
  std::vector<TermId> users;
  llvm::SmallBitVector reached(terms.size());
  reached.set(id);
  for (const TermId user : among.set_bits())
    if (llvm::any_of(terms[user].operands, [&](TermId operand) { return reached.test(operand); })) {
      reached.set(user);
      users.push_back(user);
    }
  return users;
}

void Terms::update(llvm::MutableArrayRef<int64_t> values, TermId unknown, int64_t value,
                   llvm::ArrayRef<TermId> users) const {
  llvm::BitVector changed(terms.size());
  changed[unknown] = std::exchange(values[unknown], value) != value;
  for (const TermId id : users)
    if (llvm::any_of(terms[id].operands, [&](TermId operand) { return changed.test(operand); })) {
      const int64_t fresh = compute(terms[id], *this, [&](TermId operand) { return values[operand]; });
      changed[id] = std::exchange(values[id], fresh) != fresh;
    }
}

std::vector<int64_t> Terms::sweep(TermId root, llvm::ArrayRef<int64_t> values, TermId unknown,
                                  llvm::ArrayRef<int64_t> candidates, llvm::ArrayRef<TermId> users) const {
  using Column = std::vector<int64_t>;
  // Only of the terms that some candidate changes.
  llvm::DenseMap<TermId, Column> changed{{unknown, candidates.vec()}};
  const auto columnOf = [&](TermId id, Column &room) -> const Column & {
    if (const auto found = changed.find(id); found != changed.end())
      return found->second;
    room.assign(candidates.size(), values[id]);
    return room;
  };
  std::array<Column, 3> rooms;
  for (const TermId id : users) {
    const Term &term = terms[id];
    if (llvm::none_of(term.operands, [&](TermId operand) { return changed.contains(operand); }))
      continue;
    const auto operand = [&](unsigned index) { return columnOf(term.operands[index], rooms[index]).data(); };
    Column results(candidates.size());
    const int64_t *first = operand(0);
    if (term.kind == Term::Kind::Binary)
      foldEach(term.op, first, operand(1), term.type, results);
    else if (term.kind == Term::Kind::Convert)
      for (const auto [at, result] : llvm::enumerate(results))
        result = convert(first[at], terms[term.operands[0]].resultType(), term.type);
    else
      for (const int64_t *ifTrue = operand(1), *ifFalse = operand(2);
           const auto [at, result] : llvm::enumerate(results))
        result = first[at] != 0 ? ifTrue[at] : ifFalse[at];
    if (!llvm::all_of(results, [&](int64_t result) { return result == values[id]; }))
      changed[id] = std::move(results);
  }
  return columnOf(root, rooms[0]);
}

void Terms::evaluate(llvm::MutableArrayRef<int64_t> values) const {
  for (const auto [id, term] : llvm::enumerate(terms))
    if (!term.isOpen())
      values[id] = compute(term, *this, [&](TermId operand) { return values[operand]; });
}

uint64_t Terms::hash() const {
  std::vector<int64_t> numbers;
  for (const auto &[kind, type, op, number, operands, hasDefault, isGiven, isSettled] : terms) {
    llvm::append_values(numbers, static_cast<int64_t>(kind), type.bits, type.isSigned, type.isFloat,
                        static_cast<int64_t>(op), number, hasDefault, isGiven, isSettled);
    llvm::append_range(numbers, operands);
  }
  return llvm::xxh3_64bits(
      llvm::StringRef(reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(int64_t)));
}

TermId Terms::import(const Terms &from, TermId id, llvm::DenseMap<TermId, TermId> &copies) {
  if (const auto found = copies.find(id); found != copies.end())
    return found->second;
  Term term = from[id];
  for (TermId &operand : term.operands)
    operand = import(from, operand, copies);
  const TermId copy = add(std::move(term));
  copies[id] = copy;
  return copy;
}

} // namespace warplint
