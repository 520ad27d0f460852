#include "driver/prune/Pruning.h"

#include "driver/prune/Needs.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

namespace warplint {
using namespace clang;
namespace {

/// libstdc++ declares names that are Clang's type traits. The parser would make such a keyword a name from there on.
void freeKeyword(Token &token, const Token &before) {
  if (before.is(tok::kw_bool)
          ? token.is(tok::kw___is_signed)
          : before.is(tok::kw_struct) && tok::getKeywordSpelling(token.getKind()) &&
                !token.isOneOf(tok::kw___attribute, tok::kw___declspec, tok::kw_alignas, tok::kw__Alignas)) {
    token.getIdentifierInfo()->revertTokenIDToIdentifier();
    token.setKind(tok::identifier);
  }
}

/// Preprocesses all the text when the parser asks for its first token, and then hands it what is needed.
class Pruner : public PPCallbacks {
public:
  Pruner(CompilerInstance &compiler, Pruning &pruning)
      : compiler(compiler), preprocessor(compiler.getPreprocessor()), pruning(pruning) {
    // An empty declaration, which the parser may have.
    preprocessor.setPredefines(";\n" + preprocessor.getPredefines());
    preprocessor.setTokenWatcher([this](const Token &token) { see(token); });
  }

  void PragmaDirective(SourceLocation, PragmaIntroducerKind) override { hasMetPragma = true; }

private:
  void see(const Token &token) {
    if (tokens.empty()) {
      readAll(token);
      handOver();
    } else if (!replayedTurns.empty() && token.getLocation() == replayedTurns.back()) {
      replayedTurns.pop_back();
      force(replayedTurns.size() % 2 == 0 ? 0 : 1);
    }
  }

  /// `#pragma clang force_cuda_host_device` acts as it is read, and not as it is parsed. Returns the earlier depth.
  unsigned force(unsigned depth) {
    unsigned earlier = 0;
    while (compiler.getSema().CUDA().PopForceHostDevice())
      ++earlier;
    while (depth-- > 0)
      compiler.getSema().CUDA().PushForceHostDevice();
    return earlier;
  }

  void readAll(Token token) {
    // Enough for the standard library. Pages that are not reached cost nothing.
    tokens.reserve(1 << 20);
    for (tokens.push_back(token); token.isNot(tok::eof); tokens.push_back(token)) {
      preprocessor.Lex(token);
      freeKeyword(token, tokens.back());
      if (!std::exchange(hasMetPragma, false))
        continue;
      const unsigned depth = force(0);
      force(depth);
      if ((depth > 0) != (turns.size() % 2 == 1))
        turns.push_back(tokens.size());
    }
  }

  bool isForDevice(unsigned at) const { return (llvm::upper_bound(turns, at) - turns.begin()) % 2 == 1; }

  std::vector<Declaration> split() {
    const auto size = static_cast<unsigned>(tokens.size());
    const std::optional<Brackets> text = Brackets::pair(tokens);
    return text ? declarationsIn(*text, preprocessor.getIdentifierTable(), [&](unsigned at) { return isForDevice(at); })
                : std::vector<Declaration>{{.end = size, .pastMembers = 1, .idleBody = size}};
  }

  void handOver() {
    const std::vector<Declaration> declarations = split();
    const Needs needs(tokens, declarations, pruning.wanted, preprocessor.getIdentifierTable());
    pruning.unused = needs.unusedNames();
    write(declarations, needs, 0);
    std::ranges::reverse(replayedTurns);
    compiler.getLangOpts().DelayedTemplateParsing = true;
    preprocessor.EnterTokenStream(llvm::ArrayRef(kept).drop_front(), /*DisableMacroExpansion=*/true,
                                  /*IsReinject=*/false);
  }

  void write(llvm::ArrayRef<Declaration> declarations, const Needs &needs, unsigned index) {
    const Declaration &own = declarations[index];
    unsigned at = own.begin;
    for (unsigned member = index + 1; member < own.pastMembers; member = declarations[member].pastMembers) {
      keep(std::exchange(at, declarations[member].end), declarations[member].begin);
      if (needs.has(member))
        write(declarations, needs, member);
    }
    keep(at, own.idleBody);
    // Should such a body be read after all, that is an error.
    if (own.idleBody < own.end)
      for (const tok::TokenKind kind : {tok::l_brace, tok::kw_else, tok::r_brace}) {
        Token &token = kept.emplace_back();
        token.startToken();
        token.setKind(kind);
        token.setLocation(tokens[own.end - 1].getLocation());
      }
  }

  void keep(unsigned begin, unsigned end) {
    for (unsigned at = begin; at < end; ++at) {
      kept.push_back(tokens[at]);
      kept.back().clearFlag(Token::IsReinjected);
      if (isForDevice(at) != (replayedTurns.size() % 2 == 1))
        replayedTurns.push_back(tokens[at].getLocation());
    }
  }

  CompilerInstance &compiler;
  Preprocessor &preprocessor;
  Pruning &pruning;

  std::vector<Token> tokens, kept;
  /// Where functions start and stop being the device's too, among all tokens and among those that are yet to be parsed.
  std::vector<unsigned> turns;
  std::vector<SourceLocation> replayedTurns;
  bool hasMetPragma = false;
};

} // namespace

void Pruning::watch(CompilerInstance &compiler) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<Pruner>(compiler, *this));
}

} // namespace warplint
