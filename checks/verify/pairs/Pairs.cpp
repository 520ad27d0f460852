#include "checks/verify/pairs/Pairs.h"

#include "checks/ast/Source.h"
#include "checks/verify/Search.h"
#include "checks/verify/pairs/Times.h"

#include <clang/AST/Decl.h>

namespace warplint::verify {
namespace {

using Results = Comparison::Results;

struct Pair {
  const Entry *before, *after;
  std::optional<Comparison> comparison;
  bool isUnmodelled = false;
};

bool isCalledBy(const Entry &callee, const Entry *caller) {
  return caller && caller != &callee && caller->reached.contains(callee.function);
}

/// Overloads go by their parameters, and else by their order.
std::vector<Pair> pairUp(llvm::ArrayRef<Entry> before, llvm::ArrayRef<Entry> after) {
  std::vector<Pair> pairs;
  for (const Entry &entry : after)
    pairs.push_back({nullptr, &entry});
  std::set<const Entry *> taken;
  for (const bool isStrict : {true, false})
    for (Pair &pair : pairs)
      for (const Entry &entry : before)
        if (!pair.before && entry.program.name == pair.after->program.name &&
            (!isStrict || entry.program.takesSameAs(pair.after->program)) && taken.insert(&entry).second)
          pair.before = &entry;
  for (const Entry &entry : before)
    if (!taken.contains(&entry))
      pairs.push_back({&entry, nullptr});
  return pairs;
}

std::string textOf(const clang::FunctionDecl &function) {
  return compactText(function.getSourceRange(), function.getASTContext());
}

class UnitComparison {
public:
  UnitComparison(ParsedUnit &before, ParsedUnit &after, const Target &target, bool wantsOnlyWitnesses)
      : units{&before, &after}, target(target), wantsOnlyWitnesses(wantsOnlyWitnesses),
        entries{lowerEntries(before, target), lowerEntries(after, target)},
        pairs(pairUp(entries[kOld], entries[kNew])) {}

  std::vector<Comparison> run() {
    // A helper may rely on what its callers give it, so it is compared by itself only where they tell nothing.
    for (const bool isHelper : {false, !wantsOnlyWitnesses})
      for (Pair &pair : pairs)
        if (pair.before && pair.after && !pair.comparison && !(wantsOnlyWitnesses && pair.after->program.isKernel) &&
            isHelperOf(pair, [](const Pair &) { return true; }) == isHelper && !isHelperOf(pair, isDecided))
          compare(pair);
    std::vector<Comparison> comparisons;
    for (const Pair &pair : pairs)
      if (pair.comparison && !onlyPassesOn(pair))
        comparisons.push_back(*pair.comparison);
      else if (isLost(pair))
        comparisons.push_back({.entry = pair.before->program.name,
                               .place = pair.before->program.place,
                               .reason = "the new version has no entry of this name"});
    return comparisons;
  }

  Results runOnly(llvm::StringRef name) {
    const auto isNamed = [&](const Pair &pair) {
      return pair.before && pair.after && pair.after->program.name == name;
    };
    if (llvm::count_if(pairs, isNamed) != 1)
      return Results::Unknown;
    Pair &pair = *llvm::find_if(pairs, isNamed);
    compare(pair);
    return pair.comparison->results;
  }

private:
  static bool isDecided(const Pair &pair) { return pair.comparison && pair.comparison->results != Results::Unknown; }

  bool isHelperOf(const Pair &pair, llvm::function_ref<bool(const Pair &)> counts) const {
    const bool isPrivate = !pair.after->function->isExternallyVisible() ||
                           pair.after->function->isTemplateInstantiation() ||
                           !pair.before->program.takesSameAs(pair.after->program);
    const auto calls = [&](const Pair &caller) {
      return isCalledBy(*pair.before, caller.before) && isCalledBy(*pair.after, caller.after);
    };
    return isPrivate && llvm::any_of(pairs, calls) &&
           llvm::all_of(pairs, [&](const Pair &caller) { return !calls(caller) || counts(caller); });
  }

  /// A function such as `main` that cannot be run, has not changed, and leaves all launches to other entries.
  static bool onlyPassesOn(const Pair &pair) {
    return pair.isUnmodelled && !pair.before->launches && !pair.after->launches &&
           textOf(*pair.before->function) == textOf(*pair.after->function);
  }

  /// An entry that is gone, and may have become another. One that has only been folded into its caller is not.
  bool isLost(const Pair &pair) const {
    const auto isPaired = [](const Pair &other) { return other.before && other.after; };
    const auto isCalled = [&](const Pair &own, const Entry *Pair::*side) {
      return llvm::any_of(
          pairs, [&](const Pair &caller) { return isPaired(caller) && isCalledBy(*(own.*side), caller.*side); });
    };
    const auto isLaunchedBy = [&](const Entry &entry) {
      return llvm::any_of(entry.kernels,
                          [&](const auto *kernel) { return displayName(*kernel) == pair.before->program.name; });
    };
    return !pair.after && !isCalled(pair, &Pair::before) && llvm::none_of(entries[kNew], isLaunchedBy) &&
           (llvm::none_of(pairs, isPaired) ||
            llvm::any_of(pairs, [&](const Pair &added) { return !added.before && !isCalled(added, &Pair::after); }));
  }

  void compare(Pair &pair) const {
    const Program &before = pair.before->program, &after = pair.after->program;
    Comparison &comparison = pair.comparison.emplace();
    if (before.isSameCodeAs(after)) {
      comparison = {.results = Results::Same, .reason = "the code is the same", .isUnchanged = true, .speedup = 1};
    } else if (!before.takesSameAs(after)) {
      comparison.reason = "the two versions take different parameters";
    } else {
      Interface interface(before, after);
      Runs runs(interface, wantsOnlyWitnesses ? kMostSteps / 20 : kMostSteps);
      const Input input = search(runs);
      comparison = runs.conclude();
      pair.isUnmodelled = comparison.results == Results::Unknown && runs.isUnmodelled();
      if (!wantsOnlyWitnesses)
        predictTimes({pair.before, pair.after}, units, interface, input, target, comparison);
    }
    comparison.entry = after.name;
    comparison.place = after.place;
  }

  const std::array<ParsedUnit *, 2> units;
  const Target &target;
  const bool wantsOnlyWitnesses;
  const std::array<std::vector<Entry>, 2> entries;
  std::vector<Pair> pairs;
};

} // namespace

std::vector<Comparison> compareUnits(ParsedUnit &before, ParsedUnit &after, const Target &target,
                                     bool wantsOnlyWitnesses) {
  return UnitComparison(before, after, target, wantsOnlyWitnesses).run();
}

Results compareEntry(ParsedUnit &before, ParsedUnit &after, const Target &target, llvm::StringRef name,
                     bool wantsOnlyWitnesses) {
  return UnitComparison(before, after, target, wantsOnlyWitnesses).runOnly(name);
}

} // namespace warplint::verify
