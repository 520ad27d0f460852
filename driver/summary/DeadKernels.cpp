#include "driver/summary/DeadKernels.h"

#include "checks/launch/Symbols.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"

#include <llvm/Support/Path.h>

namespace warplint {

using Basis = KernelResult::Basis;

static bool isCxx(llvm::StringRef file) { return kindOf(file) != FileKind::Script && kindOf(file) != FileKind::Other; }

static bool isTest(llvm::StringRef script) {
  const llvm::StringRef name = llvm::sys::path::stem(script);
  return name.starts_with("test_") || name.ends_with("_test");
}

std::set<Place> DeadKernels::among(llvm::ArrayRef<KernelResult> kernels) {
  std::set<Place> dead;
  for (const KernelResult &kernel : kernels.take_front(kernels.size() > 1 ? kernels.size() : 0))
    if (!kernel.findings.empty() && isDead(kernel))
      dead.insert(kernel.place);
  const auto isLaunched = [&](const KernelResult &kernel) {
    return kernel.basis >= Basis::Launched && !isDead(kernel);
  };
  return !dead.empty() && llvm::any_of(kernels, isLaunched) ? dead : std::set<Place>();
}

bool DeadKernels::isDead(const KernelResult &kernel) {
  const std::string name = unqualified(kernel.name).str(), &file = kernel.place.file;
  if (kernel.basis == Basis::Recorded || kindOf(file) != FileKind::CudaSource)
    return false;
  // One with C linkage is there to be loaded by its name.
  return !outlineOf(file).names.lookup(name).hasCLinkage && isUnused({name, file}) &&
         (kernel.basis < Basis::Launched || called.contains({name, file}));
}

bool DeadKernels::isUnused(const Function &function) {
  const auto [verdict, isNew] = verdicts.try_emplace(function, false);
  if (isNew)
    verdict->second = seemsUnused(function);
  return verdict->second;
}

bool DeadKernels::seemsUnused(const Function &function) {
  const auto &[name, file, depth, isInProgram] = function;
  constexpr unsigned kDeepest = 4;
  const Outline::Name own = outlineOf(file).names.lookup(name);
  bool isNamed = false;
  const auto isUsedIn = [&](const std::string &other) {
    if (!mentions(other, name))
      return false;
    if (!isCxx(other))
      return depth == 0 || !isTest(other);
    const Outline &outline = outlineOf(other);
    const Outline::Name use = outline.names.lookup(name);
    isNamed |= use.isDeclared || !use.users.empty() || !use.bindings.empty();
    if (!use.users.empty())
      called.insert({name, file});
    const auto mayBePasted = [&](llvm::StringRef piece) {
      return piece.contains('_') &&
             (llvm::StringRef(name).starts_with(piece) || llvm::StringRef(name).ends_with(piece));
    };
    // What a library's public header declares has callers elsewhere.
    const bool isPublic = use.isDeclared && llvm::StringRef("/" + pathInRepository(other)).contains("/include/");
    return use.isUsedElsewhere || isPublic || llvm::any_of(outline.pasted, mayBePasted) ||
           !llvm::all_of(use.bindings, [&](const std::string &binding) { return isUnusedByPython(binding, other); }) ||
           !llvm::all_of(use.users, [&](const std::string &user) {
             return isUnused({user, other, depth + 1, isInProgram || (other != file && !own.isStatic)});
           });
  };
  if (depth > kDeepest || name == "main" || !own.isDefined || isUsedIn(file))
    return false;
  const std::optional<llvm::ArrayRef<std::string>> others = callersInView(function, own.isStatic);
  // A function that nothing even declares may be a plugin's entry, unless its neighbours are called from nearby.
  return others && llvm::none_of(*others, isUsedIn) &&
         (isNamed || own.isStatic || depth == 0 || isCalledFromItsFolder(file));
}

std::optional<llvm::ArrayRef<std::string>> DeadKernels::callersInView(const Function &function, bool isStatic) {
  const std::string &file = function.file;
  Repository &repository = workspace.repositoryOf(file);
  if (isStatic)
    return (kindOf(file) == FileKind::CudaSource || kindOf(file) == FileKind::Source) && !repository.includerOf(file)
               ? std::optional(llvm::ArrayRef(repository.filesReadBy(file)).drop_front())
               : std::nullopt;
  if (!function.isInProgram && !isOfProgram(file))
    return std::nullopt;
  const auto [known, isNew] = neighbours.try_emplace(file);
  if (std::vector<std::string> &files = known->second; isNew) {
    files = repository.sources();
    std::erase(files, file);
    sortByNearness(files, file);
    llvm::append_range(files, repository.otherFiles());
  }
  return known->second;
}

bool DeadKernels::isOfProgram(const std::string &file) {
  const auto [known, isNew] = ofProgram.try_emplace(file);
  if (isNew)
    known->second = workspace.isOfWholeProgram(file) ||
                    (isCalledFromItsFolder(file) && workspace.repositoryOf(file).holdsProgram());
  return known->second;
}

bool DeadKernels::calls(const std::string &caller, llvm::StringRef name, const std::string &definition) {
  if (!mentions(caller, name))
    return false;
  const Outline::Name use = outlineOf(caller).names.lookup(name);
  return !use.isDefined && !use.users.empty() &&
         llvm::any_of(workspace.repositoryOf(caller).filesReadBy(caller), [&](const std::string &read) {
           return read == definition || outlineOf(read).names.lookup(name).isDeclared;
         });
}

bool DeadKernels::isCalledFromItsFolder(const std::string &file) {
  const llvm::StringRef folder = llvm::sys::path::parent_path(file);
  const auto [known, isNew] = calledFromFolder.try_emplace(file);
  if (!isNew)
    return known->second;
  return known->second =
             llvm::any_of(workspace.repositoryOf(file).sourcesWithin(folder), [&](const std::string &other) {
               return other != file && isCxx(other) && llvm::sys::path::parent_path(other) == folder &&
                      llvm::any_of(outlineOf(file).names, [&](const auto &own) {
                        return own.second.isDefined && !own.second.isStatic && calls(other, own.first(), file);
                      });
             });
}

llvm::ArrayRef<std::string> DeadKernels::scriptsOf(const Repository &repository) {
  const auto [known, isNew] = scriptLists.try_emplace(&repository);
  if (std::vector<std::string> &files = known->second; isNew) {
    files = repository.otherFiles();
    llvm::append_range(files, repository.sources());
    std::erase_if(files, [](llvm::StringRef file) {
      return (kindOf(file) != FileKind::Script && !file.ends_with(".ipynb")) || isTest(file);
    });
  }
  return known->second;
}

bool DeadKernels::isUnusedByPython(const std::string &binding, const std::string &module) {
  const llvm::ArrayRef<std::string> scripts = scriptsOf(workspace.repositoryOf(module));
  const auto isUsed = [&](llvm::StringRef name) {
    return llvm::any_of(scripts, [&](const std::string &file) { return mentions(file, name); });
  };
  // A script may put the name together, as in f"gemm_{kind}".
  const auto mayBeComposed = [&](size_t end) { return binding[end] == '_' && isUsed(binding.substr(0, end + 1)); };
  // A module that the project's Python does not use at all is for someone else's.
  return !isUsed(binding) && llvm::none_of(llvm::seq<size_t>(1, std::max<size_t>(binding.size(), 1)), mayBeComposed) &&
         llvm::any_of(outlineOf(module).bindings, isUsed);
}

bool DeadKernels::mentions(const std::string &file, llvm::StringRef word) {
  constexpr size_t kMostKeptBytes = 64 << 20;
  if (const auto kept = texts.find(file); kept != texts.end())
    return holdsWord(kept->second, word);
  const std::string text = workspace.textOf(file);
  bytesRead += text.size();
  if (bytesRead <= kMostKeptBytes)
    texts[file] = text;
  return holdsWord(text, word);
}

const Outline &DeadKernels::outlineOf(const std::string &file) {
  const auto known = outlines.find(file);
  return known != outlines.end() ? known->second : outlines.try_emplace(file, workspace.textOf(file)).first->second;
}

} // namespace warplint
