#include "driver/commands/Validate.h"

#include "checks/finding/FindingJson.h"
#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "validation/Bundle.h"
#include "validation/Judge.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace warplint {
namespace fs = llvm::sys::fs;
namespace json = llvm::json;
namespace {

/// `plan.json`.
struct Plan {
  std::string id;
  /// The working directory that relative paths started from.
  std::string directory;
  std::map<std::string, std::string> sources;
  Summary summary;
};

json::Value toJSON(const Plan &plan) {
  json::Object sources;
  for (const auto &[file, hash] : plan.sources)
    sources[file] = hash;
  return json::Object{{"version", 1},
                      {"id", plan.id},
                      {"directory", jsonText(plan.directory)},
                      {"sources", std::move(sources)},
                      {"summary", plan.summary}};
}

bool fromJSON(const json::Value &json, Plan &plan, json::Path path) {
  json::ObjectMapper fields(json, path);
  return hasKnownVersion(fields, path) && fields.map("id", plan.id) && fields.map("directory", plan.directory) &&
         fields.map("sources", plan.sources) && fields.map("summary", plan.summary);
}

/// Removes only what a bundle is made of, and only from a folder that is one.
llvm::Error clearFolder(llvm::StringRef directory) {
  std::error_code error;
  if (fs::directory_iterator(directory, error) == fs::directory_iterator())
    return llvm::Error::success();
  if (!fs::exists(joinPath(directory, "plan.json")) || !fs::exists(joinPath(directory, "cases.txt")))
    return llvm::createStringError(directory + " is neither empty nor a bundle; name a new folder");
  for (const char *part : {"build", "captures", "cases", "runner", "sources", "units"})
    std::ignore = fs::remove_directories(joinPath(directory, part));
  return llvm::errorCodeToError(fs::remove(joinPath(directory, "results.json")));
}

/// The checkout may have moved since the plan, so the working directory is tried first.
llvm::Error checkSources(const Plan &plan) {
  std::string changed;
  for (const std::string &directory : {canonicalPath("."), plan.directory}) {
    const auto stale = llvm::find_if(plan.sources, [&](const auto &source) {
      return hashOfFile(canonicalPath(source.first, directory)) != source.second;
    });
    if (stale == plan.sources.end())
      return llvm::Error::success();
    changed = stale->first;
    if (fs::exists(canonicalPath(changed, directory)))
      break;
  }
  return llvm::createStringError(changed + " has changed since the bundle was planned; plan and run it again");
}

} // namespace

llvm::Error addRunner(Bundle &bundle, llvm::ArrayRef<std::string> program) {
  for (const std::string &folder : {resourcePath("runner"), resourcePath("headers/libraries")}) {
    std::error_code unread;
    for (fs::directory_iterator file(folder, unread), end; file != end && !unread; file.increment(unread)) {
      const llvm::StringRef name = llvm::sys::path::filename(file->path());
      bundle.files[name == "run.sh" ? name.str() : "runner/" + name.str()] = textOrNothing(file->path());
    }
    if (unread)
      return llvm::createFileError(folder, unread);
  }
  std::string &command = bundle.files["program.txt"];
  for (const std::string &word : program)
    command += word + '\0';
  std::string id;
  for (const auto &[path, text] : bundle.files)
    id = hashOf(llvm::join_items("", id, path, hashOf(text)));
  // The copies of the sources are not to be linted, or committed.
  bundle.files[".gitignore"] = "*\n";
  bundle.files["id.txt"] = id;
  return llvm::Error::success();
}

llvm::Error writeBundle(const Bundle &bundle, llvm::StringRef directory) {
  for (const auto &[name, text] : bundle.files) {
    const std::string path = joinPath(directory, name);
    if (const std::error_code error = fs::create_directories(llvm::sys::path::parent_path(path)))
      return llvm::createFileError(path, error);
    if (llvm::Error error = name.ends_with('/') ? llvm::Error::success() : writeText(path, text))
      return error;
  }
  for (const std::string &file : bundle.captured) {
    const std::string folder = joinPath(directory, "captures"),
                      copy = joinPath(folder, llvm::sys::path::filename(file));
    std::ignore = fs::create_directory(folder, true, fs::owner_all);
    if (const std::error_code error = fs::create_hard_link(file, copy) ? fs::copy_file(file, copy) : std::error_code())
      return llvm::createFileError(copy, error);
  }
  if (const std::error_code error =
          fs::setPermissions(joinPath(directory, "run.sh"), fs::all_read | fs::all_exe | fs::owner_write))
    return llvm::createFileError(directory, error);
  return llvm::Error::success();
}

llvm::Expected<size_t> planValidation(Summary summary, llvm::ArrayRef<std::string> program, llvm::StringRef directory) {
  Bundle bundle = planBundle(summary.findings);
  Plan plan{.directory = canonicalPath(".")};
  for (const std::string &file : summary.files)
    plan.sources[file] = hashOfFile(file);
  for (const auto &[file, hash] : bundle.sources)
    plan.sources[relativePath(file, plan.directory)] = hash;
  for (Finding &finding : summary.findings)
    if (const std::optional<Experiment> whole = finding.experiment)
      finding.experiment = {.obstacle = whole->obstacle,
                            .capture = llvm::sys::path::filename(whole->capture).str(),
                            .change = whole->change,
                            .isRealFix = whole->isRealFix,
                            .isUpperBound = whole->isUpperBound,
                            .recordedTimes = whole->recordedTimes};
  plan.summary = std::move(summary);

  if (llvm::Error error = addRunner(bundle, program))
    return error;
  plan.id = bundle.files["id.txt"];
  bundle.files["plan.json"] = llvm::formatv("{0:1}\n", toJSON(plan));

  if (llvm::Error error = clearFolder(directory))
    return error;
  if (llvm::Error error = writeBundle(bundle, directory))
    return error;
  return bundle.cases;
}

llvm::Expected<Summary> judgeValidation(llvm::StringRef directory) {
  llvm::Expected<Plan> plan = readJson<Plan>(joinPath(directory, "plan.json"));
  if (!plan)
    return plan.takeError();
  const std::string path = joinPath(directory, "results.json");
  if (!fs::exists(path))
    return llvm::createStringError(path + " is missing; run.sh writes it on a GPU host");
  llvm::Expected<Results> results = readJson<Results>(path);
  if (!results)
    return results.takeError();
  if (results->bundle != plan->id)
    return llvm::createStringError(path + " was measured for another bundle; run this one's run.sh");
  if (llvm::Error error = checkSources(*plan))
    return error;
  Summary &summary = plan->summary;
  const auto files = llvm::to_vector_of<std::string>(llvm::make_first_range(plan->sources));
  summary.measurements = judge(summary.findings, summary.hiddenNotes, files, *results);
  return std::move(summary);
}

llvm::Expected<Summary> validateHere(Summary summary, llvm::ArrayRef<std::string> program) {
  const auto isBarred = [](const Finding &finding) {
    return finding.experiment && (!finding.experiment->obstacle.empty() || finding.experiment->original.empty());
  };
  if (program.empty() && !summary.findings.empty() && llvm::all_of(summary.findings, isBarred)) {
    judge(summary.findings, {}, {}, {});
    return summary;
  }
  llvm::SmallString<128> directory;
  if (const std::error_code error = fs::createUniqueDirectory("warplint-bundle", directory))
    return llvm::createStringError("cannot make a temporary folder: " + error.message());
  if (llvm::Error error = planValidation(std::move(summary), program, directory).takeError())
    return error;
  llvm::errs() << "warplint: the bundle is " << directory
               << "; if this run is cut short, its run.sh goes on from there\n";
  const std::string script = joinPath(directory, "run.sh");
  const int status = llvm::sys::ExecuteAndWait("/bin/sh", {"sh", script});
  const bool hasResults = fs::exists(joinPath(directory, "results.json"));
  llvm::Expected<Summary> judged =
      hasResults ? judgeValidation(directory)
                 : llvm::createStringError("nothing was measured; use --plan to carry the bundle to a GPU host");
  if ((status == 0 && judged) || !hasResults)
    std::ignore = fs::remove_directories(directory);
  return judged;
}

} // namespace warplint
