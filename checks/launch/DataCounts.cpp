#include "checks/launch/DataCounts.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

namespace warplint {
namespace json = llvm::json;

std::string toText(const DataCounts &counts) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream);
  const auto number = [&](double value) {
    out.rawValue([&](llvm::raw_ostream &raw) { raw << llvm::format("%.4g", value); });
  };
  const auto sites = [&](llvm::StringRef name, const DataCounts::BySite &all) {
    out.attributeObject(name, [&] {
      for (const auto &[site, numbers] : all)
        out.attributeArray(site, [&] { llvm::for_each(numbers, number); });
    });
  };
  out.object([&] {
    out.attributeBegin("slowest");
    number(counts.slowest);
    out.attributeEnd();
    sites("statements", counts.statements);
    sites("branches", counts.branches);
    sites("accesses", counts.accesses);
  });
  return text;
}

bool fromJSON(const json::Value &json, DataCounts &counts, json::Path path) {
  const auto isCount = [](double number) { return number >= 0 && number < 1e15; };
  const auto areCounts = [&](const DataCounts::BySite &sites, size_t size) {
    return llvm::all_of(
        sites, [&](const auto &site) { return site.second.size() >= size && llvm::all_of(site.second, isCount); });
  };
  json::ObjectMapper fields(json, path);
  if (!fields || !fields.map("slowest", counts.slowest) || !fields.map("statements", counts.statements) ||
      !fields.map("branches", counts.branches) || !fields.map("accesses", counts.accesses))
    return false;
  const bool isSound = isCount(counts.slowest) && areCounts(counts.statements, DataCounts::kOfStatement) &&
                       areCounts(counts.branches, DataCounts::kOfBranch) &&
                       areCounts(counts.accesses, DataCounts::kOfAccess);
  if (!isSound)
    path.report("a count is missing or out of range");
  return isSound;
}

} // namespace warplint
