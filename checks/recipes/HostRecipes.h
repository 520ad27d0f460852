// The recipes for findings in host code.
#pragma once

#include "checks/transform/HostDraft.h"

namespace warplint {

struct HostRecipe {
  std::string action;
  std::function<void(HostDraft &)> steps;
};

/// The one that gains most comes first.
std::vector<HostRecipe> recipesFor(const HostDiagnosis &finding);

} // namespace warplint
