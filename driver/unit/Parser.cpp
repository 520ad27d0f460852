// Chooses what a parse starts from, and has that made where the cache lacks it.
#include "driver/unit/Parser.h"

#include "driver/unit/Command.h"
#include "driver/unit/ParseAction.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/thread.h>

namespace warplint {
namespace {

using Use = llvm::function_ref<void(ParsedUnit &)>;

/// Past this, as with PyTorch's headers, a second parse at once costs hundreds of megabytes and ends no sooner.
constexpr size_t kMostTokensParsedTwice = 2'000'000;

/// Returns false, and does not call `use`, if the plan does not hold.
bool parseByPlan(Job job, const Plan &plan, Inputs &inputs, Checkpoint *checkpoint, Use use) {
  const std::optional<Preamble> preamble = Preamble::obtain(job, plan, inputs);
  std::vector<std::string> command = commandFor(job);
  std::optional<LeadingHeaders> leading;
  if (preamble)
    leading.emplace(job, *preamble, inputs, /*isWanted=*/!checkpoint);
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk = leading ? leading->attach(command) : &inputs;
  const Start start{&plan, preamble ? &*preamble : nullptr, leading ? &*leading : nullptr, checkpoint};
  const Outcome outcome = parseFrom(start, job, command, disk, use).outcome;
  if (outcome == Outcome::PrunedTooMuch) {
    job.needsWholeHeaders = true;
    return parseByPlan(job, plan, inputs, checkpoint, use);
  }
  if (checkpoint && outcome != Outcome::Used)
    checkpoint->isWasted = true;
  return outcome == Outcome::Used;
}

/// Makes the file's plan. If its preamble is yet to be built and a core is spare, that core builds it for later runs,
/// and this parse does without.
bool parseWithNewPlan(Job job, llvm::StringRef key, Inputs &inputs, Checkpoint *checkpoint, Use use) {
  Plan plan;
  std::optional<llvm::thread> builder;
  std::optional<Preamble> preamble;
  const auto goesOnWith = [&](Plan made) {
    plan = std::move(made);
    storeEntry(key, plan.signature + '\0' + plan.includes);
    if (job.hasSpareCore && plan.tokens <= kMostTokensParsedTwice && !job.needsWholeHeaders && !job.isTrial &&
        !Preamble::isAtHand(job, plan, inputs))
      builder.emplace(std::optional(kStackBytes), [&] {
        preamble = Preamble::obtain(job, plan, *llvm::makeIntrusiveRefCnt<Inputs>(job.overlays));
      });
    return builder.has_value();
  };
  const Outcome outcome = parseFrom({.goesOnWith = goesOnWith}, job, commandFor(job), &inputs, use).outcome;
  if (builder)
    builder->join();
  if (outcome == Outcome::Used) {
    if (preamble)
      LeadingHeaders(job, *preamble, inputs, /*isWanted=*/true).noteMeeting(plan.headerBytes);
    return true;
  }
  job.needsWholeHeaders |= outcome == Outcome::PrunedTooMuch;
  return parseByPlan(job, plan, inputs, checkpoint, use);
}

bool parseWithCache(const Job &job, Inputs &inputs, Checkpoint *checkpoint, Use use) {
  const std::string key = "plan " + llvm::join(commandFor(job), "\n");
  if (const std::optional<Entry> kept = loadEntry(key))
    if (const auto [signature, includes] = kept->contents.split('\0');
        parseByPlan(job, {signature.str(), includes.str()}, inputs, checkpoint, use))
      return true;
  return parseWithNewPlan(job, key, inputs, checkpoint, use);
}

} // namespace

llvm::Error parse(const Job &job, Inputs &inputs, Checkpoint *checkpoint, Use use) {
  if (job.usesCache && isCacheUsable() && parseWithCache(job, inputs, checkpoint, use))
    return llvm::Error::success();
  const Ending ending = parseFrom({.checkpoint = checkpoint}, job, commandFor(job), &inputs, use);
  return ending.outcome == Outcome::Used ? llvm::Error::success()
                                         : llvm::createStringError("Clang stopped: " + ending.fatal);
}

} // namespace warplint
