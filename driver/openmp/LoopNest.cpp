#include "driver/openmp/LoopNest.h"

using namespace clang;

namespace warplint {

std::optional<LoopNest::Loop> LoopNest::readHead(Tokens head) {
  const llvm::SmallVector<Tokens, 3> parts = splitOuter(head, tok::semi);
  if (parts.size() != 3)
    return std::nullopt;
  const Tokens init = parts[0], condition = parts[1], increment = parts[2];
  const size_t equal = findOuter(init, {tok::equal}),
               change = findOuter(increment, {tok::plusequal, tok::minusequal, tok::plus, tok::minus});
  const size_t test =
      findOuter(condition, {tok::less, tok::lessequal, tok::greater, tok::greaterequal, tok::exclaimequal});
  if (equal == 0 || equal == init.size() || test == condition.size() || increment.empty())
    return std::nullopt;
  const bool isMirrored = test != 1 || wordOf(condition.front()) != wordOf(init[equal - 1]);
  const Token &sign =
      increment[std::min({findOuter(increment, {tok::plusplus, tok::minusminus}), change, increment.size() - 1})];
  return Loop{.declarator = init.take_front(equal),
              .start = init.drop_front(equal + 1),
              .condition = condition,
              .bound = isMirrored ? condition.take_front(test) : condition.drop_front(test + 1),
              .step = increment.drop_front(std::min(change + 1, increment.size())),
              .isInclusive = condition[test].isOneOf(tok::lessequal, tok::greaterequal),
              .countsDown = sign.isOneOf(tok::minusminus, tok::minusequal, tok::minus)};
}

std::optional<LoopNest> LoopNest::read(Tokens statement, unsigned depth) {
  LoopNest nest;
  nest.rest = statement;
  while (nest.loops.size() < depth) {
    const Tokens lead = nest.rest.take_until([](const Token &token) { return token.is(tok::kw_for); });
    const Tokens head = nest.rest.drop_front(std::min(lead.size() + 1, nest.rest.size()));
    const size_t length = lengthOfGroup(head).value_or(0);
    std::optional<Loop> loop = length > 2 ? readHead(head.slice(1, length - 2)) : std::nullopt;
    if (!loop || llvm::any_of(lead, [](const Token &token) { return token.is(tok::annot_pragma_openmp); }))
      return std::nullopt;
    loop->lead = lead;
    loop->place = nest.rest[lead.size()].getLocation();
    nest.loops.push_back(*loop);
    nest.rest = head.drop_front(length);
  }
  return nest;
}

void LoopNest::writeTrips(TokenWriter &out, const Loop &loop) {
  out << "((long((" << (loop.countsDown ? loop.start : loop.bound) << ") - ("
      << (loop.countsDown ? loop.bound : loop.start) << (loop.isInclusive ? ")) + 1" : "))");
  if (!loop.step.empty())
    out << "+ (" << loop.step << ") - 1) / (" << loop.step;
  out << "))";
}

void LoopNest::writeTrips(TokenWriter &out) const {
  for (const Loop &loop : loops)
    writeTrips(&loop == loops.data() ? out : out << "*", loop);
}

void LoopNest::writeStep(TokenWriter &out, const Loop &loop) {
  out << (loop.countsDown ? "-" : "+");
  if (!loop.step.empty())
    out << "(" << loop.step << ") *";
}

void LoopNest::writeHeads(TokenWriter &out, const char *first, const char *stride) const {
  for (const Loop &loop : loops) {
    for (const Token &token : loop.lead)
      if (!token.isAnnotation())
        out << token;
    out.place = loop.place;
    const Token &counter = loop.declarator.back();
    if (loops.size() == 1) {
      writeStep(out << "for (" << loop.declarator << "= (" << loop.start << ")", loop);
      out << first << ";" << loop.condition << ";" << counter << (loop.countsDown ? "-=" : "+= 0");
      if (loop.countsDown)
        (loop.step.empty() ? out : out << "(" << loop.step << ") *") << stride << ")";
      else
        writeStep(out, loop), out << stride << ")";
      return;
    }
    // One counter runs over all the iterations, and each loop takes its digit of that.
    if (&loop == loops.data()) {
      writeTrips(out << "for (long __warplint_at =" << first << "; __warplint_at <");
      out << "; __warplint_at +=" << stride << ")";
    }
    writeStep(out << "if (" << loop.declarator << "= (" << loop.start << ")", loop);
    out << "(__warplint_at";
    for (const Loop &inner : llvm::ArrayRef(&loop + 1, loops.data() + loops.size()))
      writeTrips(out << "/", inner);
    if (&loop != loops.data())
      writeTrips(out << "%", loop);
    out << "); true)";
  }
}

} // namespace warplint
