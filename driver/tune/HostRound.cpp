#include "driver/tune/HostRound.h"

#include "driver/commands/Lint.h"
#include "driver/tune/Rebuilds.h"
#include "driver/unit/Worker.h"

namespace warplint {

static llvm::Expected<std::vector<Finding>> hostWarnings(const std::string &launchFile, const Session &session,
                                                         bool wantsFixes) {
  Workers workers;
  Options options = session.optionsFor(workers, 2 * session.round);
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

static TunedKernel entryFor(const Finding &finding, bool allowsUnsafe) {
  TunedKernel entry{.name = nameOf(finding.check).str(), .place = finding.place, .reason = finding.refusedFix};
  if (finding.fix && (finding.fix->isSafe || allowsUnsafe))
    entry.winners = {{finding.help, *finding.fix, finding.place.file}};
  else if (entry.reason.empty())
    entry.reason = finding.fix ? "its edit needs --unsafe-fixes" : "no recipe fits it";
  return entry;
}

llvm::Expected<HostRound> HostRound::run(const Session::Outcome &first, const std::string &launchFile, Session &session,
                                         Sources &sources) {
  // Few programs have such a warning, and the search for fixes takes longer than the checks.
  llvm::Expected<std::vector<Finding>> findings = hostWarnings(launchFile, session, false);
  if (findings && !findings->empty())
    findings = hostWarnings(launchFile, session, true);
  if (!findings)
    return findings.takeError();
  Ledger ledger;
  for (const Finding &finding : *findings)
    ledger.kernels.push_back(entryFor(finding, session.options.allowsUnsafeFixes));
  HostRound round;
  if (llvm::any_of(ledger.kernels, [](const TunedKernel &entry) { return !entry.winners.empty(); })) {
    if (llvm::Error error = timeOriginal(first, session))
      return error;
    const Session::Outcome original = *session.latest;
    if (llvm::Error error = applyWinners(ledger, first, session, sources))
      return error;
    round.original = sources.areEdited() ? std::optional(original) : std::nullopt;
  }
  round.warnings = std::move(ledger.kernels);
  return round;
}

void HostRound::addTo(Ledger &later) const {
  later.hostCode = warnings;
  if (!original)
    return;
  later.wallBefore = original->time.count();
  for (const RecordedLaunch &launch : original->launches)
    if (const KernelName name(launch.kernel);
        llvm::none_of(later.kernels, [&](const TunedKernel &kernel) { return kernel.has(name); }))
      later.kernels.push_back({.name = name.qualified, .instances = {name}, .reason = "a new kernel does its work"});
  for (TunedKernel &kernel : later.kernels)
    kernel.before = kernel.timeIn(original->launches);
}

} // namespace warplint
