#include "checks/finding/Names.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace warplint {
namespace {

constexpr auto kChecks = std::to_array<llvm::StringRef>(
    {"uncoalesced-access", "bank-conflict",      "divergent-branch",      "divergent-loop",     "divergent-barrier",
     "pointer-chasing",    "tensor-core-layout", "tensor-core-precision", "tensor-core-unused", "double-precision",
     "local-memory",       "low-occupancy",      "serial-work",           "contended-atomic",   "redundant-access",
     "narrow-access",      "host-stall",         "unfused-launches",      "shared-race",        "integer-division",
     "emulated-atomic",    "costly-math",        "not-analysed"});
static_assert(kChecks.size() == static_cast<size_t>(CheckId::NotAnalysed) + 1);

// clang-format off
constexpr auto kCauses = std::to_array<llvm::StringRef>({
    "", "gather", "thread-per-row", "per-thread-chunk", "array-of-structs", "swapped-axes", "short-rows", "column",
    "data", "stride", "interleaved-guard", "thread-index", "shuffle", "barrier", "pointer", "index", "target", "pitch",
    "alignment", "transposes", "channels", "nchw", "tensor-map", "pedantic", "fp32", "math-type", "tensorrt", "tiled",
    "naive", "constant", "stack", "selects", "table", "partial-warp", "shared-memory", "small-grid", "few-warps", "idle-blocks",
    "short-blocks", "registers", "constant-table", "few-threads", "idle-threads", "waiting-loads", "same-address",
    "alias", "state", "elements", "synchronisation", "small-copy", "allocation", "temporary", "launch-per-row", "map",
    "tree", "repeated-walk", "chain", "divisor", "swap-loop", "power", "overlap"});
// clang-format on
static_assert(kCauses.size() == static_cast<size_t>(Cause::Overlap) + 1);

template <typename Id> std::optional<Id> find(llvm::ArrayRef<llvm::StringRef> names, llvm::StringRef name) {
  const auto *found = llvm::find(names, name);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Id>(found - names.begin()));
}

} // namespace

llvm::StringRef nameOf(CheckId check) { return kChecks[static_cast<size_t>(check)]; }
llvm::StringRef nameOf(Cause cause) { return kCauses[static_cast<size_t>(cause)]; }
llvm::ArrayRef<llvm::StringRef> checkNames() { return llvm::ArrayRef(kChecks).drop_back(); }
std::optional<CheckId> checkNamed(llvm::StringRef name) { return find<CheckId>(checkNames(), name); }
std::optional<Cause> causeNamed(llvm::StringRef name) { return find<Cause>(kCauses, name); }

} // namespace warplint
