#include "checks/facts/Dependences.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Inequalities.h"

using namespace clang;

namespace warplint {
namespace {

using Kind = MemoryAccess::Kind;

/// A counter's part in an offset: it adds `weight` times something from 0 up to `extent`.
struct Digit {
  Polynomial weight, extent;
};

/// Whether the digits can be put in an order in which each one's weight is at least what those before it span.
bool areDistinct(std::vector<Digit> digits, const Polynomial &span, bool spansOneElement) {
  for (size_t next = 0; next < digits.size(); ++next) {
    // A stride that comes at run time is a whole number of elements, and so no less than one.
    const Polynomial &weight = digits[next].weight;
    const int64_t ratio = weight.ratioTo(span).value_or(0);
    const bool isWider = weight.constantValue() && span.constantValue()
                             ? std::abs(*weight.constantValue()) >= std::abs(*span.constantValue())
                             : ratio != 0 || (spansOneElement && weight.isMultipleOf(*span.constantValue()));
    std::vector<Digit> rest = digits;
    rest.erase(rest.begin() + static_cast<ptrdiff_t>(next));
    if (isWider && areDistinct(std::move(rest), weight * digits[next].extent, false))
      return true;
  }
  return digits.empty();
}

/// Takes out the digits that are known and count up. Gives the most that they add.
int64_t foldConstants(std::vector<Digit> &digits) {
  int64_t most = 0;
  std::erase_if(digits, [&](const Digit &digit) {
    const int64_t weight = digit.weight.constantValue().value_or(0), extent = digit.extent.constantValue().value_or(0);
    most += weight > 0 && extent > 0 ? weight * (extent - 1) : 0;
    return weight > 0 && extent > 0;
  });
  return most;
}

class DependenceTest {
public:
  DependenceTest(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms)
      : effects(Effects::of(*loop.loop->getBody(), forms)), loop(loop), overlaps(overlaps), forms(forms),
        counter(forms.symbolOf(*loop.counter)) {
    llvm::append_range(effects.accesses, Effects::of(*loop.bound, forms).accesses);
    forEachStmt(loop.loop->getBody(), [&](const Stmt &stmt) {
      if (const std::optional<CountedLoop> own =
              isa<ForStmt>(stmt) ? CountedLoop::read(cast<ForStmt>(stmt), forms) : std::nullopt)
        inner.push_back(*own);
    });
  }

  bool mayMeet(const MemoryAccess &a, const MemoryAccess &b) const {
    return (a.kind != Kind::Read || b.kind != Kind::Read) && mayOverlap(a.buffer, b.buffer, overlaps);
  }

  /// Whether no two iterations meet at these accesses.
  bool keepToTheirIteration(const MemoryAccess &a, const MemoryAccess &b) {
    if (a.kind == Kind::Update && b.kind == Kind::Update && a.operation == b.operation)
      return true;
    std::vector<Digit> digits, others;
    const std::optional<Polynomial> first = withoutInnerLoops(a, digits), second = withoutInnerLoops(b, others);
    const std::optional<int64_t> distance = first && second ? (*second - *first).constantValue() : std::nullopt;
    const auto isAlike = [](const Digit &x, const Digit &y) { return x.weight == y.weight && x.extent == y.extent; };
    // A short loop in one arm may cover what a vector does in the other.
    const bool isFolded = !llvm::equal(digits, others, isAlike);
    const int64_t bytes = a.bytes + (isFolded ? foldConstants(digits) : 0),
                  otherBytes = b.bytes + (isFolded ? foldConstants(others) : 0);
    if (!distance || !startTogether(a.buffer, b.buffer, overlaps) || !llvm::equal(digits, others, isAlike))
      return false;
    const std::optional<Polynomial> weight = first->coefficientOf(counter);
    if (!weight || *weight == Polynomial() || !isInvariant(first->substitute(counter, {})) || !isInvariant(*weight))
      return false;
    const int64_t span = std::max(bytes, *distance + otherBytes) - std::min<int64_t>(*distance, 0);
    // With nothing above it, the counter's own extent plays no part, and its step may.
    digits.push_back({*weight, loop.extent(forms)});
    const bool isElement = *distance == 0 && a.bytes == b.bytes && !isFolded;
    if (isInvariant(digits.back().extent) && areDistinct(digits, Polynomial::constant(span), isElement))
      return true;
    digits.back() = {*weight * loop.stepForm(forms), forms.unknown()};
    return areDistinct(digits, Polynomial::constant(span), isElement);
  }

  /// Whether `other` never reaches the accumulator's element: it is a constant way off, or starts past it and moves
  /// away.
  bool staysClear(const MemoryAccess &sum, const MemoryAccess &other) {
    const Polynomial distance = other.offset - sum.offset;
    const std::optional<Polynomial> weight = distance.coefficientOf(counter);
    if (!weight || !weight->constantValue() || !startTogether(sum.buffer, other.buffer, overlaps))
      return false;
    const std::optional<int64_t> first = distance.substitute(counter, forms.numberOf(*loop.start)).constantValue();
    return first && ((*first >= sum.bytes && weight->constantValue() >= 0) ||
                     (*first <= -other.bytes && weight->constantValue() <= 0));
  }

  /// Whether the loops' bounds keep an earlier iteration's `a` from a later one's `b`.
  bool areKeptApart(const MemoryAccess &a, const MemoryAccess &b) {
    if (a.bytes != b.bytes || !startTogether(a.buffer, b.buffer, overlaps))
      return false;
    Inequalities known;
    const std::optional<Iteration> first = iterationOf(a, known), second = iterationOf(b, known);
    if (!first || !second)
      return false;
    known.addLess(first->counter, second->counter);
    Inequalities flat = known;
    flat.addEqual(first->element, second->element);
    return !flat.mayHold() || first->element.anySymbol([&](Symbol width) {
      const auto x = rowAndColumn(first->element, width, known), y = rowAndColumn(second->element, width, known);
      if (!x || !y || !isInvariant(Polynomial::symbol(width)))
        return false;
      Inequalities meeting = known;
      meeting.addEqual(x->first, y->first);
      meeting.addEqual(x->second, y->second);
      return !meeting.mayHold();
    });
  }

  /// Whether it changes from one iteration to the next with something that is loaded, or not followed.
  bool isPlacedByData(const MemoryAccess &access) const {
    return access.buffer.root && access.offset.anySymbol([&](Symbol symbol) {
      const Forms::Meaning &meaning = forms.meaningOf(symbol);
      return !isInvariant(Polynomial::symbol(symbol)) &&
             (meaning.isUnknown || !meaning.loads.empty() || llvm::any_of(meaning.variables, [&](const VarDecl *own) {
                const Expr *definition = own->hasInit() ? own->getInit() : forms.mutationsOf(*own).definitionOf(*own);
                return definition && declares(*loop.loop->getBody(), *own) &&
                       !Effects::of(*definition, forms).accesses.empty();
              }));
    });
  }

  bool isInvariant(const Polynomial &form) const {
    return !form.anySymbol([&](Symbol symbol) {
      const Forms::Meaning &meaning = forms.meaningOf(symbol);
      const auto isStored = [&](const Buffer &buffer) { return effects.mayStoreTo(buffer, overlaps); };
      return meaning.isUnknown || llvm::any_of(meaning.loads, isStored) ||
             llvm::any_of(meaning.variables, [&](const VarDecl *variable) {
               return variable == loop.counter || effects.changed.contains(variable) ||
                      declares(*loop.loop->getBody(), *variable);
             });
    });
  }

  Effects effects;

private:
  struct Iteration {
    Polynomial element, counter;
  };

  /// The access with new symbols for the counters around it, whose bounds go to `known`.
  std::optional<Iteration> iterationOf(const MemoryAccess &access, Inequalities &known) {
    std::vector<std::pair<Symbol, Polynomial>> renamed;
    bool isFollowed = true;
    const auto rename = [&](Polynomial form) {
      for (const auto &[symbol, fresh] : renamed)
        form = form.substitute(symbol, fresh);
      isFollowed &= !form.anySymbol([&](Symbol symbol) {
        const Polynomial alone = Polynomial::symbol(symbol);
        return !llvm::is_contained(llvm::make_second_range(renamed), alone) && !isInvariant(alone);
      });
      return form;
    };
    for (const CountedLoop &own : llvm::concat<const CountedLoop>(llvm::ArrayRef(loop), inner))
      if (holds(own.loop->getBody(), *access.site)) {
        const Polynomial start = rename(forms.numberOf(*own.start)), extent = rename(own.extent(forms)),
                         fresh = forms.unknown();
        known.addAtMost(start, fresh);
        known.addLess(fresh, start + extent);
        renamed.emplace_back(forms.symbolOf(*own.counter), fresh);
      }
    const std::optional<Polynomial> element = rename(access.offset).dividedExactly(access.bytes);
    return isFollowed && element && !renamed.empty() ? std::optional(Iteration{*element, renamed.front().second})
                                                     : std::nullopt;
  }

  /// Unset unless the column is shown to lie within `width`.
  static std::optional<std::pair<Polynomial, Polynomial>> rowAndColumn(const Polynomial &element, Symbol width,
                                                                       const Inequalities &known) {
    const auto [rows, rest] = element.dividedBy(width);
    const Polynomial length = Polynomial::symbol(width);
    // A column that counts from the row's end has the width in it.
    for (const int64_t borrowed : {0, 1})
      if (const Polynomial column = rest + length * borrowed;
          known.showAtMost({}, column) && known.showAtMost(column + Polynomial::constant(1), length))
        return std::pair(rows - Polynomial::constant(borrowed), column);
    return std::nullopt;
  }

  /// The offset at the start of each loop around the access, whose counters become digits.
  std::optional<Polynomial> withoutInnerLoops(const MemoryAccess &access, std::vector<Digit> &digits) {
    constexpr size_t kMostDigits = 5;
    Polynomial offset = access.offset;
    for (const CountedLoop &own : llvm::reverse(inner)) {
      const Symbol symbol = forms.symbolOf(*own.counter);
      if (!offset.mentions(symbol) || !holds(own.loop->getBody(), *access.site))
        continue;
      const std::optional<Polynomial> weight = offset.coefficientOf(symbol);
      if (!weight || !isInvariant(*weight) || !isInvariant(own.extent(forms)) || digits.size() == kMostDigits)
        return std::nullopt;
      digits.push_back({*weight, own.extent(forms)});
      offset = offset.substitute(symbol, forms.numberOf(*own.start));
    }
    return offset;
  }

  const CountedLoop &loop;
  const llvm::ArrayRef<Overlap> overlaps;
  Forms &forms;
  const Symbol counter;
  std::vector<CountedLoop> inner;
};

} // namespace

bool areAccumulatorsPrivate(const CountedLoop &loop, llvm::ArrayRef<const Expr *> accumulators,
                            llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  DependenceTest test(loop, overlaps, forms);
  for (const MemoryAccess &sum : test.effects.accesses)
    for (const MemoryAccess &other : llvm::is_contained(accumulators, sum.site) ? llvm::ArrayRef(test.effects.accesses)
                                                                                : llvm::ArrayRef<MemoryAccess>()) {
      const bool isSameSum =
          llvm::is_contained(accumulators, other.site) &&
          compactText(other.site->getSourceRange(), forms.ast) == compactText(sum.site->getSourceRange(), forms.ast);
      if (!isSameSum && test.mayMeet(sum, other) && !test.staysClear(sum, other))
        return false;
    }
  return !test.effects.isOpaque && !test.effects.synchronises;
}

Carried carriedInMemory(const CountedLoop &loop, llvm::ArrayRef<const Expr *> accumulators,
                        llvm::ArrayRef<Overlap> overlaps, Forms &forms, llvm::ArrayRef<const Expr *> exempt) {
  DependenceTest test(loop, overlaps, forms);
  if (!areAccumulatorsPrivate(loop, accumulators, overlaps, forms))
    return Carried::Something;
  std::vector<MemoryAccess> accesses = test.effects.accesses;
  std::erase_if(accesses, [&](const MemoryAccess &access) {
    return llvm::is_contained(accumulators, access.site) || llvm::is_contained(exempt, access.site);
  });
  Carried most = Carried::Nothing;
  for (const auto [index, a] : llvm::enumerate(accesses))
    for (const MemoryAccess &b : llvm::drop_begin(accesses, index)) {
      if (!test.mayMeet(a, b) || test.keepToTheirIteration(a, b))
        continue;
      if (test.isPlacedByData(a) || test.isPlacedByData(b) || (!a.operation.empty() && !b.operation.empty()))
        most = Carried::AsDataDecides;
      else if (!test.areKeptApart(a, b) || !test.areKeptApart(b, a))
        return Carried::Something;
    }
  return most;
}

} // namespace warplint
