#include "driver/openmp/Atomic.h"

using namespace clang;

namespace warplint {
namespace {

struct Update {
  Tokens target, operand;
  /// What receives the old or the new value.
  Tokens capture;
};

/// The simple statements, with no braces, `else` or conditions.
std::vector<Tokens> partsOf(Tokens rest) {
  std::vector<Tokens> parts;
  while (!rest.empty())
    if (rest.front().is(tok::kw_if)) {
      rest = rest.drop_front(1 + lengthOfGroup(rest.drop_front()).value_or(0));
    } else if (rest.front().isOneOf(tok::l_brace, tok::r_brace, tok::semi, tok::kw_else)) {
      rest = rest.drop_front();
    } else {
      parts.push_back(rest.take_front(findOuter(rest, {tok::semi})));
      rest = rest.drop_front(parts.back().size());
    }
  return parts;
}

/// `x += e`, `x++` or `++x`, with or without `v =` ahead of it.
std::optional<Update> readOperator(Tokens part) {
  const size_t change =
      findOuter(part, {tok::plusequal, tok::minusequal, tok::starequal, tok::slashequal, tok::ampequal, tok::pipeequal,
                       tok::caretequal, tok::lesslessequal, tok::greatergreaterequal, tok::plusplus, tok::minusminus});
  if (change == part.size())
    return std::nullopt;
  const size_t equal = findOuter(part, {tok::equal}), start = equal < change ? equal + 1 : 0;
  const Tokens before = part.slice(start, change - start), after = part.drop_front(change + 1);
  return Update{before.empty() ? after : before, before.empty() ? Tokens() : after,
                part.take_front(start == 0 ? 0 : equal)};
}

std::optional<Update> readUpdate(Tokens statement, const Preprocessor &preprocessor) {
  std::optional<Update> update;
  std::vector<llvm::SmallVector<Tokens, 3>> assignments;
  for (const Tokens part : partsOf(statement))
    if (const std::optional<Update> own = readOperator(part))
      update = own;
    else if (auto sides = splitOuter(part, tok::equal); sides.size() > 1)
      assignments.push_back(std::move(sides));
  // Of `v = x` and `x = ...`, the target is what the other one reads.
  for (const auto &own : assignments)
    if (const Tokens target = own[own.size() - 2];
        !update && (assignments.size() == 1 || llvm::any_of(assignments, [&](const auto &other) {
                      return areSame(other.back(), target, preprocessor);
                    })))
      update = Update{target, {}, own.size() > 2 ? own.front() : Tokens()};
  for (const auto &other : assignments)
    if (update && areSame(other.back(), update->target, preprocessor))
      update->capture = other.front();
  return update && !update->target.empty() ? update : std::nullopt;
}

} // namespace

void writeAtomic(const Directive &directive, Tokens statement, const Preprocessor &preprocessor, TokenWriter &out) {
  const bool isUpdate = !directive.has("read") && (!directive.has("write") || directive.has("capture"));
  const std::optional<Update> update = isUpdate ? readUpdate(statement, preprocessor) : std::nullopt;
  if (!update) {
    out << statement;
    return;
  }
  out.place = update->target.front().getLocation();
  if (!update->capture.empty())
    out << update->capture << "=";
  out << "::__warplint::atomicAdd(&(" << update->target << "), (";
  out.place = statement.back().getLocation();
  (update->operand.empty() ? out << "1" : out << update->operand) << "));";
}

} // namespace warplint
