// A thread that took one narrow element takes several neighbouring ones. Where they are all there and aligned, it moves
// them as one vector, and otherwise one by one. The vectors are spelled out, since nvcc does not merge `__half`s.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"
#include "checks/transform/Hazards.h"
#include "checks/transform/Steps.h"

namespace warplint::steps {
namespace {

using namespace clang;
using Kind = MemoryAccess::Kind;

/// Code that is run once for each index from 0 up to a count.
struct Sweep {
  const VarDecl *index;
  /// Null where the grid has just a thread for each.
  const Expr *count;
  std::vector<const Stmt *> work;
  /// What grows by 1 from one index to the next.
  Symbol step;
  /// Whether one thread ran them all in this order, as it still will.
  bool isOwnLoop = false;
};

/// Elements of which each index uses its own.
struct Stream {
  const Expr *element;
  std::vector<const Expr *> mentions;
  bool isLoaded = false, isStored = false;
};

/// Whether only tests of loaded values stand between the sweep's work and the mention.
bool isReachedAsDataDecides(const Expr &mention, const Sweep &sweep, Draft &draft) {
  for (const Stmt *inner = &mention; !llvm::is_contained(sweep.work, inner); inner = draft.parentOf(*inner)) {
    const Stmt &outer = *draft.parentOf(*inner);
    const Stmt *test = isa<IfStmt>(outer) ? cast<IfStmt>(outer).getCond() : *outer.child_begin();
    const Effects effects = test ? Effects::of(*test, draft.forms) : Effects();
    const bool loadsOwnItem =
        llvm::any_of(effects.accesses, [&](const MemoryAccess &load) { return load.offset.mentions(sweep.step); });
    if (!alwaysRuns(outer, *inner) && (isLoop(outer) || !loadsOwnItem))
      return false;
  }
  return true;
}

std::vector<Stream> streamsOf(const Sweep &sweep, Draft &draft) {
  std::vector<MemoryAccess> accesses;
  llvm::SetVector<const VarDecl *> changed;
  for (const Stmt *stmt : sweep.work) {
    const Effects effects = Effects::of(*stmt, draft.forms);
    require(!effects.isOpaque && !jumpsOutOf(*stmt).any(), Refusal::LeavesLoop);
    llvm::append_range(accesses, effects.accesses);
    changed.insert_range(effects.changed);
  }
  const auto isInner = [&](const VarDecl *variable) {
    return llvm::any_of(sweep.work, [&](const Stmt *stmt) { return declares(*stmt, *variable); });
  };
  // Each element must start as a thread of its own did.
  require(sweep.isOwnLoop || llvm::all_of(changed, isInner), Refusal::CarriedInVariable);
  const auto isStream = [&](const MemoryAccess &access) {
    const auto *element = dyn_cast<ArraySubscriptExpr>(access.site->IgnoreParenImpCasts());
    const Effects address = element ? Effects::of(*element, draft.forms) : Effects();
    return element && access.operation.empty() && std::has_single_bit<uint64_t>(access.bytes) &&
           address.accesses.empty() && address.isPure() && usesIn(element->getIdx(), *sweep.index) == 1 &&
           usesIn(element->getBase(), *sweep.index) == 0 && (sweep.isOwnLoop || !address.differsByThread) &&
           access.buffer.root && !isShared(*access.buffer.root) &&
           access.offset.coefficientOf(sweep.step) == Polynomial::constant(access.bytes) &&
           llvm::none_of(address.used,
                         [&](const VarDecl *variable) { return isInner(variable) || changed.contains(variable); });
  };
  std::vector<Stream> streams;
  for (const MemoryAccess &access : llvm::make_filter_range(accesses, isStream)) {
    const Expr &element = *access.site->IgnoreParenImpCasts();
    auto stream =
        llvm::find_if(streams, [&](const Stream &own) { return isSameCode(*own.element, element, draft.ast); });
    stream = stream == streams.end() ? streams.insert(stream, {&element}) : stream;
    if (!llvm::is_contained(stream->mentions, &element))
      stream->mentions.push_back(&element);
    (access.kind == Kind::Read ? stream->isLoaded : stream->isStored) = true;
    // A vector is loaded ahead of the work and stored after it, where another way to its elements would miss it.
    for (const MemoryAccess &other : accesses)
      require(!mayConflict(access, other, draft) ||
                  (isStream(other) && isSameCode(*other.site->IgnoreParenImpCasts(), element, draft.ast)),
              Refusal::Overlap);
  }
  for (Stream &stream : streams) {
    const auto runs = [&](const Expr *mention) {
      return llvm::any_of(sweep.work, [&](const Stmt *stmt) { return alwaysRuns(*stmt, *mention); });
    };
    size_t mentions = 0;
    for (const Stmt *stmt : sweep.work)
      mentions += mentionsOf(*stream.element, *stmt, draft.ast).size();
    require(mentions == stream.mentions.size(), Refusal::IrregularUse);
    if (llvm::any_of(stream.mentions, runs))
      continue;
    if (sweep.isOwnLoop) {
      stream.mentions.clear();
      continue;
    }
    // An element behind a test of an index or of a pointer may well not exist.
    require(variableNamedBy(*cast<ArraySubscriptExpr>(stream.element)->getIdx()->IgnoreParenImpCasts()) ==
                    sweep.index &&
                isReachedAsDataDecides(*stream.mentions.front(), sweep, draft),
            Refusal::IrregularUse);
    stream.isLoaded = true;
    draft.assume(Assumption::BuffersCoverItems);
  }
  std::erase_if(streams, [](const Stream &stream) { return stream.mentions.empty(); });
  require(!streams.empty(), Refusal::OtherForm);
  return streams;
}

/// CUDA's vector type of that many elements, or one of as many bytes.
std::string vectorTypeOf(QualType element, int64_t bytes) {
  if (element->isSpecificBuiltinType(BuiltinType::Float) || element->isSpecificBuiltinType(BuiltinType::Double))
    return element->isSpecificBuiltinType(BuiltinType::Float) ? "float" + std::to_string(bytes / 4) : "double2";
  return bytes == 2 ? "short" : bytes == 4 ? "int" : "int" + std::to_string(bytes / 4);
}

class Widening {
public:
  Widening(const Sweep &sweep, Size items, Draft &draft)
      : first(draft.text.name("first")), sweep(sweep), items(std::move(items)), draft(draft), text(draft.text),
        item(text.name("k")), index(text.spell(sweep.index->getType()) + " " + sweep.index->getName().str()) {}

  Lines lines() {
    const std::vector<Stream> streams = streamsOf(sweep, draft);
    const std::string count = sweep.count ? text.operand(*sweep.count, Size::Binding::Sum) : "",
                      end = first + " + " + items.code;
    const StringRef name = sweep.index->getName();
    const Lines oneByOne = text.habits.block(llvm::formatv("for ({0} = {1}; {2} < {3}{4}; ++{2})", index, first, name,
                                                           end, sweep.count ? " && " + name.str() + " < " + count : ""),
                                             work());

    if (sweep.count)
      tests.push_back(end + " <= " + count);
    size_t subscripts = 0, uses = 0;
    for (const Stream &stream : streams) {
      stage(stream);
      subscripts += stream.mentions.size();
    }
    for (const Stmt *stmt : sweep.work)
      uses += usesIn(stmt, *sweep.index);
    Lines each = work();
    if (uses > subscripts)
      each.insert(each.begin(), llvm::formatv("const {0} = {1} + {2};", index, first, item));
    loads.emplace_back("#pragma unroll");
    llvm::append_range(loads,
                       text.habits.block(llvm::formatv("for (int {0} = 0; {0} < {1}; ++{0})", item, items.code), each));
    llvm::append_range(loads, stores);

    const std::string isWhole = text.name("is whole"), start = "const bool " + isWhole + " = ";
    Lines all = types;
    for (const std::string &test : tests)
      all.push_back((&test == &tests.front() ? start : std::string(start.size(), ' ')) + test +
                    (&test == &tests.back() ? ";" : " &&"));
    llvm::append_range(all, text.habits.branch(isWhole, loads, oneByOne));
    return all;
  }

  const std::string first;

private:
  Lines work() { return text.linesOf(*sweep.work.front(), *sweep.work.back()); }

  void stage(const Stream &stream) {
    const auto &element = *cast<ArraySubscriptExpr>(stream.element);
    const QualType type = element.getType();
    const int64_t bytes = sizeOf(type, draft.ast) * items.value;
    const std::string spelled = text.spell(type), address = "&" + text.spellWith(element, *sweep.index, first);
    const ValueDecl *buffer = baseOf(*element.getBase());
    const std::string name = text.name((buffer ? plainName(*buffer).str() : "item") + " pack");
    // The size of a template's element differs from one instance to the next, and CUDA has no `uchar16`.
    std::string vector = vectorTypeOf(type, bytes);
    if (type->getAs<SubstTemplateTypeParmType>() || bytes > 16 ||
        (type->isIntegerType() && sizeOf(type, draft.ast) != 4)) {
      const auto [known, isNew] = packs.try_emplace(spelled);
      if (isNew) {
        known->second = text.typeName("Pack");
        types.push_back(llvm::formatv("struct alignas({0} * sizeof({1})) {2} {{ {1} items[{0}]; };", items.code,
                                      spelled, known->second));
      }
      vector = known->second;
    }
    tests.push_back(llvm::formatv("reinterpret_cast<size_t>({0}) % sizeof({1}) == 0", address, vector));
    loads.push_back(llvm::formatv("alignas({0}) {1} {2}[{3}];", vector, spelled, name, items.code));
    if (stream.isLoaded || stream.mentions.size() > 1)
      loads.push_back(
          llvm::formatv("*reinterpret_cast<{0} *>({1}) = *reinterpret_cast<const {0} *>({2});", vector, name, address));
    if (stream.isStored)
      stores.push_back(
          llvm::formatv("*reinterpret_cast<{0} *>({2}) = *reinterpret_cast<const {0} *>({1});", vector, name, address));
    for (const Expr *mention : stream.mentions)
      text.rewrite(*mention, name + "[" + item + "]");
  }

  const Sweep &sweep;
  const Size items;
  Draft &draft;
  Writer &text;
  const std::string item, index;
  Lines types, tests, loads, stores;
  std::map<std::string, std::string> packs;
};

void widenItems(Draft &draft, const Size &items) {
  const Items all = Items::of(draft.kernel, draft.forms);
  const auto &[index, count] = all.axes[0];
  require(index && !all.work.empty() && !all.hasOtherTests && all.guards.size() <= 1 && !all.axes[1].count &&
              !all.axes[2].count,
          Refusal::OtherForm);
  const DeclStmt &declaration = *all.declarations.back();
  require(declaration.isSingleDecl() && declaration.getSingleDecl() == index &&
              draft.forms.numberOf(*index->getInit()) == flatIndex(),
          Refusal::OtherForm);
  const Stmt &body = *draft.kernel.getBody();
  require(readsPlaceOnlyIn(draft.kernel, declaration), Refusal::KnowsItsPlace);
  if (count)
    draft.assume(Assumption::GridCoversItems);
  for (const Variant &variant : draft.original.variants)
    require(count || (variant.launch && !variant.launch->grid.empty() &&
                      variant.launch->terms.constantValue(variant.launch->grid[0]).value_or(1) % items.value == 0),
            Refusal::Unguarded);

  Writer &text = draft.text;
  const Stmt &first = all.guards.empty() ? *all.work.front() : *all.guards.front(), &last = *statementsOf(body).back();
  const auto commentsIn = [&](const Stmt &from, const Stmt &to) {
    const std::string code = llvm::join(text.linesOf(from, to), "\n");
    return StringRef(code).count("//") + StringRef(code).count("/*");
  };
  // The guard is written anew, and a comment around it would be lost.
  require(commentsIn(first, last) == commentsIn(*all.work.front(), *all.work.back()), Refusal::OtherForm);
  const Sweep sweep{index, count, all.work, Forms::symbolOf(Forms::ThreadIndex)};
  Widening widening(sweep, items, draft);
  text.replace(first, last, widening.lines());
  text.editor.replace(index->getLocation(), widening.first);
  text.rewrite(*index->getInit(), text.operand(*index->getInit()) + " * " + items.code);
  draft.relaunchAll([items](Extents &launch) { launch.grid[0] = launch.grid[0].dividedRoundingUp(items); });
}

void widenLoop(Draft &draft, const ForStmt &written, const Size &items) {
  Forms &forms = draft.forms;
  const ParallelLoop loop = draft.parallelLoop(written);
  require(coversIndices(loop, draft), Refusal::OtherForm);
  requireOwnAccesses(loop, draft);

  Writer &text = draft.text;
  const Sweep sweep{loop.counter, loop.bound, statementsOf(*written.getBody()), forms.symbolOf(*loop.counter)};
  require(!sweep.work.empty(), Refusal::OtherForm);
  Widening widening(sweep, items, draft);
  const std::string head =
      llvm::formatv("for ({0} {1} = {2} * {3}; {1} < {4}; {1} += {5} * {3})", text.spell(loop.counter->getType()),
                    widening.first, text.operand(*loop.start, Size::Binding::Product), items.code,
                    text.operand(*loop.bound, Size::Binding::Sum), text.operand(*loop.step, Size::Binding::Product));
  text.replace(written, written, text.habits.block(head, widening.lines()));
  draft.plan.stridesOverGrid = true;
}

/// Whether each use of the counter is in a loop that gives it a new start.
bool isOnlyCounter(const VarDecl &counter, const Stmt &code, Forms &forms) {
  const auto *loop = dyn_cast<ForStmt>(&code);
  if (const std::optional<CountedLoop> own = loop ? CountedLoop::read(*loop, forms) : std::nullopt;
      own && own->counter == &counter)
    return usesIn(own->start, counter) == 0;
  return variableNamedBy(code) != &counter &&
         llvm::all_of(code.children(), [&](const Stmt *part) { return !part || isOnlyCounter(counter, *part, forms); });
}

} // namespace

void stageRowInVectors(Draft &draft, const ForStmt &written, int64_t items) {
  draft.tolerate(BuildDependence::Settable);
  draft.requireWholeText();
  Forms &forms = draft.forms;
  const std::optional<CountedLoop> loop = CountedLoop::read(written, forms);
  require(loop && !loop->step && !loop->isInclusive && sizeOf(loop->counter->getType(), draft.ast) >= 4 &&
              isInvariant(*loop->bound, written, draft.overlaps, forms) &&
              isOnlyCounter(*loop->counter, *draft.function.getBody(), forms),
          Refusal::UncountedLoop);
  require(!Effects::of(*written.getBody(), forms).synchronises, Refusal::ThreadsCooperate);
  const Sweep sweep{loop->counter, loop->bound, statementsOf(*written.getBody()), forms.symbolOf(*loop->counter),
                    /*isOwnLoop=*/true};
  require(!sweep.work.empty(), Refusal::OtherForm);
  // A helper's pointers may be one buffer in some call, and a lambda may hold the counter.
  require(&draft.function == &draft.kernel && !Effects::of(written, forms).indirect.contains(loop->counter),
          Refusal::OtherForm);
  Writer &text = draft.text;
  Widening widening(sweep, items, draft);
  const std::string head =
      llvm::formatv("for ({0} {1} = {2}; {1} < {3}; {1} += {4})", text.spell(loop->counter->getType()), widening.first,
                    text.spell(*loop->start), text.operand(*loop->bound, Size::Binding::Sum), items);
  text.replace(written, written, text.habits.block(head, widening.lines()));
  draft.assume(Assumption::BuffersApart);
}

void stageInVectors(Draft &draft, const ForStmt *loop, int64_t items) {
  draft.tolerate(BuildDependence::Settable);
  draft.requireWholeText();
  const Cooperation cooperation(draft.kernel);
  require(loop || (!cooperation.inBlock && !cooperation.inWarp), Refusal::ThreadsCooperate);
  require(!cooperation.hidesThread && !cooperation.hidesBlock, Refusal::KnowsItsPlace);
  const Size each = draft.constant("pack size", items, "Neighbouring elements that a thread moves as one.");
  if (loop)
    widenLoop(draft, *loop, each);
  else
    widenItems(draft, each);
  draft.assume(Assumption::OrderOfWork);
  draft.assume(Assumption::BuffersApart);
}

} // namespace warplint::steps
