#include "checks/facts/RunningSums.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Statements.h"

namespace warplint {
namespace {

using namespace clang;

/// A statement that stores the sum of two operands: `a += b` or `c = a + b`.
struct Addition {
  static std::optional<Addition> read(const Stmt &stmt) {
    const auto *assignment = dyn_cast<BinaryOperator>(&stmt);
    if (!assignment)
      return std::nullopt;
    const Expr *target = assignment->getLHS()->IgnoreParens();
    const auto *sum = assignment->getOpcode() == BO_Assign
                          ? dyn_cast<BinaryOperator>(assignment->getRHS()->IgnoreParenImpCasts())
                          : assignment;
    if (!sum || sum->getOpcode() != (sum == assignment ? BO_AddAssign : BO_Add) ||
        (target->getType()->isIntegerType() && !sum->getRHS()->getType()->isIntegerType()))
      return std::nullopt;
    return Addition{target, {sum->getLHS()->IgnoreParenImpCasts(), sum->getRHS()->IgnoreParenImpCasts()}};
  }

  const Expr *target;
  std::array<const Expr *, 2> operands;
};

class RunningSumReader {
public:
  RunningSumReader(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms)
      : effects(Effects::of(*loop.loop->getBody(), forms)), statements(statementsOf(*loop.loop->getBody())), loop(loop),
        overlaps(overlaps), forms(forms) {}

  std::optional<RunningSum> readVariable(const VarDecl &variable) const {
    const Mutations &mutations = forms.mutationsOf(variable);
    const auto changes = llvm::to_vector(llvm::make_filter_range(
        mutations.changesOf(variable), [&](const Stmt *own) { return holds(loop.loop, *own); }));
    if (changes.size() != 1 || !isNumber(variable.getType()) || declares(*loop.loop, variable) ||
        mutations.escaped.contains(&variable) || effects.indirect.contains(&variable))
      return std::nullopt;
    const Stmt &change = *changes.front();
    const auto first = llvm::find_if(statements, [&](const Stmt *stmt) { return usesIn(stmt, variable) > 0; }),
               last = llvm::find_if(statements, [&](const Stmt *stmt) { return holds(stmt, change); });
    std::optional<RunningSum> sum = readChange(change, variable);
    if (!sum || last == statements.end())
      return std::nullopt;
    const auto *branch = dyn_cast<IfStmt>(*last);
    const Stmt &arm = branch ? *branch->getThen() : **last;
    if (!alwaysRuns(arm, change) || (branch && (branch->getInit() || branch->getConditionVariable())))
      return std::nullopt;
    sum->first = *first;
    sum->condition = branch ? branch->getCond() : nullptr;
    if (!isKnownAhead(sum->term, {&*first, &*last + 1}) || !isKnownAhead(sum->condition, {&*first, &*last}) ||
        (sum->condition && usesIn(sum->condition, variable) > 0))
      return std::nullopt;
    if (!sum->term)
      sum->accesses = listsIn(branch ? arm : *loop.loop->getBody(), change, variable);
    return sum;
  }

  std::optional<RunningSum> readElement(const Stmt &stmt) const {
    const std::optional<Addition> addition = Addition::read(stmt);
    const MemoryAccess *store = addition ? accessAt(*addition->target) : nullptr;
    if (!store || !isNumber(addition->target->getType()) || !isInvariant(*loop.start, *loop.loop, overlaps, forms) ||
        llvm::any_of(effects.accesses, [&](const MemoryAccess &other) {
          return other.kind != MemoryAccess::Kind::Read && other.site != store->site &&
                 mayOverlap(other.buffer, store->buffer, overlaps);
        }))
      return std::nullopt;
    const Symbol counter = forms.symbolOf(*loop.counter);
    const Polynomial earlier = store->offset.substitute(counter, Polynomial::symbol(counter) - loop.stepForm(forms));
    for (const auto [index, operand] : llvm::enumerate(addition->operands))
      if (const MemoryAccess *load = accessAt(*operand);
          load && load->offset == earlier && earlier != store->offset &&
          startTogether(load->buffer, store->buffer, overlaps) &&
          ASTContext::hasSameUnqualifiedType(operand->getType(), addition->target->getType()) &&
          Effects::of(*addition->operands[1 - index], forms).isPure())
        return RunningSum{.sum = operand, .term = addition->operands[1 - index], .first = &stmt, .accesses = {operand}};
    return std::nullopt;
  }

  /// Whether the body gives another meaning to a name that the loop's head uses.
  bool hidesItsHead() const {
    llvm::SmallPtrSet<const IdentifierInfo *, 4> names;
    for (const Expr *part : {loop.start, loop.loop->getCond(), loop.step})
      forEachStmt(part, [&](const Stmt &stmt) {
        if (const auto *name = dyn_cast<DeclRefExpr>(&stmt))
          names.insert(name->getDecl()->getIdentifier());
      });
    return llvm::any_of(statements, [&](const Stmt *stmt) {
      return isa<DeclStmt>(stmt) && llvm::any_of(cast<DeclStmt>(stmt)->decls(), [&](const Decl *own) {
               return isa<VarDecl>(own) && names.contains(cast<VarDecl>(own)->getIdentifier());
             });
    });
  }

  const Effects effects;
  const std::vector<const Stmt *> statements;

private:
  /// One that a shuffle can move.
  bool isNumber(QualType type) const {
    return type->isBuiltinType() && type->isArithmeticType() && !type.isVolatileQualified() &&
           llvm::is_contained({4, 8}, sizeOf(type, forms.ast));
  }

  const MemoryAccess *accessAt(const Expr &element) const {
    const auto found =
        llvm::find_if(effects.accesses, [&](const MemoryAccess &access) { return access.site == &element; });
    return found != effects.accesses.end() && isa<ArraySubscriptExpr>(element) && Effects::of(element, forms).isPure()
               ? &*found
               : nullptr;
  }

  static std::optional<RunningSum> readChange(const Stmt &change, const VarDecl &variable) {
    if (const auto *unary = dyn_cast<UnaryOperator>(&change); unary && unary->isIncrementOp())
      return RunningSum{&variable, unary->getSubExpr()};
    if (const std::optional<Addition> addition = Addition::read(change))
      for (const auto [index, operand] : llvm::enumerate(addition->operands))
        if (variableNamedBy(*operand) == &variable && variableNamedBy(*addition->target) == &variable)
          return RunningSum{&variable, operand, addition->operands[1 - index]};
    return std::nullopt;
  }

  /// Whether `value` is the same ahead of the statements as after them.
  bool isKnownAhead(const Expr *value, llvm::ArrayRef<const Stmt *> code) const {
    if (!value)
      return true;
    // A term is mostly an element, which is read only by the conversion around it.
    const auto *read =
        dyn_cast<ImplicitCastExpr>(forms.mutationsOf(*loop.counter).parents.getParentIgnoreParens(value));
    return Effects::of(read ? *read : *value, forms).isPure() && llvm::all_of(code, [&](const Stmt *stmt) {
             return isInvariant(read ? *read : *value, *stmt, overlaps, forms);
           });
  }

  /// The elements that `count` picks in code that adds 1 to it, where nothing else reaches their buffer.
  std::vector<const Expr *> listsIn(const Stmt &code, const Stmt &change, const VarDecl &count) const {
    std::vector<const Expr *> elements;
    for (const MemoryAccess &access : effects.accesses) {
      const auto *element = dyn_cast<ArraySubscriptExpr>(access.site);
      const Expr *index = element ? element->getIdx()->IgnoreParenImpCasts() : nullptr;
      if (index && (index == &change || variableNamedBy(*index) == &count) && holds(&code, *element) &&
          isInvariant(*element->getBase(), *loop.loop, overlaps, forms) &&
          llvm::none_of(effects.accesses, [&](const MemoryAccess &other) {
            return other.site != access.site && mayOverlap(other.buffer, access.buffer, overlaps);
          }))
        elements.push_back(element);
    }
    return elements;
  }

  const CountedLoop &loop;
  const llvm::ArrayRef<Overlap> overlaps;
  Forms &forms;
};

} // namespace

std::vector<RunningSum> runningSumsOf(const CountedLoop &loop, llvm::ArrayRef<Overlap> overlaps, Forms &forms) {
  std::vector<RunningSum> sums;
  if (jumpsOutOf(*loop.loop->getBody()).any() || !loop.bound->getType()->isIntegerType())
    return sums;
  const RunningSumReader reader(loop, overlaps, forms);
  if (reader.hidesItsHead())
    return sums;
  for (const VarDecl *variable : reader.effects.changed)
    if (const std::optional<RunningSum> sum = reader.readVariable(*variable))
      sums.push_back(*sum);
  for (const Stmt *stmt : reader.statements)
    if (const std::optional<RunningSum> sum = reader.readElement(*stmt))
      sums.push_back(*sum);
  const std::vector<RunningSum> all = sums;
  std::erase_if(sums, [&](const RunningSum &own) {
    return llvm::any_of(all, [&](const RunningSum &other) {
      return other.variable && usesIn(own.term, *other.variable) + usesIn(own.condition, *other.variable) > 0;
    });
  });
  return sums;
}

} // namespace warplint
