// A block adds to its own copy of a table's first entries, and adds the copy to the table when it ends.
#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;

/// `&table[index]`, `&table[index].member` or `table + index`, as an argument of an atomic, or of a helper that only
/// adds to that entry.
struct Entry {
  /// Unset for any other pointer.
  static std::optional<Entry> of(const Expr &argument) {
    const Expr *address = argument.IgnoreParenImpCasts();
    const auto *taken = dyn_cast<UnaryOperator>(address);
    if (taken && taken->getOpcode() == UO_AddrOf) {
      const Expr *object = taken->getSubExpr()->IgnoreParens();
      const auto *member = dyn_cast<MemberExpr>(object);
      const auto *element = dyn_cast<ArraySubscriptExpr>(member && !member->isArrow() ? member->getBase() : object);
      return element ? std::optional(Entry{member ? element : address, element->getBase()->IgnoreParenImpCasts(),
                                           element->getIdx()})
                     : std::nullopt;
    }
    const auto *sum = dyn_cast<BinaryOperator>(address);
    return sum && sum->getOpcode() == BO_Add && sum->getLHS()->getType()->isPointerType()
               ? std::optional(Entry{address, sum->getLHS()->IgnoreParenImpCasts(), sum->getRHS()})
               : std::nullopt;
  }

  QualType type() const { return table->getType()->getPointeeType(); }

  /// The first is the entry itself, or its address.
  const Expr *whole, *table, *index;
};

/// The call must add to the members of one entry of `table`, and reach no other part of it.
Entry entryOf(const CallExpr &call, const Buffer &table, Draft &draft) {
  Forms &forms = draft.forms;
  std::optional<Entry> entry;
  for (const Expr *argument : call.arguments())
    if (argument->getType()->isPointerType() && forms.targetOf(*argument).buffer == table) {
      require(!entry, Refusal::OtherForm);
      entry = Entry::of(*argument);
      require(entry.has_value(), Refusal::OtherForm);
    }
  require(entry && entry->table->getType()->isPointerType() && isOfParameters(*entry->table, forms) &&
              call.getDirectCallee() && llvm::is_contained(innerStatementsOf(*draft.parentOf(call)), &call),
          Refusal::OtherForm);
  // An offset that has this symbol came by the argument.
  forms.given[entry->index] = forms.unknown();
  const Polynomial start =
      (entry->whole->isGLValue() ? forms.locationOf(*entry->whole) : forms.targetOf(*entry->whole)).offset;
  for (const MemoryAccess &access : Effects::of(call, forms).accesses)
    if (const int64_t within = (access.offset - start).constantValue().value_or(-1); access.buffer == table)
      require(within >= 0 && within + access.bytes <= sizeOf(entry->type(), draft.ast), Refusal::OtherForm);
  // The copy is added up by its members' types. What a helper learns of the address would change, too.
  for (const Reach reach(*call.getDirectCallee()); const FunctionDecl *function : reach.functions) {
    require(plainName(*function) != "atomicAdd" || function->getReturnType()->isArithmeticType(), Refusal::OtherForm);
    forEachStmt(isBuiltIn(*function) ? nullptr : function->getBody(), [](const Stmt &stmt) {
      const auto *conversion = dyn_cast<CastExpr>(&stmt);
      const auto *binary = dyn_cast<BinaryOperator>(&stmt);
      require(!conversion ||
                  !llvm::is_contained({CK_BitCast, CK_LValueBitCast, CK_PointerToIntegral}, conversion->getCastKind()),
              Refusal::OtherForm);
      require(!binary || !binary->getRHS()->getType()->isPointerType(), Refusal::OtherForm);
    });
  }
  return *entry;
}

/// Of a number, or of a record of a few, each of which has bytes of its own.
std::vector<Leaf> membersOf(QualType entry, const ASTContext &ast) {
  constexpr size_t kMostMembers = 8;
  const auto isNumber = [](const FieldDecl *field) {
    return field->getType()->isArithmeticType() && !field->isBitField();
  };
  const CXXRecordDecl *record = entry->getAsCXXRecordDecl();
  std::vector<Leaf> members = leavesOf(entry, ast);
  require(record ? record->isTrivial() && !record->isUnion() && record->getNumBases() == 0 &&
                       members.size() <= kMostMembers && llvm::all_of(record->fields(), isNumber)
                 : entry->isArithmeticType(),
          Refusal::OtherForm);
  return members;
}

std::string entryHelper(Draft &draft) {
  return draft.helper(
      "with table entry",
      {"// Gives `add` the entry in the block's copy of the table, if the copy has it.",
       "template <typename T, typename Index, typename Add>",
       "__device__ __forceinline__ void @(T *table, T *copy, int entries, Index index, const Add &add) {",
       "  if (size_t(index) < size_t(entries))", "    add(copy + index);", "  else", "    add(table + index);", "}"});
}

} // namespace

void privatiseTable(Draft &draft, const Buffer &buffer, int64_t bytes, int64_t blocks) {
  draft.tolerate(BuildDependence::Settable);
  const Stmt &body = *draft.kernel.getBody();
  draft.requireWholeText();
  // Its barriers would not pair with the new ones, and its shared memory may leave no room.
  const Cooperation cooperation(draft.kernel);
  require(!cooperation.inBlock, Refusal::ThreadsCooperate);
  // A warp function does not wait for a lane that has left, but would for one that stands at the last barrier.
  require(!cooperation.inWarp || !jumpsOutOf(body).any(), Refusal::ThreadsCooperate);

  llvm::MapVector<const CallExpr *, Entry> updates;
  for (const MemoryAccess &access : Effects::of(body, draft.forms).accesses)
    if (access.kind == MemoryAccess::Kind::Update && access.buffer == buffer) {
      require(isa<CallExpr>(access.site), Refusal::OtherForm);
      updates.insert({cast<CallExpr>(access.site), entryOf(*cast<CallExpr>(access.site), buffer, draft)});
    }
  require(!updates.empty(), Refusal::OtherForm);
  requireOnlySums(buffer, draft);
  const Entry first = updates.front().second;
  const std::vector<Leaf> members = membersOf(first.type(), draft.ast);
  const int64_t entryBytes = sizeOf(first.type(), draft.ast), entries = bytes / entryBytes;
  for (const Leaf &member : members)
    draft.assume(member.type->isIntegerType() ? Assumption::OrderOfWork : Assumption::OrderOfSums);

  Bounds bounds(draft.kernel);
  int64_t reached = 0;
  for (const Entry &own : updates.values()) {
    require(isSameCode(*own.table, *first.table, draft.ast), Refusal::OtherForm);
    const Interval range = bounds.of(*own.index);
    reached = std::max(reached, range.least < 0 ? INT64_MAX : range.greatest + 1);
  }
  require(std::min(reached, entries) * entryBytes <= kPlainSharedBytes, Refusal::SharedLimit);

  Writer &text = draft.text;
  const Habits &habits = text.habits;
  const bool isWhole = reached <= entries;
  const std::string table = text.operand(*first.table), copy = text.name("block " + buffer.root->getName().str()),
                    entry = text.name("entry"), thread = text.name("thread"), threads = text.name("threads"),
                    size =
                        draft.constant("entries", isWhole ? reached : entries, "A block has its own copy of so many.")
                            .code;
  for (const auto &[call, own] : updates) {
    if (isWhole) {
      text.rewrite(*own.table, copy);
      continue;
    }
    const std::string index = text.spell(*own.index);
    text.rewrite(*own.whole, own.whole->isGLValue() ? "(*" + entry + ")" : entry);
    text.rewrite(*call, llvm::formatv("{0}({1}, {2}, {3}, {4}, [&]({5} *{6}) {{ {7}; })", entryHelper(draft), table,
                                      copy, size, index, text.spell(first.type()), entry, text.spell(*call)));
  }
  // A thread that returns must still come to the last barrier.
  if (blocks > 1)
    bindToBlockLoop(draft, 0, blocks);
  else if (jumpsOutOf(body).any())
    text.surroundBody(habits.opening("[&]"), {"}();"});

  const std::string loop = llvm::formatv("for (int {0} = {1}; {0} < {2}; {0} += {3})", entry, thread, size, threads);
  Lines clearing, adding;
  for (const Leaf &member : members) {
    const std::string element = "[" + entry + "]" + member.path;
    clearing.push_back(copy + element + " = 0;");
    adding.push_back(llvm::formatv("if ({0}{2} != 0) atomicAdd(&{1}{2}, {0}{2});", copy, table, element));
  }
  Lines before{llvm::formatv("__shared__ {0} {1}[{2}];", text.spell(first.type()), copy, size),
               "const int " + thread + " = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
               "const int " + threads + " = blockDim.x * blockDim.y * blockDim.z;"},
      after{"__syncthreads();"};
  llvm::append_range(before, habits.block(loop, clearing));
  before.emplace_back("__syncthreads();");
  llvm::append_range(after, habits.block(loop, adding));
  text.surround(*cast<CompoundStmt>(body).body_front(), *cast<CompoundStmt>(body).body_back(), before, after);
  draft.assume(Assumption::BuffersApart);
}

} // namespace warplint::steps
