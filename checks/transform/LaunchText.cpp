#include "checks/transform/LaunchText.h"

#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
namespace {

using namespace clang;

Size sizeOf(const Expr &written, Editor &editor) {
  const Expr &expr = *written.IgnoreUnlessSpelledInSource();
  // It fails to compile if a step uses it.
  if (!editor.canRead(expr.getSourceRange()) || expr.HasSideEffects(editor.ast, /*IncludePossibleEffects=*/false))
    return {"?", 1};
  const std::string text = editor.textOf(expr.getSourceRange());
  if (int64_t number = 0; isa<IntegerLiteral>(expr) && llvm::to_integer(text, number, 10) && !text.starts_with('0'))
    return number;
  return {text, 1, bindingOf(expr, text)};
}

/// A grid or a block, as it is written.
class Extent {
public:
  Extent(const Expr &argument, Editor &editor) : whole(*argument.IgnoreUnlessSpelledInSource()), editor(editor) {
    const Expr *bare = &whole;
    if (const auto *conversion = dyn_cast<CXXFunctionalCastExpr>(bare);
        conversion && conversion->getType()->isRecordType())
      bare = conversion->getSubExpr()->IgnoreUnlessSpelledInSource();
    const auto *construction = dyn_cast<CXXConstructExpr>(bare);
    if (construction && construction->getConstructor()->isCopyOrMoveConstructor()) {
      bare = construction->getArg(0)->IgnoreUnlessSpelledInSource();
      construction = dyn_cast<CXXConstructExpr>(bare);
    }
    for (const unsigned axis : llvm::seq(3U)) {
      if (construction && construction->getNumArgs() == 3) {
        parts[axis] = isa<CXXDefaultArgExpr>(construction->getArg(axis)) ? nullptr : construction->getArg(axis);
      } else if (bare->getType()->isRecordType()) {
        const Size object = sizeOf(*bare, editor);
        written[axis] = {
            (object.binding == Size::Binding::Word ? object.code : "(" + object.code + ")") + "." + "xyz"[axis], 1};
        maker = dyn_cast<CallExpr>(bare);
      } else if (axis == 0) {
        parts[axis] = bare;
      }
      written[axis] = parts[axis] ? sizeOf(*parts[axis], editor) : written[axis];
    }
  }

  void resize(const std::array<Size, 3> &sizes) const {
    const auto isKept = [&](unsigned axis) { return sizes[axis].code == written[axis].code; };
    if (llvm::all_of(llvm::seq(3U), [&](unsigned axis) { return isKept(axis) || parts[axis]; })) {
      for (const unsigned axis : llvm::seq(3U))
        if (!isKept(axis))
          editor.replace(parts[axis]->IgnoreUnlessSpelledInSource()->getSourceRange(), sizes[axis].code);
      return;
    }
    Lines codes{sizes[0].code, sizes[1].code, sizes[2].code};
    while (codes.size() > 1 && codes.back() == "1")
      codes.pop_back();
    editor.replace(whole.getSourceRange(), "dim3(" + llvm::join(codes, ", ") + ")");
  }

  std::array<Size, 3> written;
  /// The function that gives it as a `dim3`.
  const CallExpr *maker = nullptr;

private:
  const Expr &whole;
  Editor &editor;
  /// The sizes that are spelled here.
  std::array<const Expr *, 3> parts{};
};

} // namespace

Size::Binding bindingOf(const Expr &expr, StringRef text) {
  const Expr &bare = *expr.IgnoreImplicit();
  const auto *binary = dyn_cast<BinaryOperator>(&bare);
  if (binary || isa<AbstractConditionalOperator>(bare))
    return binary && binary->isMultiplicativeOp() && !bare.getBeginLoc().isMacroID() ? Size::Binding::Product
           : binary && (binary->isAdditiveOp() || binary->isMultiplicativeOp())      ? Size::Binding::Sum
                                                                                     : Size::Binding::Loose;
  // Parentheses may have been passed over.
  const bool isWhole = isa<ParenExpr, CallExpr, ArraySubscriptExpr, CXXFunctionalCastExpr, CXXNamedCastExpr>(bare) &&
                       !isa<CXXOperatorCallExpr>(bare);
  return isWhole || text.find_first_of(" +-*/%&|^<>?(") == StringRef::npos ? Size::Binding::Word : Size::Binding::Sum;
}

bool editLaunch(const CUDAKernelCallExpr &launch, llvm::ArrayRef<Relaunch> relaunches, Editor &editor) {
  // A macro that times or checks a launch takes all of it as one argument.
  const SourceManager &sources = editor.ast.getSourceManager();
  const bool isArgument =
      sources.isMacroArgExpansion(launch.getEndLoc()) && sources.isMacroArgExpansion(launch.getConfig()->getEndLoc());
  const llvm::SaveAndRestore macros(editor.macros, isArgument ? Editor::Macros::InArguments : editor.macros);

  const Extent grid(*launch.getConfig()->getArg(0), editor), block(*launch.getConfig()->getArg(1), editor);
  Extents extents{grid.written, block.written};
  for (const Expr *argument : launch.arguments())
    extents.arguments.push_back(sizeOf(*argument, editor));
  for (unsigned index = 0; grid.maker && index < grid.maker->getNumArgs(); ++index)
    extents.gridArguments.push_back(sizeOf(*grid.maker->getArg(index), editor));
  const std::vector<Size> written = extents.gridArguments;
  for (const Relaunch &relaunch : relaunches)
    relaunch(extents);

  bool changesMaker = false;
  for (const auto [index, before, after] : llvm::enumerate(written, extents.gridArguments))
    if (before.code != after.code) {
      editor.replace(grid.maker->getArg(index)->IgnoreUnlessSpelledInSource()->getSourceRange(), after.code);
      changesMaker = true;
    }
  std::string added;
  for (const Size &argument : extents.addedArguments)
    added += ", " + argument.code;
  if (!added.empty())
    editor.replace(launch.getRParenLoc(), added + ")");
  grid.resize(extents.grid);
  block.resize(extents.block);
  return changesMaker;
}

} // namespace warplint
