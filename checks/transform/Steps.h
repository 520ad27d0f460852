// The steps that plans are made of. Each shows from `facts` that it is legal, or throws a `Refusal` that says why not.
//
// A step that cannot show all of it leaves the rest to the trial, by clearing `Plan::isProved`.
#pragma once

#include "checks/facts/Items.h"
#include "checks/transform/Draft.h"

namespace warplint::steps {

constexpr int64_t kWarp = 32;

/// Some threads that share what one did.
struct Group {
  /// Code for a thread's place in it, and for its size.
  std::string index;
  Size size;
  bool isIndexSigned = true;
  /// For lanes: the declaration of their mask, where they are less than a warp.
  std::string mask = "0xffffffff", maskDeclaration;
};

/// Code for a thread's place in the group, as a helper of the kernel can spell it too.
std::string indexOf(const Group &group, const clang::Stmt &place, const Draft &draft);
/// For a step that uses the group's mask.
void declareMask(Draft &draft, const Group &group);

// bind: which threads run what.

/// Each thread becomes a group of lanes, which all start with its variables.
Group bindToLanes(Draft &draft, int64_t lanes);
/// What a block leaves to its first thread goes to its first warp.
Group bindToFirstWarp(Draft &draft, const clang::IfStmt &branch, llvm::ArrayRef<ParallelLoop> loops);
/// Those of a block's statements after the loops that only a group's first lane needs to run.
std::vector<const clang::Stmt *> tailOf(const clang::Stmt &code, llvm::ArrayRef<ParallelLoop> loops, Draft &draft);
/// What `code` stores outside the loops is left to the group's first lane.
void bindStoresToFirstLane(Draft &draft, const clang::Stmt &code, llvm::ArrayRef<ParallelLoop> loops,
                           const Group &group);
/// Copies of the grid, along an axis that the kernel does not use. Each repeats all but the loops.
Group bindToGridCopies(Draft &draft, llvm::ArrayRef<ParallelLoop> loops, int64_t copies);
/// Each thread takes several items, in a loop over the grid.
void bindToThreadLoop(Draft &draft, int64_t items);
/// Each block does the work of several, one after another. A new parameter says how many there were along the axis.
void bindToBlockLoop(Draft &draft, unsigned axis, int64_t blocks);
/// Each thread also does the work of others of its block, side by side, and the block shrinks to match.
void bindToInterleavedThreads(Draft &draft, int64_t threads);
/// Each block does the work of some neighbours side by side, and has their shared memory too.
void bindToInterleavedBlocks(Draft &draft, unsigned axis, int64_t blocks);
/// Each thread takes a run of items along the kernel's coordinate of that number, side by side.
void bindToInterleavedItems(Draft &draft, size_t coordinate, int64_t length, bool shrinksGrid);

// split: one loop into two.

/// The group's threads take the iterations in turn.
void split(Draft &draft, const ParallelLoop &loop, const Group &group);
/// The compiler is to make several iterations one.
void splitByUnrolling(Draft &draft, const clang::Stmt &loop, int64_t factor);
/// The loops whose counters pick these elements get their array's length, and are unrolled in full.
void splitOverArray(Draft &draft, llvm::ArrayRef<const clang::ArraySubscriptExpr *> elements);

// reorder: the same work in another order.

void reorderAxes(Draft &draft);
/// A warp takes a tile of items in place of a row of them. The rows are as long as the product of `widths`.
void reorderInTiles(Draft &draft, llvm::ArrayRef<const clang::Expr *> widths);
/// A loop over a thread's own chunk becomes one over the grid.
void reorderChunks(Draft &draft, const clang::ForStmt &written);

// combine: partial results into one.

/// After a loop that `group` has split, every lane gets the whole of each reduction.
void combine(Draft &draft, const ParallelLoop &loop, const Group &group);
/// Ahead of the split: each iteration gets the running sums that the earlier ones leave.
void combineRunningSums(Draft &draft, const ParallelLoop &loop, const Group &group);
/// Each thread sums what it gave the atomics, and its warp adds that up where all of its lanes come by.
void combineAtConvergence(Draft &draft, llvm::ArrayRef<const clang::CallExpr *> atomics);
/// The lanes that come to an atomic together add up what goes to one address.
void combineAmongPeers(Draft &draft, llvm::ArrayRef<const clang::CallExpr *> atomics);

// privatise: an element into a variable.

/// For as much of the code around the loop as allows it. `storer` is the condition for the thread that stores them.
void privatise(Draft &draft, llvm::ArrayRef<const clang::Expr *> elements, const CountedLoop &loop,
               const std::string &storer = "");
/// A thread adds up what a loop gives one address, and makes one atomic after it.
void privatiseAtomic(Draft &draft, const clang::CallExpr &atomic);
/// Each block does the work of several, and its threads add to the grid's totals once, at their end.
void privatiseTotals(Draft &draft, llvm::ArrayRef<const clang::CallExpr *> atomics, int64_t blocks);
/// A block keeps the table's first `bytes` in shared memory, and does the work of `blocks` to repay that.
void privatiseTable(Draft &draft, const Buffer &buffer, int64_t bytes, int64_t blocks);

// stage: loads and stores through a faster memory.

/// Each thread takes neighbouring items, and moves them as one vector. `loop` is null where it had one item.
void stageInVectors(Draft &draft, const clang::ForStmt *loop, int64_t items);
/// A loop along a thread's own rows keeps its order, and moves so many iterations' elements as one vector.
void stageRowInVectors(Draft &draft, const clang::ForStmt &written, int64_t items);
/// Elements that a thread stores, and how many of their numbers lie from its first to its neighbour's.
struct Record {
  std::vector<const clang::Expr *> elements;
  int64_t length;
};
/// A warp stores its records together. Threads past `threads`, or past the room in shared memory, do not.
void stageRecords(Draft &draft, llvm::ArrayRef<Record> records, int64_t threads);
/// A block keeps tiles of a product's operands in shared memory, and each thread a square of sums in registers.
void stageInTiles(Draft &draft, int64_t side);
/// The same on the tensor cores. Operands in `float` are cut to TF32, if `mayLowerPrecision`.
void stageInFragments(Draft &draft, bool mayLowerPrecision);
bool canPrefetch(const clang::Expr &load);
/// Each of these loads also asks for the address that is so many bytes on.
void stageForLaterBlocks(Draft &draft, llvm::ArrayRef<std::pair<const clang::Expr *, int64_t>> distances);
/// Each of these loads in a loop also asks for the address that it is likely to need some iterations on.
void stageByPrefetching(Draft &draft, const clang::Stmt &loop, llvm::ArrayRef<const clang::Expr *> loads);

// relayout: the same elements in other places.

void relayoutWithPadding(Draft &draft, const clang::VarDecl &written, int64_t elements);
/// Permutes each `stretch` of a flat shared array by its own number.
void relayoutWithSwizzle(Draft &draft, const clang::VarDecl &written, int64_t stretch);
void relayoutAligned(Draft &draft, const clang::VarDecl &array);
void relayoutInGlobalMemory(Draft &draft, const clang::VarDecl &table);
/// One copy of a thread's arrays of constants serves them all.
void relayoutAsStatic(Draft &draft, llvm::ArrayRef<const clang::VarDecl *> written);

// reshape: the same work under another launch.

/// A 0 keeps the size along that axis.
void reshapeBlocks(Draft &draft, const Dim3 &block);
/// For a kernel whose block shares the loops of one item, and is written for any width.
void reshapeTeam(Draft &draft, int64_t width);
/// For a kernel that loops over the grid.
void reshapeGrid(Draft &draft, unsigned axis, int64_t factor);
void reshapeToFewerBlocks(Draft &draft, unsigned axis, int64_t divisor);
/// Several blocks become the rows of one.
void reshapeByPacking(Draft &draft, int64_t blocks);
/// Only the blocks that the guard lets work.
void reshapeToItems(Draft &draft);

// replace: an idiom by a cheaper one.

void replaceBody(Draft &draft, const Lines &lines);
/// Whether its exponent is written as a small whole number.
bool isWholePower(const clang::CallExpr &power, const clang::ASTContext &ast);
void replaceWithProducts(Draft &draft, const clang::CallExpr &power);
/// Whether its base is written as 2.
bool isPowerOfTwo(const clang::CallExpr &power, const clang::ASTContext &ast);
void replaceWithExponential(Draft &draft, const clang::CallExpr &power);
/// For a function that only tests its parameter against masks or small numbers, and returns constants.
void replaceWithTable(Draft &draft);
/// For a function that adds its second parameter to what its first points to, with compare-and-swaps.
void replaceWithAtomicAdd(Draft &draft);
void replaceWithFloats(Draft &draft, llvm::ArrayRef<const clang::Expr *> constants);
/// Whether a template argument decides what type it works on.
bool hasOpenType(const clang::Expr &operation, const Draft &draft);
/// Whether several divisions of floats would share the reciprocal of this one's divisor.
bool sharesReciprocal(const clang::Expr &operation, Draft &draft);
void replaceWithReciprocal(Draft &draft, const clang::BinaryOperator &division);
/// Whether it is a division or a function of floats that the hardware can approximate.
bool hasApproximation(const clang::Expr &operation);
void replaceWithApproximation(Draft &draft, const clang::Expr &operation);

// specialise: a second copy of the code, for one case.

/// An integer in the kernel's parameters, and the value that it mostly has.
struct UsualValue {
  unsigned parameter;
  /// From the parameter to a member, as `.size[1]`.
  std::string path;
  int64_t value;
};
/// `block` has the usual size along each axis, or 0.
void specialise(Draft &draft, llvm::ArrayRef<UsualValue> values, const Dim3 &block);

// promise: what the compiler may take for granted.

void promiseDistinctBuffers(Draft &draft);
void promiseAlignment(Draft &draft, llvm::ArrayRef<unsigned> parameters);
/// That this many blocks are to fit a multiprocessor, which bounds the registers.
void promiseResidentBlocks(Draft &draft, int64_t blocks);

} // namespace warplint::steps
