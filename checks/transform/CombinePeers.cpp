// Sums ahead of atomics, among whichever lanes come to one together.
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

/// Whether lanes that have one `key` get the same from `code`, whichever iterations of the loops outside `region` they
/// are in. With no key, whether all lanes do.
bool dependsOnlyOn(const VarDecl *key, const Stmt &code, const Stmt &region, Forms &forms) {
  const Effects effects = Effects::of(code, forms);
  return effects.isPure() && !effects.differsByThread && effects.accesses.empty() &&
         llvm::all_of(effects.used, [&](const VarDecl *variable) {
           const Mutations &known = forms.mutationsOf(*variable);
           if (variable == key || (declares(region, *variable) && known.isCounterAt(*variable, code)))
             return true;
           if (!known.changesOf(*variable).empty())
             return false;
           const Expr *value = variable->getInit();
           return isa<ParmVarDecl>(variable) ||
                  (value && usesIn(value, *variable) == 0 && dependsOnlyOn(key, *value, region, forms));
         });
}

/// Whether every lane that starts `region` comes to the atomic as often as the others.
bool isReachedInStep(const CallExpr &atomic, const Stmt &region, Draft &draft) {
  for (const Stmt *inner = &atomic; inner != &region;) {
    inner = draft.parentOf(*inner);
    const auto *written = dyn_cast<ForStmt>(inner);
    const std::optional<CountedLoop> loop = written ? CountedLoop::read(*written, draft.forms) : std::nullopt;
    const auto isAlike = [&](const Expr *part) { return !part || dependsOnlyOn(nullptr, *part, region, draft.forms); };
    if (loop ? jumpsOutOf(*written->getBody()).any() ||
                   !llvm::all_of(std::array{loop->start, loop->bound, loop->step}, isAlike)
             : !isa<CompoundStmt, AttributedStmt>(inner))
      return false;
  }
  return true;
}

/// A variable that decides the addresses of several atomics, which the same lanes make one after another.
struct SharedKey {
  const VarDecl *variable;
  /// The statement that holds the first of them.
  const Stmt *first;
};

std::optional<SharedKey> sharedKeyOf(llvm::ArrayRef<const CallExpr *> atomics, Draft &draft) {
  // A helper's parameters may differ from lane to lane.
  if (atomics.size() < 2 || &draft.function != &draft.kernel)
    return std::nullopt;
  const auto parts = llvm::to_vector_of<const Stmt *>(atomics);
  const Stmt &block = commonStatementOf(parts, draft);
  const std::vector<const Stmt *> code = statementsAround(parts, block);
  if (!isa<CompoundStmt>(block) || llvm::any_of(code, [&](const Stmt *stmt) {
        return jumpsOutOf(*stmt).any() || isa<LabelStmt, SwitchCase>(stmt) ||
               Effects::of(*stmt, draft.forms).synchronises;
      }))
    return std::nullopt;
  for (const VarDecl *key : Effects::of(*atomics.front()->getArg(0), draft.forms).used) {
    const bool isReady = draft.forms.mutationsOf(*key).changesOf(*key).empty() &&
                         llvm::none_of(code, [&](const Stmt *stmt) { return declares(*stmt, *key); });
    const auto isDecided = [&](const CallExpr *atomic) {
      const Stmt &region = **llvm::find_if(code, [&](const Stmt *stmt) { return holds(stmt, *atomic); });
      return isReachedInStep(*atomic, region, draft) && dependsOnlyOn(key, *atomic->getArg(0), region, draft.forms);
    };
    if (key->getType()->isIntegerType() && isReady && llvm::all_of(atomics, isDecided))
      return SharedKey{key, code.front()};
  }
  return std::nullopt;
}

/// A helper that sums among the `peers` in a warp's `lanes`. `naming` is how it comes by those two.
Lines peerSumOf(StringRef parameters, const Lines &naming) {
  Lines lines{"// The lanes that add to one address sum their values first, so that one atomic serves them all.",
              "template <typename T, typename Value>",
              "__device__ __forceinline__ void @(T *address, Value value" + parameters.str() + ") {",
              "  T sum = value;", "#if __CUDA_ARCH__ >= 700"};
  llvm::append_range(lines, naming);
  llvm::append_values(lines,
                      "  const int lane = ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;",
                      "#pragma unroll", "  for (int width = 1; width < 32; width *= 2) {",
                      "    // Each peer among the next `width` lanes holds the sum of those.",
                      "    const unsigned others = peers & (((1u << width) - 1) << ((lane ^ width) & -width));",
                      "    const T other = __shfl_sync(lanes, sum, others ? 31 - __clz(others) : lane);",
                      "    if (others) sum += other;", "  }", "  if (lane != 31 - __clz(peers)) return;", "#endif",
                      "  atomicAdd(address, sum);", "}");
  return lines;
}

} // namespace

void combineAmongPeers(Draft &draft, llvm::ArrayRef<const CallExpr *> atomics) {
  draft.tolerate(BuildDependence::Settable);
  // A build for another GPU gets the plain atomic.
  require(draft.original.view.target.isNvidia() && !draft.function.hasAttr<CUDAHostAttr>(), Refusal::NoShuffles);
  // A helper that shuffles has added up already.
  require(&draft.function == &draft.kernel || !Cooperation(draft.function).inWarp, Refusal::AlreadyMade);
  for (const CallExpr *atomic : atomics) {
    requireUnobserved(*atomic, {}, draft);
    const Location target = draft.forms.targetOf(*atomic->getArg(0));
    require(!target.buffer.root || !isShared(*target.buffer.root), Refusal::OtherForm);
  }
  Writer &text = draft.text;
  const std::optional<SharedKey> key = sharedKeyOf(atomics, draft);
  if (!key) {
    const std::string add = draft.helper(
        "warp atomic add",
        peerSumOf(
            "", {"  const unsigned lanes = __activemask();",
                 "  const unsigned peers = __match_any_sync(lanes, reinterpret_cast<unsigned long long>(address));"}));
    for (const CallExpr *atomic : atomics)
      text.rewrite(*atomic->getCallee()->IgnoreImpCasts(), add);
    return;
  }
  // Finding the peers costs more than a sum, so it is done once.
  const std::string find = draft.helper("warp peers",
                                        {"// The warp's active lanes, and those of them that have this key.",
                                         "template <typename Key>", "__device__ __forceinline__ uint2 @(Key key) {",
                                         "#if __CUDA_ARCH__ >= 700", "  const unsigned lanes = __activemask();",
                                         "  return make_uint2(lanes, __match_any_sync(lanes, key));", "#else",
                                         "  return make_uint2(0, 0);", "#endif", "}"}),
                    add = draft.helper(
                        "peer atomic add",
                        peerSumOf(", uint2 group", {"  const unsigned lanes = group.x, peers = group.y;"})),
                    peers = text.name("peers");
  for (const CallExpr *atomic : atomics)
    text.rewrite(*atomic, llvm::formatv("{0}({1}, {2}, {3})", add, text.spell(*atomic->getArg(0)),
                                        text.spell(*atomic->getArg(1)), peers));
  text.surround(*key->first, *key->first,
                {llvm::formatv("const uint2 {0} = {1}({2});", peers, find, plainName(*key->variable))}, {});
}

} // namespace warplint::steps
