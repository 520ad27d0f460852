#include "driver/unit/ParseLint.h"

#include "checks/analysis/Analysis.h"
#include "checks/ast/Source.h"
#include "checks/ast/Stopwatch.h"
#include "driver/job/Command.h"
#include "driver/parse/Reparse.h"
#include "driver/project/GpuCode.h"
#include "driver/recovery/DeviceFunctors.h"
#include "driver/recovery/UnreadCode.h"
#include "driver/recovery/UnseenKernels.h"

namespace warplint {
using namespace clang;
namespace {

std::vector<std::string> problemsOf(const ParsedUnit &unit) {
  constexpr size_t kMostProblems = 20;
  std::vector<std::string> problems;
  problems.reserve(kMostProblems);
  for (const MissingHeader &header : unit.missingHeaders)
    problems.push_back("'" + header.name + "' was not found");
  for (const ParseErrors::Error &error : unit.errors.all()) {
    if (problems.size() >= kMostProblems || !isUserCode(error.location, unit.ast))
      continue;
    const Place place = placeOf(error.location, unit.ast);
    problems.push_back(llvm::formatv("{0}:{1}:{2}: {3}", place.file, place.line, place.column, error.message));
  }
  return problems;
}

/// Whether the file gave errors and nothing that Clang could use.
bool isNotSource(const ParsedUnit &unit) {
  const ASTContext &ast = unit.ast;
  const SourceManager &sources = ast.getSourceManager();
  return llvm::any_of(unit.errors.all(),
                      [&](const ParseErrors::Error &error) { return sources.isInMainFile(error.location); }) &&
         !sources.getBufferData(sources.getMainFileID()).contains("#include") &&
         llvm::none_of(ast.getTranslationUnitDecl()->noload_decls(), [&](const Decl *decl) {
           return sources.isInMainFile(decl->getLocation()) &&
                  (decl->getAsFunction() || (!decl->isInvalidDecl() && !isa<EmptyDecl>(decl)));
         });
}

std::vector<std::string> usersFilesOf(const ParsedUnit &unit, const Job &job) {
  const ASTContext &ast = unit.ast;
  std::vector<std::string> files{job.file};
  for (const FileID file : unit.userFiles)
    if (std::string path = placeOf(ast.getSourceManager().getLocForStartOfFile(file), ast).file;
        !llvm::is_contained(files, path))
      files.push_back(std::move(path));
  return files;
}

std::vector<std::string> macrosDefinedBy(llvm::ArrayRef<std::string> flags) {
  std::vector<std::string> macros;
  for (const auto [index, flag] : llvm::enumerate(flags))
    if (StringRef word = flag; word.consume_front("-D") ? !word.empty() : index > 0 && flags[index - 1] == "-D")
      macros.push_back(word.take_until([](char c) { return c == '=' || c == '('; }).str());
  return macros;
}

/// Much CUDA is built for AMD's GPUs too, behind a macro. A header that only allows for HIP's compiler shows nothing.
bool mentionsHip(const ParsedUnit &unit) {
  return llvm::any_of(unit.userFiles, [&](FileID file) {
    return holdsAny(unit.ast.getSourceManager().getBufferData(file), {"hip/hip_runtime", "__HIP_", "USE_ROCM"});
  });
}

/// Empty if its findings can be validated.
StringRef obstacleToValidating(const Job &job) {
  if (job.language != Dialect::Cuda || !architectureOf(job).target->isNvidia())
    return "validation runs only CUDA, on NVIDIA GPUs";
  return kindOf(job.file) == FileKind::Script ? "validation does not build the strings of a Python file" : "";
}

Analysis analyseFor(const Job &job, ParsedUnit &unit, const Config &config, const Recording &recording) {
  const Target typical = architectureOf(job).withVariant(), target = job.gpu ? typical.on(*job.gpu) : typical;
  const AnalysisOptions options{.target = target,
                                .language = job.language == Dialect::OpenCl ? openClLanguage() : cudaLanguage(),
                                .isTargetAssumed = job.isTargetAssumed && !job.gpu,
                                .isThorough = job.isThorough,
                                .editSearch = job.editSearch,
                                .allowsUnsafeEdits = job.allowsUnsafeEdits,
                                .thresholds = config.thresholds,
                                .fallbackBlock = llvm::expectedToOptional(parseBlock(job.block)),
                                .hints = config.kernels,
                                .definedMacros = macrosDefinedBy(job.flags),
                                .mayBeBuiltForAmd =
                                    job.hasAmdTarget || job.language == Dialect::Hip || mentionsHip(unit),
                                .foreignLaunches = job.launches,
                                .recorded = recording.launches,
                                .onlyMatchesLaunches = job.onlyMatchesLaunches,
                                .timesKernels = job.timesKernels,
                                .wantsHovers = job.wantsHovers,
                                .hasUnknownTypes = !job.placeholders.empty(),
                                .hasAssumedMacros = !job.assumedMacros.empty(),
                                .hasAssumedSizes = job.hasAssumedSizes,
                                .owned = job.owned,
                                .tracedKernels = job.tracedKernels,
                                .tracesAllWarps = job.tracesAllWarps,
                                .plansValidation = job.plansValidation && obstacleToValidating(job).empty()};
  return analyse(unit, options, [&](llvm::ArrayRef<Edit> edits, llvm::function_ref<void(ParsedUnit &)> use) {
    double trying = 0;
    const double whole = secondsFor(
        [&] { reparse(job, edits, [&](ParsedUnit &edited) { trying = secondsFor([&] { use(edited); }); }); });
    unit.laterSeconds += whole - trying;
  });
}

/// Tells each experiment how its unit is built, or why it cannot be.
void completeExperiments(const ParsedUnit &unit, const Job &job, JobResult &result) {
  const Experiment refused{.obstacle = obstacleToValidating(job).str()};
  std::vector<std::string> flags = job.flags;
  for (const std::string &folder : unit.foundFolders)
    llvm::append_values(flags, "-I", folder);
  for (KernelResult &kernel : result.unit.kernels)
    for (Finding &finding : kernel.findings)
      if (finding.experiment)
        std::tie(finding.experiment->files, finding.experiment->flags) = std::tie(result.files, flags);
      else
        finding.experiment = refused;
  for (KernelResult &kernel : result.unit.kernels)
    for (Candidate &candidate : kernel.candidates)
      for (Candidate::Case &own : candidate.cases)
        std::tie(own.experiment.files, own.experiment.flags) = std::tie(result.files, flags);
  for (Finding &finding : result.unit.hostFindings)
    if (!refused.obstacle.empty())
      finding.experiment = refused;
}

/// Says of each kernel what the parse's missing headers and guesses mean for it.
void qualify(KernelResult &kernel, const ParsedUnit &unit, const Job &job) {
  const auto likeliest = llvm::min_element(unit.missingHeaders, [](const MissingHeader &a, const MissingHeader &b) {
    return a.standIn.empty() && !b.standIn.empty();
  });
  if (kernel.gap.kind == Gap::Kind::CompileError && likeliest != unit.missingHeaders.end() &&
      (kernel.gap.mayLackLibrary || likeliest->standIn.empty())) {
    kernel.gap.missingHeader = likeliest->name;
    kernel.gap.message += " ('" + kernel.gap.missingHeader + "' was not found)";
  }
  if (!kernel.candidates.empty() && (!job.assumedMacros.empty() || !obstacleToValidating(job).empty())) {
    kernel.candidates.clear();
    kernel.whyNoCandidate =
        job.assumedMacros.empty() ? obstacleToValidating(job).str() : "it needs macros that no flag defines";
  }
  for (Finding &finding : kernel.findings) {
    // No trial would see an edit break the quoting of a string, or the kernel at its real sizes.
    if (kindOf(job.file) == FileKind::Script || job.hasAssumedSizes)
      finding.fix.reset();
    if (!job.assumedMacros.empty())
      finding.notes.push_back(
          {kernel.place, "the kernel needs macros that no flag defines; assumed" + job.assumedMacros});
  }
}

} // namespace

ParseOutcome lintParse(ParsedUnit &unit, const Job &job, const Config &config, const Recording &recording) {
  if (std::optional<Retry> next = retryForLanguage(unit, job))
    return {.retry = std::move(next)};
  Analysis analysis;
  unit.laterSeconds = 0;
  const double seconds = secondsFor([&] { analysis = analyseFor(job, unit, config, recording); });
  // A template's errors come only as its kernels are run.
  if (std::optional<Retry> next = retryForLanguage(unit, job))
    return {.retry = std::move(next)};

  std::vector<KernelResult> &kernels = analysis.result.kernels;
  Macros macros;
  llvm::append_range(kernels, findUnseenKernels(unit, kernels, job.owned, macros));
  llvm::append_range(kernels, findForeignKernels(unit, job.owned, macros));
  for (KernelResult &kernel : kernels)
    qualify(kernel, unit, job);
  DeviceFunctors functors = findDeviceFunctors(unit, analysis.kernels);
  const bool hasKernels = !kernels.empty();
  JobResult result{
      .failure = !hasKernels && isNotSource(unit) ? "it is not CUDA source: " + unit.errors.all().front().message : "",
      .unit = std::move(analysis.result),
      .unread = findUnreadCode(unit, job),
      .missingLibraries = findMissingLibraries(unit, job, hasKernels),
      .functorsRun = std::move(functors.run),
      .otherFunctors = std::move(functors.others),
      .launches = std::move(analysis.foreignLaunches),
      .files = usersFilesOf(unit, job),
      .problems = problemsOf(unit),
      .modelSeconds = seconds - unit.laterSeconds};
  if (job.plansValidation)
    completeExperiments(unit, job, result);
  std::optional<Retry> next = retryForKernels(unit, job, result.unit.kernels, std::move(macros));
  return {std::move(result), std::move(next)};
}

} // namespace warplint
