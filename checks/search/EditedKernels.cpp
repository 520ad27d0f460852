#include "checks/search/EditedKernels.h"

#include "checks/instances/Instances.h"
#include "checks/launch/Symbols.h"
#include "checks/program/Offload.h"

using namespace clang;

namespace warplint {

const FunctionDecl *EditedKernels::counterpartOf(const FunctionDecl &kernel) const {
  const std::string symbol = symbolOf(kernel);
  // An instance that was guessed or recorded is in no text.
  for (const bool isPattern : {false, true})
    for (const FunctionDecl *other : index.kernels()) {
      if (other->isDependentContext() != isPattern || other->isInvalidDecl() ||
          other->getDeclName().getAsString() != kernel.getDeclName().getAsString())
        continue;
      const FunctionDecl *instance = isPattern ? nameInstance(*other, KernelName(symbol).arguments, unit) : other;
      if (instance && (addsParameter ? instance->getNumParams() > kernel.getNumParams() &&
                                           KernelName(symbolOf(*instance)).succeeds(KernelName(symbol))
                                     : symbolOf(*instance) == symbol)) {
        defineInstance(*instance, unit);
        return instance->getBody() ? instance : nullptr;
      }
    }
  return nullptr;
}

std::optional<Launch> EditedKernels::launchOf(const FunctionDecl &counterpart, const Launch *original) const {
  if (!isOffload(counterpart))
    return original ? std::optional(*original) : std::nullopt;
  const std::vector<const Launch *> launches = launchesOf(counterpart);
  return launches.empty() ? std::nullopt : std::optional(*launches.front());
}

} // namespace warplint
