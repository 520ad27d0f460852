#include "checks/fix/Accounting.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace warplint {
using namespace clang;

Dim3 blockOf(const Variant &variant, const KernelView &view) {
  if (view.hints.block && variant.kernel->getLocation() == view.kernel.getLocation())
    return *view.hints.block;
  Dim3 block{};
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
    const bool isUsers = function->getBuiltinID() == 0 && isUserCode(function->getLocation(), kernel.getASTContext());
    knows |= isUsers ? !function->hasBody() && !function->isTrivial()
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

Buffers buffersOf(const KernelView &view, const Surroundings &surroundings) {
  const bool isRecorded = view.launch && view.launch->recorded;
  std::set<std::optional<int64_t>> addresses;
  if (isRecorded)
    for (const auto &[parameter, scalars] : llvm::zip(view.kernel.parameters(), view.launch->arguments))
      if (parameter->getType()->isPointerType() &&
          !addresses.insert(view.launch->terms.constantValue(scalars.at(0))).second)
        return Buffers::Same;
  const auto launches = allLaunchesOf(view.kernel, surroundings);
  Buffers worst = launches || isRecorded ? Buffers::Distinct : Buffers::Unknown;
  for (const CallExpr *launch : launches.value_or(std::vector<const CUDAKernelCallExpr *>())) {
    llvm::SmallPtrSet<const ValueDecl *, 8> bases;
    for (const Expr *argument : launch->arguments())
      if (argument->getType()->isPointerType())
        worst = std::min(worst, !baseOf(*argument)                       ? Buffers::Unknown
                                : bases.insert(baseOf(*argument)).second ? Buffers::Distinct
                                                                         : Buffers::Same);
  }
  return worst;
}

bool areBuffersAligned(const KernelView &view, const Surroundings &surroundings) {
  constexpr int64_t kWidest = 16;
  return llvm::all_of(surroundings.variantsThatRun(view.kernel), [&](const Variant &variant) {
    const KernelEntry entry = cudaLanguage().entryOf(*variant.kernel);
    return llvm::all_of(
        Sampler(entry, variant.launch, view.hints, std::nullopt)
            .sample(0, view.exploration.plainRuns().front().scenario.block, {})
            .arguments,
        [](const Argument &argument) { return !argument.type->isPointerType() || argument.number % kWidest == 0; });
  });
}

std::optional<std::string> assumeWholeWarps(const KernelView &view, const Surroundings &surroundings) {
  bool isWidthKnown = true;
  for (const Variant &variant : surroundings.variantsThatRun(view.kernel)) {
    const int64_t width = blockOf(variant, view)[0];
    if (width % view.target.warpSize != 0)
      return std::nullopt;
    isWidthKnown &= width != 0;
  }
  return isWidthKnown ? ""
                      : " and assumes that blocks are a multiple of " + std::to_string(view.target.warpSize) + " wide";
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
