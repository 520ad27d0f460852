#include "checks/finding/FindingJson.h"
#include "driver/summary/Summary.h"

namespace warplint {
namespace json = llvm::json;

json::Value toJSON(const Failure &failure) {
  return json::Object{{"file", jsonText(failure.file)}, {"reason", jsonText(failure.reason)}};
}

json::Value toJSON(const Summary &summary) {
  json::Object setting;
  for (const auto &[name, hash] : summary.setting)
    setting[name] = hash;
  json::Object gpus;
  for (const auto &[target, gpu] : summary.gpus)
    gpus[target] = gpu;
  return json::Object{{"findings", summary.findings},
                      {"gpus", std::move(gpus)},
                      {"unread", summary.unread},
                      {"recordedMicroseconds", summary.recordedMicroseconds},
                      {"setting", std::move(setting)},
                      {"hiddenNotes", summary.hiddenNotes},
                      {"incomplete", summary.incomplete},
                      {"failures", summary.failures},
                      {"advice", summary.advice},
                      {"files", jsonTexts(summary.files)},
                      {"analysed", summary.analysed},
                      {"skipped", summary.skipped},
                      {"warnings", summary.warnings},
                      {"notes", summary.notes},
                      {"rows", summary.rows},
                      {"known", summary.known},
                      {"instancesLeft", summary.instancesLeft},
                      {"shard", summary.shard},
                      {"shards", summary.shards}};
}

bool fromJSON(const json::Value &json, Failure &failure, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("file", failure.file) && fields.map("reason", failure.reason);
}

bool fromJSON(const json::Value &json, Summary &summary, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("findings", summary.findings) && fields.map("hiddenNotes", summary.hiddenNotes) &&
         fields.map("incomplete", summary.incomplete) && fields.map("failures", summary.failures) &&
         fields.map("advice", summary.advice) && fields.map("files", summary.files) &&
         fields.map("analysed", summary.analysed) && fields.map("skipped", summary.skipped) &&
         fields.map("warnings", summary.warnings) && fields.map("notes", summary.notes) &&
         fields.map("rows", summary.rows) && fields.map("known", summary.known) &&
         fields.map("instancesLeft", summary.instancesLeft) && fields.map("shard", summary.shard) &&
         fields.map("shards", summary.shards) && fields.mapOptional("unread", summary.unread) &&
         fields.mapOptional("recordedMicroseconds", summary.recordedMicroseconds) &&
         fields.mapOptional("gpus", summary.gpus) && fields.mapOptional("setting", summary.setting);
}

} // namespace warplint
