#include "checks/finding/FindingJson.h"

#include <cmath>

namespace warplint {
namespace json = llvm::json;
namespace {

/// Extends a place's fields, so that `file` and `line` stand at the top level.
json::Object at(const Place &place, std::initializer_list<json::Object::KV> extra) {
  json::Object fields(extra);
  fields["file"] = jsonText(place.file);
  fields["line"] = place.line;
  fields["column"] = place.column;
  fields["endColumn"] = place.endColumn;
  return fields;
}

/// An entry of `also`.
struct OtherPlace {
  Place place;
  std::optional<std::string> kernel;
};

bool fromJSON(const json::Value &json, OtherPlace &other, json::Path path) {
  return warplint::fromJSON(json, other.place, path) && json::ObjectMapper(json, path).map("kernel", other.kernel);
}

bool readDimensions(json::ObjectMapper &fields, llvm::StringLiteral key, Dim3 &dimensions) {
  std::vector<int64_t> numbers;
  if (!fields.map(key, numbers) || numbers.size() != dimensions.size())
    return false;
  llvm::copy(numbers, dimensions.begin());
  return true;
}

} // namespace

double rounded(double number) { return std::round(number * 100) / 100; }

llvm::StringRef nameOf(Severity severity) { return severity == Severity::Warning ? "warning" : "note"; }

llvm::StringRef nameOf(Verdict verdict) {
  return std::array{"confirmed", "harmless", "refuted", "inconclusive", "not-run"}[static_cast<size_t>(verdict)];
}

json::Array jsonTexts(llvm::ArrayRef<std::string> texts) { return json::Array(llvm::map_range(texts, jsonText)); }

json::Value jsonText(llvm::StringRef text) { return json::isUTF8(text) ? text.str() : json::fixUTF8(text); }

json::Value toJSON(const Place &place) { return at(place, {}); }

json::Value toJSON(const Remark &remark) { return at(remark.place, {{"message", jsonText(remark.message)}}); }

json::Value toJSON(const WitnessArgument &argument) {
  // JSON has no infinity.
  const std::optional<double> value = std::isfinite(argument.value) ? std::optional(argument.value) : std::nullopt;
  return json::Object{{"name", jsonText(argument.name)}, {"value", value}, {"assumed", argument.assumed}};
}

json::Value toJSON(const Witness &witness) {
  return json::Object{{"grid", json::Array(witness.grid)},
                      {"block", json::Array(witness.block)},
                      {"blockAssumed", witness.blockAssumed},
                      {"arguments", witness.arguments}};
}

json::Value toJSON(const Prediction &prediction) {
  return json::Object{{"actual", rounded(prediction.actual)},
                      {"ideal", rounded(prediction.ideal)},
                      {"ratio", rounded(prediction.actual / prediction.ideal)}};
}

json::Value toJSON(const Picture &picture) { return json::Object{{"unit", picture.unit}, {"lanes", picture.lanes}}; }

json::Value toJSON(const Edit &edit) {
  return at(edit.place, {{"endLine", edit.endLine},
                         {"offset", edit.offset},
                         {"original", jsonText(edit.original)},
                         {"replacement", jsonText(edit.replacement)}});
}

json::Value toJSON(const Fix &fix) {
  json::Object fields{{"description", jsonText(fix.description)},
                      {"safe", fix.isSafe},
                      {"edits", fix.edits},
                      {"kernels", jsonTexts(fix.kernels)}};
  if (!fix.helpers.empty())
    fields["helpers"] = fix.helpers;
  return json::Value(std::move(fields));
}

json::Value toJSON(const Blank &blank) {
  return json::Object{
      {"file", jsonText(blank.file)}, {"begin", blank.begin}, {"end", blank.end}, {"directive", blank.isDirective}};
}

json::Value toJSON(const Experiment &experiment) {
  return json::Object{{"obstacle", jsonText(experiment.obstacle)},
                      {"original", experiment.original},
                      {"twin", experiment.twin},
                      {"change", jsonText(experiment.change)},
                      {"edits", experiment.edits},
                      {"prelude", experiment.prelude},
                      {"capture", jsonText(experiment.capture)},
                      {"realFix", experiment.isRealFix},
                      {"upperBound", experiment.isUpperBound},
                      {"silenced", experiment.isSilenced},
                      {"blanks", experiment.blanks},
                      {"standIns", experiment.standIns},
                      {"recordedTimes", experiment.recordedTimes},
                      {"reference", jsonText(experiment.reference)},
                      {"files", jsonTexts(experiment.files)},
                      {"flags", jsonTexts(experiment.flags)}};
}

json::Value toJSON(const Timing &timing) {
  return json::Object{{"microseconds", rounded(timing.median)}, {"spread", rounded(timing.spread)}};
}

json::Value toJSON(const Validation &validation) {
  json::Object fields{{"verdict", nameOf(validation.verdict)}, {"reason", jsonText(validation.reason)}};
  if (validation.speedup)
    fields["speedup"] = rounded(*validation.speedup);
  if (validation.isCaptured)
    fields["captured"] = true;
  if (validation.isUpperBound)
    fields["upperBound"] = true;
  if (validation.original)
    fields["original"] = *validation.original;
  if (validation.control)
    fields["control"] = *validation.control;
  if (validation.twin) {
    json::Value &twin = fields["twin"] = *validation.twin;
    (*twin.getAsObject())["kind"] = validation.isRealFix ? "fix" : "what-if";
    (*twin.getAsObject())["change"] = jsonText(validation.change);
  }
  if (validation.counter)
    fields["counter"] = json::Object{{"value", rounded(*validation.counter)},
                                     {"unit", validation.counterUnit},
                                     {"realData", validation.isOnRealData}};
  return json::Value(std::move(fields));
}

json::Value toJSON(const Finding &finding) {
  json::Object fields = at(finding.place, {{"check", nameOf(finding.check)},
                                           {"severity", nameOf(finding.severity)},
                                           {"source", jsonText(finding.sourceLine)},
                                           {"kernel", jsonText(finding.kernel)},
                                           {"cause", nameOf(finding.cause)},
                                           {"targets", finding.targets},
                                           {"subject", jsonText(finding.subject)},
                                           {"fingerprint", finding.fingerprint},
                                           {"message", jsonText(finding.message)},
                                           {"help", jsonText(finding.help)},
                                           {"notes", finding.notes},
                                           {"also", finding.also}});
  if (finding.speedup)
    fields["estimatedSpeedup"] = rounded(*finding.speedup);
  if (finding.mostSpeedup)
    fields["estimatedSpeedupAtMost"] = rounded(*finding.mostSpeedup);
  if (finding.savedMicroseconds)
    fields["savedMicroseconds"] = rounded(*finding.savedMicroseconds);
  if (finding.estimatedSaving)
    fields["estimatedSavedMicroseconds"] = rounded(*finding.estimatedSaving);
  for (const Remark &other : finding.otherKernels)
    fields.getArray("also")->push_back(at(other.place, {{"kernel", jsonText(other.message)}}));
  if (finding.predicted)
    fields["predicted"] = *finding.predicted;
  if (finding.witness)
    fields["witness"] = *finding.witness;
  if (!finding.picture.unit.empty())
    fields["picture"] = finding.picture;
  if (!finding.waivers.empty())
    fields["waivers"] = finding.waivers;
  if (finding.fix)
    fields["fix"] = *finding.fix;
  if (!finding.fix && finding.isFixUntried)
    fields["fixUntried"] = true;
  if (!finding.fix && !finding.refusedFix.empty())
    fields["refusedFix"] = jsonText(finding.refusedFix);
  if (finding.experiment)
    fields["experiment"] = *finding.experiment;
  if (finding.validation)
    fields["validation"] = *finding.validation;
  return json::Value(std::move(fields));
}

json::Value toJSON(const Candidate::Case &own) {
  return json::Object{{"microseconds", own.microseconds}, {"experiment", own.experiment}};
}

json::Value toJSON(const Candidate &candidate) {
  return json::Object{{"action", jsonText(candidate.action)},
                      {"fix", candidate.fix},
                      {"lowersPrecision", candidate.lowersPrecision},
                      {"isProved", candidate.isProved},
                      {"cases", candidate.cases}};
}

json::Value toJSON(const KernelResult &kernel) {
  return at(kernel.place, {{"kernel", jsonText(kernel.name)},
                           {"coverage", static_cast<int>(kernel.coverage)},
                           {"reason", jsonText(kernel.gap.message)},
                           {"reasonKind", static_cast<int>(kernel.gap.kind)},
                           {"missingHeader", jsonText(kernel.gap.missingHeader)},
                           {"basis", static_cast<int>(kernel.basis)},
                           {"exported", kernel.isExported},
                           {"instancesLeft", kernel.instancesLeft},
                           {"findings", kernel.findings},
                           {"fitness", kernel.fitness},
                           {"instances", kernel.instances},
                           {"traces", jsonText(kernel.traces)},
                           {"hovers", kernel.hovers},
                           {"candidates", kernel.candidates},
                           {"whyNoCandidate", jsonText(kernel.whyNoCandidate)}});
}

json::Value toJSON(const MatchedLine &match) {
  return json::Object{{"line", match.line},
                      {"kernelHash", match.kernelHash},
                      {"launchHashes", match.launchHashes},
                      {"counts", match.counts}};
}

bool fromJSON(const json::Value &json, MatchedLine &match, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("line", match.line) && fields.map("kernelHash", match.kernelHash) &&
         fields.map("launchHashes", match.launchHashes) && fields.map("counts", match.counts);
}

json::Value toJSON(const UnitResult &unit) {
  return json::Object{{"kernels", unit.kernels},
                      {"hostFindings", unit.hostFindings},
                      {"libraryCalls", unit.libraryCalls},
                      {"matchedLines", unit.matchedLines},
                      {"staleLaunches", unit.staleLaunches},
                      {"missingFunctions", unit.missingFunctions}};
}

bool fromJSON(const json::Value &json, Place &place, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("file", place.file) && fields.map("line", place.line) &&
         fields.map("column", place.column) && fields.map("endColumn", place.endColumn);
}

bool fromJSON(const json::Value &json, Remark &remark, json::Path path) {
  return fromJSON(json, remark.place, path) && json::ObjectMapper(json, path).map("message", remark.message);
}

bool fromJSON(const json::Value &json, WitnessArgument &argument, json::Path path) {
  json::ObjectMapper fields(json, path);
  std::optional<double> value;
  if (!fields || !fields.map("value", value))
    return false;
  argument.value = value.value_or(NAN);
  return fields.map("name", argument.name) && fields.map("assumed", argument.assumed);
}

bool fromJSON(const json::Value &json, Witness &witness, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && readDimensions(fields, "grid", witness.grid) && readDimensions(fields, "block", witness.block) &&
         fields.map("blockAssumed", witness.blockAssumed) && fields.map("arguments", witness.arguments);
}

bool fromJSON(const json::Value &json, Prediction &prediction, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("actual", prediction.actual) && fields.map("ideal", prediction.ideal);
}

bool fromJSON(const json::Value &json, Picture &picture, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("unit", picture.unit) && fields.map("lanes", picture.lanes);
}

bool fromJSON(const json::Value &json, Edit &edit, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fromJSON(json, edit.place, path) && fields.map("endLine", edit.endLine) && fields.map("offset", edit.offset) &&
         fields.map("original", edit.original) && fields.map("replacement", edit.replacement);
}

bool fromJSON(const json::Value &json, Fix &fix, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("description", fix.description) && fields.map("safe", fix.isSafe) &&
         fields.map("edits", fix.edits) && fields.mapOptional("kernels", fix.kernels) &&
         fields.mapOptional("helpers", fix.helpers);
}

bool fromJSON(const json::Value &json, Blank &blank, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("file", blank.file) && fields.map("begin", blank.begin) && fields.map("end", blank.end) &&
         fields.map("directive", blank.isDirective);
}

bool fromJSON(const json::Value &json, Experiment &experiment, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("obstacle", experiment.obstacle) && fields.map("original", experiment.original) &&
         fields.map("twin", experiment.twin) && fields.map("change", experiment.change) &&
         fields.map("edits", experiment.edits) && fields.map("prelude", experiment.prelude) &&
         fields.map("realFix", experiment.isRealFix) && fields.mapOptional("upperBound", experiment.isUpperBound) &&
         fields.mapOptional("silenced", experiment.isSilenced) && fields.mapOptional("blanks", experiment.blanks) &&
         fields.mapOptional("capture", experiment.capture) && fields.mapOptional("standIns", experiment.standIns) &&
         fields.mapOptional("recordedTimes", experiment.recordedTimes) &&
         fields.map("reference", experiment.reference) && fields.map("files", experiment.files) &&
         fields.map("flags", experiment.flags);
}

bool fromJSON(const json::Value &json, Finding &finding, json::Path path) {
  json::ObjectMapper fields(json, path);
  std::string severity;
  if (!fromJSON(json, finding.place, path) || !fields.map("severity", severity))
    return false;
  finding.severity = severity == nameOf(Severity::Warning) ? Severity::Warning : Severity::Note;
  std::string check, cause;
  if (!fields.map("check", check) || !fields.map("cause", cause))
    return false;
  if (!checkNamed(check) || !causeNamed(cause)) {
    path.field(checkNamed(check) ? "cause" : "check").report("a newer warplint wrote this");
    return false;
  }
  std::vector<OtherPlace> others;
  if (!fields.map("also", others))
    return false;
  for (const auto &[place, kernel] : others)
    if (kernel)
      finding.otherKernels.push_back({place, *kernel});
    else
      finding.also.push_back(place);
  finding.check = *checkNamed(check);
  finding.cause = *causeNamed(cause);
  return fields.map("source", finding.sourceLine) && fields.map("kernel", finding.kernel) &&
         fields.map("targets", finding.targets) && fields.map("subject", finding.subject) &&
         fields.map("fingerprint", finding.fingerprint) && fields.map("message", finding.message) &&
         fields.map("help", finding.help) && fields.map("notes", finding.notes) &&
         fields.map("estimatedSpeedupAtMost", finding.mostSpeedup) &&
         fields.map("savedMicroseconds", finding.savedMicroseconds) &&
         fields.map("estimatedSavedMicroseconds", finding.estimatedSaving) &&
         fields.map("estimatedSpeedup", finding.speedup) && fields.map("predicted", finding.predicted) &&
         fields.map("witness", finding.witness) && fields.map("fix", finding.fix) &&
         fields.mapOptional("refusedFix", finding.refusedFix) &&
         fields.mapOptional("fixUntried", finding.isFixUntried) && fields.mapOptional("picture", finding.picture) &&
         fields.mapOptional("waivers", finding.waivers) && fields.map("experiment", finding.experiment);
}

bool fromJSON(const json::Value &json, Candidate::Case &own, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("microseconds", own.microseconds) && fields.map("experiment", own.experiment);
}

bool fromJSON(const json::Value &json, Candidate &candidate, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("action", candidate.action) && fields.map("fix", candidate.fix) &&
         fields.map("lowersPrecision", candidate.lowersPrecision) && fields.map("isProved", candidate.isProved) &&
         fields.map("cases", candidate.cases);
}

bool fromJSON(const json::Value &json, KernelResult &kernel, json::Path path) {
  json::ObjectMapper fields(json, path);
  int coverage = 0, basis = 0, kind = 0;
  if (!fromJSON(json, kernel.place, path) || !fields.map("coverage", coverage) || !fields.map("basis", basis) ||
      !fields.mapOptional("reasonKind", kind))
    return false;
  kernel.coverage = static_cast<KernelResult::Coverage>(coverage);
  kernel.basis = static_cast<KernelResult::Basis>(basis);
  kernel.gap.kind = static_cast<Gap::Kind>(kind);
  return fields.map("kernel", kernel.name) && fields.map("reason", kernel.gap.message) &&
         fields.mapOptional("missingHeader", kernel.gap.missingHeader) && fields.map("exported", kernel.isExported) &&
         fields.map("instancesLeft", kernel.instancesLeft) && fields.map("findings", kernel.findings) &&
         fields.map("fitness", kernel.fitness) && fields.mapOptional("instances", kernel.instances) &&
         fields.mapOptional("traces", kernel.traces) && fields.mapOptional("hovers", kernel.hovers) &&
         fields.mapOptional("candidates", kernel.candidates) &&
         fields.mapOptional("whyNoCandidate", kernel.whyNoCandidate);
}

bool fromJSON(const json::Value &json, UnitResult &unit, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("kernels", unit.kernels) && fields.map("hostFindings", unit.hostFindings) &&
         fields.map("libraryCalls", unit.libraryCalls) && fields.map("matchedLines", unit.matchedLines) &&
         fields.map("staleLaunches", unit.staleLaunches) && fields.map("missingFunctions", unit.missingFunctions);
}

} // namespace warplint
