#include "driver/unit/UnitLint.h"

#include "checks/Listing.h"
#include "checks/ast/Source.h"
#include "checks/launch/Offload.h"
#include "checks/target/Architecture.h"
#include "driver/project/Config.h"
#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"
#include "driver/unit/Command.h"
#include "driver/unit/DeviceFunctors.h"
#include "driver/unit/Instances.h"
#include "driver/unit/Placeholders.h"
#include "driver/unit/Reparse.h"
#include "driver/unit/UnreadCode.h"
#include "driver/unit/UnseenKernels.h"
#include "validation/Capture.h"
#include "validation/design/Design.h"
#include "validation/design/DeviceSide.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// Each further parse has what the last one found kernels waiting for.
constexpr unsigned kMostParses = 6;
constexpr size_t kMostProblems = 20;
constexpr llvm::StringLiteral kOnlyCuda = "validation runs only CUDA, on NVIDIA GPUs";

double secondsFor(llvm::function_ref<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// What a user may call a kernel.
std::vector<std::string> namesOf(const FunctionDecl &kernel) {
  if (isOffload(kernel))
    return {kernelNameOf(kernel)};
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

bool hasErrorWith(const ParsedUnit &unit, std::initializer_list<StringRef> phrases) {
  return llvm::any_of(unit.errors.all(),
                      [&](const ParseErrors::Error &error) { return holdsAny(error.message, phrases); });
}

/// A flag without which the file is not worth analysing; empty if it needs none.
std::string flagNeededBy(const ParsedUnit &unit, const Job &job) {
  if (!job.flagsAreExact && !unit.sema.getLangOpts().CPlusPlus20 &&
      hasErrorWith(unit, {"'bit_cast'", "'concept'", "'consteval'", "'numbers'", "'ranges'", "'requires'", "'span'"}))
    return "-std=gnu++20";
  // Clang refuses a `__shared__` object with a constructor, such as `cuda::barrier`. nvcc only leaves the call out.
  constexpr auto kCures = std::to_array<std::pair<StringRef, StringRef>>(
      {{"initialization is not supported for __shared__", "-D__WARPLINT_SHARED_OBJECTS"},
       {"requires relocatable device code", "-fgpu-rdc"}});
  for (const auto [phrase, flag] : kCures)
    if (hasErrorWith(unit, {phrase}) && !llvm::is_contained(job.flags, flag))
      return flag.str();
  return "";
}

/// What kernels wait for that are disabled, broken, or were left out of the parse.
struct Wants {
  /// With this, nothing of the parse is kept.
  std::string flag;
  Macros macros;
  std::string placeholders;
};

std::string obstacleToValidating(const Job &job, const Target &target) {
  return job.language != Dialect::Cuda || !target.isNvidia() ? kOnlyCuda.str()
         : kindOf(job.file) == FileKind::Script              ? "validation does not build the strings of a Python file"
                                                             : "";
}
/// A launch keeps its capture only where that can be replayed.
Recording recordingFor(const Job &job, Inputs &inputs) {
  if (job.recording.empty() || !inputs.exists(job.recording))
    return {};
  Recording recording = Recording::parse(withLineFeeds(textOrNothing(job.recording)), job.recording);
  for (RecordedLaunch &launch : recording.launches) {
    const std::string path = canonicalPath(launch.capture, llvm::sys::path::parent_path(job.recording));
    const bool isUsable = job.plansValidation && !launch.capture.empty() && inputs.exists(path) &&
                          !llvm::errorToBool(Capture::read(path).takeError());
    launch.capture = isUsable ? path : "";
  }
  return recording;
}

std::vector<std::string> usersFilesOf(const ParsedUnit &unit, const Job &job) {
  const ASTContext &ast = unit.sema.getASTContext();
  std::vector<std::string> files{job.file};
  for (const FileID file : unit.userFiles)
    if (std::string path = placeOf(ast.getSourceManager().getLocForStartOfFile(file), ast).file;
        !llvm::is_contained(files, path))
      files.push_back(std::move(path));
  return files;
}

Experiment experimentFor(const KernelView &view, const Finding &finding, ParsedUnit &unit, const Job &job,
                         const std::vector<std::string> &files) {
  if (isOffload(view.kernel))
    return {.obstacle = "validation does not launch a function that a library runs"};
  Experiment experiment = designExperiment(view, finding);
  const auto missing =
      llvm::map_to_vector(unit.missingHeaders, [](const MissingHeader &header) { return header.directive; });
  isolateKernel(*view.exploration.witnessOf(finding.sites.front()).entry->function, unit.errors, missing, experiment);
  experiment.files = files;
  experiment.flags = job.flags;
  for (const std::string &folder : unit.foundFolders)
    experiment.flags.insert(experiment.flags.end(), {"-I", folder});
  return experiment;
}

std::vector<std::string> macrosDefinedBy(llvm::ArrayRef<std::string> flags) {
  std::vector<std::string> macros;
  for (const auto [index, flag] : llvm::enumerate(flags))
    if (StringRef word = flag; word.consume_front("-D") ? !word.empty() : index > 0 && flags[index - 1] == "-D")
      macros.push_back(word.take_until([](char c) { return c == '=' || c == '('; }).str());
  return macros;
}

/// Much CUDA is built for AMD's GPUs too, behind a macro.
bool mentionsHip(const ParsedUnit &unit) {
  return llvm::any_of(unit.userFiles, [&](FileID file) {
    return holdsAny(unit.sema.getSourceManager().getBufferData(file), {"hip/hip_runtime", "__HIP", "USE_ROCM"});
  });
}

void blameMissingHeader(const ParsedUnit &unit, llvm::MutableArrayRef<KernelResult> kernels) {
  const auto likeliest = llvm::min_element(unit.missingHeaders, [](const MissingHeader &a, const MissingHeader &b) {
    return !a.hasStandIn && b.hasStandIn;
  });
  for (KernelResult &kernel : kernels)
    if (StringRef(kernel.reason).contains("did not") && !unit.missingHeaders.empty())
      kernel.reason += " ('" + likeliest->name + "' was not found)";
}

Wants lintParsed(ParsedUnit &unit, const Job &job, const Config &config, const Recording &recording,
                 JobResult &result) {
  ASTContext &ast = unit.sema.getASTContext();
  const auto owns = [&](StringRef file) { return llvm::is_contained(job.owned, file); };
  const std::vector<std::string> files = usersFilesOf(unit, job);
  const Target target = architectureOf(job).withVariant();
  const std::string obstacle = obstacleToValidating(job, target);
  Wants wanted{.flag = flagNeededBy(unit, job)};
  if (!wanted.flag.empty())
    return wanted;
  AnalysisOptions options{
      .target = target,
      .language = job.language == Dialect::OpenCl ? openClLanguage() : cudaLanguage(),
      .isTargetAssumed = job.isTargetAssumed,
      .isThorough = job.isThorough,
      .triesEveryFix = job.triesEveryFix,
      .thresholds = config.thresholds,
      .fallbackBlock = llvm::expectedToOptional(parseBlock(job.block)),
      .hintsFor = [&](const FunctionDecl &kernel) { return config.hintsFor(namesOf(kernel)); },
      .disabled = unit.disabled,
      .userFiles = unit.userFiles,
      .definedMacros = macrosDefinedBy(job.flags),
      .mayBeBuiltForAmd = job.hasAmdTarget || job.language == Dialect::Hip || mentionsHip(unit),
      .foreignLaunches = job.launches,
      .recorded = recording.launches,
      .onlyMatchesLaunches = job.onlyMatchesLaunches,
      .timesKernels = job.timesKernels,
      .wantsHovers = job.wantsHovers,
      .hasUnknownTypes = !job.placeholders.empty(),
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
      if (!obstacle.empty())
        return Experiment{.obstacle = obstacle};
      return experimentFor(view, finding, unit, job, files);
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
  // A template's errors come only as its kernels are run.
  wanted.flag = flagNeededBy(unit, job);
  if (!wanted.flag.empty())
    return wanted;
  noteProblems(unit, result);
  llvm::append_range(result.lookups, unit.lookups);
  std::vector<KernelResult> &kernels = analysis.result.kernels;
  llvm::append_range(kernels, findUnseenKernels(unit, kernels, owns, wanted.macros));
  llvm::append_range(kernels, findForeignKernels(unit, owns, wanted.macros));
  if (llvm::any_of(kernels, [](const KernelResult &kernel) { return StringRef(kernel.reason).contains("did not"); })) {
    addMacrosForUnknownNames(unit, wanted.macros);
    wanted.placeholders = placeholdersFor(unit);
  }
  // An edit could break the string's quoting or formatting, which no trial would see.
  for (KernelResult &kernel : kernels)
    for (Finding &finding : kernel.findings)
      finding.fix = kindOf(job.file) == FileKind::Script ? std::nullopt : finding.fix;
  // A later parse has more macros defined, and leaves less unread.
  result.unread = findUnreadCode(unit, job, !kernels.empty());
  DeviceFunctors functors = findDeviceFunctors(unit, analysis.kernels);
  result.functorsRun = std::move(functors.run);
  result.otherFunctors = std::move(functors.others);
  if (kernels.empty() && isNotSource(unit))
    result.failure = "it is not CUDA source: " + unit.errors.all().front().message;
  blameMissingHeader(unit, kernels);

  for (Finding &finding : analysis.result.hostFindings)
    if (job.plansValidation && !obstacle.empty())
      finding.experiment = {.obstacle = obstacle};
  llvm::append_range(result.unit.kernels, kernels);
  llvm::append_range(result.unit.libraryCalls, analysis.result.libraryCalls);
  llvm::append_range(result.unit.hostFindings, analysis.result.hostFindings);
  llvm::append_range(result.unit.matchedLines, analysis.result.matchedLines);
  llvm::append_range(result.unit.staleLaunches, analysis.result.staleLaunches);
  llvm::append_range(result.unit.missingFunctions, analysis.result.missingFunctions);
  llvm::append_range(result.launches, analysis.foreignLaunches);
  llvm::append_range(result.files, files);
  return wanted;
}

/// Whether some kernel, or some launch, may have been lost for want of a declaration.
bool mayLackDeclarations(const JobResult &result) {
  const bool hasErrors =
      llvm::any_of(result.problems, [](StringRef problem) { return !problem.ends_with("was not found"); });
  return hasErrors && llvm::any_of(result.unit.kernels, [](const KernelResult &kernel) {
           return kernel.basis != KernelResult::Basis::LeftToOwner &&
                  (kernel.coverage != KernelResult::Coverage::Full || kernel.basis < KernelResult::Basis::Launched);
         });
}

/// Joins the kernels from `known` on, which are the latest parse's, to those before them.
void joinParses(std::vector<KernelResult> &kernels, size_t known, const std::string &assumed) {
  const std::vector<KernelResult> latest(kernels.begin() + static_cast<ptrdiff_t>(known), kernels.end());
  kernels.resize(known);
  // A launch that was not read then has been now, unless it is listed again; one that was read stays so.
  const std::vector<KernelResult> earlier = kernels;
  const auto holds = [](llvm::ArrayRef<KernelResult> list, llvm::function_ref<bool(const KernelResult &)> test) {
    return llvm::any_of(list, test);
  };
  std::erase_if(kernels, [](const KernelResult &kernel) { return kernel.isLaunchOnly; });
  for (KernelResult kernel : latest) {
    const bool isSettled =
        kernel.isLaunchOnly
            ? known > 0 && !holds(earlier, [&](const KernelResult &other) { return other.place == kernel.place; })
            : holds(earlier, [&](const KernelResult &other) {
                return other.place == kernel.place && other.coverage == KernelResult::Coverage::Full;
              });
    if (isSettled)
      continue;
    for (Finding &finding : kernel.findings) {
      if (!assumed.empty())
        finding.notes.push_back({kernel.place, "the kernel needs macros that no flag defines; assumed" + assumed});
      // It may be the guess that made the code's type `float`.
      if (finding.check == CheckId::DoublePrecision &&
          (!assumed.empty() || kernel.basis == KernelResult::Basis::Guessed))
        finding.severity = Severity::Note;
    }
    kernels.push_back(std::move(kernel));
  }
}

} // namespace

JobResult lintUnit(Job job, Inputs &inputs) {
  // The config is an input too.
  if (!job.config.empty())
    inputs.exists(job.config);
  llvm::Expected<Config> config = Config::load(job.config);
  if (!config)
    return {.failure = llvm::toString(config.takeError())};
  // So is the launch file, whose faults the driver reports.
  const Recording recording = recordingFor(job, inputs);
  JobResult result;
  std::string assumed;
  job.readsPyTorch = job.plansValidation || !job.shortcuts.has(Shortcut::PyTorchStandIn);
  for (unsigned parsesLeft = kMostParses; parsesLeft > 0; --parsesLeft) {
    const size_t known = result.unit.kernels.size();
    Wants wanted;
    if (llvm::Error error =
            parse(job, inputs, [&](ParsedUnit &unit) { wanted = lintParsed(unit, job, *config, recording, result); })) {
      // A guess that goes wrong costs only the kernels that it was made for, and they are listed as skipped.
      const std::string failure = llvm::toString(std::move(error));
      result.failure = known == 0 ? failure : "";
      break;
    }
    if (!wanted.flag.empty()) {
      job.flags.push_back(wanted.flag);
      continue;
    }
    if (!job.readsPyTorch && mayLackDeclarations(result) && hasPyTorch(job)) {
      job.readsPyTorch = true;
      result = {};
      continue;
    }
    joinParses(result.unit.kernels, known, assumed);
    if (!wanted.macros.empty() && !job.flagsAreExact) {
      for (const auto &[macro, value] : wanted.macros) {
        job.flags.push_back(llvm::formatv("-D{0}={1}", macro, value));
        assumed += " " + job.flags.back();
      }
    } else if (!wanted.placeholders.empty() && job.placeholders.empty()) {
      job.placeholders = wanted.placeholders;
    } else {
      break;
    }
  }
  return result;
}

} // namespace warplint
