// The adapters for SYCL, OpenMP, Kokkos and Thrust. Their headers spell the index spaces and the functions in CUDA's
// terms, which leaves each its words and its cures.
#include "checks/ast/Types.h"
#include "checks/launch/Cuda.h"

using namespace clang;

namespace warplint {
namespace {

using enum CheckId;

struct Advice {
  CheckId check;
  /// `None` stands for any.
  Cause cause;
  llvm::StringLiteral cure;
};

class Portable : public Cuda {
public:
  Portable(Vocabulary words, std::vector<Advice> cures) : words(words), cures(std::move(cures)) {}

  Vocabulary vocabulary() const override { return words; }
  StringRef cureFor(const Finding &finding) const override {
    const auto own = llvm::find_if(cures, [&](const Advice &advice) {
      return advice.check == finding.check && (advice.cause == Cause::None || advice.cause == finding.cause);
    });
    return own == cures.end() ? StringRef() : StringRef(own->cure);
  }

private:
  const Vocabulary words;
  const std::vector<Advice> cures;
};

Portable sycl() {
  constexpr llvm::StringLiteral kLastDimension = "let the last dimension of the range follow the innermost index; for "
                                                 "a transposition, stage the data in a local_accessor";
  return {{.thread = "work-item",
           .block = "work-group",
           .warp = "sub-group",
           .grid = "range",
           .shared = "local memory",
           .tile = "local_accessor",
           .matrix = "joint_matrix",
           .unaliased = "`[[intel::kernel_args_restrict]]`"},
          {{UncoalescedAccess, Cause::SwappedAxes, kLastDimension},
           {UncoalescedAccess, Cause::Column, kLastDimension},
           {UncoalescedAccess, Cause::ShortRows,
            "widen the work-group along its last dimension, or give each work-item a sycl::vec"},
           {ContendedAtomic, Cause::None,
            "combine the values with sycl::reduce_over_group and let one work-item make the atomic, or use "
            "sycl::reduction"},
           {NarrowAccess, Cause::None, "let each work-item move a sycl::vec of neighbouring elements"},
           {TensorCoreUnused, Cause::None, "call oneMKL's gemm, or use joint_matrix to keep a fused kernel"}}};
}

Portable openMp() {
  constexpr llvm::StringLiteral kInnermost =
      "make the loop over the contiguous index the innermost of those that are shared out";
  return {{.block = "team", .grid = "league", .shared = "team-local memory", .tile = "team-local array"},
          {{UncoalescedAccess, Cause::ThreadPerRow,
            "share out the inner loop too, with `collapse`; or give each row a team, with `distribute` on the outer "
            "loop and `parallel for` on the inner"},
           {UncoalescedAccess, Cause::SwappedAxes, kInnermost},
           {UncoalescedAccess, Cause::Column, kInnermost},
           {UncoalescedAccess, Cause::PerThreadChunk, "share out the elements rather than chunks of them"},
           {SerialWork, Cause::FewThreads,
            "share out this loop too, with `collapse` or with an inner `parallel for` and its `reduction`"},
           {LowOccupancy, Cause::PartialWarp,
            "share a loop among the team with `parallel for`, and make `thread_limit` a multiple of 32"},
           {LowOccupancy, Cause::SmallGrid, "raise or drop `num_teams`, or `collapse` more loops"},
           {LowOccupancy, Cause::FewWarps, "raise or drop `num_teams`"},
           {ContendedAtomic, Cause::None, "use a `reduction` clause"},
           {NarrowAccess, Cause::None, "let each iteration move several neighbouring elements as one wider word"},
           {TensorCoreUnused, Cause::None, "call the vendor's gemm on the mapped data, under `use_device_ptr`"}}};
}

Portable kokkos() {
  constexpr llvm::StringLiteral kLayout = "let the policy's first index be the View's contiguous one: the first under "
                                          "LayoutLeft, the last under LayoutRight";
  return {{.block = "team", .grid = "league", .shared = "scratch memory", .tile = "scratch View"},
          {{UncoalescedAccess, Cause::ThreadPerRow,
            "give the View LayoutLeft, or give each row a team and share its loop with TeamVectorRange"},
           {UncoalescedAccess, Cause::PerThreadChunk,
            "give the View LayoutLeft, or let the policy range over the elements rather than chunks of them"},
           {UncoalescedAccess, Cause::SwappedAxes, kLayout},
           {UncoalescedAccess, Cause::Column, kLayout},
           {SerialWork, Cause::FewThreads, "use a TeamPolicy, and share this loop with TeamThreadRange"},
           {LowOccupancy, Cause::PartialWarp,
            "make the team size times the vector length a multiple of 32, or pass Kokkos::AUTO"},
           {ContendedAtomic, Cause::None, "use parallel_reduce, or a ScatterView"},
           {NarrowAccess, Cause::None, "let each index move several neighbouring elements as one wider word"},
           {TensorCoreUnused, Cause::None, "call KokkosBlas::gemm"}}};
}

Portable thrust() {
  return {{},
          {{UncoalescedAccess, Cause::ThreadPerRow,
            "give the algorithm an index for each element rather than each row, or use a segmented algorithm"},
           {UncoalescedAccess, Cause::SwappedAxes, "let consecutive indices be neighbours in memory"},
           {ContendedAtomic, Cause::None, "use thrust::transform_reduce, or reduce_by_key"}}};
}

} // namespace

const Language &languageOf(const FunctionDecl &kernel, const Language &ofFile) {
  static const std::array<std::pair<StringRef, Portable>, 4> adapters{{{"warplint.sycl", sycl()},
                                                                       {"warplint.openmp", openMp()},
                                                                       {"warplint.kokkos", kokkos()},
                                                                       {"warplint.thrust", thrust()}}};
  for (const auto &[mark, adapter] : adapters)
    if (isAnnotated(kernel, mark))
      return adapter;
  return ofFile; // NOLINT(bugprone-return-const-ref-from-parameter): languages are static.
}

} // namespace warplint
