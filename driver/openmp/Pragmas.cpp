#include "driver/openmp/Pragmas.h"

#include "driver/openmp/Atomic.h"
#include "driver/openmp/Region.h"

#include <clang/Lex/Pragma.h>

using namespace clang;

namespace warplint {
namespace {

Token markOf(tok::TokenKind kind, SourceLocation place) {
  Token mark{};
  mark.setKind(kind);
  mark.setLocation(place);
  mark.setAnnotationEndLoc(place);
  return mark;
}

class Handler : public PragmaHandler, public PPCallbacks {
public:
  Handler(Sema &sema, bool readsOrphans) : PragmaHandler("omp"), sema(sema), readsOrphans(readsOrphans) {}

  /// Takes the place of the handler that the parser has just added. Handlers are removed by name, the parser's at its
  /// end too.
  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind, FileID) override {
    if (std::exchange(isInstalled, true))
      return;
    sema.PP.RemovePragmaHandler(this);
    sema.PP.AddPragmaHandler(this);
  }

  void HandlePragma(Preprocessor &preprocessor, PragmaIntroducer introducer, Token &token) override {
    const bool isNested = !pending.empty();
    pending.push_back(markOf(tok::annot_pragma_openmp, introducer.Loc));
    for (preprocessor.Lex(token); !token.isOneOf(tok::eod, tok::eof); preprocessor.Lex(token))
      pending.push_back(token);
    pending.push_back(markOf(tok::annot_pragma_openmp_end, introducer.Loc));
    if (isNested)
      return;

    TokenWriter out(preprocessor, introducer.Loc);
    for (size_t done = 0; done < pending.size();)
      if (pending[done].is(tok::annot_pragma_openmp))
        done += translate(done, out);
      else
        out << pending[done++];
    pending.clear();
    if (!out.tokens.empty())
      preprocessor.EnterTokenStream(Tokens(out.tokens).copy(preprocessor.getPreprocessorAllocator()),
                                    /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
  }

private:
  /// Reads on until the statement at `start` is whole. Unset if the file ends first.
  std::optional<size_t> readStatement(size_t start) {
    int depth = 0;
    for (Token token{}; pending.back().isNot(tok::eof); pending.push_back(token)) {
      if (const auto length = depth <= 0 ? lengthOfStatement(Tokens(pending).drop_front(start)) : std::nullopt)
        return length;
      sema.PP.Lex(token);
      depth += token.is(tok::l_brace) ? 1 : token.is(tok::r_brace) ? -1 : 0;
    }
    return std::nullopt;
  }

  /// Returns how many of the pending tokens it stands for.
  size_t translate(size_t start, TokenWriter &out) {
    const Tokens rest = Tokens(pending).drop_front(start);
    const std::vector<Token> words = rest.take_front(lengthOfGroup(rest).value_or(rest.size()));
    const Directive directive(words);
    out.place = directive.place;
    const bool isAtomic = readsOrphans && directive.has("atomic");
    if (const std::optional<size_t> length =
            directive.startsRegion() || isAtomic ? readStatement(start) : std::nullopt) {
      const Tokens statement = Tokens(pending).slice(start + words.size(), *length - words.size());
      isAtomic ? writeAtomic(directive, statement, sema.PP, out) : writeRegion(directive, statement, sema, out);

      return *length;
    }
    if (directive.has("target") && directive.has("data") && !directive.has("exit")) {
      writeMaps(directive, "__warplint_hold", directive.standsAlone() ? out : out << "if (");
      out << (directive.standsAlone() ? "0;" : "0; true)");
    } else if (readsOrphans && directive.has("barrier")) {
      out << "::__warplint::__syncthreads();";
    }
    return words.size();
  }

  Sema &sema;
  const bool readsOrphans;

  bool isInstalled = false;
  /// The directive that is being read, and what has been read behind it.
  std::vector<Token> pending;
};

} // namespace

void readOpenMp(Sema &sema, bool readsOrphans) {
  sema.PP.addPPCallbacks(std::make_unique<Handler>(sema, readsOrphans));
}

} // namespace warplint
