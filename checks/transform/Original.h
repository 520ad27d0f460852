// A function that is to be edited, with all that runs its text: instances, launches and other builds.
#pragma once

#include "checks/facts/Buffer.h"
#include "checks/transform/DisabledCode.h"

#include <clang/AST/ExprCXX.h>

namespace warplint {

class Original {
public:
  Original(const clang::FunctionDecl &function, const KernelView &view, const Surroundings &surroundings);

  /// The variant's block, with 0 for each dimension that is not known, or that another build may change.
  Dim3 blockOf(const Variant &variant) const;
  /// The same, with 0 also where two variants differ.
  Dim3 commonBlock() const;
  /// The pointers that some launch takes from one allocation, as parameters of the instance `kernel`.
  std::vector<Overlap> overlapsOf(const clang::FunctionDecl &kernel) const;
  /// Empty if there is none, or if the kernel's name also stands where no launch was read: in disabled code, a macro, a
  /// template that nothing instantiates, or as a pointer; or if another unit launches it.
  const std::vector<const clang::CUDAKernelCallExpr *> &allLaunches() const;
  /// The view's launch, once for each instance of its caller; empty if that text may launch another kernel too.
  std::vector<const clang::CUDAKernelCallExpr *> ownLaunches() const;

  const clang::FunctionDecl &function;
  const KernelView &view;
  const Surroundings &surroundings;
  /// The view's own comes first.
  const std::vector<Variant> variants;
  const BuildDependence dependence;

private:
  mutable std::optional<std::vector<const clang::CUDAKernelCallExpr *>> launches;
  mutable std::map<const Launch *, Dim3> blocks;
};

/// The pointers that a launch takes from one allocation.
std::vector<Overlap> overlapsIn(const Launch &launch, const clang::FunctionDecl &kernel, const UnitIndex &unit);

/// Whether a unit that this parse knows nothing of could run the function with other template arguments or callers.
bool isSharedWithOtherUnits(const clang::FunctionDecl &function);

} // namespace warplint
