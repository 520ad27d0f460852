// What a kernel is, and what its language's names mean, in terms that belong to no language.
//
// Guarantees: the engine asks a `Language` for all that it knows by name.
// Assumes: an entry's declarations outlive it.
#pragma once

#include "checks/finding/Finding.h"
#include "checks/launch/Vocabulary.h"
#include "checks/target/Fragments.h"
#include "checks/target/Target.h"
#include "checks/trace/Operation.h"

#include <clang/AST/Expr.h>

namespace warplint {

/// A variable of three unsigned numbers that says where a thread is.
enum class IndexVariable : uint8_t { Thread, Block, BlockSize, GridSize, ClusterSize };

/// A function that the model runs itself. Warp functions take a mask first.
enum class Intrinsic : uint8_t {
  Barrier,
  WarpBarrier,
  ActiveMask,
  LaneIndex,
  WarpWidth,
  Opaque,
  ShuffleIndex,
  ShuffleUp,
  ShuffleDown,
  ShuffleXor,
  Match,
  Ballot,
  Any,
  All,
  Reduce,
  Atomic,
  Load,
  Store,
  Copy,
  CopyAsync,
  LoadFragment,
  StoreFragment,
  MultiplyFragments,
  IsShared,
  IsGlobal,
  MapToOtherBlock,
  Min,
  Max,
  Add,
  Multiply,
  Divide,
  MultiplyHigh,
  Abs,
  Floor,
  Ceil,
  CountOnes,
  CountOnes64,
  FindFirstSet,
  CountLeadingZeros,
  ReverseBits,
  /// Gives a pointer, and tells the compiler its alignment.
  AssumeAligned,
  /// Gives its first argument.
  Identity,
};

class Language;

struct KernelEntry {
  /// A parameter or a capture, and the memory that a pointer in it leads to.
  struct Input {
    const clang::ValueDecl *variable;
    Space space;
  };

  /// Gives the kernel its name and its place.
  const clang::FunctionDecl *function;
  const clang::Stmt *body;
  std::vector<Input> inputs;
  /// The axes of the thread index, from the one that runs along a warp's lanes outwards.
  std::array<unsigned, 3> laneOrder{0, 1, 2};
  /// What the source demands of the block.
  std::optional<Dim3> requiredBlock;
  std::optional<int64_t> mostThreads;
  const Language *language;
  /// In blocks. A pair where the kernel does not say.
  Dim3 cluster{2, 1, 1};
};

class Language {
public:
  virtual ~Language() = default;

  virtual KernelEntry entryOf(const clang::FunctionDecl &kernel) const = 0;
  /// For a variable that is not a thread's own.
  virtual Space spaceOf(const clang::VarDecl &variable) const = 0;
  virtual Vocabulary vocabulary() const { return {}; }
  /// The language's own cure for a finding; empty where the check's holds.
  virtual llvm::StringRef cureFor(const Finding & /*finding*/) const { return ""; }

  // These are asked only of what a system header declares.
  /// Whether the function's library lays out the shared memory that it is given.
  virtual bool ownsScratch(const clang::FunctionDecl &callee) const = 0;
  virtual std::optional<IndexVariable> indexVariableOf(const clang::VarDecl &variable) const = 0;
  virtual std::optional<Intrinsic> intrinsicOf(const clang::CallExpr &call,
                                               const clang::FunctionDecl &callee) const = 0;
  /// Of a function that has no body.
  virtual Operation operationOf(const clang::FunctionDecl &callee) const = 0;
  virtual std::optional<std::pair<Fragment, MatrixType>> fragmentOf(clang::QualType type) const = 0;
};

/// HIP has CUDA's names, and its header spells the few others in CUDA's terms.
const Language &cudaLanguage();
const Language &openClLanguage();
/// The adapter that a kernel of warplint's headers names: SYCL's, OpenMP's, Kokkos's or Thrust's. Else `ofFile`.
const Language &languageOf(const clang::FunctionDecl &kernel, const Language &ofFile);

/// Whether nvcc is to make the division and most functions of floats one approximate instruction.
bool usesFastMath(const clang::ASTContext &ast);

} // namespace warplint
