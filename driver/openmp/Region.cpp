#include "driver/openmp/Region.h"

#include "checks/ast/Types.h"
#include "driver/openmp/Atomic.h"
#include "driver/openmp/LoopNest.h"

#include <clang/Sema/Lookup.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace warplint {
namespace {

/// `float tile[32]`, up to its bracket.
bool declaresArray(Tokens statement) {
  const size_t open = findOuter(statement, {tok::l_square, tok::semi, tok::equal, tok::l_paren, tok::l_brace});
  if (open < 2 || open == statement.size() || statement[open].isNot(tok::l_square) ||
      statement[open - 1].isNot(tok::identifier))
    return false;
  const Token &type = statement[open - 2];
  return (type.is(tok::greater) || !wordOf(type).empty()) &&
         !statement.front().isOneOf(tok::kw_else, tok::kw_return, tok::kw_do, tok::kw_case) &&
         statement.size() > findOuter(statement, {tok::semi}) &&
         statement[findOuter(statement, {tok::semi, tok::equal})].is(tok::semi);
}

class RegionWriter {
public:
  RegionWriter(const Directive &target, Tokens statement, Sema &sema)
      : target(target), statement(statement), sema(sema), body(sema.PP, target.place), trips(sema.PP, target.place) {}

  void write(TokenWriter &out) {
    writeConstruct(target, statement);
    out << "{";
    writeMaps(target, "__warplint_map", out);
    out << "::__warplint::omp::launch(";
    if (!teams.empty())
      out << "(" << teams << ")";
    else if (!hasTeams || trips.tokens.empty())
      out << (hasTeams ? "::__warplint::omp::anyTeams()" : "1");
    else
      writeThreads(out << "::__warplint::omp::teamsFor(" << trips.tokens << ",", isCombined) << ")";
    writeThreads(out << ",", hasParallel) << ", [=";
    writeCaptures(out);
    out << "]() mutable {" << body.tokens;
    out.place = statement.back().getLocation();
    out << "}); }";
  }

private:
  TokenWriter &writeThreads(TokenWriter &out, bool areUsed) const {
    return !areUsed          ? out << "1"
           : threads.empty() ? out << "::__warplint::omp::threadsByDefault"
                             : out << "(" << threads << ")";
  }

  /// What the name means ahead of the region.
  NamedDecl *lookUp(const Token &name) const {
    LookupResult found(sema, name.getIdentifierInfo(), name.getLocation(), Sema::LookupOrdinaryName);
    found.suppressDiagnostics();
    return sema.LookupName(found, sema.getCurScope()) ? found.getRepresentativeDecl() : nullptr;
  }

  bool isKnownAhead(Tokens expression) const {
    return llvm::all_of(expression, [&](const Token &token) {
      const bool isMember =
          &token != expression.begin() && (&token)[-1].isOneOf(tok::period, tok::arrow, tok::coloncolon);
      return token.isNot(tok::identifier) || isMember || lookUp(token);
    });
  }

  bool lists(StringRef clause, const Token &name, bool (*accepts)(const Directive::Item &) = nullptr) const {
    return llvm::any_of(target.itemsOf(clause), [&](const Directive::Item &item) {
      return item.variable.size() == 1 && wordOf(item.variable.front()) == wordOf(name) && (!accepts || accepts(item));
    });
  }

  /// Scalars are the kernel's arguments, global ones too. Arrays, and what is mapped back, are in the device's memory.
  void writeCaptures(TokenWriter &out) const {
    constexpr int64_t kLargestArgument = 256;
    const auto comesBack = [](const Directive::Item &item) {
      return !item.length &&
             llvm::any_of(item.modifiers, [](const Token &word) { return wordOf(word).ends_with("from"); });
    };
    llvm::SmallPtrSet<const IdentifierInfo *, 16> seen;
    for (const Token &name : body.tokens) {
      const auto *variable = name.is(tok::identifier) && seen.insert(name.getIdentifierInfo()).second
                                 ? dyn_cast_or_null<VarDecl>(lookUp(name))
                                 : nullptr;
      if (!variable || variable->isInvalidDecl() || lists("private", name) || lists("firstprivate", name))
        continue;
      const QualType type = variable->getType().getNonReferenceType();
      const bool isInMemory = type->isArrayType() || sizeOf(type, sema.Context) > kLargestArgument ||
                              (lists("map", name, comesBack) && !type->isPointerType() && !lists("reduction", name));
      if (variable->hasLocalStorage() && isInMemory)
        out << ", &" << name;
      else if (!variable->hasLocalStorage() && !isInMemory && type->isScalarType() && !type.isConstQualified())
        out << "," << name << "=" << name;
    }
  }

  void writeCode(Tokens rest) {
    for (bool startsStatement = true; !rest.empty();) {
      if (rest.front().is(tok::annot_pragma_openmp)) {
        const size_t length = lengthOfGroup(rest).value_or(rest.size()),
                     end = lengthOfStatement(rest).value_or(rest.size());
        writeConstruct(Directive(rest.take_front(length)), rest.slice(length, end - length));
        rest = rest.drop_front(end);
        startsStatement = true;
        continue;
      }
      if (startsStatement && !isParallel && declaresArray(rest))
        body << "[[clang::annotate(\"warplint.shared\")]]";
      startsStatement = rest.front().isOneOf(tok::semi, tok::l_brace, tok::r_brace);
      body << rest.consume_front();
    }
  }

  void writeConstruct(const Directive &directive, Tokens code) {
    body.place = directive.place;
    if (directive.standsAlone() || code.empty()) {
      body << (directive.has("barrier") ? "::__warplint::__syncthreads();" : ";");
    } else if (directive.has("atomic")) {
      writeAtomic(directive, code, sema.PP, body);
    } else if (isParallel && !isShared &&
               (directive.has("single") || directive.has("master") || directive.has("masked"))) {
      body << "{ if (::__warplint::omp::thread() == 0) {";
      writeCode(code);
      body << (directive.has("single") && !directive.has("nowait") ? "} ::__warplint::__syncthreads(); }" : "}}");
    } else {
      writeSharing(directive, code);
    }
  }

  void writeSharing(const Directive &directive, Tokens code) {
    // A `loop` that holds a parallel construct of its own goes to the teams alone.
    const bool holdsParallel =
        llvm::any_of(code, [](const Token &word) { return wordOf(word) == "parallel" || wordOf(word) == "loop"; });
    const bool isLoop = directive.has("loop"), isOutermost = body.tokens.size() <= opened;
    const bool overTeams =
        directive.has("distribute") || (isLoop && (directive.has("teams") || (hasTeams && isOutermost)));
    const bool forks = !isParallel && (directive.has("parallel") || (isLoop && !(overTeams && holdsParallel)));
    const bool overThreads =
        (directive.has("for") || isLoop) && (forks || (isParallel && !isShared && !directive.has("parallel")));
    hasTeams |= directive.has("teams");
    hasParallel |= forks;
    for (const auto &[size, clause] :
         {std::pair{&teams, "num_teams"}, {&threads, "thread_limit"}, {&threads, "num_threads"}})
      if (const Tokens given = directive.argumentOf(clause); !given.empty() && isKnownAhead(given))
        *size = splitOuter(given, tok::colon).back();

    const bool joins = !overTeams && !directive.has("target") && (forks || (overThreads && !directive.has("nowait")));
    const llvm::SaveAndRestore parallel(isParallel, isParallel || forks);
    const llvm::SaveAndRestore shared(isShared, isShared || overThreads);
    body << (forks && joins ? "{ ::__warplint::__syncthreads();" : "{");
    opened += isOutermost && !overTeams ? (code.front().is(tok::l_brace) ? 2 : 1) : 0;
    writeCode(overTeams || overThreads ? writeHeads(directive, code, overTeams, overThreads, isOutermost) : code);
    for (const Directive::Item &item : directive.itemsOf("reduction"))
      if (!item.length && (forks || overThreads))
        body << item.variable << "= ::__warplint::combined(" << item.variable << ");";
    body << (joins ? "::__warplint::__syncthreads(); }" : "}");
  }

  /// Gives the code that is left.
  Tokens writeHeads(const Directive &directive, Tokens code, bool overTeams, bool overThreads, bool isOutermost) {
    unsigned depth = 1;
    if (const Tokens given = directive.argumentOf("collapse");
        !given.empty() && given.front().is(tok::numeric_constant))
      llvm::to_integer(sema.PP.getSpelling(given.front()), depth);
    const std::optional<LoopNest> nest = LoopNest::read(code, std::max(depth, 1U));
    if (!nest) {
      body << "the_loop_is_not_in_canonical_form();";
      return {};
    }
    if (overTeams && isOutermost) {
      nest->writeTrips(trips);
      isCombined = overThreads;
    }
    if (overTeams && overThreads)
      nest->writeHeads(body, "::__warplint::omp::threadOfLeague()", "::__warplint::omp::threadsOfLeague()");
    else if (overTeams)
      nest->writeHeads(body, "::__warplint::omp::team()", "::__warplint::omp::teams()");
    else
      nest->writeHeads(body, "::__warplint::omp::thread()", "::__warplint::omp::threads()");
    return nest->rest;
  }

  const Directive &target;
  const Tokens statement;
  Sema &sema;
  TokenWriter body;
  /// What the launch is made of: the clauses' sizes, and the iterations that the teams share.
  Tokens teams, threads;
  TokenWriter trips;
  bool hasTeams = false, hasParallel = false, isCombined = false;
  /// Whether the code that is being written is in a parallel region, and in a loop that its threads share.
  bool isParallel = false, isShared = false;
  /// The braces that the body starts with.
  size_t opened = 0;
};

} // namespace

void writeMaps(const Directive &directive, const char *function, TokenWriter &out) {
  for (const Directive::Item &item : directive.itemsOf("map")) {
    const StringRef kind = item.modifiers.empty() ? "tofrom" : wordOf(item.modifiers.back());
    if (item.length && !item.length->empty())
      out << "::__warplint::omp::" << function << "(" << item.variable << ", (" << *item.length << "),"
          << (kind == "tofrom" ? "3"
              : kind == "from" ? "2"
              : kind == "to"   ? "1"
                               : "0")
          << "),";
  }
}

void writeRegion(const Directive &directive, Tokens statement, Sema &sema, TokenWriter &out) {
  RegionWriter(directive, statement, sema).write(out);
}

} // namespace warplint
