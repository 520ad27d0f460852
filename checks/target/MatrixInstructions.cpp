#include "checks/target/MatrixInstructions.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <array>

namespace warplint {
using llvm::StringRef;

std::string lackedFor(MatrixType type, const Target &target) {
  // Where the unit is gone, the compiler emulates these two.
  const bool isEmulated = (type == kFp64 || type == kInt4) && target.capability >= 80 && target.isNvidia();
  return target.multiplies(type) || isEmulated ? "" : nameOf(type).str() + " matrix units";
}

std::string lackedFor(StringRef opcode, const Target &target) {
  struct Family {
    llvm::StringLiteral prefix, modifier;
    unsigned first, last = 999;
    /// The suffixes of the targets that have it; empty if plain ones do.
    llvm::StringLiteral variants = "";
  };
  // The first that matches decides. By what ptxas 13.0 accepts.
  constexpr auto kFamilies = std::to_array<Family>({{"ldmatrix", ".b8", 100, 999, "af"},
                                                    {"ldmatrix", "", 75},
                                                    {"stmatrix", ".b8", 100, 999, "af"},
                                                    {"stmatrix", "", 90},
                                                    {"cp.async.bulk", "", 90},
                                                    {"cp.async", "", 80},
                                                    {"wgmma", "", 90, 90, "a"},
                                                    {"tcgen05", "", 100, 110, "af"},
                                                    {"mma.sync.aligned.m16n8k32", ".kind::f8f6f4", 100, 121, "af"},
                                                    {"mma", ".kind::", 120, 121, "af"},
                                                    {"mma.sync.aligned.m16n8", ".f64", 90},
                                                    {"mma.sync.aligned.m16n8k8", "", 75},
                                                    {"mma.sync.aligned.m16n8", "", 80},
                                                    {"mma", "", 70}});
  const auto *family = llvm::find_if(kFamilies, [&](const Family &known) {
    return opcode.starts_with(known.prefix) && opcode.contains(known.modifier);
  });
  if (family == kFamilies.end())
    return "";
  if (!target.isNvidia() || target.capability < family->first || target.capability > family->last)
    return "this instruction";
  if (opcode.starts_with("tcgen05") && opcode.contains(".kind::i8") &&
      (target.capability == 103 || target.variant == 'f'))
    return "this kind of product";
  if (opcode.starts_with("mma") && target.capability < 120 && (opcode.contains(".e2m") || opcode.contains(".e3m")))
    return "products of 4 or 6 bits outside tcgen05";
  if (!family->variants.empty() && !family->variants.contains(target.variant))
    return llvm::formatv("what only {0}a has", target.name);
  for (const auto [suffix, type] : {std::pair{".bf16", kBFloat},
                                    {".tf32", kTf32},
                                    {".e4m3", kFp8},
                                    {".e5m2", kFp8},
                                    {".s8", kInt8},
                                    {".f64", kFp64}})
    if (opcode.starts_with("mma") && opcode.contains(suffix))
      return lackedFor(type, target);
  return "";
}

std::string lackedFor(const Fragment &fragment, MatrixType type, const Target &target) {
  constexpr unsigned kXmxRows = 8;
  // Intel's compiler also builds a few larger BF16 tiles of the unit's own.
  const bool fitsXmx = fragment.m <= kXmxRows
                           ? fragment.n == target.matrixColumns || (type == kBFloat && fragment.m == 1)
                           : type == kBFloat;
  const bool fitsSides =
      target.matrixSides == 0 || (fragment.m == fragment.n && (target.matrixSides & fragment.m) != 0);
  if (!target.multiplies(type) || (target.isIntel() ? fitsXmx : fitsSides))
    return lackedFor(type, target);
  return llvm::formatv("a matrix shape of {0}x{1}x{2}", fragment.m, fragment.n, fragment.k);
}

double multiplyAddsOf(StringRef opcode) {
  if (!opcode.starts_with("mma.") && !opcode.starts_with("wgmma.mma") && !opcode.starts_with("tcgen05.mma"))
    return 0;
  for (StringRef part : llvm::split(opcode, '.')) {
    unsigned m = 0, n = 0, k = 0;
    if (part.consume_front("m") && !part.consumeInteger(10, m) && part.consume_front("n") &&
        !part.consumeInteger(10, n) && part.consume_front("k") && !part.consumeInteger(10, k))
      // Four warps share a `wgmma`.
      return static_cast<double>(m) * n * k / (opcode.starts_with("wgmma") ? 4 : 1);
  }
  return 0;
}

} // namespace warplint
