#include "driver/unit/Preamble.h"

#include "driver/unit/Command.h"
#include "driver/unit/LazyBodies.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileUtilities.h>

namespace warplint {
using namespace clang;
namespace {

/// Lets the headers be read on past one that is missing, as the parse itself does.
class MissingHeaders : public PPCallbacks {
public:
  bool FileNotFound(StringRef) override { return true; }
};

class Precompile : public GeneratePCHAction {
public:
  Precompile(StringRef output, bool &isWhole) : output(output), isWhole(isWhole) {}

  bool BeginInvocation(CompilerInstance &compiler) override {
    compiler.getFrontendOpts().OutputFile = output;
    compiler.getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
    compiler.getLangOpts().PCHInstantiateTemplates = true;
    return true;
  }

  void ExecuteAction() override {
    getCompilerInstance().getPreprocessor().addPPCallbacks(std::make_unique<MissingHeaders>());

    GeneratePCHAction::ExecuteAction();
    isWhole = !getCompilerInstance().getDiagnostics().hasFatalErrorOccurred();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler, StringRef file) override {
    return withLazyBodies(compiler, GeneratePCHAction::CreateASTConsumer(compiler, file));
  }

  bool shouldEraseOutputFiles() override { return false; }

private:
  StringRef output;
  bool &isWhole;
};

IntrusiveRefCntPtr<llvm::vfs::FileSystem> withFiles(Inputs &inputs, StringRef source, StringRef compiled) {
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(Preamble::kSource, 0, llvm::MemoryBuffer::getMemBufferCopy(source));
  memory->addFile(Preamble::kCompiled, 0,
                  llvm::MemoryBuffer::getMemBuffer(compiled, "", /*RequiresNullTerminator=*/false));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(&inputs);
  both->pushOverlay(memory);
  return both;
}

/// The stamps, then the precompiled headers or, if Clang gave up on them, nothing.
std::string build(const std::vector<std::string> &command, StringRef includes, const Job &job) {
  const auto inputs = llvm::makeIntrusiveRefCnt<Inputs>(job.overlays);
  llvm::SmallString<128> output;
  if (llvm::sys::fs::createTemporaryFile("warplint", "pch", output))
    return "";
  const llvm::FileRemover remover(output);
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), withFiles(*inputs, includes, ""));
  bool isWhole = false;
  tooling::ToolInvocation invocation(command, std::make_unique<Precompile>(output, isWhole), files.get());
  IgnoringDiagConsumer silence;
  invocation.setDiagnosticConsumer(&silence);
  invocation.run();
  const auto compiled = llvm::MemoryBuffer::getFile(output);
  return packStamps(inputs->stamps) + (compiled && isWhole ? (*compiled)->getBuffer().str() : "");
}

} // namespace

void IncludeOrder::InclusionDirective(SourceLocation here, const Token &, StringRef name, bool, CharSourceRange,
                                      OptionalFileEntryRef file, StringRef, StringRef, const Module *, bool,
                                      SrcMgr::CharacteristicKind kind) {
  const SourceManager &sources = preprocessor.getSourceManager();
  if (!file || kind == SrcMgr::C_User || sources.isInSystemHeader(here) || sources.isInPredefinedFile(here))
    return;
  directives += "<" + file->getName().str() + ">";
  signatureLength = directives.size();
  if (!isEntangled)
    headers.emplace_back(name, *file);
}

void IncludeOrder::note(const Token &name, Use use) {
  const SourceManager &sources = preprocessor.getSourceManager();
  const IdentifierInfo *macro = name.getIdentifierInfo();
  const bool meetsUser = changed.contains(macro) || (use == Change && tested.contains(macro));
  if (use == Expansion && !meetsUser)
    return;
  if (sources.isInSystemHeader(name.getLocation())) {
    if (meetsUser && !std::exchange(isEntangled, true) && !headers.empty())
      headers.pop_back();
  } else if (use != Expansion && !sources.isInPredefinedFile(name.getLocation())) {
    (use == Change ? changed : tested).insert(macro);
    directives += (use == Change ? "#" : "?") + macro->getName().str();
  }
}

std::string IncludeOrder::movable() const {
  std::string text;
  llvm::StringSet<> seen;
  for (const auto &[name, file] : headers)
    if (preprocessor.getHeaderSearchInfo().isFileMultipleIncludeGuarded(file) && seen.insert(name).second)
      text += "#include <" + name + ">\n";
  return text;
}

std::optional<Preamble> Preamble::obtain(const Job &job, const std::string &includes, Inputs &inputs) {
  Job own{.file = kSource.str(),
          .repository = job.repository,
          .target = job.target,
          .toolkit = job.toolkit,
          .isTargetAssumed = job.isTargetAssumed,
          .language = job.language,
          .readsPyTorch = job.readsPyTorch};
  for (size_t at = 0; at < job.flags.size(); ++at)
    if (job.flags[at] == "-include")
      ++at;
    else
      own.flags.push_back(job.flags[at]);
  const std::vector<std::string> command = commandFor(own);
  const std::string key = "preamble " + llvm::join(command, "\n") + includes;
  const auto load = [&] {
    std::optional<Entry> entry = loadEntry(key);
    return entry && inputs.areUnchanged(unpackStamps(entry->contents)) ? std::move(entry) : std::nullopt;
  };
  std::optional<Entry> entry = load();
  if (!entry) {
    storeEntry(key, build(command, includes, job));
    entry = load();
  }
  return entry && !entry->contents.empty() ? std::optional(Preamble{includes, std::move(*entry)}) : std::nullopt;
}

IntrusiveRefCntPtr<llvm::vfs::FileSystem> Preamble::attach(std::vector<std::string> &command, Inputs &inputs) const {
  command.insert(command.end() - 1, {"-Xclang", "-include-pch", "-Xclang", kCompiled.str(), "-Xclang",
                                     "-fno-validate-pch", "-Xclang", "-fallow-pch-with-compiler-errors"});
  return withFiles(inputs, includes, entry.contents);
}

} // namespace warplint
