#include "driver/unit/UnitLint.h"

#include "checks/Listing.h"
#include "checks/ast/Source.h"
#include "checks/target/Architecture.h"
#include "driver/project/Config.h"
#include "driver/project/Paths.h"
#include "driver/unit/Instances.h"
#include "driver/unit/Reparse.h"
#include "driver/unit/UnreadCode.h"
#include "driver/unit/UnseenKernels.h"
#include "validation/design/Design.h"
#include "validation/design/DeviceSide.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// Each further parse defines the macros that the last one found kernels waiting for.
constexpr unsigned kMostParses = 4;
constexpr size_t kMostProblems = 20;
constexpr llvm::StringLiteral kOnlyCuda = "validation runs only CUDA, on NVIDIA GPUs";

double secondsFor(llvm::function_ref<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// What a user may call a kernel.
std::vector<std::string> namesOf(const FunctionDecl &kernel) {
  return {kernel.getNameAsString(), kernel.getQualifiedNameAsString(), displayName(kernel)};
}

void noteProblems(const ParsedUnit &unit, JobResult &result) {
  for (const MissingHeader &header : unit.missingHeaders)
    result.problems.push_back("'" + header.name + "' was not found");
  for (const ParseErrors::Error &error : unit.errors.all()) {
    if (result.problems.size() >= kMostProblems || !isUserCode(error.location, unit.sema.getASTContext()))
      continue;
    const Place place = placeOf(error.location, unit.sema.getASTContext());
    result.problems.push_back(llvm::formatv("{0}:{1}:{2}: {3}", place.file, place.line, place.column, error.message));
  }
}

/// Whether the file gave errors and nothing that Clang could use.
bool isNotSource(const ParsedUnit &unit) {
  const ASTContext &ast = unit.sema.getASTContext();
  const SourceManager &sources = ast.getSourceManager();
  return llvm::any_of(unit.errors.all(),
                      [&](const ParseErrors::Error &error) { return sources.isInMainFile(error.location); }) &&
         !sources.getBufferData(sources.getMainFileID()).contains("#include") &&
         llvm::none_of(ast.getTranslationUnitDecl()->noload_decls(), [&](const Decl *decl) {
           return sources.isInMainFile(decl->getLocation()) &&
                  (decl->getAsFunction() || (!decl->isInvalidDecl() && !isa<EmptyDecl>(decl)));
         });
}

bool needsCxx20(const ParsedUnit &unit) {
  return !unit.sema.getLangOpts().CPlusPlus20 && llvm::any_of(unit.errors.all(), [](const ParseErrors::Error &error) {
    return llvm::any_of(
        std::array{"'bit_cast'", "'concept'", "'consteval'", "'numbers'", "'ranges'", "'requires'", "'span'"},
        [&](StringRef name) { return StringRef(error.message).contains(name); });
  });
}

/// Returns the macros that disabled or broken kernels wait for.
Macros lintParsed(ParsedUnit &unit, const Job &job, const Config &config, const Recording &recording,
                  JobResult &result) {
  ASTContext &ast = unit.sema.getASTContext();
  const auto owns = [&](StringRef file) { return llvm::is_contained(job.owned, file); };
  std::vector<std::string> files{job.file};
  for (const FileID file : unit.userFiles)
    if (std::string path = placeOf(ast.getSourceManager().getLocForStartOfFile(file), ast).file;
        !llvm::is_contained(files, path))
      files.push_back(std::move(path));
  AnalysisOptions options{
      .target = *Architecture::nearest(job.target).target,
      .language = job.language == Dialect::OpenCl ? openClLanguage() : cudaLanguage(),
      .isTargetAssumed = job.isTargetAssumed,
      .isThorough = job.isThorough,
      .thresholds = config.thresholds,
      .fallbackBlock = llvm::expectedToOptional(parseBlock(job.block)),
      .hintsFor = [&](const FunctionDecl &kernel) { return config.hintsFor(namesOf(kernel)); },
      .disabled = unit.disabled,
      .foreignLaunches = job.launches,
      .recorded = recording.launches,
      .timesKernels = job.timesKernels,
      .owns = owns,
      .instantiate =
          [&](const FunctionDecl &instance) {
            // This is a part of the parse, put off.
            result.modelSeconds -= secondsFor([&] { defineInstance(instance, unit.sema); });
          },
      .guessInstances = [&](const FunctionDecl &pattern) { return guessInstances(pattern, unit); },
      .nameInstance = [&](const FunctionDecl &pattern,
                          llvm::ArrayRef<std::string> arguments) { return nameInstance(pattern, arguments, unit); },
      .reparse =
          [&](llvm::ArrayRef<Edit> edits, llvm::function_ref<void(const EditedUnit &)> use) {
            result.modelSeconds -= secondsFor([&] {
              reparse(job, edits,
                      [&](const EditedUnit &edited) { result.modelSeconds += secondsFor([&] { use(edited); }); });
            });
          }};
  if (job.plansValidation)
    options.designExperiment = [&](const KernelView &view, const Finding &finding) {
      if (job.language != Dialect::Cuda || view.target.isAmd())
        return Experiment{.obstacle = kOnlyCuda.str()};
      Experiment experiment = designExperiment(view, finding);
      const auto missing =
          llvm::map_to_vector(unit.missingHeaders, [](const MissingHeader &header) { return header.directive; });
      isolateKernel(*view.exploration.witnessOf(finding.sites.front()).entry->function, unit.errors, missing,
                    experiment);
      experiment.files = files;
      experiment.flags = job.flags;
      for (const std::string &folder : unit.foundFolders)
        experiment.flags.insert(experiment.flags.end(), {"-I", folder});
      return experiment;
    };
  if (!job.tracedKernels.empty())
    options.listTraces = [&](const KernelView &view) {
      const llvm::GlobPattern glob = llvm::cantFail(llvm::GlobPattern::create(job.tracedKernels));
      return llvm::any_of(namesOf(view.kernel), [&](StringRef name) { return glob.match(name); })
                 ? listTraces(view, job.tracesAllWarps)
                 : "";
    };
  Analysis analysis;
  result.modelSeconds += secondsFor([&] { analysis = analyse(ast, unit.errors, options); });
  noteProblems(unit, result);
  llvm::append_range(result.lookups, unit.lookups);
  std::vector<KernelResult> &kernels = analysis.result.kernels;
  Macros wanted;
  if (llvm::any_of(kernels,
                   [](const KernelResult &kernel) { return StringRef(kernel.reason).contains("did not compile"); }))
    addMacrosForUnknownNames(unit, wanted);
  llvm::append_range(kernels, findUnseenKernels(unit, kernels, owns, wanted));
  llvm::append_range(kernels, findForeignKernels(unit));
  // A later parse has more macros defined, and leaves less unread.
  result.unread = findUnreadCode(unit, job, !kernels.empty());
  if (kernels.empty() && isNotSource(unit))
    result.failure = "it is not CUDA source: " + unit.errors.all().front().message;
  for (KernelResult &kernel : kernels)
    if (StringRef(kernel.reason).contains("did not") && !unit.missingHeaders.empty())
      kernel.reason += " ('" + unit.missingHeaders.front().name + "' was not found)";

  for (Finding &finding : analysis.result.hostFindings)
    if (job.plansValidation && (job.language != Dialect::Cuda || options.target.isAmd()))
      finding.experiment = {.obstacle = kOnlyCuda.str()};
  llvm::append_range(result.unit.kernels, kernels);
  llvm::append_range(result.unit.libraryCalls, analysis.result.libraryCalls);
  llvm::append_range(result.unit.hostFindings, analysis.result.hostFindings);
  llvm::append_range(result.unit.matchedLines, analysis.result.matchedLines);
  llvm::append_range(result.unit.staleLaunches, analysis.result.staleLaunches);
  llvm::append_range(result.launches, analysis.foreignLaunches);
  llvm::append_range(result.files, files);
  return wanted;
}

} // namespace

JobResult lintUnit(Job job, Inputs &inputs, Checkpoint *checkpoint) {
  // The config is an input too.
  if (!job.config.empty())
    inputs.exists(job.config);
  llvm::Expected<Config> config = Config::load(job.config);
  if (!config)
    return {.failure = llvm::toString(config.takeError())};
  // So is the launch file, whose faults the driver reports.
  const Recording recording = !job.recording.empty() && inputs.exists(job.recording)
                                  ? Recording::parse(withLineFeeds(textOrNothing(job.recording)), job.recording)
                                  : Recording{};
  JobResult result;
  std::string assumed;
  for (unsigned parses = 0; parses < kMostParses; ++parses) {
    const size_t known = result.unit.kernels.size();
    Macros wanted;
    bool isTooNew = false;
    if (llvm::Error error = parse(job, inputs, checkpoint, [&](ParsedUnit &unit) {
          isTooNew = !job.flagsAreExact && needsCxx20(unit);
          if (!isTooNew)
            wanted = lintParsed(unit, job, *config, recording, result);
        })) {
      // A guess that goes wrong costs only the kernels that it was made for, and they are listed as skipped.
      const std::string failure = llvm::toString(std::move(error));
      result.failure = parses == 0 ? failure : "";
    }
    if (isTooNew) {
      job.flags.emplace_back("-std=gnu++20");
      continue;
    }
    // The kernels that an earlier parse analysed in full keep that result.
    std::vector<KernelResult> &kernels = result.unit.kernels;
    const auto isAnalysedAlready = [&](const KernelResult &kernel) {
      return llvm::any_of(llvm::ArrayRef(kernels).take_front(known), [&](const KernelResult &earlier) {
        return earlier.place == kernel.place && earlier.coverage == KernelResult::Coverage::Full;
      });
    };
    kernels.erase(std::remove_if(kernels.begin() + static_cast<ptrdiff_t>(known), kernels.end(), isAnalysedAlready),
                  kernels.end());
    for (KernelResult &kernel : llvm::drop_begin(kernels, known))
      for (Finding &finding : kernel.findings) {
        if (!assumed.empty())
          finding.notes.push_back({kernel.place, "the kernel needs macros that no flag defines; assumed" + assumed});
        // It may be the guess that made the code's type `float`.
        if (finding.check == CheckId::DoublePrecision &&
            (!assumed.empty() || kernel.basis == KernelResult::Basis::Guessed))
          finding.severity = Severity::Note;
      }
    if (wanted.empty() || job.flagsAreExact)
      break;
    for (const auto &[macro, value] : wanted) {
      job.flags.push_back(llvm::formatv("-D{0}={1}", macro, value));
      assumed += " " + job.flags.back();
    }
  }
  return result;
}

} // namespace warplint
