// Recipes for OpenMP loop nests. The AST has the loops as they are shared out, so these read the text.
#include "checks/ast/Bounds.h"
#include "checks/ast/Edits.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/program/Offload.h"
#include "checks/recipes/Recipes.h"

#include <clang/Lex/Lexer.h>

using namespace clang;

namespace warplint::recipes {
namespace {

/// A directive, and two loops of which the first holds nothing but the second.
struct Nest {
  std::string directive;
  SourceLocation endOfDirective;
  /// From `for` to the closing parenthesis.
  std::array<SourceRange, 2> heads;
  std::array<StringRef, 2> counters;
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
    if (!readHead(nest.heads[0], nest.counters[0]))
      return std::nullopt;
    const bool isBraced = token.is(tok::l_brace);
    if (isBraced)
      advance();
    if (!readHead(nest.heads[1], nest.counters[1]))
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

  bool readHead(SourceRange &head, StringRef &counter) {
    if (token.isNot(tok::raw_identifier) || token.getRawIdentifier() != "for")
      return false;
    const StringRef start =
        StringRef(token.getRawIdentifier().end()).take_until([](char c) { return c == '=' || c == ';'; }).rtrim();
    counter = start.substr(start.find_last_of("(*& \t\n") + 1);
    head.setBegin(advance());
    head.setEnd(skipGroup());
    return head.isValid();
  }

  const StringRef text;
  Lexer lexer;
  Token token{};
};

/// Whether each loop's range is the same in all iterations of the other.
bool isRectangular(const Nest &nest, const FunctionDecl &region) {
  const SourceManager &sources = region.getASTContext().getSourceManager();
  bool isDependent = false;
  forEachStmt(region.getBody(), [&](const Stmt &stmt) {
    if (const auto *name = dyn_cast<DeclRefExpr>(&stmt))
      for (const size_t loop : {0, 1})
        isDependent |= plainName(*name->getDecl()) == nest.counters[1 - loop] &&
                       nest.heads[loop].fullyContains(sources.getExpansionLoc(name->getLocation()));
  });
  return !isDependent;
}

/// Whether a `break` leaves a loop of the nest, which OpenMP forbids of those that it shares out.
bool breaksOut(const Stmt *stmt, const Nest &nest, const SourceManager &sources) {
  if (!stmt || (isa<ForStmt, CXXForRangeStmt, WhileStmt, DoStmt, SwitchStmt>(stmt) &&
                nest.heads[1].getEnd() < sources.getExpansionLoc(stmt->getBeginLoc())))
    return false;
  return isa<BreakStmt>(stmt) ||
         llvm::any_of(stmt->children(), [&](const Stmt *child) { return breaksOut(child, nest, sources); });
}

std::optional<Nest> nestToFix(const KernelView &view) {
  const FunctionDecl &author = authorOf(view.kernel);
  if (!isAnnotated(view.kernel, "warplint.openmp"))
    return std::nullopt;
  std::optional<Nest> nest =
      NestReader(view.ast().getSourceManager().getExpansionLoc(author.getLocation()), view.ast()).read();
  return nest && nest->directive.starts_with(" pragmaomptargetteams") &&
                 !StringRef(nest->directive).contains("lastprivate") && isRectangular(*nest, author) &&
                 !breaksOut(author.getBody(), *nest, view.ast().getSourceManager())
             ? nest
             : std::nullopt;
}

} // namespace

void exchangedLoops(Planner &planner) {
  const std::optional<Nest> nest = nestToFix(planner.view);
  if (!nest || !StringRef(nest->directive).contains("collapse 2 "))
    return;
  planner.planIn(authorOf(planner.kernel), "exchange the two loops", [&](Draft &draft) {
    draft.tolerate(BuildDependence::Settable);
    Editor &editor = draft.text.editor;
    editor.replace(nest->heads[0], editor.textOf(nest->heads[1]));
    editor.replace(nest->heads[1], editor.textOf(nest->heads[0]));
    // The directive promises that the iterations may run in any order.
    if (StringRef(nest->directive).contains("reduction") || llvm::any_of(planner.run.accesses, [](const auto &access) {
          return access.second.kind == Event::Kind::Atomic;
        }))
      draft.assume(Assumption::OrderOfSums);
  });
}

void collapsedLoops(Planner &planner) {
  const std::optional<Nest> nest = nestToFix(planner.view);
  if (!nest || StringRef(nest->directive).contains("collapse") || StringRef(nest->directive).contains("reduction"))
    return;
  planner.planIn(authorOf(planner.kernel), "share out the inner loop too", [&](Draft &draft) {
    draft.tolerate(BuildDependence::Settable);
    draft.text.editor.wrap(nest->endOfDirective, "", " collapse(2)");
    draft.assume(Assumption::IterationsApart);
    draft.plan.isProved = false;
  });
}

} // namespace warplint::recipes
