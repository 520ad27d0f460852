// What a parse shows that the next one should do otherwise.
#pragma once

#include "driver/job/Job.h"
#include "driver/recovery/Directives.h"

#include <variant>

namespace warplint {

namespace retry {

// After one of these the parse is void, and the next takes its place.
struct WithFlag {
  std::string flag;
};
struct WithOmittedWords {};
struct WithOpenMp {};
struct WithPyTorch {};

// These are guesses. The parse counts, and the next adds the kernels that it lacked.
struct WithMacros {
  Macros macros;
};
struct WithSizes {
  Macros macros;
};
struct WithPlaceholders {
  std::string declarations;
};

} // namespace retry

using Retry = std::variant<retry::WithFlag, retry::WithOmittedWords, retry::WithOpenMp, retry::WithPyTorch,
                           retry::WithMacros, retry::WithSizes, retry::WithPlaceholders>;

inline bool voidsParse(const Retry &next) {
  return !std::holds_alternative<retry::WithMacros>(next) && !std::holds_alternative<retry::WithSizes>(next) &&
         !std::holds_alternative<retry::WithPlaceholders>(next);
}

/// Set where the file is written in more of the language than it was parsed as.
std::optional<Retry> retryForLanguage(const ParsedUnit &unit, const Job &job);
/// Set where another parse may give more of the kernels. `macros` are those that disabled ones ask for.
std::optional<Retry> retryForKernels(const ParsedUnit &unit, const Job &job, llvm::ArrayRef<KernelResult> kernels,
                                     Macros macros);

void prepare(const Retry &next, Job &job);

} // namespace warplint
