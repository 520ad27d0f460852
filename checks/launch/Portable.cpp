// The adapters for SYCL, OpenMP, Kokkos and Thrust. Their headers spell the index spaces and the functions in CUDA's
// terms, which leaves each its words and its cures.
#include "checks/ast/Types.h"
#include "checks/launch/Cuda.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace warplint {
namespace {

using enum CheckId;

struct Wording {
  llvm::StringLiteral cuda, own;
};

struct Advice {
  CheckId check;
  /// `None` stands for any.
  Cause cause;
  llvm::StringLiteral cure;
};

class Portable : public Cuda {
public:
  Portable(std::vector<Wording> words, std::vector<Advice> cures) : words(std::move(words)), cures(std::move(cures)) {}

  void reword(Finding &finding) const override {
    finding.message = translated(finding.message);
    for (Remark &note : finding.notes)
      note.message = translated(note.message);
    const auto own = llvm::find_if(cures, [&](const Advice &advice) {
      return advice.check == finding.check && (advice.cause == Cause::None || advice.cause == finding.cause);
    });
    finding.help = own != cures.end() ? own->cure.str() : translated(finding.help);
  }

private:
  /// A word may have a plural's `s`. What stands in backticks is the user's.
  std::string translated(StringRef rest) const {
    std::string text;
    while (!rest.empty()) {
      const auto word = llvm::find_if(words, [&](const Wording &known) {
        return rest.starts_with(known.cuda) &&
               llvm::is_contained({"", "s"}, rest.substr(known.cuda.size()).take_while(llvm::isAlpha));
      });
      const StringRef taken = word != words.end() ? StringRef(word->cuda)
                              : rest.front() == '`'
                                  ? rest.take_front(std::min(rest.find('`', 1), rest.size()) + 1)
                                  : rest.take_front(std::max<size_t>(rest.take_while(llvm::isAlpha).size(), 1));
      text += word != words.end() ? word->own : taken;
      rest = rest.substr(taken.size());
    }
    return text;
  }

  const std::vector<Wording> words;
  const std::vector<Advice> cures;
};

Portable sycl() {
  constexpr llvm::StringLiteral kLastDimension = "let the last dimension of the range follow the innermost index; for "
                                                 "a transposition, stage the data in a local_accessor";
  return {{{"thread", "work-item"},
           {"block", "work-group"},
           {"warp", "sub-group"},
           {"grid", "range"},
           {"shared memory", "local memory"},
           {"shared tile", "local_accessor"},
           {"WMMA", "joint_matrix"},
           {"`__restrict__`", "`[[intel::kernel_args_restrict]]`"}},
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
  return {{{"block", "team"},
           {"grid", "league"},
           {"shared memory", "team-local memory"},
           {"shared tile", "team-local array"}},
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
  return {{{"block", "team"}, {"grid", "league"}, {"shared memory", "scratch memory"}, {"shared tile", "scratch View"}},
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
