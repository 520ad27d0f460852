// Element-wise launches in a row that pass over the same buffers, where one kernel could keep the values in registers.
#include "checks/ast/Source.h"
#include "checks/host/HostChecks.h"
#include "checks/host/Rounds.h"

#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace warplint {
namespace {

/// Launches in which each thread goes to the same elements of every buffer that two of them share.
class Chain {
public:
  Chain(const HostView &view, const Program &program) : view(view), program(program) {}

  /// Takes the step that follows its last one, if that fits.
  bool add(const HostStep &step) {
    const std::optional<Workload> work = view.workloadOf(*step.call);
    if (!work || !work->isElementWise || (!steps.empty() && !fits(step, *work)))
      return false;
    for (const auto &[index, buffer] : work->buffers) {
      const auto [use, isNew] = uses.try_emplace(startOf(step, index), buffer);
      use->second.isWritten |= buffer.isWritten;
      if (!isNew && shared.empty())
        shared = spell(*step.call->getArg(index), view.ast);
      passes += passesOver(buffer);
    }
    steps = {steps.empty() ? &step : steps.begin(), &step + 1};
    works.push_back(*work);
    return true;
  }

  std::optional<HostDiagnosis> judge() const {
    // Two launches may well be kept apart for the sake of what lies between them, unless nothing else needs that.
    constexpr size_t kFewestWithoutTemporary = 3;
    const auto isTemporary = [&](TermId start) { return program.isPrivateTo(start, steps); };
    const bool hasTemporary = llvm::any_of(llvm::make_first_range(uses), isTemporary);
    if (steps.size() < (hasTemporary ? 2 : kFewestWithoutTemporary))
      return std::nullopt;
    double left = 0;
    for (const auto &[start, use] : uses)
      left += isTemporary(start) ? 0 : passesOver(use);
    const auto paces = llvm::map_range(works, [&](const Workload &work) { return paceOf(work, view.target); });
    const double total = llvm::sum_of(paces), longest = *llvm::max_element(paces);

    HostDiagnosis finding = view.findingAt(*steps[1].call);
    weighRound(view, finding, works, total, std::max(total * left / passes, longest));
    if (finding.experiment && !finding.experiment->recordedTimes.empty())
      finding.experiment = {.change = steps.size() == 2 ? "the longer of the two recorded kernels alone"
                                                        : "the longest of the recorded kernels alone",
                            .isUpperBound = true,
                            .recordedTimes = {total, longest}};
    for (const HostStep &later : steps.drop_front(2))
      finding.also.push_back(view.findingAt(*later.call).place);
    finding.program = &program;
    llvm::append_range(finding.steps, llvm::make_pointer_range(steps));
    const bool isPair = steps.size() == 2;
    finding.cause = isPair ? Cause::Temporary : Cause::Chain;
    finding.message =
        isPair ? llvm::formatv("each thread reads the element of `{0}` that the same thread of the launch before "
                               "wrote, and nothing else reads it",
                               shared)
                     .str()
               : llvm::formatv("{0} element-wise launches in a row pass over the same buffers, such as `{1}`",
                               steps.size(), shared)
                     .str();
    finding.notes.insert(finding.notes.begin(),
                         {view.findingAt(*steps[0].call).place, isPair ? "it is written here" : "the first is here"});
    finding.help = isPair ? "do both steps in one kernel, and keep the value in a register"
                          : "do all the steps in one kernel, which reads and writes each buffer once";
    return finding;
  }

private:
  static double passesOver(const Workload::Buffer &buffer) {
    return static_cast<double>(buffer.offsets.size()) * (buffer.isRead && buffer.isWritten ? 2 : 1);
  }
  TermId startOf(const HostStep &step, unsigned argument) const {
    return program.bufferOf(step.arguments[argument]).value_or(step.arguments[argument]);
  }

  bool fits(const HostStep &step, const Workload &work) const {
    bool shares = false;
    for (const auto &[index, buffer] : work.buffers)
      if (const auto earlier = uses.find(startOf(step, index)); earlier != uses.end()) {
        // An offset into the buffer may give the thread another's element.
        if (earlier->second.offsets != buffer.offsets || step.arguments[index] != earlier->first)
          return false;
        shares |= earlier->second.isWritten || buffer.isWritten;
      }
    return shares && work.grid == works.front().grid && work.block == works.front().block &&
           program.areEqual(step.configuration, steps.front().configuration);
  }

  const HostView &view;
  const Program &program;
  llvm::ArrayRef<HostStep> steps;
  std::vector<Workload> works;
  /// A buffer is read if its first use reads it, and written if any use does.
  std::map<TermId, Workload::Buffer> uses;
  double passes = 0;
  /// The first buffer that two launches have.
  std::string shared;
};

} // namespace

std::vector<HostDiagnosis> findChains(const HostView &view, const Program &program) {
  std::vector<HostDiagnosis> findings;
  const llvm::ArrayRef<HostStep> steps = program.steps;
  const auto goesOn = [&](size_t at) {
    return at + 1 < steps.size() && isa<CUDAKernelCallExpr>(steps[at].call) &&
           isa<CUDAKernelCallExpr>(steps[at + 1].call) && steps[at].scope == steps[at + 1].scope &&
           llvm::any_of(steps[at].arguments, [&](TermId argument) {
             return program.bufferOf(argument) && llvm::is_contained(steps[at + 1].arguments, argument);
           });
  };
  for (size_t at = 0; at < steps.size(); ++at) {
    Chain chain(view, program);
    if (!goesOn(at) || !chain.add(steps[at]))
      continue;
    while (at + 1 < steps.size() && isa<CUDAKernelCallExpr>(steps[at + 1].call) &&
           steps[at].scope == steps[at + 1].scope && chain.add(steps[at + 1]))
      ++at;
    if (std::optional<HostDiagnosis> finding = chain.judge())
      findings.push_back(std::move(*finding));
  }
  return findings;
}

} // namespace warplint
