#include "checks/tensor/LibraryCalls.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/CallTrace.h"

#include <llvm/Support/FormatVariadic.h>

namespace warplint {
using namespace clang;
namespace {

/// Each term's best alignment: every remainder is tried once with all unknowns alike, then unrelated ones.
std::vector<int64_t> alignmentsOf(const Terms &terms) {
  constexpr uint64_t kRemainders = 32, kSamples = 256, kRange = 4096;
  std::vector<int64_t> best(terms.size(), 1), values(terms.size());
  for (uint64_t sample = 0; sample < kSamples; ++sample) {
    for (const auto [id, term] : llvm::enumerate(terms.all())) {
      const uint64_t number = kRange + (sample < kRemainders ? sample : scramble(sample * kRange + id) % kRange);
      if (term.isOpen())
        values[id] = term.kind == Term::Kind::Pointer
                         ? 0
                         : convert(static_cast<int64_t>(term.type == kBool ? number % 2 : number), kLong, term.type);
    }
    terms.evaluate(values);
    for (const auto [alignment, value] : llvm::zip(best, values))
      alignment = std::max(alignment, HostNumber::of(value).alignment);
  }
  return best;
}

void keepCommon(Arguments &common, const Arguments &other) {
  common.resize(std::min(common.size(), other.size()));
  for (const auto [kept, number] : llvm::zip(common, other)) {
    kept.constant = kept.constant == number.constant ? kept.constant : std::nullopt;
    kept.alignment = std::max(kept.alignment, number.alignment);
    keepCommon(kept.pointee, number.pointee);
  }
}

} // namespace

HostNumber HostNumber::of(int64_t number) {
  return {number, int64_t{1} << std::countr_zero<uint64_t>(number | kBestAlignment)};
}

StringRef calleeName(const CallExpr &call) {
  StringRef name = call.getDirectCallee() ? plainName(*call.getDirectCallee()) : "";
  name.consume_back("_64");
  name.consume_back("_v2");
  return name;
}

std::vector<Arguments> readArguments(const HostView &view, const CallSite &site) {
  // Each argument is followed by what it points to.
  const auto read = [&](HostEvaluator &host) {
    std::vector<HostValue> values;
    for (const Expr *argument : site.call->arguments()) {
      const HostValue value = values.emplace_back(host.evaluate(argument));
      values.push_back(host.pointeeOf(value));
    }
    return values;
  };
  std::vector<Arguments> ways;
  for (const CallTrace &trace : CallTracer(view.index).trace(site, read)) {
    const std::vector<int64_t> alignments = alignmentsOf(trace.terms);
    const auto numberOf = [&](TermId term) { return HostNumber{trace.terms.constantValue(term), alignments[term]}; };
    for (const auto [index, argument] : llvm::enumerate(ways.emplace_back(site.call->getNumArgs()))) {
      if (const auto &scalars = trace.values[2 * index].scalars; scalars.contains(0))
        argument = numberOf(scalars.at(0));
      for (const TermId term : llvm::make_second_range(trace.values[2 * index + 1].scalars))
        argument.pointee.push_back(numberOf(term));
    }
  }
  return ways;
}

const ValueDecl *objectOf(const Expr &argument) {
  const Expr *bare = argument.IgnoreParenCasts();
  if (const auto *address = dyn_cast<UnaryOperator>(bare); address && address->getOpcode() == UO_AddrOf)
    bare = address->getSubExpr()->IgnoreParens();
  return isa<DeclRefExpr, MemberExpr>(bare) ? dyn_cast_or_null<ValueDecl>(bare->getReferencedDeclOfCallee()) : nullptr;
}

std::vector<CallSite> settersOf(const HostView &view, const CallSite &use, const ValueDecl *object, StringRef function,
                                llvm::function_ref<bool(const CallExpr &)> accepts) {
  std::vector<CallSite> own, others;
  bool isPast = false;
  for (const CallSite &site : view.index.hostCalls()) {
    isPast |= site.call == use.call;
    if (!object || calleeName(*site.call) != function || site.call->getNumArgs() == 0 ||
        objectOf(*site.call->getArg(0)) != object || !accepts(*site.call))
      continue;
    if (site.caller != use.caller)
      others.push_back(site);
    else if (!isPast)
      own = {site};
  }
  return own.empty() ? others : own;
}

Arguments commonArguments(const HostView &view, llvm::ArrayRef<CallSite> setters) {
  Arguments common;
  for (const CallSite &setter : setters)
    for (const Arguments &way : readArguments(view, setter)) {
      common = common.empty() ? way : common;
      keepCommon(common, way);
    }
  return common;
}

bool isPrivate(const HostView &view, const CallSite &use, const ValueDecl *object, StringRef creator) {
  const auto *variable = dyn_cast_or_null<VarDecl>(object);
  const auto takesItAway = [&](const CallSite &site) {
    const FunctionDecl *callee = site.call->getDirectCallee();
    return site.caller == use.caller && (!callee || isUserCode(callee->getLocation(), view.ast)) &&
           llvm::any_of(site.call->arguments(), [&](const Expr *argument) { return objectOf(*argument) == object; });
  };
  return variable && variable->isLocalVarDecl() && !settersOf(view, use, object, creator).empty() &&
         llvm::none_of(view.index.hostCalls(), takesItAway);
}

std::string describeCall(StringRef kind, const std::map<std::string, int64_t> &numbers) {
  std::string text = kind.str() + " call\n";
  for (const auto &[name, number] : numbers)
    text += llvm::formatv("{0} {1}\n", name, number);
  return text;
}

} // namespace warplint
