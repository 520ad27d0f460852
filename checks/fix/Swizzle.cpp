// A flat shared array keeps its size. Each stretch that spans the banks once is permuted by its own number, so that
// elements a power of two apart fall in different banks.
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/TileUses.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// Null unless it is declared by a statement of the function's own block.
const Stmt *declarationOf(const VarDecl &array, const FunctionDecl &function) {
  for (const Stmt *stmt : function.getBody()->children())
    if (const auto *declaration = dyn_cast<DeclStmt>(stmt);
        declaration && llvm::is_contained(declaration->decls(), &array))
      return stmt;
  return nullptr;
}

/// Its subscripts; none unless it is whole stretches, used only an element at a time.
std::vector<const Expr *> indicesOf(const VarDecl &array, int64_t stretch) {
  const ConstantArrayType *type = array.getASTContext().getAsConstantArrayType(array.getType());
  const std::optional<TileUses> uses =
      type && !type->getElementType()->isArrayType() && type->getSExtSize() % stretch == 0
          ? usesOf(array, {}, {1, 1, 1})
          : std::nullopt;
  return uses && uses->alignment == 1 && uses->count == mentionsOf(array) ? uses->indices : std::vector<const Expr *>();
}

} // namespace

std::optional<Proposal> swizzleSharedArray(const KernelView &view, const Finding &finding,
                                           const Surroundings &surroundings) {
  const Observations &witness = view.exploration.witnessOf(finding.sites.front());
  const AccessObservation &access = witness.accesses.at(finding.sites.front());
  const VarDecl *array = view.region(access.region).variable;
  if (finding.severity != Severity::Warning || finding.cause != Cause::Stride || !array || !array->isLocalVarDecl() ||
      array->hasExternalStorage() || witness.entry->language != &cudaLanguage())
    return std::nullopt;
  const auto &function = *cast<FunctionDecl>(array->getDeclContext());
  constexpr int64_t kBankBytes = 4, kBanks = 32;
  const int64_t stretch = kBanks * kBankBytes / std::max<int64_t>(access.worst.width, kBankBytes);
  const Stmt *declaration = declarationOf(*array, function);
  if (!declaration || dependenceOnDisabledCode(function, surroundings) != Dependence::None)
    return std::nullopt;
  for (const Variant &variant : surroundings.variantsThatRun(function))
    for (const Reach reach(*variant.kernel); const VarDecl *own : reach.sharedVariables)
      if (own->getLocation() == array->getLocation() && indicesOf(*own, stretch).empty())
        return std::nullopt;
  Editor editor(view.ast());
  const std::string name = unusedName(function, "swizzled");
  editor.insertAfter(*declaration, {llvm::formatv("const auto {0} = [](unsigned i) {{ return i ^ (i / {1} % {1}); };",
                                                  name, stretch)});
  for (const Expr *index : indicesOf(*array, stretch))
    editor.wrap(index->getSourceRange(), name + "(", ")");
  const bool isCertain = !function.isTemplateInstantiation() || (view.launch && !isSharedWithOtherUnits(function));
  return propose(
      {.fix = {llvm::formatv(
                   "swizzle the indices of `{0}`{1}", array->getName(),
                   isCertain
                       ? ""
                       : llvm::formatv(", which needs its length to be a multiple of {0} in every instance", stretch)
                             .str()),
               isCertain}},
      editor);
}

} // namespace warplint
