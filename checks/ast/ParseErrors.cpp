#include "checks/ast/ParseErrors.h"

#include "checks/ast/Source.h"

#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace warplint {
using namespace clang;
namespace {

bool contains(SourceRange range, SourceLocation location, const SourceManager &sources) {
  if (range.isInvalid() || location.isInvalid())
    return false;
  const SourceLocation at = sources.getExpansionLoc(location);
  // One file's locations are contiguous, so the order of offsets is the order of the text.
  return sources.getExpansionLoc(range.getBegin()) <= at && at <= sources.getExpansionRange(range.getEnd()).getEnd();
}

void collectPlaceholders(const Stmt *stmt, std::vector<SourceRange> &ranges) {
  if (!stmt)
    return;
  if (isa<RecoveryExpr>(stmt))
    ranges.push_back(stmt->getSourceRange());
  else
    for (const Stmt *child : stmt->children())
      collectPlaceholders(child, ranges);
}

} // namespace

std::optional<ParseErrors::Damage> ParseErrors::damageTo(const FunctionDecl &function) const {
  if (errors.empty())
    return std::nullopt;
  const ASTContext &context = function.getASTContext();
  const SourceManager &sources = context.getSourceManager();
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  const SourceRange text = (pattern ? pattern : &function)->getSourceRange();
  std::vector<SourceRange> placeholders;
  collectPlaceholders(function.getBody(), placeholders);

  std::optional<Damage> damage;
  for (const Error &error : errors) {
    if (!contains(text, error.location, sources))
      continue;
    const bool recovered =
        llvm::any_of(placeholders, [&](SourceRange range) { return contains(range, error.location, sources); });
    if (damage && recovered)
      continue;
    const Place place = placeOf(error.location, context);
    damage = {llvm::formatv("{0}:{1}: {2}", llvm::sys::path::filename(place.file), place.line, error.message),
              recovered, error.kind != Error::Kind::Other && error.kind <= Error::Kind::UnknownMember};
    if (!recovered)
      break;
  }
  if (!damage && !placeholders.empty())
    damage = {"it uses a declaration that did not compile", true};
  return damage;
}

} // namespace warplint
