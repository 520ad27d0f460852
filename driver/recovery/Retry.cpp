#include "driver/recovery/Retry.h"

#include "checks/ast/Source.h"
#include "driver/job/Command.h"
#include "driver/project/GpuCode.h"
#include "driver/recovery/Placeholders.h"

namespace warplint {
using namespace clang;
namespace {

using Error = ParseErrors::Error;

bool namesCxx20(const Error &error) {
  return llvm::is_contained({"bit_cast", "concept", "consteval", "numbers", "ranges", "requires", "span"}, error.name);
}

/// The flag under which Clang takes what nvcc does; empty if there is none.
StringRef flagFor(const Error &error) {
  switch (error.kind) {
  // One with a constructor, or an `extern` one with bounds.
  case Error::Kind::SharedObject: return "-D__WARPLINT_SHARED_OBJECTS";
  case Error::Kind::DeviceLaunch: return "-fgpu-rdc";
  case Error::Kind::UnknownTemplate: return error.name == "texture" ? "-D__WARPLINT_TEXTURE_REFERENCES" : "";
  default: return "";
  }
}

/// Whether some kernel, or some launch, may have been lost for want of a declaration.
bool mayLackDeclarations(const ParsedUnit &unit, llvm::ArrayRef<KernelResult> kernels) {
  return llvm::any_of(unit.errors.all(), [&](const Error &error) { return isUserCode(error.location, unit.ast); }) &&
         llvm::any_of(kernels, [](const KernelResult &kernel) {
           return kernel.basis != KernelResult::Basis::LeftToOwner &&
                  (kernel.coverage != KernelResult::Coverage::Full || kernel.basis < KernelResult::Basis::Launched);
         });
}

/// Guesses the macros that the build would define.
std::optional<Retry> retryWithGuesses(const ParsedUnit &unit, llvm::ArrayRef<KernelResult> kernels, Macros macros,
                                      bool isBroken) {
  // A launch is lost with any name that it is made of.
  const bool mayLackNames = mayLackDeclarations(unit, kernels);
  if (isBroken || mayLackNames)
    addMacrosForUnknownNames(unit, macros);
  llvm::StringSet<> unlaunched;
  for (const KernelResult &kernel : kernels)
    if (kernel.basis == KernelResult::Basis::Guessed || kernel.basis == KernelResult::Basis::Unlaunched)
      unlaunched.insert(unqualified(kernel.name));
  addMacrosForLaunches(unit, unlaunched, macros);
  if (!macros.empty())
    return retry::WithMacros{std::move(macros)};
  if (Macros sizes = mayLackNames ? undefinedSizesOf(unit) : Macros(); !sizes.empty())
    return retry::WithSizes{std::move(sizes)};
  return std::nullopt;
}

} // namespace

std::optional<Retry> retryForLanguage(const ParsedUnit &unit, const Job &job) {
  if (!job.flagsAreExact && !unit.ast.getLangOpts().CPlusPlus20 && llvm::any_of(unit.errors.all(), namesCxx20))
    return retry::WithFlag{"-std=gnu++20"};
  for (const Error &error : unit.errors.all())
    if (const StringRef flag = flagFor(error); !flag.empty() && !llvm::is_contained(job.flags, flag))
      return retry::WithFlag{flag.str()};
  if (!job.omitsWords && llvm::any_of(unit.errors.all(), [&](const Error &error) {
        return error.kind == Error::Kind::OmittedWord && isUserCode(error.location, unit.ast);
      }))
    return retry::WithOmittedWords{};
  return std::nullopt;
}

std::optional<Retry> retryForKernels(const ParsedUnit &unit, const Job &job, llvm::ArrayRef<KernelResult> kernels,
                                     Macros macros) {
  const auto lacks = [&](Gap::Kind kind) {
    return llvm::any_of(kernels, [&](const KernelResult &kernel) { return kernel.gap.kind == kind; });
  };
  if (lacks(Gap::Kind::NeedsOpenMp))
    return retry::WithOpenMp{};
  if (!job.readsPyTorch && mayLackDeclarations(unit, kernels) && hasPyTorch(job))
    return retry::WithPyTorch{};
  const bool isBroken = lacks(Gap::Kind::CompileError);
  if (std::optional<Retry> next =
          job.flagsAreExact ? std::nullopt : retryWithGuesses(unit, kernels, std::move(macros), isBroken))
    return next;
  if (std::string declarations = isBroken && job.placeholders.empty() ? placeholdersFor(unit) : "";
      !declarations.empty())
    return retry::WithPlaceholders{std::move(declarations)};
  return std::nullopt;
}

void prepare(const Retry &next, Job &job) {
  const auto define = [&](const Macros &macros) {
    for (const auto &[macro, value] : macros) {
      job.flags.push_back(llvm::formatv("-D{0}={1}", macro, value));
      job.assumedMacros += " " + job.flags.back();
    }
  };
  std::visit(llvm::makeVisitor([&](const retry::WithFlag &with) { job.flags.push_back(with.flag); },
                               [&](retry::WithOmittedWords) { job.omitsWords = true; },
                               [&](retry::WithOpenMp) { job.readsOpenMp = true; },
                               [&](retry::WithPyTorch) { job.readsPyTorch = true; },
                               [&](const retry::WithMacros &with) { define(with.macros); },
                               [&](const retry::WithSizes &with) {
                                 define(with.macros);
                                 job.hasAssumedSizes = true;
                               },
                               [&](const retry::WithPlaceholders &with) { job.placeholders = with.declarations; }),
             next);
}

} // namespace warplint
