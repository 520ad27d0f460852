#include "checks/warp/run/CapturedMemory.h"

#include <llvm/ADT/StringMap.h>

#include <cmath>
#include <cstring>

namespace warplint {
namespace {

constexpr int64_t kWord = sizeof(uint64_t);

uint64_t maskOf(ScalarType type) { return llvm::maskTrailingOnes<uint64_t>(std::max<unsigned>(type.bits, CHAR_BIT)); }

} // namespace

std::optional<CapturedMemory> CapturedMemory::open(llvm::ArrayRef<CapturedRegion> regions) {
  CapturedMemory memory;
  for (const CapturedRegion &region : regions) {
    auto file = llvm::MemoryBuffer::getFile(region.file, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!file)
      return std::nullopt;
    memory.files[onDevice(region.address)] = std::move(*file);
    memory.symbols[region.symbol] = onDevice(region.address);
  }
  return memory;
}

uint64_t CapturedMemory::wordAt(int64_t address) const {
  const int64_t start = onDevice(address) / kWord * kWord;
  if (const auto own = stored.find(start); own != stored.end())
    return own->second;
  uint64_t word = 0;
  // Small variables may share a word.
  for (auto file = std::reverse_iterator(files.lower_bound(start + kWord)); file != files.rend(); ++file) {
    const int64_t first = std::max(start, file->first);
    const llvm::StringRef bytes = file->second->getBuffer().substr(first - file->first, start + kWord - first);
    std::memcpy(reinterpret_cast<char *>(&word) + (first - start), bytes.data(), bytes.size());
    if (first == start)
      break;
  }
  return word;
}

int64_t CapturedMemory::read(int64_t address, ScalarType type) const {
  const uint64_t bits = wordAt(address) >> onDevice(address) % kWord * CHAR_BIT & maskOf(type);
  if (!type.isFloat)
    return convert(static_cast<int64_t>(bits), kLong, type);
  return type.bits == 64 ? static_cast<int64_t>(bits) : fromReal(std::bit_cast<float>(static_cast<uint32_t>(bits)));
}

void CapturedMemory::write(int64_t address, ScalarType type, int64_t number) {
  const uint64_t bits =
      type.isFloat && type.bits < 64 ? std::bit_cast<uint32_t>(static_cast<float>(toReal(number))) : number;
  const int64_t shift = onDevice(address) % kWord * CHAR_BIT;
  const uint64_t word = (wordAt(address) & ~(maskOf(type) << shift)) | (bits & maskOf(type)) << shift;
  stored[onDevice(address) / kWord * kWord] = word;
}

int64_t CapturedMemory::addressOf(llvm::StringRef variable) const {
  const std::string mangled = std::to_string(variable.size()) + variable.str();
  for (const auto &[symbol, address] : symbols)
    if (symbol == variable || llvm::StringRef(symbol).rtrim('E').ends_with(mangled))
      return address;
  return 0;
}

std::optional<int64_t> computeFunction(llvm::StringRef name, llvm::ArrayRef<double> arguments, ScalarType result) {
  using Function = double (*)(const double *);
#define FUNCTION(name, ...)                                                                                            \
  {                                                                                                                    \
    name, [](const double *x) -> double { return __VA_ARGS__; }                                                        \
  }
#define UNARY(name) FUNCTION(#name, std::name(x[0]))
#define BINARY(name) FUNCTION(#name, std::name(x[0], x[1]))
  static const llvm::StringMap<Function> kFunctions{UNARY(sqrt),
                                                    UNARY(cbrt),
                                                    UNARY(exp),
                                                    UNARY(exp2),
                                                    UNARY(expm1),
                                                    UNARY(log),
                                                    UNARY(log2),
                                                    UNARY(log10),
                                                    UNARY(log1p),
                                                    UNARY(sin),
                                                    UNARY(cos),
                                                    UNARY(tan),
                                                    UNARY(asin),
                                                    UNARY(acos),
                                                    UNARY(atan),
                                                    UNARY(sinh),
                                                    UNARY(cosh),
                                                    UNARY(tanh),
                                                    UNARY(erf),
                                                    UNARY(erfc),
                                                    UNARY(rint),
                                                    UNARY(round),
                                                    UNARY(trunc),
                                                    UNARY(isnan),
                                                    UNARY(isinf),
                                                    UNARY(isfinite),
                                                    BINARY(pow),
                                                    BINARY(atan2),
                                                    BINARY(hypot),
                                                    BINARY(fmod),
                                                    BINARY(copysign),
                                                    FUNCTION("rsqrt", 1 / std::sqrt(x[0])),
                                                    FUNCTION("fma", x[0] * x[1] + x[2]),
                                                    FUNCTION("saturate", std::fmin(std::fmax(x[0], 0), 1)),
                                                    FUNCTION("float2int_rn", std::rint(x[0])),
                                                    FUNCTION("float2int_rz", x[0]),
                                                    FUNCTION("float2int_rd", std::floor(x[0])),
                                                    FUNCTION("int2float_rn", x[0])};
#undef FUNCTION
#undef UNARY
#undef BINARY
  name.consume_front("__builtin_");
  name.consume_front("__");
  if (!kFunctions.contains(name))
    name.consume_back("f");
  const Function function = kFunctions.lookup(name);
  std::array<double, 3> padded{};
  llvm::copy(arguments.take_front(padded.size()), padded.begin());
  return function ? std::optional(convert(fromReal(function(padded.data())), kDouble, result)) : std::nullopt;
}

} // namespace warplint
