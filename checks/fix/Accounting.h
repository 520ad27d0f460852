// What every fix must know before it is offered: the launches, and the code that this parse did not see.
#pragma once

#include "checks/ast/Bounds.h"
#include "checks/ast/Edits.h"
#include "checks/core/Check.h"
#include "checks/facts/Dependences.h"

namespace warplint {

/// The variant's block, with 0 for each dimension that is not known, or that another build may change.
Dim3 blockOf(const Variant &variant, const KernelView &view, const Surroundings &surroundings);

/// Whether a unit that this parse knows nothing of could run the function with other template arguments or callers.
bool isSharedWithOtherUnits(const clang::FunctionDecl &function);

bool namesBuiltin(const clang::Stmt *stmt, llvm::StringRef builtin);

/// Whether a helper of the kernel's reads an index, the threads share memory or barriers, or an instance lacks an arm.
bool hasHiddenParts(const clang::FunctionDecl &kernel);

/// Whether it matters which threads share a warp, or a helper reads the thread index, which serves other kernels too.
bool knowsItsPlace(const clang::FunctionDecl &kernel);

/// Every launch of the kernel's text. Unset if there is none, or if its name also stands where no launch was read: in
/// disabled code, a macro, a template that nothing instantiates, or as a pointer; or if another unit launches it.
std::optional<std::vector<const clang::CUDAKernelCallExpr *>> allLaunchesOf(const clang::FunctionDecl &kernel,
                                                                            const Surroundings &surroundings);

/// The pointers that some launch of the kernel's text takes from one allocation, as parameters of `kernel`.
std::vector<Overlap> overlapsOf(const clang::FunctionDecl &kernel, const Surroundings &surroundings);
/// The same for one launch.
std::vector<Overlap> overlapsIn(const Launch &launch, const clang::FunctionDecl &kernel,
                                const Surroundings &surroundings);

/// Whether an edit may add shuffles with a mask of 32 bits, which HIP does not take.
inline bool takesShuffles(const KernelView &view, const Surroundings &surroundings) {
  return view.target.isNvidia() && !surroundings.mayBeBuiltForAmd;
}

/// Whether no launch is known to give the kernel a pointer that is less aligned than a wide access needs.
bool areBuffersAligned(const KernelView &view, const Surroundings &surroundings);

/// For an edit that needs blocks of whole warps along x: what it must assume, which is nothing if every width is known.
/// Unset if a block is known to have another width.
std::optional<std::vector<std::string>> assumeWholeWarps(const KernelView &view, const Surroundings &surroundings);

/// " and assumes that a, and that b", to follow what an edit changes; empty for none.
std::string andAssumes(llvm::ArrayRef<std::string> assumptions);

/// The names of the kernels that run any text which the fix edits, and that of the view's own.
std::vector<std::string> kernelsEditedBy(const Fix &fix, const KernelView &view, const Surroundings &surroundings);

/// The proposal with the editor's edits; unset if they cannot be made.
std::optional<Proposal> propose(Proposal proposal, const Editor &editor);

/// `name`, or that with underscores where the kernel declares or uses it already.
std::string unusedName(const clang::FunctionDecl &kernel, std::string name);

/// A type as the kernel's text can spell it in each of its instances; `of` is code that has that type.
std::string spellType(clang::QualType type, llvm::StringRef of, const clang::FunctionDecl &kernel);

} // namespace warplint
