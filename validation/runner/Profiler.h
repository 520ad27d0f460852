// Runs Nsight Compute, and keeps its CSV for the judge to read.
#pragma once

#include "System.h"

namespace warplint::runner {

class Profiler {
public:
  /// Why it cannot be used; empty as long as it can.
  std::string obstacle;
  /// The compute capability, such as 90.
  std::string capability;

  /// JSON members: the counters of each source line and each kernel, on the launches that `selection` picks.
  std::string counters(const Words &selection, const Words &command, unsigned seconds, const std::string &directory) {
    // An integrated GPU shares the host's memory, and has no counters for it.
    const bool isIntegrated = capability == "72" || capability == "87" || capability == "110" || capability == "121";
    if (!profile(
            selection,
            std::string(isIntegrated ? "" : "dram__bytes.sum,dram__throughput.avg.pct_of_peak_sustained_elapsed,") +
                "inst_executed,thread_inst_executed_true,memory_l2_theoretical_sectors_global,"
                "memory_l2_theoretical_sectors_global_ideal,memory_l1_wavefronts_shared,memory_l1_wavefronts_shared_"
                "ideal,"
                "gpu__time_duration.sum,"
                "sm__throughput.avg.pct_of_peak_sustained_elapsed,sm__warps_active.avg.pct_of_peak_sustained_active,"
                "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
            command, seconds, directory))
      return "";
    // Rows that start with an empty line number are single instructions.
    std::string lines;
    for (const std::string &row : split(page({"source", "--print-source", "cuda,sass"}), '\n'))
      lines += row.rfind("\"\",", 0) == 0 ? "" : row + '\n';
    return R"(, "lines": )" + jsonString(lines) + R"(, "kernels": )" +
           jsonString(page({"details", "--print-metric-name", "name"}));
  }

  /// A JSON member: the duration of every launch.
  std::string launches(const Words &command, const std::string &directory) {
    return profile({"--cache-control", "none"}, "gpu__time_duration.sum", command, 0, directory)
               ? R"(, "launches": )" + jsonString(page({"details", "--print-metric-name", "name"}))
               : "";
  }

private:
  bool profile(const Words &selection, const std::string &metrics, const Words &command, unsigned seconds,
               const std::string &directory) {
    if (!obstacle.empty())
      return false;
    std::filesystem::remove(kReport);
    Words words{"ncu", "-o", std::filesystem::absolute(kReport), "--clock-control", "none", "--metrics", metrics};
    words.insert(words.end(), selection.begin(), selection.end());
    words.insert(words.end(), command.begin(), command.end());
    const Outcome outcome = spawn(words, "build/ncu.log", seconds, directory);
    if (outcome.failure == "ncu could not be started")
      obstacle = outcome.failure;
    else if (!lineWith(outcome.output, "ERR_NVGPUCTRPERM").empty())
      obstacle = "this user may not read the GPU's counters (ERR_NVGPUCTRPERM)";
    else if (!hasWorked && !std::filesystem::exists(kReport) &&
             !lineWith(outcome.output, "Failed to initialize").empty())
      obstacle = lineWith(outcome.output, "==ERROR==");
    hasWorked |= std::filesystem::exists(kReport);
    return std::filesystem::exists(kReport);
  }

  static std::string page(const Words &options) {
    Words words{"ncu", "-i", kReport, "--csv", "--print-units", "base", "--print-kernel-base", "demangled", "--page"};
    words.insert(words.end(), options.begin(), options.end());
    return spawn(words, "build/ncu.csv").output;
  }

  static constexpr const char *kReport = "build/profile.ncu-rep";
  bool hasWorked = false;
};

} // namespace warplint::runner
