// warplint's checks for `clang-tidy -load`. clang-tidy parses the host's side of a file, so the findings come from the
// warplint program that is installed beside the plugin.
#include "checks/finding/Finding.h"
#include "checks/finding/FindingJson.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <dlfcn.h>
#include <sys/single_threaded.h>

namespace warplint {
using namespace clang;
namespace {

struct Output {
  int status;
  std::string results, remarks;
};

Output runWarplint(std::vector<std::string> arguments) {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&runWarplint), &self);
  arguments.insert(arguments.begin(), (llvm::sys::path::parent_path(self.dli_fname) + "/../bin/warplint").str());
  llvm::SmallString<128> results, remarks;
  if (llvm::sys::fs::createTemporaryFile("warplint", "json", results) ||
      llvm::sys::fs::createTemporaryFile("warplint", "txt", remarks))
    return {-1, "", "cannot make a temporary file"};
  const llvm::FileRemover removeResults(results), removeRemarks(remarks);
  std::string problem;
  const int status =
      llvm::sys::ExecuteAndWait(arguments.front(), llvm::to_vector_of<StringRef>(arguments), std::nullopt,
                                {std::nullopt, results.str(), remarks.str()}, 0, 0, &problem);
  const auto textOf = [](StringRef path) {
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    return buffer ? (*buffer)->getBuffer().str() : "";
  };
  return {status, textOf(results), problem + textOf(remarks)};
}

/// One file's output, which all of the checks share.
struct Unit {
  std::vector<std::string> arguments;
  std::optional<llvm::json::Value> output;
};

class Check : public tidy::ClangTidyCheck {
public:
  Check(StringRef name, tidy::ClangTidyContext *context, std::shared_ptr<Unit> unit)
      : ClangTidyCheck(name, context), name(name.split('-').second), unit(std::move(unit)) {}

  bool isLanguageVersionSupported(const LangOptions &language) const override {
    return language.CUDA || language.OpenCL;
  }

  void registerPPCallbacks(const SourceManager &sources, Preprocessor *preprocessor, Preprocessor *) override {
    const auto absolute = [&](StringRef path) {
      llvm::SmallString<128> whole(path);
      sources.getFileManager().makeAbsolutePath(whole);
      return whole.str().str();
    };
    *unit = {{"--format=json", absolute(sources.getFileEntryRefForID(sources.getMainFileID())->getName()), "--"}};
    for (const auto &[macro, isUndefined] : preprocessor->getPreprocessorOpts().Macros)
      unit->arguments.push_back((isUndefined ? "-U" : "-D") + macro);
    for (const HeaderSearchOptions::Entry &entry :
         preprocessor->getHeaderSearchInfo().getHeaderSearchOpts().UserEntries)
      if (entry.Group == frontend::Angled || entry.Group == frontend::Quoted)
        unit->arguments.push_back("-I" + absolute(entry.Path));
  }

  void registerMatchers(ast_matchers::MatchFinder *finder) override {
    finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }

  void check(const ast_matchers::MatchFinder::MatchResult &result) override {
    SourceManager &sources = *result.SourceManager;
    if (!unit->output) {
      const Output output = runWarplint(unit->arguments);
      unit->output = llvm::expectedToOptional(llvm::json::parse(output.results)).value_or(nullptr);
      if (const llvm::json::Object *root = unit->output->getAsObject(); !root || !root->getArray("skipped")->empty())
        diag(sources.getLocForStartOfFile(sources.getMainFileID()), "not all of this file was analysed: %0")
            << StringRef(output.remarks).trim();
    }
    std::vector<Finding> findings;
    llvm::json::Path::Root root;
    if (llvm::json::ObjectMapper fields(*unit->output, root); fields && fields.map("findings", findings))
      for (const Finding &finding : findings)
        if (nameOf(finding.check) == name)
          report(finding, sources);
  }

private:
  static SourceLocation locationOf(const Place &place, SourceManager &sources) {
    llvm::SmallString<128> path(place.file);
    std::ignore = llvm::sys::fs::make_absolute(path);
    const OptionalFileEntryRef file = sources.getFileManager().getOptionalFileRef(path);
    return file ? sources.translateLineCol(sources.getOrCreateFileID(*file, SrcMgr::C_User), place.line, place.column)
                : SourceLocation();
  }

  void report(const Finding &finding, SourceManager &sources) {
    const SourceLocation location = locationOf(finding.place, sources);
    {
      const DiagnosticBuilder warning = diag(location, "%0");
      warning << finding.message;
      for (const Edit &edit :
           finding.fix &&finding.fix->isSafe ? llvm::ArrayRef(finding.fix->edits) : llvm::ArrayRef<Edit>()) {
        const SourceLocation start =
            sources.getComposedLoc(sources.getFileID(locationOf(edit.place, sources)), edit.offset);
        warning << FixItHint::CreateReplacement(
            CharSourceRange::getCharRange(start, start.getLocWithOffset(static_cast<int>(edit.original.size()))),
            edit.replacement);
      }
    }
    for (const Remark &note : finding.notes)
      diag(locationOf(note.place, sources), "%0", DiagnosticIDs::Note) << note.message;
    diag(location, "%0", DiagnosticIDs::Note) << finding.help;
  }

  std::string name;
  std::shared_ptr<Unit> unit;
};

class Module : public tidy::ClangTidyModule {
public:
  void addCheckFactories(tidy::ClangTidyCheckFactories &factories) override {
    static const Output list = runWarplint({"explain"});
    if (list.status != 0)
      llvm::errs() << "warplint: error: " << list.remarks << '\n';
    const auto unit = std::make_shared<Unit>();
    for (const StringRef check : llvm::split(StringRef(list.results).trim(), '\n'))
      factories.registerCheckFactory("warplint-" + check.str(),
                                     [unit](StringRef name, tidy::ClangTidyContext *context) {
                                       return std::make_unique<Check>(name, context, unit);
                                     });
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): loading the plugin is what registers it.
const tidy::ClangTidyModuleRegistry::Add<Module> registration("warplint-module",
                                                              "Finds CUDA code that wastes the GPU.");

} // namespace

} // namespace warplint

// The C++ library's headers ask this of glibc, which has it only from 2.32. Saying no is always safe.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
char __libc_single_threaded = 0;
