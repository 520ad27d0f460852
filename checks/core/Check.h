// What a check is given, and the parts of a finding that all checks fill alike.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/core/Thresholds.h"
#include "checks/core/Workload.h"
#include "checks/finding/Finding.h"
#include "checks/launch/Recording.h"
#include "checks/program/Program.h"
#include "checks/program/UnitIndex.h"
#include "checks/warp/explore/Explorer.h"

#include <clang/ASTMatchers/ASTMatchers.h>
#include <llvm/Support/FormatVariadic.h>

namespace warplint {

/// The microseconds of a launch as it is, with a cure, and of the cured one's busiest unit.
struct Times {
  double before = 0, after = 0, leastAfter = 0;
};

/// A finding in a kernel, with what the model knows of it for as long as the kernel's analysis lasts.
struct Diagnosis : Finding {
  /// The model's names for `place` and `also`.
  std::vector<SiteId> sites;
  /// The loops that the cure gives to several threads.
  std::vector<SiteId> sharedLoops;
  /// By what the cure multiplies the threads for a loop, the blocks, a loop's step, or the width of an access.
  double factor = 1;
};

/// One kernel under one launch, explored.
struct KernelView {
  const clang::FunctionDecl &kernel;
  const Launch *launch;
  const Exploration &exploration;
  const Target &target;
  const Thresholds &thresholds;
  const KernelHints &hints;
  /// Whether no flag or config names the target.
  bool isTargetAssumed;

  clang::ASTContext &ast() const { return kernel.getASTContext(); }
  const Site &site(SiteId id) const { return exploration.sites()[id]; }
  const Region &region(RegionId id) const { return exploration.sites().region(id); }
  Place placeOf(SiteId id) const;

  /// The observations of one kind at the sites that `matcher` accepts.
  template <typename Observe>
  auto evidence(Observe observe, const clang::ast_matchers::StatementMatcher &matcher) const {
    auto found = exploration.evidence(observe);
    llvm::erase_if(found, [&](const auto &evidence) { return !matches(evidence.site, matcher); });
    return found;
  }
  bool matches(SiteId id, const clang::ast_matchers::StatementMatcher &matcher) const;

  /// A finding at a site, with its witness and notes that lead back to the kernel and the launch.
  Diagnosis findingAt(SiteId id, const Observations &run) const;
  /// The same at the first of these, which stands for the others too.
  template <typename Observation> Diagnosis findingFor(const std::vector<Evidence<Observation>> &group) const {
    Diagnosis finding = findingAt(group.front().site, group.front().run());
    for (const Evidence<Observation> &other : llvm::drop_begin(group))
      addSite(finding, other.site);
    return finding;
  }
  Estimate estimate(const Observations &run, const Cure &cure = {}) const;
  /// The `Cure::openTrips` at which the model gives the recorded time. Unset without one, or a loop that data ends.
  std::optional<double> recordedTripScale(const Observations &run) const;
  /// Gives the finding the gain of the cure, in the run where it gains least.
  void weigh(Finding &finding, llvm::ArrayRef<const Observations *> runs, const Cure &cure) const;
  void weigh(Finding &finding, const Times &times) const;
  /// Adds a site with the same cause and cure.
  void addSite(Diagnosis &finding, SiteId id) const;
  const Language &language() const { return *exploration.plainRuns().front().entry->language; }
  /// A message in the language's words: a pattern for its `Vocabulary`, which is then a format for `values`.
  template <typename... Values> std::string say(llvm::StringRef pattern, const Values &...values) const {
    return llvm::formatv(language().vocabulary().fill(pattern).c_str(), values...);
  }
  /// "`a`", or a phrase where the memory has no name.
  std::string nameOf(RegionId id) const;
};

/// A finding in host code, with the part of a program that its cure changes.
struct HostDiagnosis : Finding {
  const Program *program = nullptr;
  const Program::Loop *loop = nullptr;
  std::vector<const Program::Step *> steps;
};

/// The host code of a translation unit.
struct HostView {
  clang::ASTContext &ast;
  const UnitIndex &index;
  const Target &target;
  const Thresholds &thresholds;
  /// Whether findings should say how to replay their calls.
  bool plansValidation;
  /// Unset where the kernel is not in the unit, or was not read.
  std::function<std::optional<Workload>(const clang::CallExpr &launch)> workloadOf;
  std::vector<Program> programs;

  HostDiagnosis findingAt(const clang::CallExpr &call) const;
};

struct Check {
  CheckId id;
  std::vector<Diagnosis> (*onKernel)(const KernelView &) = nullptr;
  std::vector<HostDiagnosis> (*onHost)(const HostView &) = nullptr;
};

/// "32", "3.9": whole numbers plainly, others to one decimal.
std::string formatCount(double count);
constexpr llvm::StringLiteral kAsScripted = "judged at the sizes that the Makefile runs the program with";

} // namespace warplint
