#include "checks/facts/TileUses.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/target/Fragments.h"
#include "checks/target/Target.h"

#include <clang/AST/ExprCXX.h>
#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace warplint {
using namespace clang;
namespace {

class UseReader {
public:
  UseReader(const FunctionDecl &function, const Dim3 &block, const Dim3 &assumed)
      : ast(function.getASTContext()), parents(function.getBody()), bounds(function), block(block), assumed(assumed) {}

  bool accounts(const Expr &name) {
    ++uses.count;
    const Expr *element = &name;
    bool isRowFixed = false;
    while (const ArrayType *array = ast.getAsArrayType(element->getType())) {
      const auto *subscript =
          dyn_cast_or_null<ArraySubscriptExpr>(parents.getParentIgnoreParenImpCasts(const_cast<Expr *>(element)));
      if (!subscript)
        return false;
      // Whole rows keep their order, so only the last subscript can stray.
      rowLength = isa<ConstantArrayType>(array) ? cast<ConstantArrayType>(array)->getSExtSize() : 0;
      if (!subscript->getType()->isArrayType()) {
        const auto mayStray = [&](bool isStrict) {
          setBlock(isStrict);
          return element != &name && !bounds.of(*subscript->getIdx()).isWithin(0, rowLength - 1);
        };
        // That is how a tile is walked as one long row.
        if (isRowFixed && mayStray(/*isStrict=*/false))
          return false;
        uses.mayLeaveRow |= mayStray(isRowFixed);
        uses.indices.push_back(subscript->getIdx());
      }
      isRowFixed = constantOf(*subscript->getIdx(), ast).has_value();
      element = subscript;
    }
    return isUsedUp(*element);
  }

  TileUses uses;

private:
  void setBlock(bool isStrict) {
    for (const auto [axis, known, guess] : llvm::zip(std::array{".x", ".y", ".z"}, block, assumed)) {
      const int64_t size = known != 0 ? known : isStrict ? kMaxBlockThreads : guess;
      bounds.given["threadIdx" + std::string(axis)] = {0, size - 1};
      bounds.given["blockDim" + std::string(axis)] = {known != 0 ? known : 1, size};
      bounds.given["blockIdx" + std::string(axis)] = {0, INT32_MAX};
    }
  }

  /// Whether an object is read or written on the spot, so that nothing can reach its neighbours through it.
  bool isUsedUp(const Expr &object) {
    const Stmt *user = parents.getParentIgnoreParens(&object);
    if (!user || !isa<Expr>(user))
      return user && !isa<DeclStmt, ReturnStmt, AsmStmt>(user);
    if (const auto *conversion = dyn_cast<CastExpr>(user)) {
      if (conversion->getCastKind() == CK_ArrayToPointerDecay)
        return isa_and_nonnull<ArraySubscriptExpr>(parents.getParentIgnoreParens(conversion)) &&
               isUsedUp(*cast<Expr>(parents.getParentIgnoreParens(conversion)));
      return !conversion->isGLValue() ||
             (conversion->getCastKind() == CK_NoOp ? isUsedUp(*conversion) : isWholeVector(*conversion));
    }
    if (const auto *member = dyn_cast<MemberExpr>(user))
      return isa<FieldDecl>(member->getMemberDecl()) ? isUsedUp(*member)
                                                     : isKnown(member->getMemberDecl()->getAsFunction());
    if (const auto *unary = dyn_cast<UnaryOperator>(user))
      return unary->getOpcode() == UO_AddrOf ? staysInRow(*unary) : unary->isPRValue() || isUsedUp(*unary);
    if (const auto *construction = dyn_cast<CXXConstructExpr>(user))
      return isKnown(construction->getConstructor());
    if (const auto *call = dyn_cast<CallExpr>(user))
      return isKnown(call->getDirectCallee()) && plainName(*call->getDirectCallee()) != "addressof" &&
             (!call->isGLValue() || isUsedUp(*call));
    return isa<UnaryExprOrTypeTraitExpr>(user) ||
           (isa<BinaryOperator, ConditionalOperator, ExprWithCleanups>(user) && isUsedUp(*cast<Expr>(user)));
  }

  static bool isKnown(const FunctionDecl *function) {
    return function && (function->isTrivial() || isBuiltIn(*function));
  }

  /// An aligned vector lies in one row if the rows are multiples of it.
  bool isWholeVector(const Expr &object) {
    const int64_t alignment = alignOf(object.getType(), ast);
    uses.alignment = std::max(uses.alignment, alignment);
    return sizeOf(object.getType(), ast) == alignment && isUsedUp(object);
  }

  bool staysInRow(const Expr &pointer) {
    const Stmt *user = parents.getParentIgnoreParenCasts(const_cast<Expr *>(&pointer));
    const auto *unary = dyn_cast_or_null<UnaryOperator>(user);
    const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(user);
    if ((unary && unary->getOpcode() == UO_Deref) || (element && constantOf(*element->getIdx(), ast) == 0))
      return isWholeVector(*cast<Expr>(user));
    const auto *call = dyn_cast_or_null<CallExpr>(user);
    if (!call || !isKnown(call->getDirectCallee()))
      return false;
    const StringRef name = plainName(*call->getDirectCallee());
    if (!name.ends_with("_matrix_sync") || call->getNumArgs() < 3)
      return name.starts_with("atomic") && !isa<ExplicitCastExpr>(call->getArg(0)->IgnoreParenImpCasts());
    uses.alignment = std::max(uses.alignment, kFragmentPitchBytes);
    uses.pitches.push_back(call->getArg(2));
    return constantOf(*call->getArg(2), ast) == rowLength;
  }

  const ASTContext &ast;
  const ParentMap parents;
  Bounds bounds;
  const Dim3 block, assumed;
  int64_t rowLength = 0;
};

} // namespace

std::optional<TileUses> usesOf(const VarDecl &tile, const Dim3 &block, const Dim3 &assumed) {
  const auto *function = dyn_cast<FunctionDecl>(tile.getLexicalDeclContext());
  if (!function || !function->getBody())
    return std::nullopt;
  UseReader reader(*function, block, assumed);
  bool isAccounted = true;
  forEachStmt(function->getBody(), [&](const Stmt &stmt) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&stmt); name && name->getDecl() == &tile)
      isAccounted &= reader.accounts(*name);
  });
  return isAccounted ? std::optional(reader.uses) : std::nullopt;
}

size_t mentionsOf(const VarDecl &tile) {
  using namespace ast_matchers;
  const auto *function = cast<FunctionDecl>(tile.getLexicalDeclContext());
  const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
  std::set<const Stmt *> mentions;
  for (const BoundNodes &found :
       match(findAll(declRefExpr().bind("name")), *(pattern ? pattern : function)->getBody(), tile.getASTContext()))
    if (const auto *name = found.getNodeAs<DeclRefExpr>("name"); name->getDecl()->getLocation() == tile.getLocation())
      mentions.insert(name);
  return mentions.size();
}

} // namespace warplint
