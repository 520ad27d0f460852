// What still holds of an entry in a launch file, given today's source.
//
// An entry says what the kernel's text and its launches' were, and on which GPU it ran. Its arguments outlive all
// three, its shape outlives the kernel's text, and its time none. An entry that does not say is believed in all but its
// time.
#pragma once

#include "checks/launch/Language.h"
#include "checks/launch/Launch.h"
#include "checks/launch/Recording.h"

namespace warplint {

struct Reconciled {
  /// As the model takes it, at the place of the likest launch in the source. Unset if nothing holds.
  std::optional<Launch> launch;
  /// For the user: what does not hold, and what is done instead.
  std::vector<std::string> remarks;
  /// Whether the source's launches may be other than those that were recorded, and so must be judged too.
  bool doubtsLaunches = false;
};

/// `written` are the source's launches of the instance. `isOtherLaunched` says whether it launches another instance.
Reconciled reconcile(const RecordedLaunch &recorded, const KernelEntry &entry, llvm::ArrayRef<const Launch *> written,
                     bool isOtherLaunched, const Target &target);

/// Whether the entry knows the launches of its time, and this is not among them.
bool isNewSince(const RecordedLaunch &recorded, const Launch &written);

} // namespace warplint
