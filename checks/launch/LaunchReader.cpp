#include "checks/launch/LaunchReader.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Mutations.h"
#include "checks/launch/TextHashes.h"
#include "checks/program/Offload.h"

#include <clang/ASTMatchers/ASTMatchFinder.h>

namespace warplint {
using namespace clang;
namespace {

/// The order of the values that are read at a launch. The kernel's arguments follow.
enum Part : uint8_t { Kernel, Grid, Block, SharedBytes, FirstArgument };

constexpr int64_t kDimensionBytes = sizeof(uint32_t);

/// A launch with an ill-formed argument keeps its candidates unresolved.
HostValue readKernel(HostEvaluator &host, const Expr *callee) {
  const auto *candidates = dyn_cast<OverloadExpr>(callee->IgnoreParenImpCasts());
  if (!candidates)
    return host.evaluate(callee);
  HostValue value;
  if (candidates->getNumDecls() == 1)
    if (const FunctionDecl *function = candidates->decls_begin()->getAsFunction())
      value.functions.insert(function);
  return value;
}

/// Where the launch is ill-formed, an integer has not been converted to a `dim3`.
HostValue readDimensions(HostEvaluator &host, const Expr *expr) {
  HostValue value = host.evaluate(expr);
  if (expr->getType()->isIntegerType())
    for (const TermId one = host.terms.constant(1); const int64_t axis : {1, 2})
      value.scalars[axis * kDimensionBytes] = one;
  return value;
}

std::vector<HostValue> readChevrons(HostEvaluator &host, const CUDAKernelCallExpr &call) {
  std::vector<HostValue> values(FirstArgument);
  values[Kernel] = readKernel(host, call.getCallee());
  if (const CallExpr *config = call.getConfig(); config && config->getNumArgs() >= 2) {
    values[Grid] = readDimensions(host, config->getArg(0));
    values[Block] = readDimensions(host, config->getArg(1));
    if (config->getNumArgs() > 2)
      values[SharedBytes] = host.evaluate(config->getArg(2));
  }
  for (const Expr *argument : call.arguments())
    values.push_back(host.evaluate(argument));
  return values;
}

/// Follows a call of a launcher to the launch that it makes.
std::vector<HostValue> readOffload(HostEvaluator &host, const CallExpr &call) {
  if (const auto *chevrons = dyn_cast<CUDAKernelCallExpr>(&call))
    return readChevrons(host, *chevrons);
  const FunctionDecl &launcher = *call.getDirectCallee()->getDefinition();
  const CallExpr &next = *nextCallOf(&launcher);
  host.enter(call, launcher);
  host.advanceTo(launcher, next);
  return readOffload(host, next);
}

/// `cudaLaunchKernel(kernel, grid, block, pointersToArguments, sharedBytes, ...)`.
std::vector<HostValue> readPointerLaunch(HostEvaluator &host, const CallExpr &call) {
  std::vector<HostValue> values;
  for (const unsigned argument : {0, 1, 2, 4})
    values.push_back(host.evaluate(call.getArg(argument)));
  for (const HostValue pointers = host.pointeeOf(host.evaluate(call.getArg(3)));
       const auto [at, variable] : pointers.pointees)
    if (at % sizeof(void *) == 0) {
      values.resize(FirstArgument + at / sizeof(void *));
      values.push_back(host.valueFrom(variable));
    }
  return values;
}

/// `cudaLaunchKernelEx(&config, kernel, arguments...)`; the configuration starts with the grid, the block and the
/// shared bytes. The values are those that `<<<>>>` would give, so that code which has both ways is run once.
std::vector<HostValue> readConfiguredLaunch(HostEvaluator &host, const CallExpr &call) {
  std::vector<HostValue> values(FirstArgument);
  values[Kernel] = host.evaluate(call.getArg(1));
  for (const auto [offset, term] : host.pointeeOf(host.evaluate(call.getArg(0))).scalars)
    if (constexpr int64_t kShapeBytes = 3 * kDimensionBytes; offset <= 2 * kShapeBytes)
      values[Grid + offset / kShapeBytes].scalars[offset % kShapeBytes] = term;
  const QualType kernel = call.getArg(1)->getType()->getPointeeType();
  const auto *prototype = kernel.isNull() ? nullptr : kernel->getAs<FunctionProtoType>();
  for (const auto [index, argument] : llvm::enumerate(llvm::drop_begin(call.arguments(), 2))) {
    HostValue &value = values.emplace_back(host.evaluate(argument));
    if (prototype && index < prototype->getNumParams() && prototype->getParamType(index)->isArithmeticType() &&
        argument->getType()->isArithmeticType() && value.scalars.contains(0))
      value.scalars[0] = host.terms.converted(value.scalars.at(0), host.scalarType(prototype->getParamType(index)));
  }
  return values;
}

/// `clEnqueueNDRangeKernel(queue, kernel, dimensions, offsets, globalSizes, localSizes, ...)`.
std::vector<HostValue> readRange(HostEvaluator &host, const CallExpr &call) {
  constexpr int64_t kMostArguments = 256;
  std::vector<HostValue> values(FirstArgument);
  const auto sizesAt = [&](unsigned argument) { return host.pointeeOf(host.evaluate(call.getArg(argument))).scalars; };
  const auto global = sizesAt(4), local = sizesAt(5);
  const int64_t dimensions = host.terms.constantValue(host.scalar(call.getArg(2))).value_or(3);
  for (int64_t axis = 0; axis < 3; ++axis)
    if (const auto at = static_cast<int64_t>(axis * sizeof(size_t)); axis >= dimensions) {
      values[Grid].scalars[axis * kDimensionBytes] = values[Block].scalars[axis * kDimensionBytes] =
          host.terms.constant(1);
    } else if (global.contains(at) && local.contains(at)) {
      values[Block].scalars[axis * kDimensionBytes] = local.at(at);
      values[Grid].scalars[axis * kDimensionBytes] = host.terms.binary(Op::Div, global.at(at), local.at(at), kLong);
    }
  for (const auto &[index, value] : host.kernelArguments[call.getArg(1)->getReferencedDeclOfCallee()])
    if (index >= 0 && index < kMostArguments) {
      values.resize(FirstArgument + index);
      values.push_back(value);
    }
  return values;
}

/// For each handle, the name in its one `handle = clCreateKernel(program, "name", ...)`; empty if it has several.
llvm::DenseMap<const Decl *, std::string> namesOfHandles(const UnitIndex &index) {
  using namespace ast_matchers;
  const auto creation = ignoringParenCasts(callExpr(callee(functionDecl(hasName("clCreateKernel"))),
                                                    hasArgument(1, ignoringParenCasts(stringLiteral().bind("name")))));
  const auto handle = decl().bind("handle");
  const auto setting = stmt(
      anyOf(binaryOperator(hasOperatorName("="),
                           hasLHS(expr(anyOf(declRefExpr(to(handle)), memberExpr(member(handle))))), hasRHS(creation)),
            declStmt(forEach(varDecl(handle, hasInitializer(creation))))));
  llvm::SetVector<const FunctionDecl *> creators;
  for (const CallSite &site : index.hostCalls())
    if (site.call->getDirectCallee() && plainName(*site.call->getDirectCallee()) == "clCreateKernel")
      creators.insert(site.caller);
  llvm::DenseMap<const Decl *, std::string> names;
  for (const FunctionDecl *creator : creators)
    for (const BoundNodes &found : match(findAll(setting), *creator->getBody(), creator->getASTContext())) {
      const StringRef name = found.getNodeAs<StringLiteral>("name")->getBytes();
      std::string &known = names.try_emplace(found.getNodeAs<Decl>("handle"), name).first->second;
      known = known == name ? known : "";
    }
  return names;
}

std::vector<TermId> dimensionsOf(const HostValue &value) {
  std::vector<TermId> dimensions;
  for (const int64_t axis : {0, 1, 2}) {
    if (!value.scalars.contains(axis * kDimensionBytes))
      return {};
    dimensions.push_back(value.scalars.at(axis * kDimensionBytes));
  }
  return dimensions;
}

/// Null for a call that is neither `<<<>>>` nor `cudaLaunchKernelEx`.
const Expr *kernelOperandOf(const CallExpr &call) {
  if (isa<CUDAKernelCallExpr>(call))
    return call.getCallee();
  const FunctionDecl *callee = call.getDirectCallee();
  return callee && plainName(*callee) == "cudaLaunchKernelEx" && call.getNumArgs() >= 2 ? call.getArg(1) : nullptr;
}

const FunctionDecl *definitionNamedBy(const Expr &kernel) {
  const auto *named = dyn_cast_or_null<FunctionDecl>(kernel.getReferencedDeclOfCallee());
  return named ? definitionOf(*named) : nullptr;
}

std::vector<CallTrace> traceLaunch(llvm::ArrayRef<CallSite> chain, CallTracer &tracer) {
  const CallExpr &call = *chain.front().call;
  if (const auto *chevrons = dyn_cast<CUDAKernelCallExpr>(&call))
    return tracer.trace(chain, [&](HostEvaluator &host) { return readChevrons(host, *chevrons); });
  if (kernelBehind(call))
    return tracer.trace(chain, [&](HostEvaluator &host) { return readOffload(host, call); });
  const StringRef name = call.getDirectCallee() ? plainName(*call.getDirectCallee()) : "";
  if (launchesByPointer(name) && call.getNumArgs() > FirstArgument)
    return tracer.trace(chain, [&](HostEvaluator &host) { return readPointerLaunch(host, call); });
  if (kernelOperandOf(call))
    return tracer.trace(chain, [&](HostEvaluator &host) { return readConfiguredLaunch(host, call); });
  if (name == "clEnqueueNDRangeKernel" && call.getNumArgs() > 5)
    return tracer.trace(chain, [&](HostEvaluator &host) { return readRange(host, call); });
  return {};
}

} // namespace

Launch LaunchReader::launchOf(const CallSite &site, const CallTrace &trace, std::string kernel) {
  Launch launch{.kernel = std::move(kernel),
                .place = placeOf(site.call->getBeginLoc(), site.caller->getASTContext()),
                .sourceLine = sourceLineAt(site.call->getBeginLoc(), site.caller->getASTContext()),
                .terms = trace.terms,
                .grid = dimensionsOf(trace.values[Grid]),
                .block = dimensionsOf(trace.values[Block]),
                .conditions = trace.conditions,
                .isBlockDispatched = trace.isPinned[Block],
                .caller = linkName(*site.caller),
                .repeats = repetition.of(site),
                .textHash = hashesText ? hashOfLaunch(site, index) : "",
                .hasUnreadWays = trace.hasUnreadWays};
  if (const auto &scalars = trace.values[SharedBytes].scalars; scalars.contains(0))
    launch.sharedBytes = scalars.at(0);
  for (const HostValue &argument : llvm::drop_begin(trace.values, FirstArgument))
    launch.arguments.push_back(argument.scalars);
  return launch;
}

LaunchReader::LaunchReader(const UnitIndex &index, bool hashesText, bool isThorough)
    : index(index), hashesText(hashesText), tracer(index, isThorough), repetition(index),
      handles(namesOfHandles(index)) {
  for (const CallSite &site : index.hostCalls())
    if (!noteNamed(site))
      read(site);
}

bool LaunchReader::noteNamed(const CallSite &site) {
  const Expr *kernel = kernelOperandOf(*site.call);
  if (!kernel)
    return false;
  if (const FunctionDecl *named = definitionNamedBy(*kernel)) {
    byKernel[named].push_back({{site}});
    return true;
  }
  const auto *parameter = dyn_cast_or_null<ParmVarDecl>(variableNamedBy(*kernel->IgnoreParenCasts()));
  if (!parameter || parameter->getDeclContext() != site.caller || isa<CXXMethodDecl>(site.caller) ||
      !Mutations(*site.caller).changesOf(*parameter).empty())
    return false;
  const auto passedBy = [at = parameter->getFunctionScopeIndex()](const CallSite &caller) {
    return at < caller.call->getNumArgs() ? definitionNamedBy(*caller.call->getArg(at)) : nullptr;
  };
  if (!llvm::all_of(index.callersOf(*site.caller), passedBy))
    return false;
  for (const CallSite &caller : index.callersOf(*site.caller))
    byKernel[passedBy(caller)].push_back({{site, caller}});
  return true;
}

void LaunchReader::read(const CallSite &site) {
  const FunctionDecl *callee = site.call->getDirectCallee();
  for (const CallTrace &trace : traceLaunch(site, tracer)) {
    for (const FunctionDecl *named : trace.values[Kernel].functions)
      if (const FunctionDecl *kernel = definitionOf(*named))
        byKernel[kernel].push_back({{site}, {launchOf(site, trace, linkName(*named))}});
      else if (!isOffload(*named))
        foreign.push_back(launchOf(site, trace, linkName(*named)));
    if (callee && plainName(*callee) == "clEnqueueNDRangeKernel")
      foreign.push_back(launchOf(site, trace, handles.lookup(site.call->getArg(1)->getReferencedDeclOfCallee())));
  }
}

std::vector<const Launch *> LaunchReader::launchesOf(const FunctionDecl &kernel) {
  std::vector<const Launch *> all;
  if (!launches(kernel))
    return all;
  for (auto &[chain, ways] : byKernel[&kernel]) {
    if (ways.empty())
      for (const CallTrace &trace : traceLaunch(chain, tracer))
        ways.push_back(launchOf(chain.front(), trace, linkName(kernel)));
    llvm::append_range(all, llvm::make_pointer_range(ways));
  }
  return all;
}

} // namespace warplint
