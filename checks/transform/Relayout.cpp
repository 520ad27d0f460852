#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/facts/TileUses.h"
#include "checks/transform/LaunchText.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

const Expr *lastDimensionOf(const VarDecl &tile) {
  const Expr *size = nullptr;
  for (auto array = tile.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>(); array;
       array = array.getElementLoc().getUnqualifiedLoc().getAs<ArrayTypeLoc>())
    size = array.getElementLoc().getType()->isArrayType() ? nullptr : array.getSizeExpr();
  return size;
}

/// The instances of a shared array that the kernel reaches: a helper may be there with several template arguments.
std::vector<const VarDecl *> instancesOf(const VarDecl &array, const Draft &draft) {
  std::vector<const VarDecl *> instances;
  llvm::copy_if(Reach(draft.kernel).sharedVariables, std::back_inserter(instances),
                [&](const VarDecl *own) { return own->getLocation() == array.getLocation(); });
  require(!instances.empty() && llvm::all_of(instances,
                                             [](const VarDecl *own) {
                                               return own->isLocalVarDecl() && !own->hasExternalStorage() &&
                                                      hasLayout(own->getType());
                                             }),
          Refusal::OtherForm);
  return instances;
}

auto variantsOfInstance(const Draft &draft) {
  return llvm::make_filter_range(draft.original.variants,
                                 [&draft](const Variant &variant) { return variant.kernel == &draft.kernel; });
}

/// All dynamic arrays are one memory, so the kernel may have no other.
const VarDecl &loneDynamicArrayOf(const Draft &draft) {
  const Reach reach(draft.kernel);
  const auto dynamic = llvm::to_vector(
      llvm::make_filter_range(reach.sharedVariables, [](const VarDecl *own) { return own->hasExternalStorage(); }));
  require(!reach.isOpen && dynamic.size() == 1 && dynamic.front()->isLocalVarDecl(), Refusal::IrregularUse);
  return *dynamic.front();
}

/// Whether no size that the array is known to have leaves a remainder.
bool mayBeMultipleOf(int64_t bytes, const VarDecl &array, const Draft &draft) {
  if (!array.hasExternalStorage())
    return sizeOf(array.getType(), draft.ast) % bytes == 0;
  return llvm::all_of(variantsOfInstance(draft), [&](const Variant &variant) {
    const Launch *launch = variant.launch;
    return !launch || !launch->sharedBytes ||
           launch->terms.constantValue(*launch->sharedBytes).value_or(0) % bytes == 0;
  });
}

/// Whether this parse has seen every instance that a build can make.
bool isEveryInstanceKnown(const Draft &draft) {
  return !isSharedWithOtherUnits(draft.function) &&
         (draft.original.view.launch || !draft.function.isTemplateInstantiation());
}

TileUses usesUnderEveryLaunch(const VarDecl &tile, Draft &draft) {
  const Dim3 assumed = draft.original.view.exploration.plainRuns().front().scenario.block;
  std::optional<TileUses> uses;
  for (const Variant &variant : variantsOfInstance(draft)) {
    uses = usesOf(tile, draft.original.blockOf(variant), assumed);
    require(uses && uses->count == mentionsOf(tile), Refusal::IrregularUse);
    if (uses->mayLeaveRow) {
      draft.assume(Assumption::IndicesInRow);
      draft.plan.isProved = false;
    }
  }
  return *uses;
}

/// The padding that all uses of a shared array allow: its unit and its most, in elements.
std::pair<int64_t, int64_t> roomToPad(Draft &draft, const VarDecl &written) {
  draft.tolerate(BuildDependence::Settable);
  const ASTContext &ast = draft.ast;
  const Reach reach(draft.kernel);
  require(!reach.isOpen, Refusal::UnreadCode);
  int64_t unit = 1, bytesPerElement = 0, dynamicBytes = 0;
  for (const VarDecl *tile : instancesOf(written, draft)) {
    const Expr *dimension = lastDimensionOf(*tile);
    require(dimension && ast.getAsArrayType(tile->getType())->getElementType()->isArrayType(), Refusal::OtherForm);
    const int64_t alignment = usesUnderEveryLaunch(*tile, draft).alignment,
                  rowLength = constantOf(*dimension, ast).value_or(0),
                  elementBytes = sizeOf(ast.getBaseElementType(tile->getType()), ast);
    require(rowLength != 0 && rowLength * elementBytes % alignment == 0, Refusal::IrregularUse);
    unit = std::max(unit, alignment / elementBytes);
    bytesPerElement += sizeOf(tile->getType(), ast) / rowLength;
  }
  bool isCertain = isEveryInstanceKnown(draft) && draft.original.dependence == BuildDependence::None;
  for (const Variant &variant : variantsOfInstance(draft))
    if (variant.launch && variant.launch->sharedBytes) {
      const std::optional<int64_t> dynamic = variant.launch->terms.constantValue(*variant.launch->sharedBytes);
      isCertain &= dynamic.has_value();
      dynamicBytes = std::max(dynamicBytes, dynamic.value_or(0));
    } else {
      isCertain &=
          llvm::all_of(reach.sharedVariables, [](const VarDecl *other) { return hasLayout(other->getType()); });
    }
  if (!isCertain)
    draft.assume(Assumption::SharedRoom);
  return {unit, (kPlainSharedBytes - reach.staticSharedBytes() - dynamicBytes) / bytesPerElement};
}

} // namespace

void relayoutWithPadding(Draft &draft, const VarDecl &written, int64_t elements) {
  const auto [unit, most] = roomToPad(draft, written);
  require(elements % unit == 0, Refusal::IrregularUse);
  require(elements <= most, Refusal::SharedLimit);
  const VarDecl &tile = *instancesOf(written, draft).front();
  std::vector<const Expr *> lengths = usesUnderEveryLaunch(tile, draft).pitches;
  lengths.push_back(lastDimensionOf(tile));
  for (const Expr *length : lengths) {
    const bool bindsLooser = bindingOf(*length, "") == Size::Binding::Loose;
    draft.text.editor.wrap(length->getSourceRange(), bindsLooser ? "(" : "",
                           (bindsLooser ? ") + " : " + ") + Twine(elements));
  }
}

void relayoutWithSwizzle(Draft &draft, const VarDecl &written, int64_t stretch) {
  draft.tolerate(BuildDependence::Settable);
  std::vector<const Expr *> indices;
  const VarDecl *array = nullptr;
  for (const VarDecl *own :
       written.hasExternalStorage() ? std::vector{&loneDynamicArrayOf(draft)} : instancesOf(written, draft)) {
    require(own->getType()->isArrayType(), Refusal::OtherForm);
    const QualType element = draft.ast.getAsArrayType(own->getType())->getElementType();
    const int64_t bytes = stretch * sizeOf(element, draft.ast);
    const std::optional<TileUses> uses = element->isArrayType() ? std::nullopt : usesOf(*own, {}, {1, 1, 1});
    require(uses && uses->alignment == 1 && uses->count == mentionsOf(*own) && mayBeMultipleOf(bytes, *own, draft),
            Refusal::IrregularUse);
    if (own->getLexicalDeclContext() == &draft.function)
      std::tie(array, indices) = std::tie(own, uses->indices);
  }
  const std::vector<const Stmt *> body = statementsOf(*draft.function.getBody());
  const auto declaration =
      llvm::find_if(body, [&](const Stmt *stmt) { return array && isa<DeclStmt>(stmt) && declares(*stmt, *array); });
  require(declaration != body.end(), Refusal::OtherForm);
  const std::string name = draft.text.name("swizzled");
  draft.text.surround(
      **declaration, **declaration, {},
      {llvm::formatv("const auto {0} = [](unsigned i) {{ return i ^ (i / {1} % {1}); };", name, stretch)});
  for (const Expr *index : llvm::SetVector<const Expr *>(llvm::from_range, indices))
    draft.text.editor.wrap(index->getSourceRange(), name + "(", ")");
  if (written.hasExternalStorage() || draft.original.dependence != BuildDependence::None ||
      (draft.function.isTemplateInstantiation() && !isEveryInstanceKnown(draft)))
    draft.assume(Assumption::LengthIsMultiple, Twine(stretch));
  draft.plan.isProved = false;
}

void relayoutAligned(Draft &draft, const VarDecl &array) {
  require(array.isFileVarDecl() && array.getType()->isConstantArrayType() && !array.hasAttr<AlignedAttr>() &&
              !array.hasExternalStorage() && llvm::range_size(array.redecls()) == 1,
          Refusal::OtherForm);
  draft.text.editor.wrap(array.getTypeSourceInfo()->getTypeLoc().getEndLoc(), "", " __align__(16)");
}

void relayoutInGlobalMemory(Draft &draft, const VarDecl &table) {
  const auto *attribute = table.getAttr<CUDAConstantAttr>();
  require(attribute && llvm::range_size(table.redecls()) == 1 && !table.hasExternalStorage(), Refusal::OtherForm);
  const SourceRange word = draft.ast.getSourceManager().getExpansionRange(attribute->getLocation()).getAsRange();
  require(draft.text.editor.textOf(word) == "__constant__", Refusal::UneditableText);
  draft.text.editor.replace(word, "__device__");
  draft.assume(Assumption::SpeedOfOthers);
}

void relayoutAsStatic(Draft &draft, llvm::ArrayRef<const VarDecl *> written) {
  require(!draft.function.isConstexpr(), Refusal::OtherForm);
  draft.tolerate(BuildDependence::Numbers);
  const auto arrays =
      llvm::to_vector(llvm::map_range(written, [&](const VarDecl *array) { return &draft.own(*array); }));
  forEachStmt(draft.function.getBody(), [&](const Stmt &stmt) {
    const auto *declaration = dyn_cast<DeclStmt>(&stmt);
    if (!declaration ||
        llvm::none_of(declaration->decls(), [&](const Decl *own) { return llvm::is_contained(arrays, own); }))
      return;
    bool isConstant = true;
    for (const Decl *own : declaration->decls()) {
      const auto *array = dyn_cast<VarDecl>(own);
      require(array && array->getType()->isArrayType() && array->hasInit() &&
                  array->getInit()->isConstantInitializer(const_cast<ASTContext &>(draft.ast), /*ForRef=*/false) &&
                  !array->getType()->getBaseElementTypeUnsafe()->isPointerType() &&
                  draft.forms.mutationsOf(*array).changesOf(*array).empty(),
              Refusal::OtherForm);
      isConstant &= array->getType().isConstant(draft.ast);
    }
    draft.text.editor.wrap(declaration->getBeginLoc(), isConstant ? "static " : "static const ", "");
  });
}

} // namespace warplint::steps
