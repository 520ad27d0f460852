#include "checks/target/Gpu.h"

#include "checks/target/Architecture.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace warplint {
namespace json = llvm::json;
namespace {

constexpr int64_t kVersion = 1;

/// The output of `warplint calibrate`, from the JSON files in this folder.
constexpr std::array kCalibrated{
#include <CalibratedGpus.inc>
};

std::string keyOf(llvm::StringRef name) {
  name.consume_front_insensitive("NVIDIA ");
  name.consume_front_insensitive("GeForce ");
  name.consume_front_insensitive("Tesla ");
  std::string key = name.lower();
  std::erase(key, ' ');
  return key;
}

/// From the vendors' data sheets.
std::vector<Gpu> nominalGpus() {
  // clang-format off
  return {
      // Name, architecture, multiprocessors, boost MHz, GB/s, MiB of cache, matrix TFLOP/s, base MHz.
      {"V100",        "sm_70",  80,  1530, 900,  6,   125, 1290},
      {"AGX Xavier",  "sm_72",  8,   1377, 137,  0.5, 11},
      {"T4",          "sm_75",  40,  1590, 320,  4,   65, 585},
      {"A100-80GB",   "sm_80",  108, 1410, 2039, 40,  312, 1275},
      {"A100-40GB",   "sm_80",  108, 1410, 1555, 40,  312, 1095},
      {"A10",         "sm_86",  72,  1695, 600,  6,   125, 885},
      {"A4000",       "sm_86",  48,  1560, 448,  4,   77, 735},
      {"RTX 3080",    "sm_86",  68,  1710, 760,  5,   119, 1440},
      {"RTX 3090",    "sm_86",  82,  1695, 936,  6,   142, 1395},
      {"AGX Orin",    "sm_87",  16,  1300, 205,  4,   43},
      {"L40S",        "sm_89",  142, 2520, 864,  96,  362, 1110},
      {"L4",          "sm_89",  58,  2040, 300,  48,  121, 795},
      {"RTX 4090",    "sm_89",  128, 2520, 1008, 72,  330, 2235},
      {"B200",        "sm_100", 148, 1980, 8000, 126, 2250},
      {"B300",        "sm_103", 148, 1980, 8000, 126, 2250},
      {"Jetson Thor", "sm_110", 20,  1575, 273,  32,  258},
      {"RTX 5090",    "sm_120", 170, 2407, 1792, 96,  419, 2017},
      {"GB10",        "sm_121", 48,  2520, 273,  24,  125},
      {"MI210",       "gfx90a", 104, 1700, 1638, 8,   181},
      {"MI300X",      "gfx942", 304, 2100, 5300, 256, 1307},
      {"RX 7900 XTX", "gfx1100", 96, 2500, 960,  96,  123},
      {"Data Center GPU Max 1550", "intel_gpu_pvc", 128, 1600, 3277, 408, 839},
      {"Arc A770", "intel_gpu_dg2_g10", 32, 2100, 560, 16, 138}};
  // clang-format on
}

bool readFields(const json::Value &json, Gpu &gpu, json::Path path) {
  const auto refuse = [&](llvm::StringRef key, llvm::StringLiteral why) {
    path.field(key).report(why);
    return false;
  };
  json::ObjectMapper fields(json, path);
  int64_t version = kVersion, processors = 0;
  if (!fields || !fields.mapOptional("version", version))
    return false;
  if (version != kVersion)
    return refuse("version", "a newer warplint wrote this");
  if (!fields.map("name", gpu.name) || !fields.map("arch", gpu.arch) || !fields.map("processors", processors) ||
      !fields.map("megahertz", gpu.megahertz) || !fields.map("gigabytesPerSecond", gpu.gigabytesPerSecond) ||
      !fields.map("cacheMiB", gpu.cacheMiB) || !fields.mapOptional("matrixTeraflops", gpu.matrixTeraflops) ||
      !fields.mapOptional("baseMegahertz", gpu.baseMegahertz) || !fields.mapOptional("measured", gpu.measured))
    return false;
  const auto isInRange = [](double figure) { return figure >= 1e-4 && figure <= 1e6; };
  for (const auto [key, figure] : {std::pair{"processors", static_cast<double>(processors)},
                                   {"megahertz", gpu.megahertz},
                                   {"gigabytesPerSecond", gpu.gigabytesPerSecond},
                                   {"cacheMiB", gpu.cacheMiB},
                                   {"baseMegahertz", gpu.baseMegahertz == 0 ? 1 : gpu.baseMegahertz},
                                   {"matrixTeraflops", gpu.matrixTeraflops == 0 ? 1 : gpu.matrixTeraflops}})
    if (!isInRange(figure))
      return refuse(key, "expected a number above 0 and up to a million");
  gpu.processors = processors;
  if (gpu.name.empty() || !llvm::all_of(gpu.name, llvm::isPrint))
    return refuse("name", "expected a line of ASCII");
  return llvm::all_of(llvm::make_second_range(gpu.measured), isInRange) ||
         refuse("measured", "expected numbers above 0 and up to a million");
}

} // namespace

std::string Gpu::key() const { return keyOf(name); }

bool Gpu::isLike(const Gpu &other) const {
  const auto isNear = [](double a, double b) { return std::abs(a / b - 1) < 0.03; };
  return Architecture::nearest(arch).target == Architecture::nearest(other.arch).target &&
         processors == other.processors && isNear(gigabytesPerSecond, other.gigabytesPerSecond);
}

llvm::ArrayRef<Gpu> knownGpus() {
  static const std::vector<Gpu> all = [] {
    std::vector<Gpu> gpus(kCalibrated.size());
    json::Path::Root root;
    for (const auto [gpu, text] : llvm::zip(gpus, kCalibrated))
      readFields(llvm::cantFail(json::parse(text)), gpu, root);
    llvm::append_range(gpus, nominalGpus());
    return gpus;
  }();
  return all;
}

const Gpu *gpuNamed(llvm::StringRef name) {
  const Gpu *found = llvm::find_if(knownGpus(), [key = keyOf(name)](const Gpu &gpu) { return gpu.key() == key; });
  return found == knownGpus().end() ? nullptr : found;
}

Gpu completed(const Gpu &gpu) {
  const Gpu *known = llvm::find_if(knownGpus(), [&](const Gpu &other) { return other.isLike(gpu); });
  return known == knownGpus().end() || known->measured.empty() ? gpu : *known;
}

json::Value toJSON(const Gpu &gpu) {
  json::Object fields{{"version", kVersion},        {"name", gpu.name},
                      {"arch", gpu.arch},           {"processors", gpu.processors},
                      {"megahertz", gpu.megahertz}, {"gigabytesPerSecond", gpu.gigabytesPerSecond},
                      {"cacheMiB", gpu.cacheMiB}};
  if (gpu.matrixTeraflops > 0)
    fields["matrixTeraflops"] = gpu.matrixTeraflops;
  if (gpu.baseMegahertz > 0)
    fields["baseMegahertz"] = gpu.baseMegahertz;
  json::Object measured;
  for (const auto &[name, figure] : gpu.measured)
    measured[name] = figure;
  if (!measured.empty())
    fields["measured"] = std::move(measured);
  return fields;
}

bool fromJSON(const json::Value &json, Gpu &gpu, json::Path path) {
  if (!readFields(json, gpu, path))
    return false;
  // A GPU that is newer than warplint is judged as the nearest target, but a word that names none is a mistake.
  if (llvm::StringRef(Architecture::nearest(gpu.arch).name).starts_with("sm_") ||
      !llvm::errorToBool(Architecture::parse(gpu.arch).takeError()))
    return true;
  path.field("arch").report("expected an architecture such as sm_90");
  return false;
}

} // namespace warplint
