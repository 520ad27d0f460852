// Launches in a row become one. Nothing then orders two threads, so wherever two of the launches meet in a buffer that
// one of them stores to, each thread must keep to an element of its own.
#include "checks/ast/Bounds.h"
#include "checks/ast/SameCode.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Effects.h"
#include "checks/facts/Items.h"
#include "checks/facts/Statements.h"
#include "checks/facts/ThreadPlace.h"
#include "checks/transform/HostSteps.h"
#include "checks/transform/NewKernel.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint::steps {
namespace {

using namespace clang;

/// One of the launches.
struct Part {
  const CUDAKernelCallExpr &call() const { return *cast<CUDAKernelCallExpr>(step->call); }

  const Program::Step *step;
  const FunctionDecl *kernel;
  Effects effects;
  Items items;
  /// For each argument, the new kernel's parameter.
  std::vector<size_t> parameters;
  NewKernel::Elements inVariables;
};

/// Whether it gives the same each time, and changes nothing. A library's accessors are taken to be such.
bool isPlain(const Expr &argument, const ASTContext &ast) {
  bool isPlain = !argument.HasSideEffects(ast, /*IncludePossibleEffects=*/false) && !isa<CXXDefaultArgExpr>(argument);
  forEachStmt(&argument, [&](const Stmt &part) {
    const auto *method = dyn_cast<CXXMemberCallExpr>(&part);
    isPlain &= !isa<CallExpr>(part) || cast<Expr>(part).isEvaluatable(ast) ||
               (method && method->getMethodDecl() && !isUserCode(method->getMethodDecl()->getLocation(), ast) &&
                (method->getMethodDecl()->isConst() || plainName(*method->getMethodDecl()) == "data"));
  });
  return isPlain && !mayReachDeviceMemory(argument, ast);
}

const ParmVarDecl *parameterOf(const MemoryAccess &access) { return dyn_cast_or_null<ParmVarDecl>(access.buffer.root); }

class Fusion {
public:
  Fusion(HostDraft &draft, StringRef name) : draft(draft), fused(draft, name) {}

  void add(const Program::Step &step) {
    const FunctionDecl &kernel = draft.kernelOf(step);
    Part &part = parts.emplace_back(&step, &kernel, Effects::of(*kernel.getBody(), forms), Items::of(kernel, forms));
    const Cooperation cooperation(kernel);
    require(!part.effects.isOpaque && !part.effects.prints && !part.effects.readsClock, Refusal::HiddenEffects);
    require(!cooperation.inBlock && !cooperation.inWarp && !part.effects.synchronises, Refusal::ThreadsCooperate);
    for (const auto [own, first] :
         llvm::zip(part.call().getConfig()->arguments(), parts.front().call().getConfig()->arguments()))
      require(isa<CXXDefaultArgExpr>(own) ? isa<CXXDefaultArgExpr>(first)
                                          : isSameCode(*own, *first, draft.ast) && isPlain(*own, draft.ast),
              Refusal::OtherLaunch);
    for (const auto [argument, parameter] : llvm::zip(step.call->arguments(), kernel.parameters())) {
      require(isPlain(*argument, draft.ast), Refusal::HiddenEffects);
      const auto *name = dyn_cast<DeclRefExpr>(argument->IgnoreParenCasts());
      const StringRef hint = plainName(name ? *name->getDecl() : *parameter);
      part.parameters.push_back(fused.parameterFor(draft.text.editor.textOf(argument->getSourceRange()),
                                                   parameter->getType(), hint.empty() ? "unused" : hint, kernel));
    }
    axes = std::max(axes, draft.axesOf(step));
  }

  void requireOwnElements() {
    for (const auto [at, first] : llvm::enumerate(parts))
      for (const Part &second : llvm::drop_begin(parts, at + 1))
        for (const MemoryAccess &a : first.effects.accesses)
          for (const MemoryAccess &b : second.effects.accesses)
            if ((a.kind != MemoryAccess::Kind::Read || b.kind != MemoryAccess::Kind::Read) && meet(first, a, second, b))
              require(elementOf(first, a) && elementOf(first, a) == elementOf(second, b), Refusal::OthersElement);
  }

  /// A buffer that only carries a value from one launch to later ones needs no memory.
  void keepTemporariesInVariables() {
    const llvm::ArrayRef<Program::Step> steps(parts.front().step, parts.back().step + 1);
    std::set<size_t> seen;
    for (const Part &first : parts)
      for (const auto [index, parameter] : llvm::enumerate(first.parameters))
        if (seen.insert(parameter).second && draft.program.isPrivateTo(first.step->arguments[index], steps) &&
            fillsAllItems(first, index))
          keepInVariable(parameter, first.step->arguments[index], first);
  }

  void write() {
    Lines calls;
    for (const Part &part : parts) {
      const auto names = llvm::map_range(part.parameters, [&](size_t own) { return fused.nameOf(own); });
      calls.push_back(fused.copyOf(*part.kernel, part.inVariables) + "(" + llvm::join(llvm::to_vector(names), ", ") +
                      ");");
    }
    fused.finish("Several launches in one pass over their buffers.", calls, parts.front().call());
  }

private:
  /// The form in the new kernel's parameters.
  Polynomial shared(Polynomial form, const Part &part) {
    for (const auto [parameter, own] : llvm::zip(part.kernel->parameters(), part.parameters)) {
      const auto [symbol, isNew] = symbols.try_emplace(own);
      symbol->second = isNew ? forms.unknown() : symbol->second;
      form = form.substitute(forms.symbolOf(*parameter), forms.mutationsOf(*part.kernel).changesOf(*parameter).empty()
                                                             ? symbol->second
                                                             : forms.unknown());
    }
    // What is left of the kernel's own symbols means something else in another launch of it.
    return form.anySymbol([&](Symbol symbol) {
      return symbol >= Forms::symbolOf(Forms::kBuiltins) &&
             !llvm::is_contained(llvm::make_second_range(symbols), Polynomial::symbol(symbol));
    })
               ? forms.unknown()
               : form;
  }

  std::optional<Polynomial> countOf(const Part &part, unsigned axis) {
    const Expr *count = part.items.axes[axis].count;
    return count ? std::optional(shared(forms.numberOf(*count), part)) : std::nullopt;
  }

  /// Whether they go to one buffer. Refuses where they may, from different starts.
  bool meet(const Part &first, const MemoryAccess &a, const Part &second, const MemoryAccess &b) {
    require(a.buffer.root && b.buffer.root, Refusal::Overlap);
    if (!parameterOf(a) && !parameterOf(b))
      return a.buffer == b.buffer;
    if (!parameterOf(a) || !parameterOf(b)) {
      draft.assume(Assumption::BuffersApart);
      return false;
    }
    const unsigned one = parameterOf(a)->getFunctionScopeIndex(), other = parameterOf(b)->getFunctionScopeIndex();
    if (first.parameters[one] == second.parameters[other] && a.buffer.offset == b.buffer.offset)
      return true;
    const auto bufferOf = [&](const Part &part, unsigned index) {
      return part.kernel->getParamDecl(index)->getType()->isPointerType()
                 ? draft.program.bufferOf(part.step->arguments[index])
                 : std::nullopt;
    };
    const std::optional<Program::BufferId> x = bufferOf(first, one), y = bufferOf(second, other);
    require(!x || x != y, Refusal::Overlap);
    if (!x || !y || !draft.program.buffers.contains(*x) || !draft.program.buffers.contains(*y))
      draft.assume(Assumption::BuffersApart);
    return false;
  }

  /// Where the thread's own element starts. Unset unless the access stays in one that no other thread has.
  std::optional<Polynomial> elementOf(const Part &part, const MemoryAccess &access) {
    // A load through the read-only cache would miss what the same launch has stored.
    if (!isa<ArraySubscriptExpr, MemberExpr>(access.site->IgnoreParenNoopCasts(draft.ast)) || axes > 2)
      return std::nullopt;
    Polynomial offset = access.offset;
    const Polynomial threads =
        Polynomial::symbol(Forms::symbolOf(Forms::BlockSize)) * Polynomial::symbol(Forms::symbolOf(Forms::GridSize));
    forEachStmt(part.kernel->getBody(), [&](const Stmt &stmt) {
      const std::optional<CountedLoop> loop =
          isa<ForStmt>(stmt) && axes == 1 ? CountedLoop::read(cast<ForStmt>(stmt), forms) : std::nullopt;
      if (loop && holds(loop->loop->getBody(), *access.site) && forms.numberOf(*loop->start) == flatIndex() &&
          loop->stepForm(forms) == threads)
        offset = offset.substitute(forms.symbolOf(*loop->counter), flatIndex());
    });
    offset = shared(offset, part);
    const std::optional<Polynomial> width = axes == 1 ? Polynomial() : countOf(part, 0),
                                    stride = offset.coefficientOf(Forms::symbolOf(Forms::ThreadIndex));
    if (!width || !stride || !stride->constantValue())
      return std::nullopt;
    const Polynomial element = (flatIndex(1) * *width + flatIndex()) * *stride;
    const std::optional<int64_t> within = (offset - element).constantValue();
    return within >= 0 && *within + access.bytes <= stride->constantValue() ? std::optional(element) : std::nullopt;
  }

  /// Empty unless the kernel uses that parameter only as `parameter[item]`, for one item.
  std::vector<const Expr *> mentionsOf(const Part &part, unsigned index) {
    const ParmVarDecl &parameter = *part.kernel->getParamDecl(index);
    llvm::SetVector<const Expr *> mentions;
    for (const MemoryAccess &access : part.effects.accesses) {
      const auto *element = dyn_cast<ArraySubscriptExpr>(access.site->IgnoreParenNoopCasts(draft.ast));
      if (element && variableNamedBy(*element->getBase()->IgnoreParenImpCasts()) == &parameter &&
          !element->getIdx()->HasSideEffects(draft.ast) && elementOf(part, access) == shared(access.offset, part))
        mentions.insert(element);
    }
    const auto all = mentions.takeVector();
    return all.size() == usesIn(part.kernel->getBody(), parameter) ? std::vector(all.begin(), all.end())
                                                                   : std::vector<const Expr *>();
  }

  /// Whether every thread within the counts stores its element, and none loads it.
  bool fillsAllItems(const Part &part, unsigned index) {
    const std::vector<const Expr *> mentions = mentionsOf(part, index);
    const auto loads = [&](const MemoryAccess &access) {
      return parameterOf(access) == part.kernel->getParamDecl(index) && access.kind != MemoryAccess::Kind::Write;
    };
    if (mentions.empty() || part.items.hasOtherTests || llvm::any_of(part.effects.accesses, loads) ||
        llvm::count(part.parameters, part.parameters[index]) != 1)
      return false;
    for (const Stmt *stmt : part.items.work)
      if (jumpsOutOf(*stmt).any() || alwaysRuns(*stmt, *mentions.front()))
        return !jumpsOutOf(*stmt).any();
    return false;
  }

  void keepInVariable(size_t parameter, TermId buffer, const Part &filler) {
    std::vector<Part> changed = parts;
    for (Part &part : changed)
      for (const auto [index, own] : llvm::enumerate(part.parameters)) {
        if (own != parameter && draft.program.terms.partsOf(part.step->arguments[index]).test(buffer))
          return;
        if (own != parameter)
          continue;
        const bool isCovered = llvm::all_of(llvm::seq(3U), [&](unsigned axis) {
          return !countOf(filler, axis) || countOf(filler, axis) == countOf(part, axis);
        });
        part.inVariables[index] = mentionsOf(part, index);
        if (!isCovered || part.inVariables[index].empty())
          return;
      }
    for (const auto [part, own] : llvm::zip(parts, changed))
      part.inVariables = own.inVariables;
    fused.makeVariable(parameter);
  }

  HostDraft &draft;
  Forms &forms = draft.forms;
  NewKernel fused;
  std::vector<Part> parts;
  std::map<size_t, Polynomial> symbols;
  unsigned axes = 1;
};

/// Between the launches there may only be checks for errors, which stay.
void removeAllButFirst(HostDraft &draft, HostSteps launches) {
  const Stmt &first = draft.statementOf(*launches.front());
  const Stmt &block = *draft.parentOf(first);
  std::vector<const Stmt *> own;
  for (const Program::Step *launch : launches) {
    const Stmt &stmt = draft.statementOf(*launch);
    require(isa<Expr>(stmt) && cast<Expr>(stmt).IgnoreImplicit() == launch->call && isa<CompoundStmt>(block) &&
                draft.parentOf(stmt) == &block,
            Refusal::WorkBetween);
    own.push_back(&stmt);
  }
  const SourceRange all(first.getBeginLoc(), own.back()->getEndLoc());
  require(!StringRef(draft.text.editor.textOf(all)).contains('#'), Refusal::OtherBuilds);
  for (const Stmt *stmt : statementsAround(own, block)) {
    require(llvm::is_contained(own, stmt) || draft.onlyChecks(*stmt), Refusal::WorkBetween);
    draft.requireWholeText(*stmt);
  }
  for (const Stmt *later : llvm::drop_begin(own))
    draft.text.editor.removeLines(*later);
}

} // namespace

void fuse(HostDraft &draft, HostSteps launches) {
  constexpr size_t kMostNames = 2;
  llvm::SetVector<StringRef> names;
  for (const Program::Step *launch : launches)
    names.insert(plainName(draft.kernelOf(*launch)));
  Fusion fusion(draft, "fused " + llvm::join(names.getArrayRef().take_front(kMostNames), " "));
  for (const Program::Step *launch : launches) {
    draft.statementOf(*launch);
    fusion.add(*launch);
  }
  fusion.requireOwnElements();
  fusion.keepTemporariesInVariables();
  fusion.write();
  removeAllButFirst(draft, launches);
  // The compiler may now join a product of one launch with a sum of the next.
  draft.assume(Assumption::Rounding);
}

} // namespace warplint::steps
