#include "checks/finding/Comparison.h"

#include "checks/finding/FindingJson.h"

namespace warplint {
namespace json = llvm::json;
namespace {

constexpr std::array<llvm::StringLiteral, 4> kResults{"same", "reordered", "unknown", "different"};

json::Array listOf(llvm::ArrayRef<Comparison::Setting> settings) {
  json::Array list;
  for (const auto &[name, value] : settings)
    list.push_back(json::Object{{"name", jsonText(name)}, {"value", jsonText(value)}});
  return list;
}

std::string textAt(const json::Object &object, llvm::StringRef key) { return object.getString(key).value_or("").str(); }

std::vector<const json::Object *> objectsAt(const json::Object &object, llvm::StringRef key) {
  std::vector<const json::Object *> objects;
  if (const json::Array *list = object.getArray(key))
    for (const json::Value &each : *list)
      if (each.getAsObject())
        objects.push_back(each.getAsObject());
  return objects;
}

std::vector<Comparison::Setting> settingsAt(const json::Object &object, llvm::StringRef key) {
  std::vector<Comparison::Setting> settings;
  for (const json::Object *each : objectsAt(object, key))
    settings.emplace_back(textAt(*each, "name"), textAt(*each, "value"));
  return settings;
}

json::Object objectOf(const Comparison::Witness &witness) {
  json::Object object{{"arguments", listOf(witness.arguments)}, {"inputs", listOf(witness.inputs)}};
  for (const auto &[key, text] :
       {std::pair("element", witness.element), {"old", witness.before}, {"new", witness.after}})
    if (!text.empty())
      object[key] = jsonText(text);
  for (const auto &[key, place] :
       {std::pair("oldPlace", witness.oldPlace), {"newPlace", witness.newPlace}, {"otherPlace", witness.otherPlace}})
    if (place)
      object[key] = *place;
  return object;
}

} // namespace

llvm::StringRef nameOf(Comparison::Results results) { return kResults[static_cast<size_t>(results)]; }

json::Value toJSON(const Comparison &comparison) {
  json::Array kernels;
  for (const Comparison::KernelTimes &kernel : comparison.kernels)
    kernels.push_back(json::Object{{"name", jsonText(kernel.name)},
                                   {"oldMicroseconds", rounded(kernel.before)},
                                   {"newMicroseconds", rounded(kernel.after)}});
  json::Object object{{"entry", jsonText(comparison.entry)},
                      {"place", comparison.place},
                      {"results", nameOf(comparison.results)},
                      {"reason", jsonText(comparison.reason)},
                      {"witness", comparison.witness ? objectOf(*comparison.witness) : json::Object()},
                      {"unchanged", comparison.isUnchanged},
                      {"speedup", comparison.speedup},
                      {"timedAt", listOf(comparison.timedAt)},
                      {"kernels", std::move(kernels)}};
  if (comparison.cause)
    object["cause"] = *comparison.cause;
  return object;
}

bool fromJSON(const json::Value &json, Comparison &comparison, json::Path path) {
  json::ObjectMapper fields(json, path);
  std::string results;
  if (!fields || !fields.map("entry", comparison.entry) || !fields.map("place", comparison.place) ||
      !fields.map("results", results) || !fields.map("reason", comparison.reason) ||
      !fields.map("cause", comparison.cause) || !fields.map("unchanged", comparison.isUnchanged) ||
      !fields.map("speedup", comparison.speedup) || !llvm::is_contained(kResults, results))
    return false;
  const json::Object &object = *json.getAsObject();
  comparison.results = static_cast<Comparison::Results>(llvm::find(kResults, results) - kResults.begin());
  comparison.timedAt = settingsAt(object, "timedAt");
  for (const json::Object *kernel : objectsAt(object, "kernels"))
    comparison.kernels.push_back({textAt(*kernel, "name"), kernel->getNumber("oldMicroseconds").value_or(0),
                                  kernel->getNumber("newMicroseconds").value_or(0)});
  const json::Object *given = object.getObject("witness");
  if (!given || given->empty())
    return true;
  Comparison::Witness &witness =
      comparison.witness.emplace(settingsAt(*given, "arguments"), settingsAt(*given, "inputs"),
                                 textAt(*given, "element"), textAt(*given, "old"), textAt(*given, "new"));
  json::ObjectMapper places(*object.get("witness"), path);
  return places.map("oldPlace", witness.oldPlace) && places.map("newPlace", witness.newPlace) &&
         places.map("otherPlace", witness.otherPlace);
}

} // namespace warplint
