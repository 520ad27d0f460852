// A thread that stores a short record element by element puts it in shared memory, and its warp stores all of theirs at
// once. The helper tests at run time where the elements lie, so only the delay needs a proof.
#include "checks/ast/Reach.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;
using Kind = MemoryAccess::Kind;

/// An assignment that is a statement of its own.
struct Store {
  const Expr *whole, *target, *value;
};
using Stores = llvm::ArrayRef<Store>;

std::string helperOf(Draft &draft) {
  return draft.helper(
      "staged record",
      {"// Keeps each thread's record in a tile, so that a warp can store them with contiguous requests.",
       "template <typename T, int Length, int Threads> struct @ {",
       "  T (*tile)[Length | 1];",
       "  T *start;",
       "  unsigned fields;",
       "  __device__ static int thread() {",
       "    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
       "  }",
       "  __device__ __forceinline__ void set(T &element, T value) {",
       "    if (fields == 0) start = &element;",
       "    const size_t field = (reinterpret_cast<size_t>(&element) - reinterpret_cast<size_t>(start)) / sizeof(T);",
       "    if (field < Length && thread() < Threads) {",
       "      tile[thread()][field] = value;",
       "      fields |= 1u << field;",
       "    } else {",
       "      element = value;",
       "    }",
       "  }",
       "  template <typename Whole> __device__ __forceinline__ void setAll(Whole &whole, const Whole &value) {",
       "#pragma unroll",
       "    for (int k = 0; k < int(sizeof(Whole) / sizeof(T)); ++k)",
       "      set(reinterpret_cast<T *>(&whole)[k], reinterpret_cast<const T *>(&value)[k]);",
       "  }",
       "  __device__ __forceinline__ void store() {",
       "    const int lane = thread() % 32;",
       "    const unsigned long long first = reinterpret_cast<size_t>(start) - lane * Length * sizeof(T);",
       "    const bool areSideBySide = __activemask() == ~0u &&",
       "        __all_sync(~0u, (first == __shfl_sync(~0u, first, 0)) & (fields == __shfl_sync(~0u, fields, 0)));",
       "    if (areSideBySide) {",
       "      __syncwarp();",
       "#pragma unroll",
       "      for (int k = 0; k < Length; ++k) {",
       "        const int at = k * 32 + lane, field = at % Length;",
       "        if (fields >> field & 1) start[at - lane * Length] = tile[thread() - lane + at / Length][field];",
       "      }",
       "      __syncwarp();",
       "    } else {",
       "#pragma unroll",
       "      for (int k = 0; k < Length; ++k)",
       "        if (fields >> k & 1) start[k] = tile[thread()][k];",
       "    }",
       "  }",
       "};"});
}

/// The statements in a row that hold the stores, with the short loops around them.
std::vector<const Stmt *> rangeOf(Stores stores, int64_t length, Draft &draft) {
  const auto parts = llvm::to_vector_of<const Stmt *>(llvm::map_range(stores, std::mem_fn(&Store::whole)));
  const Stmt *inner = &commonStatementOf(parts, draft);
  for (const Stmt *outer : loopsAround(*inner, draft)) {
    const std::optional<CountedLoop> loop =
        isa<ForStmt>(outer) ? CountedLoop::read(*cast<ForStmt>(outer), draft.forms) : std::nullopt;
    if (!loop || loop->extent(draft.forms).constantValue().value_or(INT64_MAX) > length)
      break;
    inner = outer;
  }
  return statementsAround(parts, draft.text.wholeOf(*inner));
}

/// Nothing in the code may tell that the stores are made at its end.
void requireUnnoticed(Stores stores, llvm::ArrayRef<const Stmt *> code, Draft &draft) {
  const Effects whole = Effects::of(*draft.kernel.getBody(), draft.forms);
  // A helper's own text may not show which memory it reads, where the kernel's does.
  const bool readsNoStore = !whole.isOpaque && llvm::none_of(whole.accesses, [&](const MemoryAccess &load) {
    return load.kind == Kind::Read &&
           llvm::any_of(whole.accesses, [&](const MemoryAccess &other) { return mayConflict(load, other, draft); });
  });
  // A pointer that was not followed may lead to one of the thread's variables, whose reads are no accesses.
  draft.plan.isProved &= !whole.isOpaque && llvm::all_of(whole.accesses, [](const MemoryAccess &access) {
    return access.kind == Kind::Read || access.buffer.root;
  });
  for (const Stmt *stmt : code) {
    const Effects effects = Effects::of(*stmt, draft.forms);
    require(!effects.isOpaque && !effects.synchronises, Refusal::HiddenEffects);
    require(!jumpsOutOf(*stmt).any() && !isa<LabelStmt, SwitchCase>(stmt), Refusal::LeavesLoop);
    for (const MemoryAccess &access : effects.accesses) {
      if (llvm::any_of(stores, [&](const Store &store) {
            return access.kind == Kind::Write && store.target->IgnoreParens() == access.site->IgnoreParens();
          }))
        continue;
      for (const Store &store : stores)
        require((access.kind == Kind::Read && readsNoStore) ||
                    !mayOverlap(access.buffer, draft.forms.locationOf(*store.target).buffer, draft.overlaps),
                Refusal::Overlap);
      draft.assume(Assumption::BuffersApart);
    }
  }
}

Store storeTo(const Expr &element, Draft &draft) {
  const auto *parent = dyn_cast<Expr>(draft.parentOf(element));
  const auto *plain = dyn_cast_or_null<BinaryOperator>(parent);
  const auto *copy = dyn_cast_or_null<CXXOperatorCallExpr>(parent);
  const bool assigns = plain ? plain->getOpcode() == BO_Assign
                             : copy && copy->getOperator() == OO_Equal && copy->getDirectCallee()->isTrivial();
  require(assigns, Refusal::OtherForm);
  const Store store{parent, plain ? plain->getLHS() : copy->getArg(0), plain ? plain->getRHS() : copy->getArg(1)};
  const Stmt *statement = &draft.text.wholeOf(*parent);
  require(store.target == &element && llvm::is_contained(innerStatementsOf(*draft.parentOf(*statement)), statement) &&
              !element.getType().isVolatileQualified() && !element.refersToBitField() &&
              Effects::of(element, draft.forms).isPure(),
          Refusal::OtherForm);
  return {cast<Expr>(statement), store.target, store.value};
}

QualType scalarOf(const Expr &element, Draft &draft) {
  const QualType scalar = uniformScalarOf(draft.own(element).getType(), draft.ast);
  require(!scalar.isNull(), Refusal::OtherForm);
  return scalar;
}

/// An odd one keeps the lanes in different banks.
int64_t pitchOf(const Record &record) { return record.length | 1; }

void stage(const Record &record, int64_t threads, Draft &draft) {
  std::vector<Store> stores;
  const QualType type = scalarOf(*record.elements.front(), draft);
  for (const Expr *element : record.elements) {
    stores.push_back(storeTo(draft.own(*element), draft));
    require(ASTContext::hasSameType(scalarOf(*element, draft), type), Refusal::OtherForm);
  }
  const std::vector<const Stmt *> code = rangeOf(stores, record.length, draft);
  requireUnnoticed(stores, code, draft);

  Writer &text = draft.text;
  const ValueDecl *buffer = baseOf(*stores.front().target);
  const std::string stem = buffer ? plainName(*buffer).str() + " " : "", name = text.name(stem + "record"),
                    tile = text.name(stem + "tile"), spelled = text.spell(type);
  for (const Store &store : stores)
    text.rewrite(*store.whole,
                 llvm::formatv("{0}.{1}({2}, {3})", name, store.target->getType()->isRecordType() ? "setAll" : "set",
                               text.spell(*store.target), text.spell(*store.value)));
  text.surround(*code.front(), *code.front(),
                {llvm::formatv("__shared__ {0} {1}[{2}][{3}];", spelled, tile, threads, pitchOf(record)),
                 llvm::formatv("{0}<{1}, {2}, {3}> {4} = {{{5}, nullptr, 0};", helperOf(draft), spelled, record.length,
                               threads, name, tile)},
                {});
  text.surround(*code.back(), *code.back(), {}, {name + ".store();"});
}

} // namespace

void stageRecords(Draft &draft, llvm::ArrayRef<Record> records, int64_t threads) {
  draft.tolerate(BuildDependence::Numbers);
  draft.requireWholeText();
  draft.requireShuffles();
  require(!draft.function.hasAttr<CUDAHostAttr>() && !draft.function.isConstexpr(), Refusal::OtherForm);
  int64_t bytesOfWarp = 0;
  for (const Record &record : records)
    bytesOfWarp += kWarp * pitchOf(record) * sizeOf(scalarOf(*record.elements.front(), draft), draft.ast);
  // Another build may have doubles where this one has floats.
  const int64_t room = kPlainSharedBytes / (draft.original.dependence == BuildDependence::Numbers ? 2 : 1);
  const int64_t warps =
      std::min((threads + kWarp - 1) / kWarp, (room - Reach(draft.kernel).staticSharedBytes()) / bytesOfWarp);
  require(warps > 0, Refusal::SharedLimit);
  for (const Record &record : records)
    stage(record, warps * kWarp, draft);
  draft.assume(Assumption::SharedRoom);
}

} // namespace warplint::steps
