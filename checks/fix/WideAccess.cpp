// A thread that took one narrow element takes several neighbouring ones, and moves them as one aligned pack. The last
// thread does what is left one by one. The packs are spelled out, since nvcc does not merge accesses to `__half`.
#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/fix/FlatIndex.h"
#include "checks/fix/LaunchEdits.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
using namespace clang::ast_matchers;
namespace {

using Lines = std::vector<std::string>;

/// A buffer of which each thread uses its own element, and no other.
struct Stream {
  const ParmVarDecl *buffer;
  std::vector<const Expr *> uses;
  bool isLoaded, isStored;
};

/// Whether every run of `code` evaluates `part`.
bool alwaysRuns(const Stmt &code, const Stmt &part) {
  const auto *binary = dyn_cast<BinaryOperator>(&code);
  if (&code == &part)
    return true;
  if (const auto *branch = dyn_cast<IfStmt>(&code))
    return alwaysRuns(*branch->getCond(), part);
  if (isa<ConditionalOperator>(code) || (binary && binary->isLogicalOp()))
    return alwaysRuns(**code.child_begin(), part);
  return isa<Expr, DeclStmt, CompoundStmt>(code) && !isa<UnaryExprOrTypeTraitExpr, BinaryConditionalOperator>(code) &&
         llvm::any_of(code.children(), [&](const Stmt *child) { return child && alwaysRuns(*child, part); });
}

/// Whether each of a thread's elements can start as a thread of its own did: the work changes only its own variables,
/// and stores to no buffer that has two names.
bool canRepeatWork(const FlatIndex &index, llvm::ArrayRef<Overlap> overlaps) {
  Forms forms(index.kernel->getASTContext());
  const Effects whole = Effects::of(*index.kernel->getBody(), forms);
  const auto isInWork = [&](llvm::function_ref<bool(const Stmt *)> test) { return llvm::any_of(index.work, test); };
  return !whole.isOpaque && llvm::all_of(whole.changed, [&](const VarDecl *variable) {
    return isInWork([&](const Stmt *stmt) { return declares(*stmt, *variable); });
  }) && llvm::all_of(whole.accesses, [&](const MemoryAccess &access) {
    // A pack is loaded ahead of the work and stored after it, where another name for its buffer would miss it.
    return llvm::none_of(whole.accesses, [&](const MemoryAccess &store) {
      return store.kind != MemoryAccess::Kind::Read && store.buffer != access.buffer &&
             mayOverlap(store.buffer, access.buffer, overlaps);
    });
  });
}

/// Empty if such a buffer is also used in another way or only under a condition, or the work leaves early.
std::vector<Stream> streamsOf(const FlatIndex &index) {
  ASTContext &ast = index.kernel->getASTContext();
  const Stmt &body = *index.kernel->getBody();
  const auto names = [](const Decl *variable) { return ignoringParenImpCasts(declRefExpr(to(equalsNode(variable)))); };
  std::vector<Stream> streams;
  for (const ParmVarDecl *buffer : index.kernel->parameters()) {
    const auto element = arraySubscriptExpr(hasBase(names(buffer)), hasIndex(names(index.variable)));
    Stream stream{buffer};
    for (const BoundNodes &found : match(findAll(element.bind("use")), body, ast))
      stream.uses.push_back(found.getNodeAs<Expr>("use"));
    if (stream.uses.empty())
      continue;
    const bool isAlwaysUsed = llvm::any_of(stream.uses, [&](const Expr *use) {
      return llvm::any_of(index.work, [&](const Stmt *stmt) { return alwaysRuns(*stmt, *use); });
    });
    if (!isAlwaysUsed || stream.uses.size() != usesIn(&body, *buffer) ||
        !match(findAll(unaryOperator(hasOperatorName("&"), hasDescendant(element)).bind("use")), body, ast).empty())
      return {};
    const auto isRead = hasParent(implicitCastExpr(anyOf(hasCastKind(CK_LValueToRValue), hasType(isConstQualified()))));
    stream.isStored = !buffer->getType()->getPointeeType().isConstQualified() &&
                      !match(findAll(arraySubscriptExpr(element, unless(isRead)).bind("use")), body, ast).empty();
    stream.isLoaded =
        stream.uses.size() > 1 || llvm::none_of(index.work, [&](const Stmt *stmt) {
          return !match(expr(ignoringImplicit(binaryOperation(hasOperatorName("="), hasLHS(element)))), *stmt, ast)
                      .empty();
        });
    streams.push_back(stream);
  }
  const auto leaves = findAll(stmt(anyOf(returnStmt(), gotoStmt(), lambdaExpr())).bind("exit"));
  return llvm::any_of(index.work, [&](const Stmt *stmt) { return !match(leaves, *stmt, ast).empty(); })
             ? std::vector<Stream>()
             : streams;
}

/// The guard is written anew, and a comment around it would be lost.
bool hasCommentAtGuard(const FlatIndex &index) {
  Editor editor(index.kernel->getASTContext());
  const auto commentsIn = [&](const Stmt &first, const Stmt &last) {
    const std::string text = llvm::join(editor.linesOf(first, last), "\n");
    return StringRef(text).count("//") + StringRef(text).count("/*");
  };
  return index.guard && commentsIn(*index.guard, *cast<CompoundStmt>(index.kernel->getBody())->body_back()) !=
                            commentsIn(*index.work.front(), *index.work.back());
}

class Widening {
public:
  Widening(const FlatIndex &index, std::vector<Stream> streams, int64_t items)
      : editor(index.kernel->getASTContext()), index(index), kernel(*index.kernel), streams(std::move(streams)),
        items(items), first(unusedName(kernel, "first")), item(unusedName(kernel, "k")),
        indent(editor.indentStepOf(*kernel.getBody())),
        counter(spellType(index.variable->getType(), first, kernel) + " " + index.variable->getName().str()) {}

  void rewrite() {
    Lines lines = packed();
    if (index.guard) {
      lines.emplace_back("return;");
      lines = nested(llvm::formatv("if ({0} + {1} <= {2})", first, items, index.count->getName()), lines);
      llvm::append_range(lines, nested(llvm::formatv("for ({0} = {1}; {2} < {3}; ++{2})", counter, first,
                                                     index.variable->getName(), index.count->getName()),
                                       editor.linesOf(*index.work.front(), *index.work.back())));
    }
    editor.replace(index.variable->getLocation(), first);
    editor.wrap(index.variable->getInit()->getSourceRange(), "(", llvm::formatv(") * {0}", items));
    editor.replaceLines(index.guard ? *index.guard : *index.work.front(),
                        *cast<CompoundStmt>(kernel.getBody())->body_back(), lines);
  }

  Editor editor;

private:
  Lines nested(const std::string &head, const Lines &inner) const {
    const bool isBraced = inner.size() > 1;
    Lines lines{head + (isBraced ? " {" : "")};
    for (const std::string &line : inner)
      lines.push_back(indent + line);
    if (isBraced)
      lines.emplace_back("}");
    return lines;
  }

  /// As the kernel's text spells it.
  std::string elementOf(const ParmVarDecl &buffer) const {
    const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
    const QualType pointer = (pattern ? pattern->getParamDecl(buffer.getFunctionScopeIndex()) : &buffer)->getType();
    return pointer->getPointeeType().getUnqualifiedType().getAsString(kernel.getASTContext().getPrintingPolicy());
  }

  Lines packed() {
    Lines types, loads, stores;
    std::map<std::string, std::string> packs;
    size_t subscripts = 0;
    for (const Stream &stream : streams) {
      const std::string element = elementOf(*stream.buffer), buffer = stream.buffer->getName().str(),
                        name = unusedName(kernel, buffer + "Pack");
      const auto [known, isNew] = packs.try_emplace(
          element, unusedName(kernel, "Pack" + (packs.empty() ? "" : std::to_string(packs.size() + 1))));
      if (isNew)
        types.push_back(
            llvm::formatv("struct alignas({0} * sizeof({1})) {2} {{ {1} at[{0}]; };", items, element, known->second));
      const std::string place = llvm::formatv("*reinterpret_cast<{0}{1} *>({2} + {3})", stream.isStored ? "" : "const ",
                                              known->second, buffer, first);
      loads.push_back(llvm::formatv("{0} {1}{2};", known->second, name, stream.isLoaded ? " = " + place : ""));
      if (stream.isStored)
        stores.push_back(llvm::formatv("{0} = {1};", place, name));
      for (const Expr *use : stream.uses)
        editor.replace(use->getSourceRange(), llvm::formatv("{0}.at[{1}]", name, item));
      subscripts += stream.uses.size();
    }
    Lines work = editor.linesOf(*index.work.front(), *index.work.back());
    if (usesIn(kernel.getBody(), *index.variable) > subscripts + (index.guard ? 1 : 0))
      work.insert(work.begin(), llvm::formatv("const {0} = {1} + {2};", counter, first, item));
    Lines loop = nested(llvm::formatv("for (int {0} = 0; {0} < {1}; ++{0})", item, items), work);
    loop.insert(loop.begin(), "#pragma unroll");
    const auto all = llvm::concat<std::string>(types, loads, loop, stores);
    return {all.begin(), all.end()};
  }

  const FlatIndex &index;
  const FunctionDecl &kernel;
  const std::vector<Stream> streams;
  const int64_t items;
  const std::string first, item, indent, counter;
};

} // namespace

std::optional<Proposal> widenAccesses(const KernelView &view, const Finding &finding,
                                      const Surroundings &surroundings) {
  const auto items = static_cast<int64_t>(finding.factor);
  const Observations &run = view.exploration.plainRuns().front();
  const std::optional<FlatIndex> index = finding.severity == Severity::Warning && run.entry->language == &cudaLanguage()
                                             ? FlatIndex::read(view.kernel)
                                             : std::nullopt;
  if (!index || !index->isAllThatThreadsKnow() || !canRepeatWork(*index, overlapsOf(view.kernel, surroundings)) ||
      !index->allowsDividing(items, view, surroundings) || dependsOnDisabledCode(view.kernel, surroundings))
    return std::nullopt;
  std::vector<Stream> streams = streamsOf(*index);
  const auto launches = allLaunchesOf(view.kernel, surroundings);
  if (streams.empty() || hasCommentAtGuard(*index) || !launches || !areBuffersAligned(view, surroundings))
    return std::nullopt;
  Widening widening(*index, std::move(streams), items);
  widening.rewrite();
  const LaunchChange change{.gridDivisor = items};
  for (const CUDAKernelCallExpr *launch : *launches)
    changeLaunch(*launch, change, widening.editor);
  return propose(
      {.fix = {llvm::formatv(
           "give each thread {0} elements, which assumes that the buffers are apart and aligned as allocations are, "
           "that the grid has a thread for each element, and that no other file launches the kernel",
           items)},
       .launch = change,
       .editsEveryLaunch = true},
      widening.editor);
}

} // namespace warplint
