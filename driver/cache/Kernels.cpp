// A record is stored with each line of the file as its place in a list: the lines that bear on the kernel, and then
// those of its launches. That list is made again for the new version, so lines may have moved.
#include "driver/cache/Kernels.h"

#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/finding/FindingJson.h"
#include "driver/cache/Results.h"
#include "driver/cache/Store.h"
#include "validation/Bundle.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace warplint {
namespace json = llvm::json;

static json::Value toJSON(const TimedLaunch &launch) {
  return json::Object{{"place", launch.place},
                      {"caller", jsonText(launch.caller)},
                      {"microseconds", launch.microseconds},
                      {"blocks", launch.blocks},
                      {"isSized", launch.isSized}};
}

static bool fromJSON(const json::Value &json, TimedLaunch &launch, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("place", launch.place) && fields.map("caller", launch.caller) &&
         fields.map("microseconds", launch.microseconds) && fields.map("blocks", launch.blocks) &&
         fields.map("isSized", launch.isSized);
}

namespace {

std::vector<Edit *> editsIn(KernelRecord &record, llvm::StringRef file) {
  std::vector<Edit *> edits;
  for (Finding &finding : record.result.findings)
    if (finding.fix)
      llvm::append_range(edits, llvm::make_pointer_range(finding.fix->edits));
  std::erase_if(edits, [&](const Edit *edit) { return edit->place.file != file; });
  return edits;
}

/// Changes each line of `file` that the record names.
void renumber(KernelRecord &record, llvm::StringRef file, llvm::function_ref<void(unsigned &line)> change) {
  const auto move = [&](Place &place) {
    if (place.file == file)
      change(place.line);
  };
  move(record.result.place);
  for (Finding &finding : record.result.findings)
    forEachPlace(finding, move);
  for (Edit *edit : editsIn(record, file))
    change(edit->endLine);
  if (record.result.fitness)
    move(record.result.fitness->place);
  for (Remark &hover : record.result.hovers)
    move(hover.place);
  for (TimedLaunch &launch : record.timed)
    move(launch.place);
}

/// Adds the launches' lines to the list, and gives a hash of all else about them.
std::string listLaunches(std::vector<Launch> launches, llvm::StringRef file, std::vector<unsigned> &lines) {
  std::vector<uint64_t> terms;
  for (Launch &launch : launches) {
    if (launch.place.file == file) {
      lines.push_back(launch.place.line);
      launch.place.line = llvm::find(lines, launch.place.line) - lines.begin();
    }
    // There may be thousands, which JSON is too slow for.
    terms.push_back(std::exchange(launch.terms, {}).hash());
  }
  return hashOf(llvm::formatv("{0} {1}", json::Value(launches), json::Value(terms)).str());
}

} // namespace

bool KernelCache::suits(const Job &job) {
  return job.usesCache && !job.plansValidation && !job.timesKernels && job.recording.empty() && isCacheUsable();
}

KernelCache::KernelCache(const Job &job, llvm::ArrayRef<std::string> files, const clang::ASTContext &ast,
                         Inputs &inputs)
    : file(job.file), entryKey("kernels " + describe(job) + job.placeholders + llvm::join(files, "\n")), inputs(inputs),
      outline(ast) {
  if (std::optional<Entry> entry = loadEntry(entryKey); entry && inputs.areUnchanged(unpackStamps(entry->contents)))
    if (std::optional<json::Value> records = llvm::expectedToOptional(json::parse(entry->contents)))
      earlier = std::move(*records->getAsObject());
}

std::pair<std::string, std::vector<unsigned>> KernelCache::keyOf(const clang::FunctionDecl &pattern,
                                                                 llvm::StringRef instances, bool readsWholeUnit) const {
  const std::vector<unsigned> lines = outline.linesFor(readsWholeUnit ? nullptr : &pattern);
  const Place place = placeOf(pattern.getLocation(), pattern.getASTContext());
  std::string text = llvm::formatv("{0} {1} {2} {3} {4}\n{5}", readsWholeUnit, linkName(pattern), place.file,
                                   place.file == file ? llvm::find(lines, place.line) - lines.begin() : place.line,
                                   place.column, instances);
  for (const unsigned line : lines)
    text.append(outline.textOf(line)).push_back('\n');
  return {hashOf(text), lines};
}

std::optional<KernelRecord> KernelCache::recall(const clang::FunctionDecl &pattern, llvm::StringRef instances,
                                                llvm::function_ref<std::vector<Launch>(unsigned)> launchesBut) {
  for (const bool readsWholeUnit : {false, true}) {
    auto [key, lines] = keyOf(pattern, instances, readsWholeUnit);
    const json::Value *stored = earlier.get(key);
    if (!stored)
      continue;
    KernelRecord record{.readsWholeUnit = readsWholeUnit};
    std::string launches;
    json::Path::Root root;
    if (json::ObjectMapper fields(*stored, root);
        !fields.map("result", record.result) || !fields.map("timed", record.timed) ||
        !fields.map("trials", record.trials) || !fields.map("launches", launches) ||
        launches != listLaunches(launchesBut(record.result.instancesLeft), file, lines))
      return std::nullopt;
    renumber(record, file, [&](unsigned &line) { line = lines[line]; });
    for (Edit *edit : editsIn(record, file))
      edit->offset += outline.offsetOf(edit->place.line);
    latest[key] = *stored;
    ++recalled;
    return record;
  }
  return std::nullopt;
}

void KernelCache::keep(const clang::FunctionDecl &pattern, llvm::StringRef instances, KernelRecord record,
                       llvm::ArrayRef<const clang::FunctionDecl *> explored) {
  // A line that is quoted in words cannot be moved.
  if (llvm::StringRef(record.result.reason).contains(llvm::sys::path::filename(file)))
    return;
  for (const clang::FunctionDecl *instance : explored)
    for (const Reach reach(*instance); const clang::FunctionDecl *callee : llvm::drop_begin(reach.functions))
      record.readsWholeUnit |= outline.leavesOut(*callee);
  auto [key, lines] = keyOf(pattern, instances, record.readsWholeUnit);
  const std::string launches = listLaunches(std::move(record.launches), file, lines);
  for (Edit *edit : editsIn(record, file))
    edit->offset -= outline.offsetOf(edit->place.line);
  bool isListed = true;
  renumber(record, file, [&](unsigned &line) {
    line = llvm::find(lines, line) - lines.begin();
    isListed &= line < lines.size();
  });
  if (isListed)
    latest[key] = json::Object{
        {"result", record.result}, {"timed", record.timed}, {"trials", record.trials}, {"launches", launches}};
  hasNews |= isListed;
}

void KernelCache::store() const {
  if (hasNews)
    storeEntry(entryKey,
               packStamps(inputs.stampsBut(file)) + llvm::formatv("{0}", json::Value(json::Object(latest))).str());
}

} // namespace warplint
