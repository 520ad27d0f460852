#include "checks/warp/explore/Wishes.h"

namespace warplint {
namespace {

std::optional<int64_t> solve(const Alternative &alternative) {
  constexpr int64_t kRoom = 4096;
  const auto [site, arm, argument, op, wanted, least, greatest] = alternative;
  if (least < -INT32_MAX / 2 || greatest > INT32_MAX / 2)
    return std::nullopt;
  if (op == Op::Eq || op == Op::Ne)
    return least != greatest ? std::nullopt : std::optional((op == Op::Eq) == wanted ? least : least + 1);
  if ((op == Op::Gt || op == Op::Ge) == wanted)
    return (greatest / kRoom + 2) * kRoom;
  // Shrinking a size below the thread index would only show the far side of a bounds guard.
  if (least != greatest && !wanted)
    return std::nullopt;
  return (op == Op::Le || op == Op::Gt) ? least : least > 1 ? least / 2 : least - 1;
}

} // namespace

std::set<Wish> wishesOf(llvm::ArrayRef<Trace> traces) {
  std::set<Wish> wishes;
  std::set<std::pair<SiteId, unsigned>> arms;
  for (const Trace &trace : traces)
    for (const Alternative &alternative : trace.alternatives)
      if (const std::optional<int64_t> number = solve(alternative);
          number && arms.emplace(alternative.site, alternative.arm).second)
        wishes.insert({alternative.site, alternative.arm, alternative.argument, *number});
  return wishes;
}

} // namespace warplint
