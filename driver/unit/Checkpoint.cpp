#include "driver/unit/Checkpoint.h"

namespace warplint {
using namespace clang;

class Checkpoint::Watcher : public PPCallbacks {
public:
  Watcher(Checkpoint &checkpoint, Preprocessor &preprocessor, std::function<bool()> renewMore)
      : checkpoint(checkpoint), preprocessor(preprocessor), sources(preprocessor.getSourceManager()),
        renewMore(std::move(renewMore)) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason, SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    if (const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
        reason == LexedFileChangeReason::EnterFile && entry &&
        sources.getFileManager().getCanonicalName(*entry) == checkpoint.file) {
      edited = file;
      ++inclusions;
      const StringRef text = sources.getBufferData(file);
      const size_t found =
          text.take_front(Lexer::ComputePreamble(text, preprocessor.getLangOpts()).Size).rfind("include");
      lastInclude = found == StringRef::npos ? 0 : found;
      // The headers of the command line are yet to come.
      if (file == sources.getMainFileID())
        return;
    }
    stopIfPastIncludes();
  }
  void FileSkipped(const FileEntryRef &, const Token &, SrcMgr::CharacteristicKind) override { stopIfPastIncludes(); }
  void Endif(SourceLocation, SourceLocation) override { stopIfPastIncludes(); }

private:
  void stopIfPastIncludes() {
    // A file that includes itself has been read to its end.
    auto *lexer = static_cast<Lexer *>(preprocessor.getCurrentLexer());
    if (checkpoint.wasReached || inclusions != 1 || !lexer || lexer->getFileID() != edited ||
        lexer->getCurrentBufferOffset() < lastInclude)
      return;
    checkpoint.wasReached = true;
    // The lexer may have looked at the next character.
    checkpoint.stop([&] {
      return renewText(lexer->getCurrentBufferOffset() + 1) && checkpoint.inputs.renew(checkpoint.file) && renewMore();
    });
  }

  bool renewText(size_t read) {
    const StringRef text = sources.getBufferData(edited);
    const auto latest = checkpoint.inputs.getBufferForFile(checkpoint.file);
    if (!latest || (*latest)->getBufferSize() != text.size() ||
        !(*latest)->getBuffer().starts_with(text.take_front(read)))
      return false;
    llvm::copy((*latest)->getBuffer(), const_cast<char *>(text.data()));
    sources.getSLocEntry(edited).getFile().getContentCache().SourceLineCache = {};
    return true;
  }

  Checkpoint &checkpoint;
  Preprocessor &preprocessor;
  SourceManager &sources;
  const std::function<bool()> renewMore;
  FileID edited;
  unsigned inclusions = 0;
  size_t lastInclude = 0;
};

void Checkpoint::watch(Preprocessor &preprocessor, std::function<bool()> renewMore) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(*this, preprocessor, std::move(renewMore)));
}

} // namespace warplint
