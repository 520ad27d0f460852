#include "driver/recovery/UnreadCode.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/Offload.h"
#include "checks/program/UnitIndex.h"
#include "driver/offload/Algorithms.h"
#include "driver/project/GpuCode.h"
#include "driver/recovery/Directives.h"

#include <clang/Lex/Lexer.h>
#include <clang/Sema/Sema.h>

namespace warplint {
using namespace clang;
namespace {

/// The words from one of them on.
class Phrase {
public:
  Phrase(llvm::ArrayRef<Word> words, size_t at) : words(words), at(at) {}

  /// Empty past either end.
  StringRef operator[](ptrdiff_t offset) const { return at + offset < words.size() ? words[at + offset].text : ""; }

private:
  llvm::ArrayRef<Word> words;
  size_t at;
};

/// The programming model whose kernel starts at a word of `text`; empty if none does.
StringRef modelAt(const Phrase &word, StringRef text) {
  if (word[0] == "pragma" && word[1] == "omp" && word[2] == "target")
    return llvm::is_contained({"data", "enter", "exit", "update"}, word[3]) ? "" : "OpenMP offload";
  if (word[0] == "pragma" && word[1] == "acc")
    return llvm::is_contained({"parallel", "kernels", "serial"}, word[2]) ? "OpenACC" : "";
  if (word[0].starts_with("\"omp target"))
    return "OpenMP offload";
  if (word[-2] == "RAJA" && llvm::is_contained({"forall", "kernel", "launch"}, word[0]))
    return "RAJA";
  if (!llvm::is_contained(
          {"parallel_for", "parallel_reduce", "parallel_scan", "parallel_for_work_group", "single_task"}, word[0]))
    return "";
  const bool isMethod = llvm::is_contained({".", "->", "template"}, word[-1]);
  return isMethod && (text.contains_insensitive("sycl") || text.contains("nd_item")) ? "SYCL"
         : !isMethod && text.contains("Kokkos")                                      ? "Kokkos"
                                                                                     : "";
}

KernelResult skipped(StringRef name, SourceLocation location, const Twine &what, const ASTContext &ast) {
  return {.name = name.str(),
          .place = placeOf(location, ast),
          .coverage = KernelResult::Coverage::Skipped,
          .gap = {("warplint does not read " + what).str()}};
}

/// `thrust::name(..., [...] __device__`, which needs neither the library's headers nor an instance of the caller.
void addLambdasOfCall(llvm::ArrayRef<Word> call, const ASTContext &ast, std::vector<KernelResult> &kernels) {
  int depth = 0;
  for (const auto [previous, word] : llvm::zip(call, call.drop_front())) {
    depth += word.text == "(" ? 1 : word.text == ")" ? -1 : 0;
    if (depth <= 0 && llvm::is_contained({")", ";", "{", "}"}, word.text))
      return;
    if (depth > 0 && word.text == "__device__" && (previous.text == "]" || previous.text == "__host__"))
      kernels.push_back(skipped("lambda", word.location, "the functions that `" + call.front().text + "` runs", ast));
  }
}

void addFunctorsOfCalls(const UnitIndex &index, std::vector<KernelResult> &kernels) {
  ASTContext &ast = index.context;
  for (const CallSite &site : index.hostCalls()) {
    const StringRef library = site.call->getDirectCallee() ? libraryOf(*site.call->getDirectCallee()) : "";
    if (!llvm::is_contained({"thrust", "cub"}, library))
      continue;
    for (const Expr *argument : site.call->arguments())
      if (const CUDADeviceAttr *device = deviceMarkOf(argument); device && !device->isImplicit()) {
        const CXXRecordDecl &functor = *argument->getType()->getAsCXXRecordDecl();
        kernels.push_back(skipped(functor.isLambda() ? "lambda" : plainName(functor), device->getLocation(),
                                  "the functions that `" + library + "` runs", ast));
      }
  }
}

/// Whether a word lies in a call that was read as a launch, or names one of the calls of warplint's headers.
bool isRead(SourceLocation word, const UnitIndex &index) {
  const SourceManager &sources = index.context.getSourceManager();
  return llvm::any_of(index.hostCalls(), [&](const CallSite &site) {
    const FunctionDecl *callee = site.call->getDirectCallee();
    if (!callee || !isAnnotated(*callee, "warplint.launcher"))
      return false;
    const SourceLocation name = site.call->getCallee()->IgnoreImpCasts()->getExprLoc();
    return sources.getExpansionRange(site.call->getSourceRange()).getAsRange().fullyContains(word) ||
           sources.getSpellingLoc(name) == word;
  });
}

/// Why a kernel that a word starts was not found in the AST.
Gap whyUnread(const Word &word, StringRef model, llvm::ArrayRef<Condition> failed, const ParsedUnit &unit) {
  if (model == "OpenACC" || model == "RAJA" || word.text == "parallel_for_work_group")
    return {"warplint does not read " + (model == "SYCL" ? "hierarchical kernels" : model.str())};
  if (!failed.empty())
    return gapOf(failed.front());
  if (model == "OpenMP offload" && !unit.ast.getLangOpts().OpenMP)
    return {"the file could not be read as OpenMP", Gap::Kind::NeedsOpenMp};
  constexpr unsigned kLinesOfALaunch = 4;
  const Place own = placeOf(word.location, unit.ast);
  for (const ParseErrors::Error &error : unit.errors.all())
    if (const Place place = placeOf(error.location, unit.ast);
        place.file == own.file && place.line + kLinesOfALaunch >= own.line)
      return {llvm::formatv("it did not compile: line {0}: {1}", place.line, error.message), Gap::Kind::CompileError};
  return {"nothing instantiates the function that launches it", Gap::Kind::NoInstance};
}

/// Whether a header is device code by its name, or a library's that runs its user's choice of kernel.
bool namesDeviceCode(StringRef header) {
  return isDeviceCode(kindOf(header)) || header.contains_insensitive("kernel") ||
         llvm::is_contained({"cutlass", "cute", "thrust"}, header.split('/').first);
}

/// Whether a valid declaration for the device lies around `location`.
bool isInDeviceCode(SourceLocation location, const DeclContext &scope, const SourceManager &sources) {
  return llvm::any_of(usersDeclarationsIn(scope), [&](const Decl *decl) {
    const CharSourceRange range = sources.getExpansionRange(decl->getSourceRange());
    if (location < range.getBegin() || range.getEnd() < location)
      return false;
    if (isa<NamespaceDecl, LinkageSpecDecl>(decl))
      return isInDeviceCode(location, *cast<DeclContext>(decl), sources);
    const FunctionDecl *function = decl->getAsFunction();
    const StringRef text = Lexer::getSourceText(range, sources, decl->getLangOpts());
    return !function || isKernel(*function) || function->hasAttr<CUDADeviceAttr>() || text.contains("__device__");
  });
}

/// A kernel whose `__global__` is in a macro that nothing defined looks like a host function.
std::optional<SourceLocation> findStrayIndex(FileID file, const ParsedUnit &unit) {
  const ASTContext &ast = unit.ast;
  const SourceManager &sources = ast.getSourceManager();
  if (llvm::none_of(unit.errors.all(), [&](const ParseErrors::Error &error) {
        return error.location.isValid() && sources.getFileID(sources.getExpansionLoc(error.location)) == file;
      }))
    return std::nullopt;
  const std::vector<Word> words = wordsOf(file, ast);
  std::optional<SourceLocation> stray;
  bool isInKernel = false;
  forEachWord(words, [&](size_t at, llvm::ArrayRef<Condition> conditions) {
    const Word &word = words[at];
    // One that says `__global__` is listed by its name.
    isInKernel = word.text == "__global__" ||
                 (isInKernel && (word.text != "}" || sources.getSpellingColumnNumber(word.location) != 1));
    if (!stray && !isInKernel && (word.text == "threadIdx" || word.text == "blockIdx") &&
        failedConditions(word, conditions, unit).empty() &&
        !isInDeviceCode(word.location, *ast.getTranslationUnitDecl(), sources))
      stray = word.location;
  });
  return stray;
}

} // namespace

std::vector<KernelResult> findForeignKernels(const ParsedUnit &unit, llvm::ArrayRef<std::string> owned,
                                             Macros &wanted) {
  ASTContext &ast = unit.ast;
  std::vector<KernelResult> kernels;
  std::optional<UnitIndex> index;
  for (const FileID file : unit.userFiles) {
    const StringRef text = ast.getSourceManager().getBufferData(file);
    if (!text.contains("thrust") && !text.contains("cub::Device") && !mayHoldForeignKernel(text))
      continue;
    const UnitIndex &calls = index ? *index : index.emplace(ast);
    const std::vector<Word> words = wordsOf(file, ast);
    forEachWord(words, [&](size_t at, llvm::ArrayRef<Condition> conditions) {
      const Phrase word(words, at);
      const StringRef model = modelAt(word, text);
      const bool namesLibrary = (word[0] == "thrust" || word[0] == "cub") && word[1] == "::";
      if ((model.empty() && !namesLibrary) || isRead(words[at].location, calls))
        return;
      if (namesLibrary) {
        addLambdasOfCall(llvm::ArrayRef(words).drop_front(at), ast, kernels);
        return;
      }
      const llvm::ArrayRef<Condition> failed = failedConditions(words[at], conditions, unit);
      const Place place = placeOf(words[at].location, ast);
      if (llvm::any_of(failed, [](Condition condition) { return condition.size() == 2 && condition[1].text == "0"; }))
        return;
      if (llvm::is_contained(owned, place.file))
        addWantedMacros(failed, unit, wanted);
      kernels.push_back({.name = (word[0] == "pragma" ? word[2] : word[0].trim('"')).str(),
                         .place = place,
                         .coverage = KernelResult::Coverage::Skipped,
                         .gap = whyUnread(words[at], model, failed, unit),
                         .isLaunchOnly = true});
    });
  }
  if (index)
    addFunctorsOfCalls(*index, kernels);
  return kernels;
}

std::vector<Remark> findMissingLibraries(const ParsedUnit &unit, const Job &job, bool hasKernels) {
  std::vector<Remark> missing;
  for (const MissingHeader &header : unit.missingHeaders)
    if (header.standIn.empty() && (namesDeviceCode(header.name) || (!hasKernels && isDeviceCode(kindOf(job.file)))))
      missing.push_back({placeOf(header.directive.getBegin(), unit.ast), header.name});
  return missing;
}

std::vector<Remark> findUnreadCode(const ParsedUnit &unit, const Job &job) {
  const ASTContext &ast = unit.ast;
  const SourceManager &sources = ast.getSourceManager();
  std::vector<Remark> unread;
  for (const FileID file : unit.userFiles) {
    const StringRef text = sources.getBufferData(file);
    const auto at = [&](size_t offset) { return placeOf(sources.getComposedLoc(file, offset), ast); };
    if (text.contains('\0'))
      unread.push_back({at(0), "it holds NUL bytes, so it is binary or UTF-16; save it as UTF-8"});
    if (const std::optional<SourceLocation> stray = findStrayIndex(file, unit))
      unread.push_back(
          {placeOf(*stray, ast),
           "this reads the thread's index in what did not parse as device code; a macro may be undefined"});
    for (const StringRef test :
         {"__cplusplus >", "__cplusplus <", "__cplusplus =", "__cplusplus>", "__cplusplus<", "__cplusplus=", "__cpp_"})
      if (!job.olderStandard.empty() && text.contains(test))
        unread.push_back(
            {at(text.find(test)), "what this test selects under " + job.olderStandard + ": the file is read as C++17"});
  }
  return unread;
}

} // namespace warplint
