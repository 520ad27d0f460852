#include "driver/prune/Pruning.h"

#include "driver/prune/Needs.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

#include <deque>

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

/// What directives have set for the parser. They act as they are read, so it is set again as their tokens are parsed.
struct Mode {
  /// By `#pragma clang force_cuda_host_device`.
  bool isForDevice = false;
  bool delaysTemplates = false;

  bool operator==(const Mode &) const = default;
};

/// Preprocesses all the text when the parser asks for its first token, and then hands it what is needed.
class Pruner : public Transcript {
public:
  Pruner(CompilerInstance &compiler, Pruning &pruning)
      : Transcript(compiler.getPreprocessor()), compiler(compiler), preprocessor(compiler.getPreprocessor()),
        pruning(pruning) {
    // An empty declaration, which the parser may have.
    preprocessor.setPredefines(";\n" + preprocessor.getPredefines());
    preprocessor.setTokenWatcher([this](const Token &token) { see(token); });
  }

  void PragmaDirective(SourceLocation, PragmaIntroducerKind) override { hasMetPragma = true; }

private:
  void see(const Token &token) {
    if (!std::exchange(hasStarted, true)) {
      readAll(token);
      handOver();
    } else if (!replayedTurns.empty() && token.getLocation() == replayedTurns.front().first) {
      enter(replayedTurns.front().second);
      replayedTurns.pop_front();
    }
  }

  /// Sets how many of the pragmas for the device are open. Returns how many were.
  unsigned force(unsigned depth) {
    unsigned earlier = 0;
    while (compiler.getSema().CUDA().PopForceHostDevice())
      ++earlier;
    while (depth-- > 0)
      compiler.getSema().CUDA().PushForceHostDevice();
    return earlier;
  }

  void enter(Mode mode) {
    force(mode.isForDevice ? 1 : 0);
    compiler.getLangOpts().DelayedTemplateParsing = mode.delaysTemplates;
  }

  void readAll(Token token) {
    const LangOptions &language = compiler.getLangOpts();
    Mode mode;
    for (tokens.push_back(token); token.isNot(tok::eof); tokens.push_back(token)) {
      preprocessor.Lex(token);
      freeKeyword(token, tokens.back());
      mode.delaysTemplates = language.DelayedTemplateParsing;
      if (std::exchange(hasMetPragma, false)) {
        const unsigned depth = force(0);
        force(depth);
        mode.isForDevice = depth > 0;
      }
      if (mode != turns.back().second)
        turns.emplace_back(tokens.size(), mode);
    }
  }

  auto turnAfter(unsigned at) const {
    return llvm::partition_point(turns, [&](const auto &turn) { return turn.first <= at; });
  }
  Mode modeAt(unsigned at) const { return std::prev(turnAfter(at))->second; }

  std::vector<Declaration> split() {
    const auto size = static_cast<unsigned>(tokens.size());
    const std::optional<Brackets> text = Brackets::pair(tokens);
    return text ? declarationsIn(*text, stretches, preprocessor.getIdentifierTable(),
                                 [&](unsigned at) { return modeAt(at).isForDevice; })
                : std::vector<Declaration>{{.end = size, .pastMembers = 1, .idleBody = size}};
  }

  void handOver() {
    if (pruning.goesOn(*this)) {
      const std::vector<Declaration> declarations = split();
      const Needs needs(tokens, declarations, pruning.wanted, preprocessor.getIdentifierTable());
      pruning.unused = needs.unusedNames();
      kept.reserve(tokens.size());
      write(declarations, needs, 0);
    } else {
      kept = {tokens.front(), tokens.back()};
    }
    tokens = std::vector<Token>();
    enter({});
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
    for (unsigned at = begin; at < end;) {
      const auto next = turnAfter(at);
      if (const Mode mode = std::prev(next)->second;
          mode != (replayedTurns.empty() ? Mode{} : replayedTurns.back().second))
        replayedTurns.emplace_back(tokens[at].getLocation(), mode);
      for (const unsigned stop = next == turns.end() ? end : std::min(end, next->first); at < stop; ++at)
        kept.emplace_back(tokens[at]).clearFlag(Token::IsReinjected);
    }
  }

  CompilerInstance &compiler;
  Preprocessor &preprocessor;
  Pruning &pruning;

  std::vector<Token> kept;
  /// Where each mode starts, among all tokens and among those that are yet to be parsed.
  std::vector<std::pair<unsigned, Mode>> turns{{0, Mode{}}};
  std::deque<std::pair<SourceLocation, Mode>> replayedTurns;
  bool hasStarted = false, hasMetPragma = false;
};

} // namespace

void Pruning::watch(CompilerInstance &compiler) {
  compiler.getPreprocessor().addPPCallbacks(std::make_unique<Pruner>(compiler, *this));
}

} // namespace warplint
