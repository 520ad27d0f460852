#include "driver/job/Job.h"

#include "checks/finding/FindingJson.h"

namespace warplint {
namespace json = llvm::json;

bool stillHold(llvm::ArrayRef<Lookup> lookups, const Repository &repository) {
  return llvm::all_of(lookups, [&](const Lookup &search) {
    return repository.findHeader(search.name, search.includer).value_or("") == search.found;
  });
}

json::Value toJSON(const Job &job) {
  json::Object overlays;
  for (const auto &[file, stored] : job.overlays)
    overlays[file] = stored;
  return json::Object{{"file", jsonText(job.file)},
                      {"repository", jsonText(job.repository)},
                      {"config", jsonText(job.config)},
                      {"target", job.target},
                      {"gpu", job.gpu},
                      {"toolkit", jsonText(job.toolkit)},
                      {"flags", jsonTexts(job.flags)},
                      {"flagsAreExact", job.flagsAreExact},
                      {"commandLine", jsonTexts(job.commandLine)},
                      {"block", job.block},
                      {"plansValidation", job.plansValidation},
                      {"owned", jsonTexts(job.owned)},
                      {"launches", job.launches},
                      {"overlays", std::move(overlays)},
                      {"isTargetAssumed", job.isTargetAssumed},
                      {"hasAmdTarget", job.hasAmdTarget},
                      {"olderStandard", job.olderStandard},
                      {"recording", jsonText(job.recording)},
                      {"onlyMatchesLaunches", job.onlyMatchesLaunches},
                      {"timesKernels", job.timesKernels},
                      {"wantsHovers", job.wantsHovers},
                      {"tracedKernels", jsonText(job.tracedKernels)},
                      {"tracesAllWarps", job.tracesAllWarps},
                      {"language", static_cast<int>(job.language)},
                      {"readsOpenMp", job.readsOpenMp},
                      {"shortcutsOff", job.shortcuts.off},
                      {"isThorough", job.isThorough},
                      {"editSearch", static_cast<int>(job.editSearch)},
                      {"allowsUnsafeEdits", job.allowsUnsafeEdits},
                      {"earlier", job.earlier},
                      {"wantsOnlyWitnesses", job.wantsOnlyWitnesses}};
}

json::Value toJSON(const Lookup &lookup) {
  return json::Object{
      {"name", jsonText(lookup.name)}, {"includer", jsonText(lookup.includer)}, {"found", jsonText(lookup.found)}};
}

bool fromJSON(const json::Value &json, Lookup &lookup, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("name", lookup.name) && fields.map("includer", lookup.includer) &&
         fields.map("found", lookup.found);
}

json::Value toJSON(const JobResult &result) {
  return json::Object{{"failure", jsonText(result.failure)},
                      {"unit", result.unit},
                      {"unread", result.unread},
                      {"missingLibraries", result.missingLibraries},
                      {"functorsRun", result.functorsRun},
                      {"otherFunctors", result.otherFunctors},
                      {"launches", result.launches},
                      {"files", jsonTexts(result.files)},
                      {"problems", jsonTexts(result.problems)},
                      {"lookups", result.lookups},
                      {"comparisons", result.comparisons},
                      {"modelSeconds", result.modelSeconds}};
}

bool fromJSON(const json::Value &json, Job &job, json::Path path) {
  json::ObjectMapper fields(json, path);
  int language = 0;
  if (!fields || !fields.map("language", language))
    return false;
  job.language = static_cast<Dialect>(language);
  int editSearch = 0;
  if (!fields.map("editSearch", editSearch))
    return false;
  job.editSearch = static_cast<EditSearch>(editSearch);
  return fields.map("file", job.file) && fields.map("repository", job.repository) && fields.map("config", job.config) &&
         fields.map("target", job.target) && fields.map("gpu", job.gpu) && fields.map("toolkit", job.toolkit) &&
         fields.map("flags", job.flags) && fields.map("flagsAreExact", job.flagsAreExact) &&
         fields.map("commandLine", job.commandLine) && fields.map("block", job.block) &&
         fields.map("plansValidation", job.plansValidation) && fields.map("owned", job.owned) &&
         fields.map("launches", job.launches) && fields.map("overlays", job.overlays) &&
         fields.map("isTargetAssumed", job.isTargetAssumed) && fields.map("hasAmdTarget", job.hasAmdTarget) &&
         fields.map("olderStandard", job.olderStandard) && fields.map("recording", job.recording) &&
         fields.map("onlyMatchesLaunches", job.onlyMatchesLaunches) && fields.map("timesKernels", job.timesKernels) &&
         fields.map("wantsHovers", job.wantsHovers) && fields.map("tracedKernels", job.tracedKernels) &&
         fields.map("tracesAllWarps", job.tracesAllWarps) && fields.map("readsOpenMp", job.readsOpenMp) &&
         fields.map("shortcutsOff", job.shortcuts.off) && fields.map("isThorough", job.isThorough) &&
         fields.map("allowsUnsafeEdits", job.allowsUnsafeEdits) && fields.map("earlier", job.earlier) &&
         fields.map("wantsOnlyWitnesses", job.wantsOnlyWitnesses);
}

bool fromJSON(const json::Value &json, JobResult &result, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("failure", result.failure) && fields.map("unit", result.unit) &&
         fields.map("unread", result.unread) && fields.map("missingLibraries", result.missingLibraries) &&
         fields.map("functorsRun", result.functorsRun) && fields.map("otherFunctors", result.otherFunctors) &&
         fields.map("launches", result.launches) && fields.map("files", result.files) &&
         fields.map("problems", result.problems) && fields.map("lookups", result.lookups) &&
         fields.map("comparisons", result.comparisons) && fields.map("modelSeconds", result.modelSeconds);
}

} // namespace warplint
