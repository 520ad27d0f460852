#include "checks/measure/Requests.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <deque>

namespace warplint {
namespace {

constexpr unsigned kWidestAccessBits = 4;
/// About as many values as the compiler would keep in flight.
constexpr size_t kMaxOpenWindows = 48;

/// Accesses that fall in one aligned stretch of each thread's memory.
struct Window {
  Request request;
  unsigned size;
  uint32_t bytes = 0;
  unsigned parts = 0;
  double weights = 0;

  int64_t startIn(const Request &part, unsigned lane) const { return alignedDown(part.address.at(lane), size); }

  bool admits(const Request &part, unsigned partSize, unsigned lanes) const {
    if (part.kind != request.kind || part.active != request.active || partSize != size ||
        part.address.from.region != request.address.from.region)
      return false;
    for (unsigned lane = 0; lane < lanes; ++lane)
      if (hasLane(part.active, lane) && startIn(part, lane) != startIn(request, lane))
        return false;
    return true;
  }

  void add(const Request &part) {
    const unsigned lane = std::countr_zero(part.active);
    bytes |= llvm::maskTrailingOnes<uint32_t>(part.width) << (part.address.at(lane) - startIn(part, lane));
    weights += part.weight;
    ++parts;
    request.address.from.step = request.address.from.step.finer(part.address.from.step);
    request.address.from.dependOn(part.address.from);
    if (!llvm::is_contained(request.sites, part.sites.front()))
      request.sites.push_back(part.sites.front());
  }

  /// The width of the one access that serves `bytes`, or 0 if it takes several.
  unsigned mergedWidth() const {
    const unsigned first = std::countr_zero(bytes), last = std::bit_width(bytes) - 1;
    const unsigned width = first == last ? 1 : 2 * std::bit_floor(first ^ last);
    // A load may take in a hole as small as itself; a store must cover every byte.
    const unsigned needed = request.kind == Event::Kind::Load ? width / 2 + 1 : width;
    return static_cast<unsigned>(std::popcount(bytes)) >= needed ? width : 0;
  }
};

class Merger {
public:
  explicit Merger(unsigned lanes) : lanes(lanes) {}

  void add(Request request) {
    const RegionId region = request.address.from.region;
    if (request.kind != Event::Kind::Load || !request.mergeable)
      closeIf([&](const Request &open) {
        return request.kind == Event::Kind::Barrier ||
               (open.address.from.region == region && (open.kind != request.kind || !request.mergeable));
      });
    else
      closeIf(
          [&](const Request &open) { return open.kind == Event::Kind::Store && open.address.from.region == region; });
    if (request.kind == Event::Kind::Barrier)
      return;

    const unsigned size = 1U << std::min<unsigned>(request.address.from.knownBits(), kWidestAccessBits);
    if (!request.mergeable || size <= request.width) {
      merged.push_back(std::move(request));
      return;
    }
    auto found = llvm::find_if(open, [&](const Open &o) { return o.window.admits(request, size, lanes); });
    if (found == open.end()) {
      if (open.size() == kMaxOpenWindows) {
        close(open.front());
        open.pop_front();
      }
      found = open.insert(open.end(), Open{{request, size}, {}});
    }
    found->window.add(request);
    found->parts.push_back(std::move(request));
  }

  std::vector<Request> finish() {
    closeIf([](const Request &) { return true; });
    return std::move(merged);
  }

private:
  struct Open {
    Window window;
    std::vector<Request> parts;
  };

  void closeIf(llvm::function_ref<bool(const Request &)> conflicts) {
    for (auto at = open.begin(); at != open.end();)
      if (conflicts(at->window.request)) {
        close(*at);
        at = open.erase(at);
      } else {
        ++at;
      }
  }

  /// Emits the window as one access if it can be, else as its halves.
  void close(const Open &entry) {
    Window window = entry.window;
    if (const unsigned width = window.mergedWidth()) {
      window.request.width = width;
      // Parts from a cut-short loop each stand for many, and so does their union.

      window.request.weight = window.weights / window.parts;
      merged.push_back(std::move(window.request));
      return;
    }
    std::vector<Open> halves;
    for (const Request &part : entry.parts) {
      const unsigned size = std::max(window.size / 2, part.width);
      auto half = llvm::find_if(halves, [&](const Open &o) { return o.window.admits(part, size, lanes); });
      if (size == window.size) {
        merged.push_back(part);
        continue;
      }
      if (half == halves.end())
        half = halves.insert(half, Open{{part, size}, {}});
      half->window.add(part);
      half->parts.push_back(part);
    }
    for (const Open &half : halves)
      close(half);
  }

  unsigned lanes;
  std::deque<Open> open;
  std::vector<Request> merged;
};

} // namespace

std::vector<Request> requestsOf(const Trace &trace) {
  Merger merger(trace.width);
  for (const Event &event : trace.events)
    if (event.kind == Event::Kind::Barrier || event.kind == Event::Kind::Fence)
      merger.add({.kind = Event::Kind::Barrier});
    else if (const Access *access = event.isAccess() ? &trace.accessOf(event) : nullptr; access && access->isIssued())
      merger.add({.kind = event.kind,
                  .space = access->space,
                  .sites = {event.site},
                  .address = trace.valueOf(access->address),
                  .active = event.lanes,
                  .width = access->width,
                  .weight = event.weight * std::max<unsigned>(access->fragmentRequests, 1),
                  .mergeable = access->isMergeable,
                  .uncertain = access->isUncertain,
                  .isFragment = access->fragmentRequests > 0,
                  .isFloat = access->isFloat});
  return merger.finish();
}

EventId previousLink(const Trace &trace, const Event &load) {
  constexpr unsigned kLongestCycle = 8;
  const auto sourceOf = [&](const Event &event) { return trace.accessOf(event).address.from.load(); };
  EventId earlier = trace.accessOf(load).isFollowed ? sourceOf(load) : kNoEvent;
  for (unsigned distance = 0; earlier != kNoEvent && trace[earlier].site != load.site && distance < kLongestCycle;
       ++distance)
    earlier = sourceOf(trace[earlier]);
  return trace[earlier].site == load.site ? earlier : kNoEvent;
}

} // namespace warplint
