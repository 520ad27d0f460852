#include "checks/launch/RecordedEntry.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/launch/TextHashes.h"
#include "checks/target/Architecture.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>

using namespace clang;

namespace warplint {
namespace {

int64_t numberIn(StringRef bytes, ScalarType type) {
  int64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min<size_t>({bytes.size(), sizeof(bits), (type.bits + 7U) / 8}));
  if (!type.isFloat)
    return convert(bits, kLong, type);
  return type.bits == 64   ? bits
         : type.bits == 32 ? fromReal(std::bit_cast<float>(static_cast<int32_t>(bits)))
                           : fromReal(1);
}

/// nvcc puts a pointer behind the captures of a lambda that the host may call too.
bool hasSize(QualType type, size_t bytes, const ASTContext &ast) {
  const CXXRecordDecl *closure = type->getAsCXXRecordDecl();
  const size_t own = type->isReferenceType() ? sizeof(void *) : sizeOf(type, ast);
  return bytes == own || (closure && closure->isLambda() && closure->getLambdaCallOperator()->hasAttr<CUDAHostAttr>() &&
                          bytes == llvm::alignTo(closure->field_empty() ? 0 : own, sizeof(void *)) + sizeof(void *));
}

/// Whether a lambda names a local constant that Clang does not capture. nvcc does, so its closure has other members.
bool hasHiddenCaptures(QualType type) {
  const CXXRecordDecl *closure = type->getAsCXXRecordDecl();
  const FunctionDecl *call = closure && closure->isLambda() ? closure->getLambdaCallOperator() : nullptr;
  bool isHidden = false;
  forEachStmt(call ? call->getBody() : nullptr, [&](const Stmt &stmt) {
    const auto *name = dyn_cast<DeclRefExpr>(&stmt);
    const auto *variable = name && name->isNonOdrUse() == NOUR_Constant ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    isHidden |= variable && variable->hasLocalStorage() && !call->Encloses(variable->getDeclContext());
  });
  return isHidden;
}

llvm::Error readArguments(const RecordedLaunch &recorded, const KernelEntry &entry, Launch &launch,
                          std::vector<std::string> &remarks) {
  const ASTContext &ast = entry.function->getASTContext();
  if (recorded.parameters.size() != entry.inputs.size())
    return llvm::createStringError(llvm::formatv("it has {0} arguments, and the kernel takes {1}",
                                                 recorded.parameters.size(), entry.inputs.size()));
  for (const auto [input, bytes] : llvm::zip(entry.inputs, recorded.parameters)) {
    const QualType type = input.variable->getType();
    if (hasHiddenCaptures(type)) {
      remarks.emplace_back("gives a lambda that names a local constant, which nvcc lays out in its own way, so its "
                           "captures are assumed");
      launch.arguments.emplace_back();
      continue;
    }
    if (!hasSize(type, bytes.size(), ast))
      return llvm::createStringError(llvm::formatv("it gives {0} bytes for `{1}`, which has {2}", bytes.size(),
                                                   plainName(*input.variable), sizeOf(type, ast)));
    ByOffset<TermId> &scalars = launch.arguments.emplace_back();
    for (const Leaf &leaf : leavesOf(type, ast)) {
      const ScalarType scalar = scalarTypeOf(leaf.type, ast);
      scalars[leaf.offset] = launch.terms.constant(numberIn(StringRef(bytes).substr(leaf.offset), scalar), scalar);
    }
  }
  return llvm::Error::success();
}

/// What a launch in the source would be, were it to pass the recorded arguments.
struct Projection {
  /// The grid's sizes and then the block's, with 0 for each that those arguments do not decide.
  std::array<int64_t, 6> sizes{};
  /// Whether it can pass them.
  bool takesArguments = true;
  /// How many of its sizes are the recorded ones, and how many are not.
  int same = 0, different = 0;
};

Projection project(const Launch &written, const Launch &recorded) {
  const Terms &terms = written.terms;
  std::vector<int64_t> values(terms.size());
  llvm::SmallBitVector given(terms.size());
  std::vector<std::pair<TermId, int64_t>> arguments;
  for (const auto [own, seen] : llvm::zip(written.arguments, recorded.arguments))
    for (const auto [offset, term] : own)
      if (seen.contains(offset) && !terms[term].resultType().isFloat)
        arguments.emplace_back(term, recorded.terms[seen.at(offset)].number);
  for (const auto [term, number] : arguments)
    if (const std::optional<TermId> unknown = terms.bareUnknown(term);
        unknown && terms[*unknown].kind == Term::Kind::Unknown) {
      values[*unknown] = number;
      given.set(*unknown);
    }
  terms.evaluate(values);
  const auto isKnown = [&](TermId term) {
    const llvm::SmallBitVector parts = terms.partsOf(term);
    return llvm::all_of(parts.set_bits(), [&](TermId part) { return !terms[part].isOpen() || given[part]; });
  };
  Projection projection;
  projection.takesArguments = llvm::all_of(arguments, [&](const auto &argument) {
    return !isKnown(argument.first) || values[argument.first] == argument.second;
  });
  for (const auto [at, size] : llvm::enumerate(projection.sizes))
    if (const std::vector<TermId> &own = at < 3 ? written.grid : written.block; !own.empty() && isKnown(own[at % 3])) {
      size = values[own[at % 3]];
      ++(size == recorded.terms[(at < 3 ? recorded.grid : recorded.block)[at % 3]].number ? projection.same
                                                                                          : projection.different);
    }
  return projection;
}

/// Whether the source launches several times the blocks, as it does once a fix has edited it.
bool outgrows(const Projection &now, const RecordedLaunch &then) {
  return now.takesArguments && llvm::any_of(llvm::zip(now.sizes, then.grid), [](const auto &axis) {
           const auto [size, recorded] = axis;
           return size > recorded && size % recorded == 0;
         });
}

void setShape(Launch &launch, const Dim3 &grid, const Dim3 &block) {
  launch.grid.clear();
  launch.block.clear();
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.grid.push_back(launch.terms.constant(grid[axis]));
    launch.block.push_back(launch.terms.constant(block[axis]));
  }
}

bool isLaunchable(const std::array<int64_t, 6> &sizes) {
  return llvm::all_of(sizes, [](int64_t size) { return size > 0 && size <= INT32_MAX; }) &&
         llvm::all_of(llvm::drop_begin(sizes, 3), [](int64_t size) { return size <= kMaxBlockThreads; }) &&
         sizes[3] * sizes[4] * sizes[5] <= kMaxBlockThreads;
}

/// Gives `result` its launch, if the entry's shape or its arguments hold. Returns whether the launch is as it was.
bool reconcileLaunch(const RecordedLaunch &recorded, Launch launch, llvm::ArrayRef<const Launch *> written,
                     bool isOtherLaunched, Reconciled &result) {
  const bool knowsText = !recorded.kernelHash.empty();
  if (written.empty()) {
    result.launch = std::move(launch);
    // A build's macros may have named another instance, so the entry stays.
    result.doubtsLaunches = isOtherLaunched && !knowsText;
    return true;
  }
  const auto rank = [&](const Launch *own) {
    const Projection projection = project(*own, launch);
    return std::tuple(projection.different == 0, !isNewSince(recorded, *own), projection.takesArguments,
                      projection.same - projection.different);
  };
  const Launch &likest =
      **llvm::max_element(written, [&](const Launch *a, const Launch *b) { return rank(a) < rank(b); });
  const Projection now = project(likest, launch);
  launch.place = likest.place;
  launch.sourceLine = likest.sourceLine;
  const bool isEdited =
      knowsText ? isNewSince(recorded, likest)
                : llvm::all_of(written, [&](const Launch *own) { return outgrows(project(*own, launch), recorded); });
  if (!isEdited) {
    result.doubtsLaunches = !knowsText && now.different > 0;
    if (result.doubtsLaunches)
      result.remarks.emplace_back("has a shape that the source does not launch, so both are judged; record again, or "
                                  "give the macros that the program was built with");
    result.launch = std::move(launch);
    return true;
  }
  result.doubtsLaunches = !now.takesArguments || !isLaunchable(now.sizes);
  if (result.doubtsLaunches) {
    result.remarks.emplace_back("is stale, and is left out: its launch has been edited; record again");
    return false;
  }
  result.remarks.emplace_back("is stale: its launch has been edited, so only its arguments are used; record again");
  setShape(launch, {now.sizes[0], now.sizes[1], now.sizes[2]}, {now.sizes[3], now.sizes[4], now.sizes[5]});
  result.launch = std::move(launch);
  return false;
}

} // namespace

bool isNewSince(const RecordedLaunch &recorded, const Launch &written) {
  return !recorded.kernelHash.empty() && !llvm::is_contained(recorded.launchHashes, written.textHash);
}

Reconciled reconcile(const RecordedLaunch &recorded, const KernelEntry &entry, llvm::ArrayRef<const Launch *> written,
                     bool isOtherLaunched, const Target &target) {
  const ASTContext &ast = entry.function->getASTContext();
  Launch launch{.kernel = recorded.kernel,
                .place = placeOf(entry.function->getLocation(), ast),
                .sourceLine = sourceLineAt(entry.function->getLocation(), ast),
                .recorded = recorded.tally,
                .capture = recorded.capture,
                .argumentBytes = recorded.parameters,
                .cluster = recorded.cluster};
  setShape(launch, recorded.grid, recorded.block);
  launch.sharedBytes = launch.terms.constant(recorded.shared);
  Reconciled result;
  const bool hasArguments = !recorded.parameters.empty() || entry.inputs.empty();
  if (!hasArguments)
    result.remarks.emplace_back("has no arguments, as where a graph's conditional node makes it, so they are assumed");
  else if (llvm::Error error = readArguments(recorded, entry, launch, result.remarks))
    return {.remarks = {"is stale, and is left out: " + llvm::toString(std::move(error))}};
  const bool isSameLaunch = reconcileLaunch(recorded, std::move(launch), written, isOtherLaunched, result);
  if (!result.launch)
    return result;

  Tally &tally = *result.launch->recorded;
  const bool knowsText = !recorded.kernelHash.empty(),
             isSameKernel = knowsText && recorded.kernelHash == hashOfKernel(*entry.function);
  const std::optional<Gpu> device = recorded.describeGpu();
  const bool isSameArch = !recorded.arch.empty() && Architecture::nearest(recorded.arch).target->name == target.name,
             isSameGpu = isSameArch && (!device || device->isLike(target.gpu));
  tally.isCurrent = isSameKernel && isSameLaunch && isSameGpu && hasArguments;
  if (knowsText && !isSameKernel)
    result.remarks.emplace_back("is stale: the kernel has been edited, so its time is not used; record again");
  else if (!recorded.arch.empty() && !isSameGpu && tally.microseconds)
    result.remarks.push_back(
        llvm::formatv("was recorded on {0}, and the target is {1}, so its time is not used; see --arch and --gpu",
                      isSameArch ? recorded.gpu : recorded.arch, isSameArch ? target.gpu.name : target.name.str()));
  if (isSameKernel && isSameLaunch)
    result.launch->counts = recorded.counts;
  if (knowsText && !isSameKernel)
    tally.registers = tally.localBytes = 0;
  if ((knowsText && !isSameKernel) || !isSameLaunch)
    tally.microseconds = tally.idleMicroseconds = std::nullopt;
  return result;
}

} // namespace warplint
