#include "validation/Results.h"

namespace warplint {
namespace json = llvm::json;

bool hasKnownVersion(json::ObjectMapper &fields, json::Path path) {
  int64_t version = 0;
  if (fields && fields.map("version", version) && version != 1)
    path.field("version").report("a newer warplint wrote this");
  return version == 1;
}

bool fromJSON(const json::Value &json, Resources &resources, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("stack", resources.stack) && fields.map("registers", resources.registers);
}

bool fromJSON(const json::Value &json, Measured &measured, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.mapOptional("failure", measured.failure) && fields.mapOptional("refusal", measured.refusal) &&
         fields.mapOptional("sanitizer", measured.sanitizer) && fields.mapOptional("original", measured.original) &&
         fields.mapOptional("twin", measured.twin) && fields.mapOptional("control", measured.control) &&
         fields.mapOptional("outputs", measured.outputs) &&
         fields.map("originalResources", measured.originalResources) &&
         fields.map("twinResources", measured.twinResources) && fields.mapOptional("lines", measured.lines) &&
         fields.mapOptional("kernels", measured.kernels) && fields.mapOptional("launches", measured.launches) &&
         fields.mapOptional("microseconds", measured.microseconds);
}

bool fromJSON(const json::Value &json, Results &results, json::Path path) {
  json::ObjectMapper fields(json, path);
  return hasKnownVersion(fields, path) && fields.map("bundle", results.bundle) && fields.map("gpu", results.gpu) &&
         fields.map("compiler", results.compiler) && fields.map("profilerObstacle", results.profilerObstacle) &&
         fields.map("cases", results.cases) && fields.map("program", results.program);
}

} // namespace warplint
