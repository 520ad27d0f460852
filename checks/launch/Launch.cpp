#include "checks/launch/Launch.h"

#include "checks/finding/FindingJson.h"

namespace warplint {
namespace json = llvm::json;

json::Value toJSON(const Term &term) {
  return json::Object{{"kind", static_cast<int>(term.kind)},
                      {"op", static_cast<int>(term.op)},
                      {"bits", term.type.bits},
                      {"signed", term.type.isSigned},
                      {"float", term.type.isFloat},
                      {"number", term.number},
                      {"operands", json::Array(term.operands)},
                      {"default", term.hasDefault},
                      {"given", term.isGiven},
                      {"settled", term.isSettled}};
}

json::Value toJSON(const Launch &launch) {
  json::Array arguments;
  for (const auto &scalars : launch.arguments) {
    json::Array pairs;
    for (const auto [offset, term] : scalars)
      pairs.push_back(json::Array{offset, term});
    arguments.push_back(std::move(pairs));
  }
  return json::Object{{"kernel", jsonText(launch.kernel)},
                      {"place", launch.place},
                      {"source", jsonText(launch.sourceLine)},
                      {"terms", launch.terms.all().vec()},
                      {"grid", launch.grid},
                      {"block", launch.block},
                      {"sharedBytes", launch.sharedBytes},
                      {"arguments", std::move(arguments)},
                      {"conditions", launch.conditions},
                      {"blockDispatched", launch.isBlockDispatched},
                      {"caller", jsonText(launch.caller)},
                      {"textHash", launch.textHash},
                      {"unreadWays", launch.hasUnreadWays},
                      {"repeats", launch.repeats}};
}

bool fromJSON(const json::Value &json, Term &term, json::Path path) {
  json::ObjectMapper fields(json, path);
  unsigned kind = 0, op = 0, bits = 0;
  std::vector<TermId> operands;
  if (!fields || !fields.map("kind", kind) || !fields.map("op", op) || !fields.map("bits", bits) ||
      !fields.map("operands", operands))
    return false;
  llvm::append_range(term.operands, operands);
  term.kind = static_cast<Term::Kind>(kind);
  term.op = static_cast<Op>(op);
  term.type.bits = bits;
  return fields.map("signed", term.type.isSigned) && fields.map("float", term.type.isFloat) &&
         fields.map("number", term.number) && fields.map("default", term.hasDefault) &&
         fields.map("given", term.isGiven) && fields.mapOptional("settled", term.isSettled);
}

bool fromJSON(const json::Value &json, Launch &launch, json::Path path) {
  json::ObjectMapper fields(json, path);
  std::vector<Term> terms;
  std::vector<std::vector<std::vector<int64_t>>> arguments;
  if (!fields || !fields.map("terms", terms) || !fields.map("arguments", arguments))
    return false;
  for (Term &term : terms)
    launch.terms.add(std::move(term));
  for (const auto &pairs : arguments) {
    auto &scalars = launch.arguments.emplace_back();
    for (const auto &pair : pairs)
      scalars[pair.front()] = pair.back();
  }
  return fields.map("kernel", launch.kernel) && fields.map("place", launch.place) &&
         fields.map("source", launch.sourceLine) && fields.map("grid", launch.grid) &&
         fields.map("block", launch.block) && fields.map("sharedBytes", launch.sharedBytes) &&
         fields.map("conditions", launch.conditions) &&
         fields.mapOptional("blockDispatched", launch.isBlockDispatched) && fields.map("caller", launch.caller) &&
         fields.map("textHash", launch.textHash) && fields.map("unreadWays", launch.hasUnreadWays) &&
         fields.map("repeats", launch.repeats);
}

} // namespace warplint
