#include "checks/facts/Coordinates.h"

#include "checks/ast/SameCode.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Items.h"
#include "checks/facts/Statements.h"
#include "checks/facts/ThreadPlace.h"

#include <llvm/ADT/MapVector.h>

namespace warplint {
namespace {

using namespace clang;

bool isWide(QualType type, const ASTContext &ast) {
  return type->isIntegerType() && !type.isVolatileQualified() && sizeOf(type, ast) >= 4;
}

/// Without the parentheses and the conversions that keep an index's value.
const Expr &bare(const Expr &expr, const ASTContext &ast) {
  // A template's parameter is no literal, whatever this instance gives it.
  const Expr *operand = isa<ParenExpr>(expr)  ? cast<ParenExpr>(expr).getSubExpr()
                        : isa<CastExpr>(expr) ? cast<CastExpr>(expr).getSubExpr()
                                              : nullptr;
  return operand && isWide(expr.getType(), ast) && operand->getType()->isIntegerType() ? bare(*operand, ast) : expr;
}

Factors times(Factors a, const Factors &b) {
  llvm::append_range(a, b);
  return a;
}

/// Follows the index through the statements, in their order.
class Reader {
public:
  /// `axis` is null where any coordinate is of interest. No variable of `ignored` is taken for one.
  Reader(const ItemWork &work, const Coordinate *axis, const llvm::DenseSet<const VarDecl *> &ignored, Forms &forms)
      : work(work), axis(axis), ignored(ignored), forms(forms) {
    values[work.index] = {};
    for (const Stmt *stmt : work.statements)
      read(*stmt);
  }

  /// One that was taken for a coordinate, but that something else changes too; else null.
  const VarDecl *spoiled() const {
    for (const VarDecl *variable : values.keys()) {
      const Mutations &known = forms.mutationsOf(*variable);
      if (known.escaped.contains(variable) || llvm::any_of(known.changesOf(*variable), [&](const Stmt *change) {
            return !assignments.contains(change) &&
                   (!change || llvm::any_of(work.statements, [&](const Stmt *stmt) { return holds(stmt, *change); }));
          }))
        return variable;
    }
    return nullptr;
  }

  /// As the statements leave them.
  llvm::MapVector<const VarDecl *, Coordinate> values;
  std::vector<Move> moves;

private:
  void read(const Stmt &stmt) {
    if (const auto *declaration = dyn_cast<DeclStmt>(&stmt)) {
      for (const Decl *decl : declaration->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl); variable && variable != work.index && variable->hasInit() &&
                                                            !give(*variable, coordinateOf(*variable->getInit())))
          findMoves(*variable->getInit());
      return;
    }
    const auto *assignment = dyn_cast<BinaryOperator>(&stmt);
    const VarDecl *target =
        assignment && assignment->isAssignmentOp() ? variableNamedBy(*assignment->getLHS()) : nullptr;
    if (target && give(*target, assignment->isCompoundAssignmentOp() ? coordinateOf(*assignment)
                                                                     : coordinateOf(*assignment->getRHS())))
      assignments.insert(assignment);
    else
      findMoves(stmt);
  }

  std::optional<Factors> quotient(Factors whole, const Factors &divisor) const {
    for (const Expr *factor : divisor) {
      // Two macros may be equal in this build alone.
      const auto same = llvm::find_if(whole, [&](const Expr *own) {
        return isSameCode(*own, *factor, forms.ast) &&
               compactText(own->getSourceRange(), forms.ast) == compactText(factor->getSourceRange(), forms.ast);
      });
      if (same == whole.end())
        return std::nullopt;
      whole.erase(same);
    }
    return whole;
  }

  bool areEqual(const std::optional<Factors> &a, const std::optional<Factors> &b) const {
    return a && b ? a->size() == b->size() && quotient(*a, *b) : a == b;
  }

  std::optional<Coordinate> divided(const Coordinate &whole, const Factors &divisor) const {
    const std::optional<Factors> rest = whole.extent ? quotient(*whole.extent, divisor) : std::nullopt;
    return whole.extent && !rest ? std::nullopt : std::optional(Coordinate{times(whole.stride, divisor), rest});
  }

  /// The `width` of `whole - row * width`, where `row` is `whole / width`.
  std::optional<Factors> widthIn(const Expr &subtrahend, const Coordinate &whole) const {
    std::vector<std::optional<Coordinate>> rows;
    Factors width;
    for (llvm::SmallVector<const Expr *> parts{&subtrahend}; !parts.empty();) {
      const Expr &part = bare(*parts.pop_back_val(), forms.ast);
      if (const auto *product = dyn_cast<BinaryOperator>(&part); product && product->getOpcode() == BO_Mul)
        llvm::append_values(parts, product->getLHS(), product->getRHS());
      else if (const std::optional<Factors> size = factorsOf(part, forms))
        llvm::append_range(width, *size);
      else
        rows.push_back(coordinateOf(part));
    }
    const std::optional<Coordinate> row = rows.size() == 1 ? rows.front() : std::nullopt,
                                    expected = divided(whole, width);
    return row && expected && areEqual(row->stride, expected->stride) && areEqual(row->extent, expected->extent)
               ? std::optional(width)
               : std::nullopt;
  }

  std::optional<Coordinate> coordinateOf(const Expr &written) const {
    const Expr &expr = bare(written, forms.ast);
    if (const auto *known = values.find(variableNamedBy(expr)); known != values.end())
      return known->second;
    const auto *binary = dyn_cast<BinaryOperator>(&expr);
    const BinaryOperatorKind kind = !binary ? BO_Comma
                                    : binary->isCompoundAssignmentOp()
                                        ? BinaryOperator::getOpForCompoundAssignment(binary->getOpcode())
                                        : binary->getOpcode();
    const std::optional<Coordinate> whole =
        kind == BO_Div || kind == BO_Rem || kind == BO_Sub ? coordinateOf(*binary->getLHS()) : std::nullopt;
    if (!whole || !isWide(expr.getType(), forms.ast))
      return std::nullopt;
    const std::optional<Factors> size =
        kind == BO_Sub ? widthIn(*binary->getRHS(), *whole) : factorsOf(*binary->getRHS(), forms);
    const std::optional<Coordinate> outer = size ? divided(*whole, *size) : std::nullopt;
    return !outer || kind == BO_Div ? outer : Coordinate{whole->stride, size};
  }

  /// Whether it lies wholly inside the axis's stride, or wholly outside its span.
  bool stays(const Coordinate &own) const {
    return (own.extent && quotient(axis->stride, times(own.stride, *own.extent))) ||
           (axis->extent && quotient(own.stride, times(axis->stride, *axis->extent)));
  }

  /// Unset unless it holds all of the axis.
  std::optional<Factors> stepOf(const Coordinate &own) const {
    return !own.extent || (axis->extent && quotient(times(own.stride, *own.extent), times(axis->stride, *axis->extent)))
               ? quotient(axis->stride, own.stride)
               : std::nullopt;
  }

  bool give(const VarDecl &variable, const std::optional<Coordinate> &value) {
    if (!value || ignored.contains(&variable) || !variable.hasLocalStorage() || isShared(variable) ||
        !isWide(variable.getType(), forms.ast) || (axis && !stays(*value) && !stepOf(*value)))
      return false;
    values[&variable] = {value->stride, value->extent, &variable};
    return true;
  }

  void findMoves(const Stmt &stmt) {
    const std::optional<Coordinate> own =
        axis && isa<DeclRefExpr, BinaryOperator>(stmt) ? coordinateOf(cast<Expr>(stmt)) : std::nullopt;
    if (own && stays(*own))
      return;
    if (const std::optional<Factors> step = own ? stepOf(*own) : std::nullopt) {
      moves.push_back({cast<Expr>(&stmt), *step});
      return;
    }
    for (const Stmt *child : stmt.children())
      if (child)
        findMoves(*child);
  }

  const ItemWork &work;
  const Coordinate *axis;
  const llvm::DenseSet<const VarDecl *> &ignored;
  Forms &forms;
  llvm::DenseSet<const Stmt *> assignments;
};

} // namespace

std::optional<ItemWork> ItemWork::of(const FunctionDecl &kernel, Forms &forms) {
  const Stmt &body = *kernel.getBody();
  if (const auto loops = loopsDealtBy(kernel, Forms::ThreadIndex, 0, forms)) {
    const CountedLoop &loop = loops->front();
    if (loops->size() > 1 || forms.numberOf(*loop.start) != flatIndex() ||
        !llvm::is_contained(statementsOf(body), loop.loop))
      return std::nullopt;
    return ItemWork{loop.counter, loop.bound, loop, loop.loop->getBody(), statementsOf(*loop.loop->getBody())};
  }
  const Items items = Items::of(kernel, forms);
  const auto &[index, count] = items.axes[0];
  if (!index || !index->hasInit() || !count || items.guards.size() != 1 || items.hasOtherTests || items.work.empty() ||
      forms.numberOf(*index->getInit()) != flatIndex() || !readsPlaceOnlyIn(kernel, *index->getInit()))
    return std::nullopt;
  const Stmt *arm = items.guards.front()->getThen();
  ItemWork work{index,
                count,
                std::nullopt,
                holds(arm, *items.work.front()) ? arm : &body,
                {items.declarations.begin(), items.declarations.end()}};
  llvm::append_range(work.statements, items.work);
  return work;
}

std::optional<Factors> factorsOf(const Expr &size, Forms &forms) {
  const Expr &expr = bare(size, forms.ast);
  if (!expr.IgnoreImpCasts()->getType()->isIntegerType())
    return std::nullopt;
  if (const auto *product = dyn_cast<BinaryOperator>(&expr); product && product->getOpcode() == BO_Mul) {
    const std::optional<Factors> a = factorsOf(*product->getLHS(), forms), b = factorsOf(*product->getRHS(), forms);
    return a && b ? std::optional(times(*a, *b)) : std::nullopt;
  }
  if (const VarDecl *variable = variableNamedBy(expr); variable && variable->isLocalVarDecl()) {
    const bool isDefined = variable->hasInit() && isWide(variable->getType(), forms.ast) &&
                           forms.mutationsOf(*variable).changesOf(*variable).empty() &&
                           usesIn(variable->getInit(), *variable) == 0;
    return isDefined ? factorsOf(*variable->getInit(), forms) : std::nullopt;
  }
  return isOfParameters(expr, forms) && !isa<ImplicitCastExpr>(expr) ? std::optional(Factors{&expr}) : std::nullopt;
}

std::vector<Coordinate> coordinatesOf(const ItemWork &work, Forms &forms) {
  const llvm::DenseSet<const VarDecl *> none;
  const Reader reader(work, nullptr, none, forms);
  std::vector<Coordinate> found;
  llvm::copy_if(reader.values.values(), std::back_inserter(found),
                [](const Coordinate &own) { return own.extent ? own.extent->size() == 1 : !own.stride.empty(); });
  return found;
}

std::optional<std::vector<Move>> movesAlong(const Coordinate &axis, const ItemWork &work, Forms &forms) {
  for (llvm::DenseSet<const VarDecl *> ignored; !ignored.contains(work.index);) {
    Reader reader(work, &axis, ignored, forms);
    const VarDecl *spoiled = reader.spoiled();
    if (!spoiled)
      return std::move(reader.moves);
    ignored.insert(spoiled);
  }
  return std::nullopt;
}

} // namespace warplint
