#include "checks/target/Architecture.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/TargetParser.h>

namespace warplint {
using llvm::StringRef;
namespace {

/// What nvcc 11 to 13 build for, beyond the targets.
constexpr auto kOtherCapabilities = std::to_array<unsigned>({35, 37, 50, 52, 53, 60, 61, 62, 88, 101});

const Target &nearestNvidia(unsigned capability) {
  // CUDA 13 renamed sm_101.
  if (capability == 101)
    capability = 110;
  const auto older = allTargets().take_while(
      [&](const Target &target) { return target.capability <= capability && target.isNvidia(); });
  return older.empty() ? allTargets().front() : older.back();
}

/// From gfx10 on, waves have 32 lanes.
StringRef nearestAmd(StringRef name) {
  return name.starts_with("gfx1") ? "gfx1100" : name.starts_with("gfx94") || name == "gfx950" ? "gfx942" : "gfx90a";
}

} // namespace

Architecture Architecture::nearest(StringRef text) {
  if (text.starts_with("gfx")) {
    const StringRef name = text.split(':').first;
    const Target &target = targetNamed(nearestAmd(name));
    return {name.str(), &target, target.capability};
  }
  if (text.starts_with("intel_gpu_")) {
    const Target &target = targetNamed(text.contains("pvc") ? "intel_gpu_pvc" : "intel_gpu_dg2_g10");
    return {text.str(), &target, target.capability};
  }
  StringRef suffix = text;
  unsigned capability = 0;
  if ((suffix.consume_front("sm_") || suffix.consume_front("compute_") || suffix.consume_front("lto_")) &&
      !suffix.consumeInteger(10, capability) && capability < 1000 && llvm::is_contained({"", "a", "f"}, suffix))
    return {"sm_" + std::to_string(capability) + suffix.str(), &nearestNvidia(capability), capability};
  return {text.str(), &defaultTarget(), defaultTarget().capability};
}

llvm::Expected<Architecture> Architecture::parse(StringRef text) {
  Architecture found = nearest(text);
  if (found.target->isAmd() ? llvm::AMDGPU::parseArchAMDGCN(found.name) != llvm::AMDGPU::GK_NONE
                            : llvm::is_contained(kOtherCapabilities, found.capability) ||
                                  StringRef(found.name).rtrim("af") == found.target->name)
    return found;
  const auto names = llvm::map_range(allTargets(), [](const Target &known) -> StringRef { return known.name; });
  return llvm::createStringError("unknown target '" + text + "'; the targets are " + llvm::join(names, ", "));
}

Target Architecture::withVariant() const {
  Target own = *target;
  own.variant = own.isNvidia() && name.starts_with("sm_") && llvm::isAlpha(name.back()) ? name.back() : '\0';
  return own;
}

std::vector<std::string> Architecture::cudaMacros() const {
  const std::string number = std::to_string(capability * 10);
  std::vector<std::string> macros{"-D__CUDA_ARCH__=" + number, "-D__CUDA_ARCH_LIST__=" + number};
  const char suffix = withVariant().variant;
  if (suffix == 'a' || suffix == 'f')
    macros.push_back("-D__CUDA_ARCH_FAMILY_SPECIFIC__=" + number);
  if (suffix == 'a')
    llvm::append_values(macros, "-D__CUDA_ARCH_SPECIFIC__=" + number,
                        "-D__CUDA_ARCH_FEAT_SM" + std::to_string(capability) + "_ALL");
  return macros;
}

} // namespace warplint
