// The lanes that shared a loop join their reductions.
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Steps.h"

#include <llvm/ADT/MapVector.h>

namespace warplint::steps {
namespace {

using namespace clang;

size_t mentionsIn(const Stmt &code, const Reduction &reduction, const Draft &draft) {
  return reduction.variable ? usesIn(&code, *reduction.variable)
                            : mentionsOf(reduction.accumulator(), code, draft.ast).size();
}

/// The outermost loop around the split one that has no other use for the reduction.
const Stmt &nestOf(const ParallelLoop &loop, const Reduction &reduction, Draft &draft) {
  const Stmt *nest = loop.loop;
  // Of equal values, that of the earlier run of the loop must win.
  if (reduction.position ||
      (reduction.variable && draft.forms.mutationsOf(*reduction.variable).escaped.contains(reduction.variable)))
    return *nest;
  const Stmt *first = reduction.variable ? nullptr : draft.privatised.at(&reduction.accumulator()).first;
  for (const Stmt *outer = nest; (outer = draft.parentOf(*outer)) && !isa<Expr>(outer);) {
    const bool declaresIt = reduction.variable ? declares(*outer, *reduction.variable)
                                               : holds(outer, *first) && &draft.text.wholeOf(*outer) != first;
    if (declaresIt || mentionsIn(*outer, reduction, draft) != mentionsIn(*loop.loop, reduction, draft) ||
        (reduction.variable && Effects::of(*outer, draft.forms).indirect.contains(reduction.variable)))
      break;
    nest = isLoop(*outer) && !jumpsOutOf(*outer).any() ? outer : nest;
  }
  return *nest;
}

bool isLiteralZero(const Expr *value, const ASTContext &ast) {
  return value && isa<IntegerLiteral, FloatingLiteral>(value->IgnoreParenCasts()) && value->getBeginLoc().isFileID() &&
         constantOf(*value, ast) == 0;
}

/// Whether it is 0 each time that the nest starts.
bool startsAtZero(const Reduction &reduction, const Stmt &nest, Draft &draft) {
  const Stmt &whole = draft.text.wholeOf(nest), &parent = *draft.parentOf(whole);
  bool isZero = false;
  for (const Stmt *earlier : statementsOf(parent)) {
    if (earlier == &whole || !isa<CompoundStmt>(parent))
      break;
    const auto *assignment = dyn_cast<BinaryOperator>(earlier);
    if (reduction.variable && declares(*earlier, *reduction.variable))
      isZero = isLiteralZero(reduction.variable->getInit(), draft.ast) && usesIn(earlier, *reduction.variable) == 0;
    else if (assignment && assignment->getOpcode() == BO_Assign &&
             isSameCode(*assignment->getLHS(), reduction.accumulator(), draft.ast))
      isZero = isLiteralZero(assignment->getRHS(), draft.ast) &&
               (reduction.variable || draft.privatised.contains(assignment->getLHS()));
    else if (mentionsIn(*earlier, reduction, draft) > 0 || isa<LabelStmt, SwitchCase>(earlier) ||
             (reduction.variable && Effects::of(*earlier, draft.forms).changed.contains(reduction.variable)))
      isZero = false;
  }
  return isZero;
}

/// One round of a butterfly.
Lines exchangeOf(const Reduction &reduction, const std::string &shuffle, Draft &draft) {
  Writer &text = draft.text;
  const std::string own = text.spell(reduction.accumulator());
  const auto shuffled = [&](StringRef value) { return llvm::formatv(shuffle.c_str(), value).str(); };
  if (reduction.operation == Reduction::Operation::Sum)
    return {own + " += " + shuffled(own) + ";"};
  // A macro of the function's name would make its shuffle twice.
  if (!reduction.function.empty() && !draft.ast.Idents.get(reduction.function).hadMacroDefinition())
    return {llvm::formatv("{0} = {1}({0}, {2});", own, reduction.function, shuffled(own))};
  if (reduction.accumulator().getType()->isRealFloatingType())
    draft.assume(Assumption::NoNan);
  const std::string other = text.name("other"),
                    wins = other + (reduction.operation == Reduction::Operation::Least ? " < " : " > ") + own;
  Lines lines{"const auto " + other + " = " + shuffled(own) + ";"};
  if (!reduction.position) {
    lines.push_back(llvm::formatv("if ({0}) {1} = {2};", wins, own, other));
    return lines;
  }
  const std::string position = reduction.position->getName().str(), otherPosition = text.name("other " + position);
  lines.push_back("const auto " + otherPosition + " = " + shuffled(position) + ";");
  llvm::append_range(lines, text.habits.block(llvm::formatv("if ({0} || ({1} == {2} && {3} < {4}))", wins, other, own,
                                                            otherPosition, position),
                                              {own + " = " + other + ";", position + " = " + otherPosition + ";"}));
  return lines;
}

} // namespace

void combine(Draft &draft, const ParallelLoop &loop, const Group &group) {
  Writer &text = draft.text;
  const std::string lane = indexOf(group, *loop.loop, draft);
  llvm::MapVector<const Stmt *, std::vector<const Reduction *>> nests;
  std::vector<const Expr *> elements;
  for (const Reduction &reduction : loop.reductions)
    if (!reduction.variable)
      elements.push_back(&reduction.accumulator());
  privatise(draft, elements, loop, lane + " == 0");
  for (const Reduction &reduction : loop.reductions)
    nests[&nestOf(loop, reduction, draft)].push_back(&reduction);
  for (const auto &[nest, reductions] : nests) {
    const std::string offset = text.localName("offset");
    Lines resets, round;
    for (const Reduction *reduction : reductions) {
      if (reduction->operation == Reduction::Operation::Sum && !startsAtZero(*reduction, *nest, draft))
        resets.push_back(text.spell(reduction->accumulator()) + " = 0;");
      llvm::append_range(round,
                         exchangeOf(*reduction, "__shfl_xor_sync(" + group.mask + ", {0}, " + offset + ")", draft));
    }
    const std::string test = "if (" + lane + " != 0)";
    text.surroundInnermost(
        *nest,
        resets.size() == 1 ? Lines{test + " " + resets.front()}
        : resets.empty()   ? resets
                           : text.habits.block(test, resets),
        text.habits.block(llvm::formatv("for (int {0} = {1}; {0} > 0; {0} /= 2)", offset, (group.size / 2).code),
                          round));
    draft.exchanges.push_back(nest);
    declareMask(draft, group);
  }
}

} // namespace warplint::steps
