// Recipes that shorten a kernel's divisions and functions.
#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Origins.h"
#include "checks/facts/Statements.h"
#include "checks/launch/Symbols.h"
#include "checks/recipes/Recipes.h"

#include <llvm/ADT/StringSet.h>

namespace warplint::recipes {
namespace {

using namespace clang;
using namespace steps;

/// The statements whose divisions and functions of floats run often, compared with the others.
std::vector<const Stmt *> busyStatementsOf(const Planner &planner) {
  constexpr double kLeastShare = 1.0 / 32;
  std::map<const Stmt *, double> runs;
  double most = 0;
  for (const Trace &trace : planner.run.traces)
    for (const Event &event : trace.events)
      if (event.kind == Event::Kind::Arithmetic && event.operands >= Operands::Float && event.statement != kNoSite &&
          (isDivision(event.operation) || event.operation >= Operation::Power))
        most = std::max(most, runs[planner.view.site(event.statement).stmt] += event.weight);
  std::erase_if(runs, [&](const auto &own) { return own.second < kLeastShare * most; });
  return {llvm::make_first_range(runs).begin(), llvm::make_first_range(runs).end()};
}

/// Their operations whose text can be changed, each after those inside it.
std::vector<const Expr *> operationsIn(llvm::ArrayRef<const Stmt *> statements, const ASTContext &ast) {
  const Editor editor(ast);
  llvm::SetVector<const Expr *> found;
  for (const Stmt *statement : statements)
    forEachStmt(statement, [&](const Stmt &part) {
      const auto *binary = dyn_cast<BinaryOperator>(&part);
      if ((binary ? binary->getOpcode() == BO_Div || binary->getOpcode() == BO_DivAssign : isa<CallExpr>(part)) &&
          isUserCode(part.getBeginLoc(), ast) && editor.canEdit(part.getSourceRange()) &&
          (!binary || binary->getOperatorLoc().isFileID()) && !constantOf(cast<Expr>(part), ast))
        found.insert(cast<Expr>(&part));
    });
  std::vector<const Expr *> operations(found.begin(), found.end());
  const SourceManager &sources = ast.getSourceManager();
  llvm::sort(operations, [&](const Expr *a, const Expr *b) {
    return a->getEndLoc() != b->getEndLoc() ? sources.isBeforeInTranslationUnit(a->getEndLoc(), b->getEndLoc())
                                            : sources.isBeforeInTranslationUnit(b->getBeginLoc(), a->getBeginLoc());
  });
  // A helper's instances have one text.
  operations.erase(
      llvm::unique(operations, [](const Expr *a, const Expr *b) { return a->getSourceRange() == b->getSourceRange(); }),
      operations.end());
  return operations;
}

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
void planUsualSizes(Planner &planner, const Dim3 &block, llvm::function_ref<bool(StringRef, int64_t)> matters) {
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
  if (!names.empty() && values.size() <= kMostValues)
    planner.plan("add a faster path for the usual " + llvm::join(names, ", "),
                 [&](Draft &draft) { specialise(draft, values, block); });
}

} // namespace

void fastArithmetic(Planner &planner) {
  const std::vector<const Expr *> operations = operationsIn(busyStatementsOf(planner), planner.view.ast());
  // The first instance decides for all.
  std::map<const Expr *, bool> isShared;
  const auto shorten = [&](Draft &draft, bool approximates) {
    for (const Expr *written : operations) {
      const Expr &operation = draft.ownOfAny(*written);
      const auto *call = dyn_cast<CallExpr>(&operation);
      const auto *division = dyn_cast<BinaryOperator>(&operation);
      if (division && isShared.try_emplace(written, sharesReciprocal(operation, draft)).first->second) {
        replaceWithReciprocal(draft, *division);
      } else if (approximates && builtinNameOf(call).starts_with("pow") && isWholePower(*call, draft.ast)) {
        // Its base may be negative.
        if (!hasOpenType(operation, draft))
          replaceWithProducts(draft, *call);
      } else if (approximates && hasApproximation(*written) && !draft.functionOf(operation).isConstexpr() &&
                 (!division || !constantOf(*division->getRHS(), draft.ast))) {
        replaceWithApproximation(draft, operation);
      }
    }
    require(!draft.plan.assumptions.empty(), Refusal::OtherForm);
    if (approximates && !draft.plan.assumptions.contains(Assumption::LowerPrecision))
      draft.plan.action = "multiply in place of powers and divisions";
  };
  planner.plan("multiply by reciprocals", [&](Draft &draft) { shorten(draft, false); });
  planner.plan("use the GPU's fast divisions and functions", [&](Draft &draft) { shorten(draft, true); });
}

void knownSizes(Planner &planner) {
  // The compiler unrolls no longer loop in full.
  constexpr int64_t kShortLoop = 32;
  std::vector<const Stmt *> divisors, bounds, sizes;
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
  const llvm::StringSet<> dividing = originsByName(divisors), bounding = originsByName(bounds);

  planUsualSizes(planner, {}, [&](StringRef name, int64_t value) {
    return dividing.contains(name) || (bounding.contains(name) && value <= kShortLoop);
  });
  if (planner.finding)
    return;
  // Known strides, trips and blocks save arithmetic too, which only a GPU can weigh. Any other value is data, and stays
  // out of the source.
  const llvm::StringSet<> sizing = originsByName(sizes);
  planUsualSizes(planner, steadyBlockOf(planner), [&](StringRef name, int64_t value) {
    return value <= INT32_MAX && (dividing.contains(name) || bounding.contains(name) || sizing.contains(name));
  });
}

} // namespace warplint::recipes
