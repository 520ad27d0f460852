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
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace warplint {
using namespace clang;
namespace json = llvm::json;

static json::Value toJSON(const HeaderNotes &notes) {
  return json::Object{{"declarations", notes.declarations},       {"fileStarts", notes.fileStarts},
                      {"disabledEnds", notes.disabledEnds},       {"lookups", notes.lookups},
                      {"directives", jsonText(notes.directives)}, {"signatureLength", notes.signatureLength}};
}

static bool fromJSON(const json::Value &json, HeaderNotes &notes, json::Path path) {
  json::ObjectMapper fields(json, path);
  return fields && fields.map("declarations", notes.declarations) && fields.map("fileStarts", notes.fileStarts) &&
         fields.map("disabledEnds", notes.disabledEnds) && fields.map("lookups", notes.lookups) &&
         fields.map("directives", notes.directives) && fields.map("signatureLength", notes.signatureLength);
}

namespace {

constexpr llvm::StringLiteral kCompiled = "/warplint/leading.pch";
/// Less text than this is parsed in about the time that it takes to load.
constexpr size_t kLeastBytes = 32 << 10;

/// The `#include` lines up to anything else, and the offset of that.
std::pair<std::string, size_t> leadingIncludesOf(StringRef text) {
  const LangOptions language = [] {
    LangOptions options;
    options.LineComment = true;
    return options;
  }();
  Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  const auto startOf = [&](const Token &token) { return lexer.getCurrentBufferOffset() - token.getLength(); };
  std::string lines;
  Token token{};
  for (lexer.LexFromRawLexer(token); token.is(tok::hash);) {
    const size_t start = startOf(token);
    lexer.LexFromRawLexer(token);
    if (token.isNot(tok::raw_identifier) || token.getRawIdentifier() != "include")
      return {lines, start};
    size_t end = start;
    for (; token.isNot(tok::eof) && !token.isAtStartOfLine(); lexer.LexFromRawLexer(token))
      end = lexer.getCurrentBufferOffset();
    lines.append(text.slice(start, end)).push_back('\n');
  }
  return {lines, startOf(token)};
}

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
  /// `notes` stays unset if a header is missing.
  PrecompileHeaders(const Job &job, const PreamblePlan &plan, std::optional<HeaderNotes> &notes, bool &followsPlan)
      : Precompile(job), plan(plan), notes(notes), followsPlan(followsPlan) {}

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
    for (const FileID file : llvm::drop_begin(watcher->userFiles))
      seen.fileStarts.push_back(sources.getLocForStartOfFile(file).getRawEncoding());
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
  std::optional<HeaderNotes> &notes;
  bool &followsPlan;
  const IncludeWatcher *watcher = nullptr;
  const IncludeOrder *order = nullptr;
};

} // namespace

LeadingHeaders::LeadingHeaders(const Job &job, const PreamblePlan &plan, const Preamble &preamble, Inputs &inputs)
    : job(job), preamble(preamble), inputs(inputs),
      sourcePath(joinPath(llvm::sys::path::parent_path(job.file), ".warplint-leading.cu")) {
  // Placeholders and forced headers come ahead of the file. Validation goes through every declaration, and needs the
  // folders in which headers were found.
  if (!job.shortcuts.has(Shortcut::LeadingHeaders) || job.language == Dialect::Portable || job.readsOpenMp ||
      job.omitsWords || job.plansValidation || !job.placeholders.empty() || llvm::is_contained(job.flags, "-include"))
    return;
  const auto text = inputs.getBufferForFile(job.file);
  if (text)
    std::tie(source, end) = leadingIncludesOf((*text)->getBuffer());
  if (source.empty())
    return;
  key = llvm::formatv("leading {0} {1} {2} {3} {4}\n{5}", preamble.entry.checksum(), job.shortcuts.off, job.repository,
                      sourcePath, llvm::join(llvm::drop_end(commandFor(job)), "\n"), source);
  entry = loadFresh(key, inputs);
  // A file with kernels is the likeliest to be edited, and the trials of their fixes parse it again at once.
  const bool isDue = entry ? entry->contents.empty()
                           : source.find('"') != std::string::npos && (*text)->getBuffer().contains("__global__");
  if (isDue && !job.isTrial) {
    build(plan);
    entry = loadFresh(key, inputs);
  }
  const auto [form, written] = entry ? entry->contents.rsplit('\0') : std::pair<StringRef, StringRef>();
  if (form.empty() || llvm::errorToBool(json::parse<HeaderNotes>(written).moveInto(notes)))
    return;
  if (notes.lookups.empty() || stillHold(notes.lookups, Repository(job.repository)))
    compiled = form;
  else
    entry.reset();
}

void LeadingHeaders::build(const PreamblePlan &plan) const {
  const auto read = Inputs::partOf(inputs);
  std::vector<std::string> command = commandFor(job);
  command.back() = sourcePath;
  includePrecompiled(command, Preamble::kCompiled);
  std::optional<HeaderNotes> seen;
  bool followsPlan = true;
  llvm::SmallString<0> form = Precompile::run(std::make_unique<PrecompileHeaders>(job, plan, seen, followsPlan),
                                              command, withFiles(preamble.layOver(*read), {{sourcePath, source}}));
  if (followsPlan)
    storeEntry(key, seen ? packPrecompiled(read->stamps, std::move(form), llvm::formatv("{0}", toJSON(*seen)).str())
                         : packPrecompiled(read->stamps, {}, ""));
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> LeadingHeaders::attach(std::vector<std::string> &command) const {
  includePrecompiled(command, compiled.empty() ? Preamble::kCompiled : kCompiled);
  return compiled.empty() ? preamble.layOver(inputs)
                          : withFiles(preamble.layOver(inputs), {{sourcePath, source}, {kCompiled, compiled}});
}

void LeadingHeaders::beginParse(Preprocessor &preprocessor, IncludeOrder &order) const {
  if (compiled.empty())
    return;
  preprocessor.setSkipMainFilePreamble(end, /*StartOfLine=*/true);
  order.resume(notes.directives, notes.signatureLength);
}

void LeadingHeaders::endParse(CompilerInstance &compiler, IncludeWatcher &watcher) const {
  const SourceManager &sources = compiler.getSourceManager();
  if (compiled.empty()) {
    // The next parse builds them.
    if (!key.empty() && !entry && !job.isTrial && watcher.headerBytes >= kLeastBytes)
      storeEntry(key, packStamps(inputs.stampsBut(job.file)));
    return;
  }
  ASTReader &reader = *compiler.getASTReader();
  serialization::ModuleFile &own = reader.getModuleManager().getPrimaryModule();
  const auto locationOf = [&](uint64_t number) {
    return reader.TranslateSourceLocation(own, SourceLocation::getFromRawEncoding(number));
  };
  const auto files =
      llvm::map_range(notes.fileStarts, [&](uint64_t start) { return sources.getFileID(locationOf(start)); });
  watcher.userFiles.insert(watcher.userFiles.begin() + 1, files.begin(), files.end());
  for (size_t at = 0; at < notes.disabledEnds.size(); at += 2)
    watcher.disabled.emplace_back(locationOf(notes.disabledEnds[at]), locationOf(notes.disabledEnds[at + 1]));

  llvm::append_range(watcher.lookups, notes.lookups);
  std::vector<Decl *> scope;
  scope.reserve(notes.declarations.size() + 1);
  for (const uint64_t id : notes.declarations)
    scope.push_back(reader.GetLocalDecl(own, LocalDeclID::get(reader, own, id)));
  scope.push_back(compiler.getASTContext().getTranslationUnitDecl());
  compiler.getASTContext().setTraversalScope(scope);
}

} // namespace warplint
