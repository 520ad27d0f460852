#include "checks/transform/Original.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

#include <llvm/ADT/SetOperations.h>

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

std::vector<const CUDAKernelCallExpr *> launchesOf(const Original &original) {
  const FunctionDecl &kernel = original.function;
  const Surroundings &surroundings = original.surroundings;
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
  const bool isLaunchedElsewhere = llvm::any_of(original.variants, [&](const Variant &variant) {
    return variant.launch && !variant.launch->recorded && !places.contains(variant.launch->place);
  });
  if (launches.empty() || isLaunchedElsewhere || llvm::set_intersects(places, otherPlaces) ||
      llvm::sum_of(llvm::make_second_range(mentions)) != places.size() + otherPlaces.size() + declarations.size())
    return {};
  return launches;
}

} // namespace

Original::Original(const FunctionDecl &function, const KernelView &view, const Surroundings &surroundings)
    : function(function), view(view), surroundings(surroundings), variants(surroundings.variantsThatRun(function)),
      dependence(dependenceOnDisabledCode(function, surroundings)) {}

Dim3 Original::blockOf(const Variant &variant) const {
  if (view.hints.block && variant.kernel->getLocation() == view.kernel.getLocation())
    return *view.hints.block;
  const auto [known, isNew] = blocks.try_emplace(variant.launch);
  Dim3 &block = known->second;
  if (!isNew || !variant.launch)
    return block;
  const CallSite *site = siteOf(*variant.launch, surroundings.index);
  if (const CallExpr *config = site ? cast<CUDAKernelCallExpr>(site->call)->getConfig() : nullptr;
      config && config->getNumArgs() >= 2 && !isSameInEveryBuild(*config->getArg(1), *site->caller, surroundings))
    return block;
  for (const auto [size, term] : llvm::zip(block, variant.launch->block))
    size = variant.launch->terms.constantValue(term).value_or(0);
  return block;
}

Dim3 Original::commonBlock() const {
  Dim3 common = blockOf(variants.front());
  for (const Variant &variant : variants)
    for (const auto [size, own] : llvm::zip(common, blockOf(variant)))
      size = size == own ? size : 0;
  return common;
}

std::vector<Overlap> Original::overlapsOf(const FunctionDecl &kernel) const {
  std::vector<Overlap> overlaps;
  for (const Variant &variant : variants)
    if (variant.launch && variant.kernel->getLocation() == kernel.getLocation())
      llvm::append_range(overlaps, overlapsIn(*variant.launch, kernel, surroundings.index));
  return overlaps;
}

const std::vector<const CUDAKernelCallExpr *> &Original::allLaunches() const {
  return launches ? *launches : launches.emplace(launchesOf(*this));
}

std::vector<const CUDAKernelCallExpr *> Original::ownLaunches() const {
  std::vector<const CUDAKernelCallExpr *> own;
  for (const CallSite &site : surroundings.index.hostCalls()) {
    const auto *launch = dyn_cast<CUDAKernelCallExpr>(site.call);
    if (!launch || !view.launch || placeOf(launch->getBeginLoc(), view.ast()) != view.launch->place)
      continue;
    const FunctionDecl *kernel = launch->getDirectCallee() ? definitionOf(*launch->getDirectCallee()) : nullptr;
    if (!kernel || kernel->getLocation() != view.kernel.getLocation() || !launch->getConfig() ||
        launch->getConfig()->getNumArgs() < 2 || !isa<DeclRefExpr>(launch->getCallee()->IgnoreImpCasts()))
      return {};
    own.push_back(launch);
  }
  return own;
}

std::vector<Overlap> overlapsIn(const Launch &launch, const FunctionDecl &kernel, const UnitIndex &unit) {
  const ASTContext &ast = kernel.getASTContext();
  const CallSite *site = siteOf(launch, unit);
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

bool isSharedWithOtherUnits(const FunctionDecl &function) {
  return (function.isTemplateInstantiation() || !isKernel(function)) &&
         !function.getASTContext().getSourceManager().isInMainFile(function.getLocation());
}

} // namespace warplint
