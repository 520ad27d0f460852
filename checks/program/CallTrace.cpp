#include "checks/program/CallTrace.h"

#include <clang/AST/ASTLambda.h>

namespace warplint {
using namespace clang;
namespace {

constexpr size_t kMaxWrappers = 3;
constexpr size_t kMaxCallers = 64;
constexpr size_t kMaxTraces = 8;
constexpr size_t kMaxArrivals = 32;

/// Keeps only the terms that `values` need, with those that a condition pins replaced by their value.
CallTrace extract(const HostEvaluator &host, std::vector<HostValue> values, const llvm::SmallBitVector &needed) {
  const Terms &terms = host.terms;
  CallTrace trace{.values = std::move(values)};
  llvm::DenseMap<TermId, TermId> copies, pinned;
  for (const TermId condition : host.conditions)
    if (const Term &term = terms[condition]; term.kind == Term::Kind::Binary && term.op == Op::Eq && !term.type.isFloat)
      for (const unsigned side : {0, 1}) {
        TermId subject = term.operands[side];
        while (terms[subject].kind == Term::Kind::Convert)
          subject = terms[subject].operands[0];
        const std::optional<int64_t> number = terms.constantValue(term.operands[1 - side]);
        if (number && needed.test(subject) && terms[subject].kind != Term::Kind::Pointer &&
            !terms[subject].resultType().isFloat)
          pinned[subject] = trace.terms.constant(*number, terms[subject].resultType());
      }
  for (const HostValue &value : trace.values)
    trace.isPinned.push_back(llvm::any_of(llvm::make_second_range(value.scalars), [&](TermId term) {
      return pinned.contains(terms.bareUnknown(term).value_or(term));
    }));
  copies = pinned;
  for (HostValue &value : trace.values)
    for (TermId &term : llvm::make_second_range(value.scalars))
      term = trace.terms.import(terms, term, copies);
  // A formula that is pinned still says what its unknowns may be, so the conditions have it whole.
  if (llvm::any_of(llvm::make_first_range(pinned), [&](TermId id) { return !terms[id].isOpen(); }))
    for (const TermId id : llvm::to_vector(llvm::make_first_range(copies)))
      if (!terms[id].isOpen())
        copies.erase(id);
  for (const TermId condition : host.conditions)
    if (const llvm::SmallBitVector parts = terms.partsOf(condition);
        terms.constantValue(condition) == 0 ||
        llvm::any_of(parts.set_bits(), [&](TermId id) { return needed[id] && terms[id].isOpen(); }))
      trace.conditions.push_back(trace.terms.import(terms, condition, copies));
  return trace;
}

/// Two sizes that a condition requires to be equal are one size.
void identifyEquals(HostEvaluator &host) {
  Terms &terms = host.terms;
  for (const TermId condition : host.conditions)
    if (const Term test = terms[condition]; test.kind == Term::Kind::Binary && test.op == Op::Eq && !test.type.isFloat)
      if (const std::optional<TermId> a = terms.bareUnknown(test.operands[0]), b = terms.bareUnknown(test.operands[1]);
          a && b && !terms[*a].type.isFloat && !terms[*b].type.isFloat &&
          std::min(terms[*a].type.bits, terms[*b].type.bits) >= 32)
        terms.identify(*a, *b);
}

bool sameValues(const CallTrace &a, const CallTrace &b) {
  return a.terms == b.terms && llvm::equal(a.values, b.values, [](const HostValue &x, const HostValue &y) {
           return x.scalars == y.scalars && x.functions == y.functions;
         });
}

} // namespace

HostEvaluator CallTracer::arriveBy(llvm::ArrayRef<CallSite> chain) {
  const CallSite &outermost = chain.back();
  const auto kept = arrivals.find(outermost.call);
  HostEvaluator host = kept != arrivals.end() ? kept->second : HostEvaluator(facts, index);
  if (kept == arrivals.end()) {
    host.advanceTo(*outermost.caller, *outermost.call);
    if (chain.size() > 1)
      arrivals.emplace(outermost.call, host);
  }
  for (size_t at = chain.size() - 1; at-- > 0;) {
    host.enter(*chain[at + 1].call, *chain[at].caller);
    host.advanceTo(*chain[at].caller, *chain[at].call);
  }
  return host;
}

bool CallTracer::follow(std::vector<CallSite> chain, TraceReader read, std::vector<CallTrace> &traces) {
  HostEvaluator host = arriveBy(chain);
  if (chain.size() > givenCalls &&
      llvm::any_of(host.conditions, [&](TermId condition) { return host.terms.constantValue(condition) == 0; }))
    return false;

  std::vector<HostValue> values = read(host);
  identifyEquals(host);
  std::vector<TermId> roots;
  for (const HostValue &value : values)
    llvm::append_range(roots, llvm::make_second_range(value.scalars));
  const llvm::SmallBitVector needed = host.terms.partsOf(roots);

  const FunctionDecl &outermost = *chain.back().caller;
  bool traced = false, isCalled = false;
  const size_t wrappers =
      llvm::count_if(chain, [](const CallSite &site) { return !isLambdaCallOperator(site.caller); });
  if (wrappers <= kMaxWrappers && chain.size() <= 2 * kMaxWrappers &&
      llvm::any_of(host.parameters, [&](TermId id) { return needed.test(id); }))
    for (const CallSite &caller : index.callersOf(outermost)) {
      isCalled = true;
      if (!isThorough && (traces.size() >= kMaxTraces || callersLeft == 0)) {
        hasUnreadWays = true;
        if (traced || !traces.empty())
          return true;
        break;
      }
      --callersLeft;
      chain.push_back(caller);
      traced |= caller.caller != chain[chain.size() - 2].caller && follow(chain, read, traces);
      chain.pop_back();
    }
  const bool isCalledIndirectly = index.hasIndirectCallers(outermost);
  // Every call of it is behind a condition that is false.
  if (isCalled && !traced && !hasUnreadWays && !isCalledIndirectly && !outermost.isExternallyVisible() &&
      llvm::none_of(index.callersOf(outermost), [&](const CallSite &site) { return site.caller == &outermost; })) {
    if (chain.size() > givenCalls)
      return false;
    host.conditions.push_back(host.terms.constant(0, kBool));
  }
  if (!traced || isCalledIndirectly) {
    CallTrace found = extract(host, std::move(values), needed);
    if (llvm::none_of(traces, [&](const CallTrace &known) { return sameValues(known, found); }))
      traces.push_back(std::move(found));
  }
  return true;
}

std::vector<CallTrace> CallTracer::trace(llvm::ArrayRef<CallSite> chain, TraceReader read) {
  if (arrivals.size() > kMaxArrivals)
    arrivals.clear();
  std::vector<CallTrace> traces;
  hasUnreadWays = false;
  callersLeft = kMaxCallers;
  givenCalls = chain.size();
  follow(chain, read, traces);
  for (CallTrace &trace : traces)
    trace.hasUnreadWays = hasUnreadWays;
  return traces;
}

} // namespace warplint
