#include "checks/transform/Draft.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Reach.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/transform/LaunchText.h"

#include <llvm/Support/Path.h>

namespace warplint {
namespace {

using namespace clang;

const FunctionDecl &instanceIn(const FunctionDecl &kernel, const FunctionDecl &written) {
  const Reach reach(kernel);
  const auto *found = llvm::find_if(reach.functions, [&](const FunctionDecl *own) {
    return own->getLocation() == written.getLocation() && own->getBody();
  });
  require(found != reach.functions.end() && isa<CompoundStmt>((*found)->getBody()), Refusal::InstancesDiffer);
  return **found;
}

/// The first function of a file from which no directive parts `function`, or the namespace that holds it.
SourceLocation placeForHelper(const FunctionDecl &function) {
  const SourceManager &sources = function.getASTContext().getSourceManager();
  const Decl *outermost = &function;
  while (!outermost->getLexicalDeclContext()->isFileContext())
    outermost = cast<Decl>(outermost->getLexicalDeclContext());
  const SourceLocation own = startOf(*outermost);
  for (const Decl *earlier : usersDeclarationsIn(*outermost->getLexicalDeclContext()))
    if (const SourceLocation start = startOf(*earlier);
        earlier->getAsFunction() && sources.isWrittenInSameFile(start, own) && start < own &&
        !StringRef(sources.getCharacterData(start), own.getRawEncoding() - start.getRawEncoding()).contains("#e"))
      return start;
  return own;
}

/// A launch may stand ahead of the definition, or outside its namespace.
SourceLocation placeAheadOfLaunches(const FunctionDecl &kernel) {
  const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  const Decl *outermost = (pattern ? pattern : &kernel)->getFirstDecl();
  if (const FunctionTemplateDecl *primary = pattern ? nullptr : kernel.getPrimaryTemplate())
    outermost = primary->getTemplatedDecl()->getFirstDecl();
  while (!outermost->getLexicalDeclContext()->isTranslationUnit())
    outermost = cast<Decl>(outermost->getLexicalDeclContext());
  const auto *function = outermost->getAsFunction();
  if (!function || function->isThisDeclarationADefinition())
    return startOf(*outermost);
  return function->getDescribedFunctionTemplate() ? function->getDescribedFunctionTemplate()->getBeginLoc()
                                                  : function->getBeginLoc();
}

/// A header's helpers bear its name, since one unit may include several that have such, and another only one of them.
std::string suffixFor(const FunctionDecl &user) {
  const ASTContext &ast = user.getASTContext();
  if (ast.getSourceManager().isInMainFile(startOf(user)))
    return "";
  const std::string file = placeOf(startOf(user), ast).file;
  std::string words = " " + llvm::sys::path::stem(file).lower();
  std::ranges::replace_if(words, [](char c) { return !llvm::isAlnum(c); }, ' ');
  return words;
}

/// A helper's `T` or `N` may be a macro of the user's.
std::string clearOfMacros(StringRef line, const ASTContext &ast) {
  std::string code;
  while (!line.empty() && !line.starts_with("//")) {
    const StringRef word = line.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
    code += line.take_front(std::max<size_t>(word.size(), 1));
    line = line.drop_front(std::max<size_t>(word.size(), 1));
    if (!word.empty() && llvm::isAlpha(word.front()) && !line.starts_with("(") &&
        ast.Idents.get(word).hadMacroDefinition())
      code += '_';
  }
  return code + line.str();
}

} // namespace

Draft::Draft(const Original &original, const FunctionDecl &kernel)
    : original(original), kernel(kernel), function(instanceIn(kernel, original.function)), ast(kernel.getASTContext()),
      overlaps(original.overlapsOf(kernel)), forms(ast), parents(kernel.getBody()), text(function, parents) {
  for (const Reach reach(kernel); const FunctionDecl *own : reach.functions)
    if (own->getBody() && isUserCode(own->getLocation(), ast)) {
      functions.push_back(own);
      if (!parents.hasParent(own->getBody()))
        parents.addStmt(own->getBody());
    }
}

Plan Draft::make(const Original &original, const llvm::Twine &action, llvm::function_ref<void(Draft &)> steps) {
  std::optional<Plan> plan;
  llvm::SmallPtrSet<const FunctionDecl *, 8> done;
  for (const Variant &variant : original.variants) {
    if (!done.insert(variant.kernel).second)
      continue;
    require(variant.kernel->getBody() && !variant.kernel->isInvalidDecl(), Refusal::UnreadCode);
    Draft draft(original, *variant.kernel);
    draft.plan.action = action.str();
    steps(draft);
    draft.finish();
    require(!plan || plan->edits == draft.plan.edits, Refusal::InstancesDiffer);
    if (plan) {
      plan->assumptions.merge(draft.plan.assumptions);
      plan->isProved &= draft.plan.isProved;
    } else {
      plan = std::move(draft.plan);
    }
  }
  plan->edits = formatted(std::move(plan->edits), original.surroundings.userFiles, original.view.ast());
  return std::move(*plan);
}

void Draft::finish() {
  for (const CUDAKernelCallExpr *launch : launches) {
    plan.hasNewGrid |= editLaunch(*launch, plan.relaunches, text.editor);
    plan.launches.insert(placeOf(launch->getBeginLoc(), ast));
  }
  if (plan.hasNewGrid)
    assume(Assumption::GridCoversItems);
  plan.edits = text.finish();
  require(!text.hasGuessedType || original.dependence == BuildDependence::None, Refusal::UnknownType);
}

llvm::SmallSetVector<const Stmt *, 1> Draft::formsOf(const Stmt &stmt) const {
  llvm::SmallSetVector<const Stmt *, 1> found;
  for (const FunctionDecl *own : functions)
    forEachStmt(own->getBody(), [&](const Stmt &part) {
      // Conversions come in layers of one range.
      if (part.getStmtClass() == stmt.getStmtClass() && part.getSourceRange() == stmt.getSourceRange() &&
          (!isa<CastExpr>(part) || cast<CastExpr>(part).getCastKind() == cast<CastExpr>(stmt).getCastKind()))
        found.insert(&part);
    });
  return found;
}

const Stmt *Draft::ownStmt(const Stmt &stmt) const {
  const auto found = formsOf(stmt);
  require(found.size() == 1, Refusal::InstancesDiffer);
  return found.front();
}

const Expr &Draft::ownOfAny(const Expr &expr) const {
  const auto found = formsOf(expr);
  require(!found.empty(), Refusal::InstancesDiffer);
  return *cast<Expr>(found.front());
}

const VarDecl &Draft::own(const VarDecl &variable) const {
  llvm::SmallSetVector<const VarDecl *, 1> found;
  for (const FunctionDecl *own : functions)
    forEachStmt(own->getBody(), [&](const Stmt &part) {
      if (const VarDecl *named = variableNamedBy(part); named && named->getLocation() == variable.getLocation())
        found.insert(named);
    });
  require(found.size() == 1, Refusal::InstancesDiffer);
  return *found.front();
}

const FunctionDecl &Draft::functionOf(const Stmt &stmt) const {
  for (const Stmt *outer = &stmt; outer; outer = parentOf(*outer))
    for (const FunctionDecl *own : functions)
      if (own->getBody() == outer)
        return *own;
  throw Refusal::UneditableText;
}

ParallelLoop Draft::parallelLoop(const ForStmt &loop, Carried most, Sharers sharers) {
  auto found = ParallelLoop::read(loop, overlaps, forms, sharers);
  if (const auto *obstacle = std::get_if<ParallelLoop::Obstacle>(&found))
    // In the order of `Obstacle`.
    throw std::array{Refusal::UncountedLoop, Refusal::LeavesLoop, Refusal::HiddenEffects,
                     Refusal::CarriedInVariable}[static_cast<size_t>(*obstacle)];
  auto &parallel = std::get<ParallelLoop>(found);
  require(parallel.carried <= most, Refusal::CarriedInMemory);
  if (parallel.carried != Carried::Nothing)
    assume(Assumption::IterationsApart);
  if (parallel.stores)
    assume(Assumption::BuffersApart);
  return std::move(parallel);
}

void Draft::requireWholeText() const {
  forEachStmt(function.getBody(), [&](const Stmt &stmt) {
    require(!isa<IfStmt>(stmt) || !cast<IfStmt>(stmt).isConstexpr() || !function.isTemplateInstantiation(),
            Refusal::DroppedArm);
  });
}

void Draft::requireShuffles() const {
  require(original.view.target.isNvidia() && !original.surroundings.mayBeBuiltForAmd, Refusal::NoShuffles);
}

void Draft::requireWidth(int64_t multiple) {
  for (const Variant &variant : original.variants) {
    const int64_t width = original.blockOf(variant)[0];
    require(width % multiple == 0, Refusal::BlockShape);
    if (width == 0)
      assume(Assumption::WidthIsMultiple, llvm::Twine(multiple));
  }
}

void Draft::relaunchAll(Relaunch relaunch) {
  launches = original.allLaunches();
  require(!launches.empty(), Refusal::UnseenLaunch);
  plan.relaunches.push_back(std::move(relaunch));
  plan.editsEveryLaunch = true;
  assume(Assumption::NoOtherLaunch);
}

void Draft::relaunchOwn(Relaunch relaunch) {
  launches = plan.editsEveryLaunch ? launches : original.ownLaunches();
  require(!launches.empty(), Refusal::UnseenLaunch);
  plan.relaunches.push_back(std::move(relaunch));
}

void Draft::addParameter(const std::string &declaration) {
  const FunctionDecl *pattern = kernel.getTemplateInstantiationPattern();
  for (const FunctionDecl *own : (pattern ? pattern : &kernel)->redecls()) {
    require(own->getNumParams() > 0 && !own->parameters().back()->isParameterPack() && !own->isExternC(),
            Refusal::OtherForm);
    const SourceLocation end = ast.getSourceManager().getExpansionRange(own->parameters().back()->getEndLoc()).getEnd();
    text.editor.wrap(end, "", ", " + declaration);
  }
}

void Draft::include(StringRef header) {
  const SourceLocation place = placeAheadOfLaunches(kernel);
  const auto [file, offset] = ast.getSourceManager().getDecomposedExpansionLoc(place);
  const std::string line = "#include <" + header.str() + ">";
  if (!ast.getSourceManager().getBufferData(file).take_front(offset).contains("\n" + line))
    text.editor.insertAbove(place, {line, ""});
}

Size Draft::constant(StringRef words, int64_t value, StringRef meaning) {
  const std::string plain = text.habits.constantNameOf((plainName(kernel) + " " + words).str());
  std::string name = plain;
  // An edit of another launch may have declared one.
  for (unsigned number = 2; ast.Idents.get(name).hadMacroDefinition() ||
                            !ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(name)).empty();
       name = plain + std::to_string(number++)) {
    const auto mentions = [&](const Stmt *code) {
      return llvm::is_contained(
          rawWordsOf(ast.getSourceManager().getExpansionRange(code->getSourceRange()).getAsRange(), ast), name);
    };
    require(!mentions(kernel.getBody()) && llvm::none_of(original.ownLaunches(), mentions), Refusal::AlreadyMade);
  }
  text.editor.insertAbove(placeAheadOfLaunches(kernel),
                          {llvm::formatv("constexpr int {0} = {1}; // {2}", name, value, meaning), ""});
  return {name, value};
}

std::string Draft::helperFor(const FunctionDecl &user, StringRef words, const Lines &lines) {
  const auto linesFor = [&](const std::string &name) {
    Lines own;
    for (const std::string &written : lines) {
      const std::string renamed = clearOfMacros(written, ast);
      const StringRef line = renamed;
      const size_t depth = std::min(line.find_first_not_of(' '), line.size()) / 2;
      const auto [before, after] = line.ltrim().split('@');
      own.push_back(llvm::join(Lines(depth, text.habits.indent), "") + before.str() + (line.contains('@') ? name : "") +
                    after.str());
    }
    return own;
  };
  const std::string plain = text.habits.nameOf(words.str() + suffixFor(user));
  for (unsigned number = 1;; ++number) {
    const std::string name = plain + (number == 1 ? "" : std::to_string(number));
    std::string code = llvm::join(linesFor(name), "");
    std::erase_if(code, llvm::isSpace);
    const NamedDecl *namesake = nullptr;
    for (const DeclContext *scope = user.getDeclContext(); scope && !namesake; scope = scope->getParent())
      if (const auto found =
              scope->isFileContext() ? scope->lookup(&ast.Idents.get(name)) : DeclContext::lookup_result();
          !found.empty())
        namesake = found.front();
    // The user may have a function of that name which does something else.
    if (namesake && !StringRef(code).rtrim(';').ends_with(compactText(namesake->getSourceRange(), ast)))
      continue;
    // An earlier edit's helper would come to call itself.
    require(!namesake || namesake->getLocation() != user.getLocation(), Refusal::AlreadyMade);
    if (!namesake && !llvm::is_contained(plan.helpers, name)) {
      Lines own = linesFor(name);
      own.emplace_back();
      text.editor.insertAbove(placeForHelper(user), own);
      plan.helpers.push_back(name);
    }
    return name;
  }
}

} // namespace warplint
