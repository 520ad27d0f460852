#include "checks/fix/LaunchEdits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using namespace clang;
namespace {

/// Code for each axis, fit to be a factor.
using Sizes = std::array<std::string, 3>;

std::string operandOf(const Expr &expr, Editor &editor) {
  const std::string text = editor.textOf(expr.getSourceRange());
  const auto *binary = dyn_cast<BinaryOperator>(&expr);
  const bool isTight =
      llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_'; })
          ? !isa<BinaryOperator, ConditionalOperator>(expr)
          : (isa<DeclRefExpr, MemberExpr, IntegerLiteral, CallExpr>(expr) || (binary && binary->isMultiplicativeOp()));
  return isTight ? text : "(" + text + ")";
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
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (construction && construction->getNumArgs() == 3)
        parts[axis] = isa<CXXDefaultArgExpr>(construction->getArg(axis))
                          ? nullptr
                          : construction->getArg(axis)->IgnoreUnlessSpelledInSource();
      else if (bare->getType()->isRecordType())
        object = bare;
      else if (axis == 0)
        parts[axis] = bare;
    }
  }

  std::string sizeOn(unsigned axis) const {
    return object        ? operandOf(*object, editor) + "." + "xyz"[axis]
           : parts[axis] ? operandOf(*parts[axis], editor)
                         : "1";
  }

  /// An empty size stays as it is.
  void resize(Sizes sizes) const {
    const bool isInPlace =
        llvm::all_of(llvm::seq(3U), [&](unsigned axis) { return sizes[axis].empty() || parts[axis]; });
    for (const auto [axis, size] : llvm::enumerate(sizes))
      if (isInPlace && !size.empty())
        editor.replace(parts[axis]->getSourceRange(), size);
      else if (!isInPlace && size.empty())
        size = sizeOn(axis);
    if (!isInPlace)
      editor.replace(whole.getSourceRange(),
                     "dim3(" + llvm::join(llvm::ArrayRef(sizes).drop_back(sizes[2] == "1" ? 1 : 0), ", ") + ")");
  }

private:
  const Expr &whole;
  Editor &editor;
  /// A `dim3` that is made elsewhere; or else the sizes that are spelled here.
  const Expr *object = nullptr;
  std::array<const Expr *, 3> parts{};
};

/// A macro that times or checks a launch takes all of it as one argument.
Editor::Macros macrosFor(const CUDAKernelCallExpr &launch, const Editor &editor) {
  const SourceManager &sources = launch.getDirectCallee()->getASTContext().getSourceManager();
  return sources.isMacroArgExpansion(launch.getEndLoc()) && sources.isMacroArgExpansion(launch.getConfig()->getEndLoc())
             ? Editor::Macros::InArguments
             : editor.macros;
}

} // namespace

void changeLaunch(const CUDAKernelCallExpr &launch, const LaunchChange &change, Editor &editor) {
  const llvm::SaveAndRestore macros(editor.macros, macrosFor(launch, editor));
  const Extent grid(*launch.getConfig()->getArg(0), editor), block(*launch.getConfig()->getArg(1), editor);
  Sizes sizes;
  for (const auto [axis, factor] : llvm::enumerate(change.gridFactors))
    if (factor != 1)
      sizes[axis] = (grid.sizeOn(axis) == "1" ? "" : grid.sizeOn(axis) + " * ") + std::to_string(factor);
  if (change.gridDivisor != 1)
    sizes[0] = llvm::formatv("({0} + {1}) / {2}", grid.sizeOn(0), change.gridDivisor - 1, change.gridDivisor);
  grid.resize(sizes);
  if (change.swapsBlockAxes)
    block.resize({block.sizeOn(1), block.sizeOn(0)});
  else if (change.blockWidth != 0)
    block.resize({std::to_string(change.blockWidth)});
}

bool hasGridFactors(const CUDAKernelCallExpr &launch, const LaunchChange &change, Editor editor) {
  editor.macros = macrosFor(launch, editor);
  const Extent grid(*launch.getConfig()->getArg(0), editor);
  return llvm::all_of(llvm::seq(3U), [&](unsigned axis) {
    return change.gridFactors[axis] == 1 ||
           StringRef(grid.sizeOn(axis)).ends_with(" * " + std::to_string(change.gridFactors[axis]));
  });
}

void fitGrid(const CUDAKernelCallExpr &launch, const Expr &count, Editor &editor) {
  const llvm::SaveAndRestore macros(editor.macros, macrosFor(launch, editor));
  const std::string width = Extent(*launch.getConfig()->getArg(1), editor).sizeOn(0);
  const bool isWord = StringRef(width).find_first_of("*/%") == StringRef::npos;
  // One block more than a whole number needs, so that a count of 0 still makes a launch.
  Extent(*launch.getConfig()->getArg(0), editor)
      .resize({llvm::formatv("{0} / {1} + 1", operandOf(*count.IgnoreUnlessSpelledInSource(), editor),
                             isWord ? width : "(" + width + ")")});
}

} // namespace warplint
