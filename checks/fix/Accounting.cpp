#include "checks/fix/Accounting.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/fix/DisabledCode.h"
#include "checks/program/Offload.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {
using namespace clang;

namespace {

/// Null unless it is written with chevrons in this unit.
const CallSite *siteOf(const Launch &launch, const UnitIndex &index) {
  const CallSite *found = llvm::find_if(index.hostCalls(), [&](const CallSite &site) {
    return isa<CUDAKernelCallExpr>(site.call) && placeOf(site.call->getBeginLoc(), index.context) == launch.place;
  });
  return found == index.hostCalls().end() ? nullptr : found;
}

bool sharePointer(TermId a, TermId b, const Terms &terms) {
  const llvm::SmallBitVector common = terms.partsOf(a) & terms.partsOf(b);
  return llvm::any_of(common.set_bits(), [&](TermId part) { return terms[part].kind == Term::Kind::Pointer; });
}

} // namespace

Dim3 blockOf(const Variant &variant, const KernelView &view, const Surroundings &surroundings) {
  if (view.hints.block && variant.kernel->getLocation() == view.kernel.getLocation())
    return *view.hints.block;
  Dim3 block{};
  const CallSite *site = variant.launch ? siteOf(*variant.launch, surroundings.index) : nullptr;
  if (const CallExpr *config = site ? cast<CUDAKernelCallExpr>(site->call)->getConfig() : nullptr;
      config && config->getNumArgs() >= 2 && !isSameInEveryBuild(*config->getArg(1), *site->caller, surroundings))
    return block;
  if (variant.launch)
    for (const auto [size, term] : llvm::zip(block, variant.launch->block))
      size = variant.launch->terms.constantValue(term).value_or(0);
  return block;
}

bool namesBuiltin(const Stmt *stmt, StringRef builtin) {
  const auto *name = dyn_cast<DeclRefExpr>(stmt);
  return name && plainName(*name->getDecl()) == builtin;
}

bool hasHiddenParts(const FunctionDecl &kernel) {
  const Reach reach(kernel);
  bool isHidden = !reach.sharedVariables.empty();
  for (const FunctionDecl *function : reach.functions) {
    isHidden |= plainName(*function).starts_with("__syncthreads");
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      const auto *branch = dyn_cast<IfStmt>(&stmt);
      isHidden |= function == &kernel ? branch && branch->isConstexpr()
                                      : namesBuiltin(&stmt, "blockIdx") || namesBuiltin(&stmt, "blockDim") ||
                                            namesBuiltin(&stmt, "gridDim");
    });
  }
  return isHidden;
}

bool knowsItsPlace(const FunctionDecl &kernel) {
  const Reach reach(kernel);
  bool knows = reach.isOpen;
  for (const FunctionDecl *function : reach.functions) {
    const StringRef name = plainName(*function);
    knows |= !isBuiltIn(*function)
                 ? !function->hasBody() && !function->isTrivial()
                 : name.ends_with("_sync") || name.starts_with("__shfl") || name.starts_with("__warplint") ||
                       llvm::is_contained({"__syncwarp", "__activemask", "__ballot", "__any", "__all"}, name);
    forEachStmt(function->getBody(), [&](const Stmt &stmt) {
      const auto *expr = dyn_cast<Expr>(&stmt);
      knows |= isa<AsmStmt>(stmt) || (function != &kernel && namesBuiltin(&stmt, "threadIdx")) ||
               (expr && expr->getType().isVolatileQualified());
    });
  }
  return knows;
}

std::optional<std::vector<const CUDAKernelCallExpr *>> allLaunchesOf(const FunctionDecl &kernel,
                                                                     const Surroundings &surroundings) {
  const ASTContext &ast = kernel.getASTContext();
  const SourceManager &sources = ast.getSourceManager();
  // Its overloads and specializations have the name too, and launches of their own.
  std::set<SourceLocation> declarations;
  for (const FunctionDecl *other : surroundings.index.kernels())
    if (plainName(*other) == plainName(kernel) && !other->isTemplateInstantiation())
      for (const FunctionDecl *declaration : other->redecls())
        declarations.insert(declaration->getLocation());
  std::vector<const CUDAKernelCallExpr *> launches;
  std::set<Place> places, otherPlaces;
  for (const CallSite &site : surroundings.index.hostCalls())
    if (const auto *launch = dyn_cast<CUDAKernelCallExpr>(site.call);
        launch && launch->getDirectCallee() && launch->getConfig() && launch->getConfig()->getNumArgs() >= 2)
      if (const FunctionDecl *callee = definitionOf(*launch->getDirectCallee());
          callee && plainName(*callee) == plainName(kernel)) {
        const bool isOwn = callee->getLocation() == kernel.getLocation();
        if (isOwn)
          launches.push_back(launch);
        (isOwn ? places : otherPlaces).insert(placeOf(launch->getBeginLoc(), ast));
      }
  std::map<StringRef, size_t> mentions;
  for (const FileID file : surroundings.userFiles)
    if (const SourceLocation start = sources.getLocForStartOfFile(file);
        sources.getBufferData(file).contains(plainName(kernel)))
      mentions[sources.getFilename(start)] =
          llvm::count(rawWordsOf({start, sources.getLocForEndOfFile(file)}, ast), plainName(kernel));
  const bool isLaunchedElsewhere = llvm::any_of(surroundings.variantsThatRun(kernel), [&](const Variant &variant) {
    return variant.launch && !variant.launch->recorded && !places.contains(variant.launch->place);
  });
  if (launches.empty() || isLaunchedElsewhere || llvm::set_intersects(places, otherPlaces) ||
      llvm::sum_of(llvm::make_second_range(mentions)) != places.size() + otherPlaces.size() + declarations.size())
    return std::nullopt;
  return launches;
}

std::vector<Overlap> overlapsIn(const Launch &launch, const FunctionDecl &kernel, const Surroundings &surroundings) {
  const ASTContext &ast = kernel.getASTContext();
  const CallSite *site = siteOf(launch, surroundings.index);
  struct Pointer {
    Buffer buffer;
    std::optional<TermId> term;
    std::string text;
  };
  std::vector<Pointer> pointers;
  for (const auto [index, parameter, scalars] :
       llvm::enumerate(kernel.parameters().take_front(launch.arguments.size()),
                       llvm::ArrayRef(launch.arguments).take_front(kernel.getNumParams())))
    for (const Leaf &leaf : leavesOf(parameter->getType(), ast)) {
      const std::optional<TermId> term =
          scalars.contains(leaf.offset) ? std::optional(scalars.at(leaf.offset)) : std::nullopt;
      if (leaf.type->isPointerType() && (!term || launch.terms.constantValue(*term) != 0))
        pointers.push_back(
            {{parameter, leaf.offset},
             term,
             site && index < site->call->getNumArgs()
                 ? compactText(site->call->getArg(index)->IgnoreParenCasts()->getSourceRange(), ast) + leaf.path
                 : ""});
    }
  std::vector<Overlap> overlaps;
  for (const auto [index, a] : llvm::enumerate(pointers))
    for (const Pointer &b : llvm::drop_begin(pointers, index + 1)) {
      const bool areKnown = a.term && b.term;
      const std::optional<int64_t> address = areKnown ? launch.terms.constantValue(*a.term) : std::nullopt;
      const bool areEqual =
          (!a.text.empty() && a.text == b.text) ||
          (areKnown && (a.term == b.term || (address && address == launch.terms.constantValue(*b.term))));
      if (areEqual || (areKnown && sharePointer(*a.term, *b.term, launch.terms)))
        overlaps.push_back({a.buffer, b.buffer, areEqual});
    }
  return overlaps;
}

std::vector<Overlap> overlapsOf(const FunctionDecl &kernel, const Surroundings &surroundings) {
  std::vector<Overlap> overlaps;
  for (const Variant &variant : surroundings.variantsThatRun(kernel))
    if (variant.launch)
      llvm::append_range(overlaps, overlapsIn(*variant.launch, kernel, surroundings));
  return overlaps;
}

bool areBuffersAligned(const KernelView &view, const Surroundings &surroundings) {
  constexpr int64_t kWidest = 16;
  return llvm::all_of(surroundings.variantsThatRun(view.kernel), [&](const Variant &variant) {
    const KernelEntry entry = cudaLanguage().entryOf(*variant.kernel);
    const Sampler sampler(entry, variant.launch, view.hints, std::nullopt);
    // The second sample has awkward sizes, which an offset may be made of.
    return llvm::all_of(std::array{0U, 1U}, [&](unsigned sample) {
      return llvm::all_of(
          sampler.sample(sample, view.exploration.plainRuns().front().scenario.block, {}).arguments,
          [](const Argument &argument) { return !argument.type->isPointerType() || argument.number % kWidest == 0; });
    });
  });
}

std::optional<std::vector<std::string>> assumeWholeWarps(const KernelView &view, const Surroundings &surroundings) {
  bool isWidthKnown = true;
  for (const Variant &variant : surroundings.variantsThatRun(view.kernel)) {
    const int64_t width = blockOf(variant, view, surroundings)[0];
    if (width % view.target.warpSize != 0)
      return std::nullopt;
    isWidthKnown &= width != 0;
  }
  if (isWidthKnown)
    return std::vector<std::string>();
  return std::vector{"blocks are a multiple of " + std::to_string(view.target.warpSize) + " wide"};
}

std::string andAssumes(llvm::ArrayRef<std::string> assumptions) {
  return assumptions.empty() ? "" : " and assumes that " + llvm::join(assumptions, ", and that ");
}

std::vector<std::string> kernelsEditedBy(const Fix &fix, const KernelView &view, const Surroundings &surroundings) {
  const auto nameOf = [](const FunctionDecl &kernel) { return StringRef(kernelNameOf(kernel)).split('<').first.str(); };
  std::set<std::string> names{nameOf(view.kernel)};
  for (const Reach reach(view.kernel); const FunctionDecl *function : reach.functions) {
    const Place first = placeOf(function->getBeginLoc(), view.ast()), last = placeOf(function->getEndLoc(), view.ast());
    if (llvm::any_of(fix.edits, [&](const Edit &edit) { return first <= edit.place && edit.place <= last; }))
      for (const Variant &variant : surroundings.variantsThatRun(*function))
        names.insert(nameOf(*variant.kernel));
  }
  return {names.begin(), names.end()};
}

std::optional<Proposal> propose(Proposal proposal, const Editor &editor) {
  std::optional<std::vector<Edit>> edits = editor.finish();
  if (!edits)
    return std::nullopt;
  proposal.fix.edits = std::move(*edits);
  return proposal;
}

std::string unusedName(const FunctionDecl &kernel, std::string name) {
  const std::vector<StringRef> words = rawWordsOf(kernel.getSourceRange(), kernel.getASTContext());
  while (llvm::is_contained(words, name) || kernel.getASTContext().Idents.get(name).hadMacroDefinition())
    name += '_';
  return name;
}

std::string spellType(QualType type, StringRef of, const FunctionDecl &kernel) {
  if (!kernel.isTemplateInstantiation() || isa<BuiltinType>(type.getTypePtr()))
    return type.getUnqualifiedType().getAsString(kernel.getASTContext().getPrintingPolicy());
  const auto *parameter = type->getAs<SubstTemplateTypeParmType>();
  return parameter && parameter->getAssociatedDecl() == kernel.getPrimaryTemplate()
             ? parameter->getReplacedParameter()->getName().str()
             : ("decltype(+" + of + ")").str();
}

bool isSharedWithOtherUnits(const FunctionDecl &function) {
  return (function.isTemplateInstantiation() || !isKernel(function)) &&
         !function.getASTContext().getSourceManager().isInMainFile(function.getLocation());
}

} // namespace warplint
