#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/facts/ThreadPlace.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

#include <llvm/ADT/MapVector.h>

namespace warplint::steps {
namespace {

using namespace clang;

/// Whether the code runs to its end, and reaches the element only where it names it.
bool keepsToMentions(const Expr &element, const Stmt &code, Draft &draft) {
  const Effects effects = Effects::of(code, draft.forms);
  const Location own = draft.forms.locationOf(element);
  const std::vector<const Expr *> mentions = mentionsOf(element, code, draft.ast);
  llvm::SmallPtrSet<const Expr *, 4> accessed;
  for (const MemoryAccess &access : effects.accesses) {
    const std::optional<int64_t> distance = (access.offset - own.offset).constantValue();
    if (llvm::is_contained(mentions, access.site->IgnoreParens()))
      accessed.insert(access.site->IgnoreParens());
    else if (mayOverlap(access.buffer, own.buffer, draft.overlaps) &&
             (!startTogether(access.buffer, own.buffer, draft.overlaps) || !distance ||
              (*distance < sizeOf(element.getType(), draft.ast) && *distance > -access.bytes)))
      return false;
  }
  return accessed.size() == mentions.size() && !effects.synchronises && !jumpsOutOf(code).any() &&
         isInvariant(element, code, draft.overlaps, draft.forms);
}

/// The loop, or the outermost of those around it that leave the element alone too.
const Stmt &nestAround(const Expr &element, const ForStmt &loop, Draft &draft) {
  for (const Stmt *nest = &loop;;) {
    const Stmt *outer = draft.parentOf(draft.text.wholeOf(*nest));
    outer = isa<CompoundStmt>(outer) ? draft.parentOf(*outer) : outer;
    if (!isa_and_nonnull<ForStmt>(outer) || jumpsOutOf(*cast<ForStmt>(outer)->getBody()).any() ||
        !keepsToMentions(element, *outer, draft))
      return draft.text.wholeOf(*nest);
    nest = outer;
  }
}

/// The nest, with the statements beside it from the first to the last that names the element.
std::vector<const Stmt *> rangeAround(const Expr &element, const Stmt &nest, Draft &draft) {
  const Stmt &parent = *draft.parentOf(nest);
  const std::vector<const Stmt *> all = isa<CompoundStmt>(parent) ? statementsOf(parent) : std::vector{&nest};
  const auto own = llvm::find(all, &nest);
  const auto namesIt = [&](const Stmt *stmt) { return !mentionsOf(element, *stmt, draft.ast).empty(); };
  auto first = own, last = own;
  for (auto at = own; at != all.begin() && keepsToMentions(element, *at[-1], draft); --at)
    first = namesIt(at[-1]) ? at - 1 : first;
  for (auto at = own + 1; at != all.end() && keepsToMentions(element, **at, draft); ++at)
    last = namesIt(*at) ? at : last;
  return {first, last + 1};
}

/// The lines around some statements, by the first and the last of those.
struct Copies {
  Lines loads, stores;
};
using CopiesByRange = llvm::MapVector<std::pair<const Stmt *, const Stmt *>, Copies>;

void replaceWithVariable(Draft &draft, const Expr &element, const CountedLoop &loop, CopiesByRange &ranges) {
  draft.tolerate(BuildDependence::Numbers);
  require(!jumpsOutOf(*loop.loop->getBody()).leaves(), Refusal::LeavesLoop);
  require(isInvariant(element, *loop.loop, draft.overlaps, draft.forms) && !element.getType().isVolatileQualified() &&
              areAccumulatorsPrivate(loop, mentionsOf(element, *loop.loop->getBody(), draft.ast), draft.overlaps,
                                     draft.forms),
          Refusal::Overlap);
  const std::vector<const Stmt *> range = rangeAround(element, nestAround(element, *loop.loop, draft), draft);

  Writer &text = draft.text;
  const std::string name = text.name("sum"), place = text.spell(element),
                    declaration = text.spell(element.getType()) + " " + name;
  const auto *assignment = dyn_cast<BinaryOperator>(range.front());
  const bool isSetFirst =
      assignment && assignment->getOpcode() == BO_Assign &&
      mentionsOf(element, *assignment, draft.ast) == std::vector<const Expr *>{assignment->getLHS()};
  bool exists = false;
  for (const Stmt *stmt : range) {
    const Effects effects = Effects::of(*stmt, draft.forms);
    for (const Expr *mention : mentionsOf(element, *stmt, draft.ast)) {
      require(llvm::any_of(effects.accesses,
                           [&](const MemoryAccess &access) { return access.site->IgnoreParens() == mention; }) &&
                  draft.privatised.try_emplace(mention, name, range.front()).second,
              Refusal::Overlap);
      text.rewrite(*mention, isSetFirst && stmt == assignment ? declaration : name);
      exists |= alwaysRuns(*stmt, *mention);
    }
  }
  Copies &copies = ranges[{range.front(), range.back()}];
  if (!isSetFirst)
    copies.loads.push_back(declaration + " = " + place + ";");
  copies.stores.push_back(place + " = " + name + ";");
  draft.assume(Assumption::ElementIsOwn, spell(element, draft.ast));
  if (!exists)
    draft.assume(Assumption::ElementExists, spell(element, draft.ast));
  draft.assume(Assumption::BuffersApart);
}

} // namespace

void privatise(Draft &draft, llvm::ArrayRef<const Expr *> elements, const CountedLoop &loop,
               const std::string &storer) {
  CopiesByRange ranges;
  for (const Expr *element : elements)
    if (!draft.privatised.contains(element))
      replaceWithVariable(draft, *element, loop, ranges);
  const std::string test = "if (" + storer + ")";
  for (const auto &[range, copies] : ranges)
    draft.text.surround(*range.first, *range.second, copies.loads,
                        storer.empty()              ? copies.stores
                        : copies.stores.size() == 1 ? Lines{test + " " + copies.stores.front()}
                                                    : draft.text.habits.block(test, copies.stores));
}

/// The atomic adds to a variable in its place, from `first` to `last`.
static void sumInVariable(Draft &draft, const CallExpr &atomic, const Stmt &first, const Stmt &last) {
  Writer &text = draft.text;
  const QualType type = atomic.getType();
  const Expr &address = *atomic.getArg(0), &value = *atomic.getArg(1);
  const std::string name = text.name("sum"), typeName = text.spell(address.getType()->getPointeeType());
  // The atomic would have cut each term off, and not the sum.
  require(type->isFloatingType() || !value.IgnoreImpCasts()->getType()->isFloatingType(), Refusal::OtherForm);
  // Where nothing was added, the address may not exist.
  const std::string total = llvm::formatv("if ({0} != 0) atomicAdd({1}, {0});", name, text.spell(address));
  text.rewrite(atomic, name + " += " + text.spell(value));
  text.surround(first, last, {typeName + " " + name + " = 0;"}, {total});
  draft.assume(Assumption::BuffersApart);
}

void privatiseAtomic(Draft &draft, const CallExpr &atomic) {
  const Expr &address = *atomic.getArg(0);
  const Stmt *nest = nullptr;
  for (const Stmt *loop : loopsAround(atomic, draft)) {
    if (jumpsOutOf(*loop).any() || !isInvariant(address, *loop, draft.overlaps, draft.forms))
      break;
    nest = &draft.text.wholeOf(*loop);
  }
  require(nest != nullptr, Refusal::OtherForm);
  requireUnobserved(atomic, nest, draft);
  sumInVariable(draft, atomic, *nest, *nest);
  draft.plan.isProved = false;
}

void privatiseTotals(Draft &draft, llvm::ArrayRef<const CallExpr *> atomics, int64_t blocks) {
  bindToBlockLoop(draft, 0, blocks);
  const std::vector<const Stmt *> body = statementsOf(*draft.kernel.getBody());
  for (const CallExpr *atomic : atomics) {
    requireUnobserved(*atomic, {}, draft);
    const Location target = draft.forms.targetOf(*atomic->getArg(0));
    require(isOfParameters(*atomic->getArg(0), draft.forms) && target.buffer.root && !isShared(*target.buffer.root),
            Refusal::OtherForm);
    sumInVariable(draft, *atomic, *body.front(), *body.back());
  }
}

} // namespace warplint::steps
