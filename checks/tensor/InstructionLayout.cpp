// `tensor-core-layout` in kernels: WMMA, `ldmatrix`, asynchronous copies, and what the target lacks.
#include "checks/measure/Alignment.h"
#include "checks/target/Fragments.h"
#include "checks/target/MatrixInstructions.h"
#include "checks/tensor/TensorChecks.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang::ast_matchers;

namespace {

struct FragmentObservation : AlignmentObservation {
  /// What the instruction needs that the target does not have.
  std::string lacked;
};

std::map<SiteId, FragmentObservation> needsOf(const Observations &run, const Target &target) {
  std::map<SiteId, FragmentObservation> sites;
  for (const auto &[site, seen] : measureAlignment(run.traces))
    sites[site] = {seen};
  for (const Trace &trace : run.traces)
    for (const Event &event : trace.events) {
      if (event.kind != Event::Kind::Instruction)
        continue;
      const Instruction &used = trace.instructions[event.detail];
      if (std::string lacked =
              used.fragment ? lackedFor(*used.fragment, used.type, target) : lackedFor(used.name, target);
          !lacked.empty()) {
        FragmentObservation &seen = sites[event.site];
        seen.instruction = seen.instruction.empty() ? used.name : seen.instruction;
        seen.lacked = std::move(lacked);
      }
    }
  return sites;
}

} // namespace

std::vector<Diagnosis> checkInstructionLayout(const KernelView &view) {
  std::vector<Diagnosis> findings;
  // Inline PTX is placed at its string.
  for (const Evidence<FragmentObservation> &use :
       view.evidence([&](const Observations &run) { return needsOf(run, view.target); },
                     expr(anyOf(callExpr(), stringLiteral())))) {
    const auto isAlways = [&](std::optional<int64_t> FragmentObservation::*fault) {
      return use.always(
          [&](const Observations &, const FragmentObservation &sample) { return (sample.*fault).has_value(); });
    };
    const FragmentObservation &seen = use.seen();
    // Where only the odd sample of the sizes gets here, the sample may be what is misaligned.
    const bool isSampleAtFault = seen.isOffsetAssumed && use.run().scenario.sample != 0;
    Diagnosis finding = view.findingAt(use.site, use.run());
    if (!seen.lacked.empty()) {
      finding.caveat = view.isTargetAssumed ? Caveat::Unsure : Caveat::None;
      finding.cause = Cause::Target;
      finding.message = llvm::formatv("{0} lacks {1}, so this {2} cannot be built for it", view.target.name,
                                      seen.lacked, seen.instruction);
      finding.help = "guard it with `__CUDA_ARCH__`, and give this target another path";
    } else if (isAlways(&FragmentObservation::badPitch)) {
      finding.cause = Cause::Pitch;
      finding.message = view.say("ldm = {0} is {1} bytes, and $matrix needs a multiple of {2}: the result is undefined",
                                 *seen.badPitch, *seen.badPitch * seen.elementBytes, kFragmentPitchBytes);
      finding.help =
          llvm::formatv("pad the rows to a multiple of {0} elements", kFragmentPitchBytes / seen.elementBytes);
    } else if (isAlways(&FragmentObservation::badOffset) && !isSampleAtFault) {
      finding.cause = Cause::Alignment;
      finding.message =
          llvm::formatv("the pointer is {0} bytes past the {1}-byte boundary that {2} needs: the result is undefined",
                        *seen.badOffset, seen.alignment, seen.instruction);
      finding.help = llvm::formatv("make the start and the length of each row a multiple of {0} bytes", seen.alignment);
    } else {
      continue;
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

} // namespace warplint
