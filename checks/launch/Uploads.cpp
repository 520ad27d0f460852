#include "checks/launch/Uploads.h"

#include "checks/ast/Types.h"
#include "checks/facts/Mutations.h"
#include "checks/program/CallTrace.h"

#include <clang/AST/Attr.h>

namespace warplint {
using namespace clang;
namespace {

/// The variable in constant memory that the call writes or takes the address of; else null.
const VarDecl *symbolGivenTo(const CallExpr &call) {
  const StringRef name = call.getDirectCallee() ? plainName(*call.getDirectCallee()) : "";
  if (call.getNumArgs() < 2 || !(name.contains("MemcpyToSymbol") || name.ends_with("GetSymbolAddress")))
    return nullptr;
  const Expr *symbol = call.getArg(name.ends_with("GetSymbolAddress") ? 1 : 0)->IgnoreParenCasts();
  if (const auto *address = dyn_cast<UnaryOperator>(symbol))
    symbol = address->getSubExpr()->IgnoreParenCasts();
  const VarDecl *variable = variableNamedBy(*symbol);
  return variable && variable->hasAttr<CUDAConstantAttr>() ? variable : nullptr;
}

/// What `cudaMemcpyToSymbol(symbol, source, bytes, offset)` writes, on each way to it.
std::vector<Uploads::mapped_type> contentsOf(const CallSite &site, const VarDecl &symbol, CallTracer &tracer) {
  enum Part : uint8_t { Source, Bytes, Offset };
  const CallExpr &call = *site.call;
  if (call.getNumArgs() < 3)
    return {{}};
  std::vector<Uploads::mapped_type> ways;
  for (const CallTrace &trace : tracer.trace(site, [&](HostEvaluator &host) {
         return std::vector{host.pointeeOf(host.evaluate(call.getArg(1))), host.evaluate(call.getArg(2)),
                            call.getNumArgs() > 3 ? host.evaluate(call.getArg(3))
                                                  : HostValue::of(host.terms.constant(0))};
       })) {
    const Terms terms =
        trace.terms.withDefaults([&](TermId id) { return trace.terms[id].isGiven || trace.terms[id].isSettled; });
    const auto numberAt = [&](Part part, int64_t offset = 0) {
      const ByOffset<TermId> &scalars = trace.values[part].scalars;
      return scalars.contains(offset) ? terms.constantValue(scalars.at(offset)) : std::nullopt;
    };
    Uploads::mapped_type &contents = ways.emplace_back();
    for (const Leaf &leaf : leavesOf(symbol.getType(), symbol.getASTContext()))
      if (const std::optional<int64_t> number = numberAt(Source, leaf.offset);
          number && leaf.type->isIntegerType() && numberAt(Offset) == 0 && leaf.offset < numberAt(Bytes) &&
          !trace.hasUnreadWays && !terms[trace.values[Source].scalars.at(leaf.offset)].type.isFloat)
        contents[leaf.offset] = *number;
  }
  return ways;
}

} // namespace

Uploads uploadsOf(const UnitIndex &index) {
  // A larger table holds data, and no sizes.
  constexpr int64_t kMostBytes = 1024;
  CallTracer tracer(index);
  Uploads uploads;
  for (const CallSite &site : index.hostCalls())
    if (const VarDecl *symbol = symbolGivenTo(*site.call);
        symbol && sizeOf(symbol->getType(), index.context) <= kMostBytes)
      for (const Uploads::mapped_type &contents : contentsOf(site, *symbol, tracer))
        std::erase_if(uploads.try_emplace(symbol->getQualifiedNameAsString(), contents).first->second,
                      [&](const auto &known) { return !llvm::is_contained(contents, known); });
  std::erase_if(uploads, [](const auto &variable) { return variable.second.empty(); });
  return uploads;
}

} // namespace warplint
