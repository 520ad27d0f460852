#include "checks/recipes/UsualSizes.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"
#include "checks/facts/Origins.h"
#include "checks/launch/Symbols.h"
#include "checks/recipes/Recipes.h"

#include <llvm/ADT/StringSet.h>

namespace warplint::recipes {
namespace {

using namespace clang;
using namespace steps;

/// The compiler unrolls no longer loop in full.
constexpr int64_t kShortLoop = 32;

/// Whether every recorded launch of the kernel has the value that this one has.
bool isSteady(const Argument &argument, const Planner &planner) {
  const std::string name = KernelName(symbolOf(planner.kernel)).qualified;
  const auto bytes = static_cast<size_t>(sizeOf(argument.type, planner.view.ast()));
  return llvm::all_of(planner.surroundings.recorded, [&](const RecordedLaunch &launch) {
    return argument.parameter >= launch.parameters.size() ||
           !StringRef(launch.kernel).contains(plainName(planner.kernel)) ||
           KernelName(launch.kernel).qualified != name ||
           StringRef(launch.parameters[argument.parameter]).substr(argument.offset, bytes) ==
               StringRef(reinterpret_cast<const char *>(&argument.number), bytes);
  });
}

/// For a kernel with a loop: the sizes of the block that it reads, where all recorded launches agree; else 0.
Dim3 steadyBlockOf(const Planner &planner) {
  Dim3 block{};
  const KernelName name(symbolOf(planner.kernel));
  for (const unsigned axis : llvm::seq(3U)) {
    const int64_t size = planner.run.scenario.block[axis];
    if (!planner.run.traces.front().loops.empty() &&
        !readsOf(Forms::BlockSize, axis, *planner.kernel.getBody()).empty() &&
        llvm::all_of(planner.surroundings.recorded, [&](const RecordedLaunch &launch) {
          return launch.block[axis] == size || !(KernelName(launch.kernel) == name);
        }))
      block[axis] = size;
  }
  return block;
}

/// For the steady integers that `matters` accepts, by their own names and their values.
UsualSizes steadyAmong(const Planner &planner, const Dim3 &block,
                       llvm::function_ref<bool(StringRef, int64_t)> matters) {
  // A test of more values would seldom hold.
  constexpr size_t kMostValues = 12;
  std::vector<UsualValue> values;
  Lines names;
  for (const Argument &argument : planner.run.scenario.arguments) {
    if (argument.sampled || !argument.type->isIntegerType() || argument.type->isEnumeralType() || argument.number <= 0)
      continue;
    const StringRef whole = plainName(*planner.kernel.getParamDecl(argument.parameter)), name = argument.name,
                    member = name.substr(name.rfind('.') + 1).split('[').first;
    if (usesIn(planner.kernel.getBody(), *planner.kernel.getParamDecl(argument.parameter)) > 0 &&
        matters(member, argument.number) && name.starts_with(whole) && isSteady(argument, planner)) {
      values.push_back({argument.parameter, name.drop_front(whole.size()).str(), argument.number});
      if (const std::string quoted = "`" + whole.str() + "`"; !llvm::is_contained(names, quoted))
        names.push_back(quoted);
    }
  }
  if (block != Dim3{})
    names.emplace_back("`blockDim`");
  return values.size() <= kMostValues ? UsualSizes{values, block, names} : UsualSizes();
}

/// The names of the parameters and members behind the divisors, the short loops' bounds, and the other sizes.
struct Roles {
  llvm::StringSet<> dividing, bounding, sizing;
};

Roles rolesIn(const Planner &planner, const Expr *count) {
  std::vector<const Stmt *> divisors, bounds, sizes{count};
  for (const Trace &trace : planner.run.traces) {
    for (const SiteId site : llvm::make_first_range(trace.divisors))
      if (const auto *division = dyn_cast<BinaryOperator>(planner.view.site(site).stmt))
        divisors.push_back(division->getRHS());
    for (const Event &event : trace.events)
      if (const auto *loop =
              event.kind == Event::Kind::Loop ? dyn_cast<ForStmt>(planner.view.site(event.site).stmt) : nullptr;
          loop && !trace.loops[event.detail].isOpen)
        (trace.loops[event.detail].countedTrips <= kShortLoop ? bounds : sizes).push_back(loop->getCond());
  }
  for (const SiteId site : llvm::make_first_range(planner.run.accesses))
    forEachStmt(planner.view.site(site).stmt, [&](const Stmt &part) {
      if (isa<ArraySubscriptExpr, UnaryOperator>(part))
        llvm::append_range(sizes, part.children());
    });
  Forms forms(planner.view.ast());
  const auto originsByName = [&](llvm::ArrayRef<const Stmt *> values) {
    return llvm::StringSet<>(llvm::from_range,
                             llvm::map_range(originsOf(values, planner.kernel, forms),
                                             [](const ValueDecl *origin) { return plainName(*origin); }));
  };
  return {originsByName(divisors), originsByName(bounds), originsByName(sizes)};
}

/// Those that the kernel divides by, or that end its short loops.
UsualSizes usualDivisorsOf(const Planner &planner) {
  const Roles roles = rolesIn(planner, nullptr);
  return steadyAmong(planner, {}, [&](StringRef name, int64_t value) {
    return roles.dividing.contains(name) || (roles.bounding.contains(name) && value <= kShortLoop);
  });
}

} // namespace

UsualSizes UsualSizes::of(const Planner &planner, const Expr *count) {
  // Any other value is data, and stays out of the source.
  const Roles roles = rolesIn(planner, count);
  return steadyAmong(planner, steadyBlockOf(planner), [&](StringRef name, int64_t value) {
    return value <= INT32_MAX &&
           (roles.dividing.contains(name) || roles.bounding.contains(name) || roles.sizing.contains(name));
  });
}

void knownSizes(Planner &planner) {
  // Known strides, trips and blocks save arithmetic too, which only a GPU can weigh.
  for (const UsualSizes &usual : {usualDivisorsOf(planner), planner.finding ? UsualSizes() : UsualSizes::of(planner)})
    if (!usual.empty())
      planner.plan(usual.action(), [&](Draft &draft) { usual.specialise(draft); });
}

} // namespace warplint::recipes
