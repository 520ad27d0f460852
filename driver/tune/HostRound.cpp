#include "driver/tune/HostRound.h"

#include "driver/commands/Lint.h"
#include "driver/tune/Rebuilds.h"

namespace warplint {
namespace {

llvm::Expected<std::vector<Finding>> hostWarnings(const std::string &launchFile, Options options, bool wantsFixes) {
  options.command = Options::Command::Lint;
  options.format = wantsFixes ? Format::Json : Format::Text;
  options.launches = launchFile;
  llvm::Expected<Summary> summary = lint(options);
  if (!summary)
    return summary.takeError();
  std::erase_if(summary->findings, [](const Finding &finding) {
    return finding.severity != Severity::Warning ||
           !llvm::is_contained({CheckId::HostStall, CheckId::UnfusedLaunches}, finding.check);
  });
  return std::move(summary->findings);
}

/// A fix may bring a kernel of its own, and leave others unlaunched.
void countKernels(Ledger &ledger, llvm::ArrayRef<RecordedLaunch> launches) {
  for (const RecordedLaunch &launch : launches)
    if (const KernelName name(launch.kernel);
        llvm::none_of(ledger.kernels, [&](const TunedKernel &kernel) { return kernel.has(name); }))
      ledger.kernels.push_back(
          {.name = name.qualified, .instances = {name}, .reason = "an edit of host code added it"});
  for (TunedKernel &kernel : ledger.kernels)
    kernel.after = kernel.timeIn(launches);
}

} // namespace

llvm::Error tuneHostCode(Ledger &ledger, const std::string &launchFile, Session &session, Sources &sources) {
  // Few programs have such a warning, and the search for fixes takes longer than the checks.
  llvm::Expected<std::vector<Finding>> warnings = hostWarnings(launchFile, session.options, false);
  if (warnings && !warnings->empty())
    warnings = hostWarnings(launchFile, session.options, true);
  if (!warnings)
    return warnings.takeError();
  Ledger own;
  for (const Finding &finding : *warnings) {
    TunedKernel &code =
        own.kernels.emplace_back(TunedKernel{.name = nameOf(finding.check).str(), .place = finding.place});
    code.reason = finding.refusedFix.empty() ? "no recipe fits it" : finding.refusedFix;
    if (finding.fix && (finding.fix->isSafe || session.options.allowsUnsafeFixes))
      code.winners = {
          {llvm::StringRef(finding.fix->description).split(", which").first.str(), *finding.fix, finding.place.file}};
    else if (finding.fix)
      code.reason = "its edit needs --unsafe-fixes";
  }
  if (llvm::Error error = applyWinners(own, Session::Outcome(*session.latest), session, sources))
    return error;
  if (sources.areEdited()) {
    ledger.wallAfter = own.wallAfter;
    countKernels(ledger, session.latest->launches);
  }
  ledger.hostCode = std::move(own.kernels);
  return llvm::Error::success();
}

} // namespace warplint
