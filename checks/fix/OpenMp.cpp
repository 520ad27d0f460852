// Rewrites of OpenMP loop nests. The AST has the loops as they are shared out, so these read the text.
#include "checks/ast/Edits.h"
#include "checks/ast/Types.h"
#include "checks/fix/Accounting.h"
#include "checks/fix/DisabledCode.h"
#include "checks/fix/Fixes.h"
#include "checks/launch/Offload.h"

#include <clang/Lex/Lexer.h>

using namespace clang;

namespace warplint {
namespace {

/// A directive, and two loops of which the first holds nothing but the second.
struct Nest {
  std::string directive;
  SourceLocation endOfDirective;
  /// From `for` to the closing parenthesis.
  std::array<SourceRange, 2> heads;
};

class NestReader {
public:
  NestReader(SourceLocation start, const ASTContext &ast)
      : text(ast.getSourceManager().getBufferData(ast.getSourceManager().getFileID(start))),
        lexer(ast.getSourceManager().getLocForStartOfFile(ast.getSourceManager().getFileID(start)), ast.getLangOpts(),
              text.begin(), ast.getSourceManager().getCharacterData(start), text.end()) {
    advance();
  }

  std::optional<Nest> read() {
    Nest nest;
    do {
      nest.directive += token.is(tok::raw_identifier) ? token.getRawIdentifier()
                        : token.isLiteral()           ? StringRef(token.getLiteralData(), token.getLength())
                                                      : " ";
      nest.endOfDirective = advance();
    } while (!token.isAtStartOfLine() && token.isNot(tok::eof));
    if (!readHead(nest.heads[0]))
      return std::nullopt;
    const bool isBraced = token.is(tok::l_brace);
    if (isBraced)
      advance();
    if (!readHead(nest.heads[1]))
      return std::nullopt;
    if (token.is(tok::l_brace))
      skipGroup();
    else
      skipPastSemicolon();
    return !isBraced || token.is(tok::r_brace) ? std::optional(nest) : std::nullopt;
  }

private:
  /// Gives the place of the token that it passes.
  SourceLocation advance() {
    const SourceLocation passed = token.getLocation();
    lexer.LexFromRawLexer(token);
    return passed;
  }

  SourceLocation skipGroup() {
    SourceLocation last;
    for (int depth = 0; token.isNot(tok::eof) && (depth > 0 || last.isInvalid()); last = advance())
      depth += token.isOneOf(tok::l_paren, tok::l_brace) ? 1 : token.isOneOf(tok::r_paren, tok::r_brace) ? -1 : 0;
    return last;
  }

  void skipPastSemicolon() {
    while (!token.isOneOf(tok::semi, tok::eof))
      advance();
    if (token.is(tok::semi))
      advance();
  }

  bool readHead(SourceRange &head) {
    if (token.isNot(tok::raw_identifier) || token.getRawIdentifier() != "for")
      return false;
    head.setBegin(advance());
    head.setEnd(skipGroup());
    return head.isValid();
  }

  const StringRef text;
  Lexer lexer;
  Token token{};
};

std::optional<Nest> nestToFix(const KernelView &view, const Finding &finding, const Surroundings &surroundings) {
  const FunctionDecl &author = authorOf(view.kernel);
  if (!isAnnotated(view.kernel, "warplint.openmp") || finding.severity != Severity::Warning ||
      dependsOnDisabledCode(author, surroundings))
    return std::nullopt;
  std::optional<Nest> nest =
      NestReader(view.ast().getSourceManager().getExpansionLoc(author.getLocation()), view.ast()).read();
  return nest && nest->directive.starts_with(" pragmaomptargetteams") &&
                 !StringRef(nest->directive).contains("lastprivate")
             ? nest
             : std::nullopt;
}

} // namespace

std::optional<Proposal> reorderCollapsedLoops(const KernelView &view, const Finding &finding,
                                              const Surroundings &surroundings) {
  const std::optional<Nest> nest = nestToFix(view, finding, surroundings);
  if (!nest || !StringRef(nest->directive).contains("collapse 2 "))
    return std::nullopt;
  Editor editor(view.ast());
  editor.replace(nest->heads[0], editor.textOf(nest->heads[1]));
  editor.replace(nest->heads[1], editor.textOf(nest->heads[0]));
  const std::optional<std::vector<Edit>> edits = editor.finish();
  // The directive promises that the iterations may run in any order.
  const bool sums = StringRef(nest->directive).contains("reduction") ||
                    llvm::any_of(view.exploration.plainRuns().front().accesses,
                                 [](const auto &access) { return access.second.kind == Event::Kind::Atomic; });
  return edits ? std::optional(Proposal{.fix = {sums ? "exchange the two loops, which changes the order of sums"
                                                     : "exchange the two loops",
                                                !sums, *edits},
                                        .isProved = true})
               : std::nullopt;
}

std::optional<Proposal> collapseLoops(const KernelView &view, const Finding &finding,
                                      const Surroundings &surroundings) {
  const std::optional<Nest> nest = nestToFix(view, finding, surroundings);
  if (!nest || StringRef(nest->directive).contains("collapse") || StringRef(nest->directive).contains("reduction"))
    return std::nullopt;
  Editor editor(view.ast());
  editor.wrap(nest->endOfDirective, "", " collapse(2)");
  const std::optional<std::vector<Edit>> edits = editor.finish();
  return edits ? std::optional(Proposal{
                     .fix = {"share out the inner loop too, which assumes that its passes do not depend on each other",
                             false, *edits}})
               : std::nullopt;
}

} // namespace warplint
