// An entry holds stamps, and then nothing if the headers have only been met. Else the precompiled form follows, which
// is empty if they do not suit, and after a NUL the notes.
#include "driver/precompile/LeadingHeaders.h"

#include "checks/ast/Source.h"
#include "checks/finding/FindingJson.h"
#include "driver/frontend/Invocation.h"
#include "driver/job/Command.h"
#include "driver/precompile/Precompile.h"
#include "driver/project/Paths.h"

#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace json = llvm::json;

static json::Value toJSON(const HeaderNotes &notes) {
  return json::Object{{"declarations", notes.declarations},
                      {"fileStarts", notes.fileStarts},
                      {"disabledEnds", notes.disabledEnds},
                      {"lookups", notes.lookups},
                      {"files", notes.files},
                      {"directives", jsonText(notes.directives)},
                      {"signatureLength", notes.signatureLength}};
}

static bool fromJSON(const json::Value &json, HeaderNotes &notes, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("declarations", notes.declarations) && fields.map("fileStarts", notes.fileStarts) &&
         fields.map("disabledEnds", notes.disabledEnds) && fields.map("lookups", notes.lookups) &&
         fields.map("files", notes.files) && fields.map("directives", notes.directives) &&
         fields.map("signatureLength", notes.signatureLength);
}

namespace {

constexpr llvm::StringLiteral kCompiled = "/warplint/leading.pch";

/// A file beside the headers' includer, so that they are found in the same places.
std::string pathOf(const LeadingIncludes &includes) { return joinPath(includes.folder, ".warplint-leading.cu"); }

/// Ends the parse at the first declaration that shows the plan to be another file's.
class PlanGuard : public ASTConsumer {
public:
  PlanGuard(const IncludeOrder &order, const PreamblePlan &plan) : order(order), plan(plan) {}

  bool HandleTopLevelDecl(DeclGroupRef) override { return order.mayFollow(plan); }

private:
  const IncludeOrder &order;
  const PreamblePlan &plan;
};

class PrecompileHeaders : public Precompile {
public:
  /// `notes` stays unset if a header is missing, or if the first `needsGuard` and has none.
  PrecompileHeaders(const Job &job, const PreamblePlan &plan, bool needsGuard, std::optional<HeaderNotes> &notes,
                    bool &followsPlan)
      : Precompile(job), plan(plan), needsGuard(needsGuard), notes(notes), followsPlan(followsPlan) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override {
    watcher = watch<IncludeWatcher>(compiler.getPreprocessor(), job);
    order = watch<IncludeOrder>(compiler.getPreprocessor(), job, *watcher, collector->errors);
    std::vector<std::unique_ptr<ASTConsumer>> both;
    both.push_back(Precompile::CreateASTConsumer(compiler, file));
    both.push_back(std::make_unique<PlanGuard>(*order, plan));
    return std::make_unique<MultiplexConsumer>(std::move(both));
  }

  void ExecuteAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    Precompile::ExecuteAction();
    followsPlan = order->mayFollow(plan);
    if (!followsPlan)
      return;
    const SourceManager &sources = compiler.getSourceManager();
    HeaderNotes seen{
        .lookups = watcher->lookups, .directives = order->seen(), .signatureLength = order->signature().size()};
    for (const FileID file : llvm::drop_begin(watcher->userFiles)) {
      const FileEntryRef header = *sources.getFileEntryRefForID(file);
      if (needsGuard && seen.files.empty() &&
          !compiler.getPreprocessor().getHeaderSearchInfo().isFileMultipleIncludeGuarded(header))
        return;
      seen.fileStarts.push_back(sources.getLocForStartOfFile(file).getRawEncoding());
      seen.files.push_back(canonicalPath(header.getName()));
    }
    for (const SourceRange range : watcher->disabled)
      llvm::append_values(seen.disabledEnds, range.getBegin().getRawEncoding(), range.getEnd().getRawEncoding());
    for (const Decl *decl : compiler.getASTContext().getTranslationUnitDecl()->noload_decls())
      if (!decl->isFromASTFile() && isUserCode(decl->getLocation(), compiler.getASTContext()))
        seen.declarations.push_back(writer->getDeclID(decl).getRawValue());
    if (watcher->missing.empty())
      notes = std::move(seen);
  }

private:
  const PreamblePlan &plan;
  const bool needsGuard;
  std::optional<HeaderNotes> &notes;
  bool &followsPlan;
  const IncludeWatcher *watcher = nullptr;
  const IncludeOrder *order = nullptr;
};

} // namespace

LeadingHeaders::LeadingHeaders(const Job &job, const PreamblePlan &plan, const Preamble &preamble, Inputs &inputs)
    : job(job), plan(plan), preamble(preamble), inputs(inputs) {
  // Placeholders and forced headers come ahead of the file. Validation goes through every declaration, and needs the
  // folders in which headers were found.
  if (!job.shortcuts.has(Shortcut::LeadingHeaders) || job.language == Dialect::Portable || job.readsOpenMp ||
      job.omitsWords || job.plansValidation || !job.placeholders.empty() || llvm::is_contained(job.flags, "-include"))
    return;
  const auto text = inputs.getBufferForFile(job.file);
  if (text)
    own = LeadingIncludes::ownOf(job.file, (*text)->getBuffer());
  if (own.lines.empty())
    return;
  hasKernel = StringRef(own.lines).contains('"') && (*text)->getBuffer().contains("__global__");
  if (load(own, /*isUrgent=*/false))
    return;
  shared = LeadingIncludes::sharedOf(job.file, inputs);
  if ((shared.lines.empty() || !load(shared, hasKernel)) && hasKernel)
    load(own, /*isUrgent=*/true);
}

std::string LeadingHeaders::keyOf(const LeadingIncludes &includes) const {
  return llvm::formatv("leading {0} {1} {2} {3} {4} {5}\n{6}", preamble.entry.checksum(), job.shortcuts.off,
                       job.repository, includes.folder, &includes == &shared,
                       llvm::join(llvm::drop_end(commandFor(job)), "\n"), includes.lines);
}

bool LeadingHeaders::load(const LeadingIncludes &includes, bool isUrgent) {
  const std::string key = keyOf(includes);
  entry = loadFresh(key, inputs);
  if ((entry ? entry->contents.empty() : isUrgent) && !job.isTrial) {
    build(includes);
    entry = loadFresh(key, inputs);
  }
  const auto [form, written] = entry ? entry->contents.rsplit('\0') : std::pair<StringRef, StringRef>();
  if (form.empty() || llvm::errorToBool(json::parse<HeaderNotes>(written).moveInto(notes)) ||
      llvm::any_of(includes.way, [&](const std::string &file) { return llvm::is_contained(notes.files, file); }))
    return false;
  if (!notes.lookups.empty() && !stillHold(notes.lookups, Repository(job.repository))) {
    noteMeeting(includes);
    return false;
  }
  compiled = form;
  used = &includes;
  return true;
}

void LeadingHeaders::noteMeeting(const LeadingIncludes &includes) const {
  if (!job.isTrial)
    storeEntry(keyOf(includes), packStamps(inputs.stampsBut(job.file)));
}

void LeadingHeaders::build(const LeadingIncludes &includes) const {
  const auto read = Inputs::partOf(inputs);
  std::vector<std::string> command = commandFor(job);
  const std::string path = command.back() = pathOf(includes);
  includePrecompiled(command, Preamble::kCompiled);
  std::optional<HeaderNotes> seen;
  bool followsPlan = true;
  llvm::SmallString<0> form =
      Precompile::run(std::make_unique<PrecompileHeaders>(job, plan, &includes == &shared, seen, followsPlan), command,
                      withFiles(preamble.layOver(*read), {{path, includes.lines}}));
  if (followsPlan)
    storeEntry(keyOf(includes),
               seen ? packPrecompiled(read->stamps, std::move(form), llvm::formatv("{0}", toJSON(*seen)).str())
                    : packPrecompiled(read->stamps, {}, ""));
}

void LeadingHeaders::buildOwnIfDue() const {
  if (used == &shared && hasKernel && !job.isTrial)
    if (const std::optional<Entry> met = loadFresh(keyOf(own), inputs); met && met->contents.empty())
      build(own);
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> LeadingHeaders::attach(std::vector<std::string> &command) const {
  includePrecompiled(command, used ? kCompiled : Preamble::kCompiled);
  return used ? withFiles(preamble.layOver(inputs), {{pathOf(*used), used->lines}, {kCompiled, compiled}})
              : preamble.layOver(inputs);
}

void LeadingHeaders::beginParse(Preprocessor &preprocessor, IncludeOrder &order) const {
  if (!used)
    return;
  preprocessor.setSkipMainFilePreamble(used->end, /*StartOfLine=*/true);
  order.resume(notes.directives, notes.signatureLength);
}

void LeadingHeaders::endParse(CompilerInstance &compiler, IncludeWatcher &watcher) const {
  const SourceManager &sources = compiler.getSourceManager();
  for (const LeadingIncludes *includes : {&own, &shared})
    if (includes != used && !includes->lines.empty() && watcher.headerBytes >= kLeastPrecompiledBytes &&
        !loadFresh(keyOf(*includes), inputs))
      noteMeeting(*includes);
  if (!used)
    return;
  ASTReader &reader = *compiler.getASTReader();
  serialization::ModuleFile &module = reader.getModuleManager().getPrimaryModule();
  const auto locationOf = [&](uint64_t number) {
    return reader.TranslateSourceLocation(module, SourceLocation::getFromRawEncoding(number));
  };
  const auto files =
      llvm::map_range(notes.fileStarts, [&](uint64_t start) { return sources.getFileID(locationOf(start)); });
  // In the order of a plain parse.
  const auto ahead = std::clamp<ptrdiff_t>(std::ssize(used->way), 1, std::ssize(watcher.userFiles));
  watcher.userFiles.insert(watcher.userFiles.begin() + ahead, files.begin(), files.end());
  for (size_t at = 0; at < notes.disabledEnds.size(); at += 2)
    watcher.disabled.emplace_back(locationOf(notes.disabledEnds[at]), locationOf(notes.disabledEnds[at + 1]));

  llvm::append_range(watcher.lookups, notes.lookups);
  std::vector<Decl *> scope;
  scope.reserve(notes.declarations.size() + 1);
  for (const uint64_t id : notes.declarations)
    scope.push_back(reader.GetLocalDecl(module, LocalDeclID::get(reader, module, id)));
  scope.push_back(compiler.getASTContext().getTranslationUnitDecl());
  compiler.getASTContext().setTraversalScope(scope);
}

} // namespace warplint
