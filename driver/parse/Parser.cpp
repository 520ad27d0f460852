// Chooses what a parse starts from.
#include "driver/parse/Parser.h"

#include "driver/job/Command.h"
#include "driver/parse/ParseAction.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
namespace {

using Use = llvm::function_ref<void(ParsedUnit &)>;

Outcome parseByPlan(const Job &job, const PreamblePlan &plan, Inputs &inputs, Use use) {
  const std::optional<Preamble> preamble = Preamble::obtain(job, plan.includes, inputs);
  if (!preamble)
    return Outcome::WrongPlan;
  const LeadingHeaders headers(job, plan, *preamble, inputs);
  const HeadStart start{plan, headers};
  const Outcome outcome = parseFrom(&start, job, inputs, use).outcome;
  if (outcome == Outcome::Used)
    headers.buildOwnIfDue();
  return outcome;
}

std::optional<PreamblePlan> loadPlan(llvm::StringRef key) {
  const std::optional<Entry> kept = loadEntry(key);
  if (!kept)
    return std::nullopt;
  const auto [signature, includes] = kept->contents.split('\0');
  return PreamblePlan{signature.str(), includes.str()};
}

/// A plan costs a run of the preprocessor, but a parse soon shows whether it has the right one. So the file's last plan
/// is tried first, or for a new file that of its latest neighbour.
Outcome parseWithPreamble(const Job &job, Inputs &inputs, Use use) {
  const std::vector<std::string> command = commandFor(job);
  const std::string ownKey = "plan " + llvm::join(command, "\n"), sharedKey = ownKey.substr(0, ownKey.rfind('/'));
  const std::optional<PreamblePlan> own = loadPlan(ownKey), guess = own ? own : loadPlan(sharedKey);
  const auto store = [](llvm::StringRef key, const PreamblePlan &plan) {
    storeEntry(key, plan.signature + '\0' + plan.includes);
  };
  if (guess)
    if (const Outcome outcome = parseByPlan(job, *guess, inputs, use); outcome != Outcome::WrongPlan) {
      if (!own)
        store(ownKey, *guess);
      return outcome;
    }
  const PreamblePlan plan = makePlan(job, inputs);
  store(ownKey, plan);
  store(sharedKey, plan);
  return parseByPlan(job, plan, inputs, use);
}

} // namespace

llvm::Error parse(const Job &job, Inputs &inputs, Use use) {
  if (job.shortcuts.has(Shortcut::Preamble) && isCacheUsable() && parseWithPreamble(job, inputs, use) == Outcome::Used)
    return llvm::Error::success();
  const Ending ending = parseFrom(nullptr, job, inputs, use);
  return ending.outcome == Outcome::Used ? llvm::Error::success()
                                         : llvm::createStringError("Clang stopped: " + ending.fatal);
}

} // namespace warplint
