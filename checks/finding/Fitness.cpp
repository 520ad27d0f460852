#include "checks/finding/Fitness.h"

#include "checks/finding/FindingJson.h"

namespace warplint {
namespace json = llvm::json;

json::Value toJSON(const LineShare &line) {
  return json::Object{{"file", jsonText(line.place.file)}, {"line", line.place.line}, {"share", rounded(line.share)}};
}

bool fromJSON(const json::Value &json, LineShare &line, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("file", line.place.file) && fields.map("line", line.place.line) &&
         fields.map("share", line.share);
}

json::Value toJSON(const Fitness &row) {
  const auto figure = [](std::optional<double> number) { return number ? json::Value(rounded(*number)) : nullptr; };
  json::Object units;
  for (const auto &[unit, microseconds] : row.units)
    units[unit] = rounded(microseconds);
  json::Value value = toJSON(row.place);
  for (auto &[key, field] :
       json::Object{{"name", jsonText(row.name)},
                    {"target", row.target},
                    {"bucket", row.bucket},
                    {"libraryCall", row.isLibraryCall},
                    {"counted", json::Object{{"laneUse", figure(row.laneUse)},
                                             {"sectorEfficiency", figure(row.sectorEfficiency)}}},
                    {"estimated", json::Object{{"intensity", figure(row.intensity)},
                                               {"roof", row.roof},
                                               {"occupancy", figure(row.occupancy)},
                                               {"limiter", row.limiter},
                                               {"microseconds", figure(row.microseconds)},
                                               {"leastMicroseconds", figure(row.leastMicroseconds)},
                                               {"mostMicroseconds", figure(row.mostMicroseconds)},
                                               {"units", std::move(units)},
                                               {"instructions", figure(row.instructions)},
                                               {"wavefronts", figure(row.wavefronts)},
                                               {"l2Sectors", figure(row.l2Sectors)},
                                               {"dramBytes", figure(row.dramBytes)},
                                               {"registers", row.registers},
                                               {"lines", row.lines}}}})
    (*value.getAsObject())[key] = std::move(field);
  if (!row.symbol.empty()) {
    (*value.getAsObject())["symbol"] = jsonText(row.symbol);
    (*value.getAsObject())["recorded"] = json::Object{
        {"launches", row.launches}, {"localBytes", row.localBytes}, {"microseconds", figure(row.recordedMicroseconds)}};
  }
  return value;
}

bool fromJSON(const json::Value &json, Fitness &row, json::Path path) {
  if (!fromJSON(json, row.place, path))
    return false;
  json::Object object = *json.getAsObject();
  object.try_emplace("recorded", json::Object());
  json::ObjectMapper fields(json, path), counted(object["counted"], path), estimated(object["estimated"], path);
  if (json::ObjectMapper recorded(object["recorded"], path);
      !recorded || !recorded.mapOptional("launches", row.launches) ||
      !recorded.mapOptional("localBytes", row.localBytes) || !recorded.map("microseconds", row.recordedMicroseconds))
    return false;
  return counted && estimated && fields.mapOptional("symbol", row.symbol) &&
         estimated.map("microseconds", row.microseconds) && estimated.map("registers", row.registers) &&
         estimated.map("leastMicroseconds", row.leastMicroseconds) &&
         estimated.map("mostMicroseconds", row.mostMicroseconds) && estimated.mapOptional("units", row.units) &&
         estimated.map("instructions", row.instructions) && estimated.map("wavefronts", row.wavefronts) &&
         estimated.map("l2Sectors", row.l2Sectors) && estimated.map("dramBytes", row.dramBytes) &&
         estimated.mapOptional("lines", row.lines) && fields.map("name", row.name) &&
         fields.map("target", row.target) && fields.map("bucket", row.bucket) &&
         fields.map("libraryCall", row.isLibraryCall) && counted.map("laneUse", row.laneUse) &&
         counted.map("sectorEfficiency", row.sectorEfficiency) && estimated.map("intensity", row.intensity) &&
         estimated.map("roof", row.roof) && estimated.map("occupancy", row.occupancy) &&
         estimated.map("limiter", row.limiter);
}

} // namespace warplint
