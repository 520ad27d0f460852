#include "driver/unit/Instances.h"

#include "checks/launch/UnitIndex.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/TemplateDeduction.h>

namespace warplint {
using namespace clang;
namespace {

struct Guess {
  QualType type;
  int64_t number;
};

/// Index types are usually named so, and a float would not do for them.
bool namesAnIndex(StringRef name) {
  return llvm::any_of(std::array{"index", "idx", "size", "offset", "int"},
                      [&](StringRef word) { return name.contains_insensitive(word); });
}

bool isCalled(const NamedDecl &parameter, const Stmt *stmt) {
  if (const auto *call = dyn_cast_or_null<CallExpr>(stmt))
    if (const auto *type = call->getCallee()->getType()->getAs<TemplateTypeParmType>();
        type && type->getDecl() == &parameter)
      return true;
  return stmt && llvm::any_of(stmt->children(), [&](const Stmt *child) { return isCalled(parameter, child); });
}

std::optional<TemplateArgument> argumentFor(const NamedDecl &parameter, const FunctionDecl &pattern,
                                            const Guess &guess) {
  ASTContext &ast = pattern.getASTContext();
  if (isCalled(parameter, pattern.getBody()))
    if (const auto *functor =
            ast.getTranslationUnitDecl()->lookup(&ast.Idents.get("__warplint_functor")).find_first<TagDecl>())
      return TemplateArgument(ast.getCanonicalTagType(functor));
  if (isa<TemplateTypeParmDecl>(parameter))
    return TemplateArgument(namesAnIndex(plainName(parameter)) ? ast.IntTy : guess.type);
  const auto *value = dyn_cast<NonTypeTemplateParmDecl>(&parameter);
  if (!value || !value->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  const QualType type = value->getType();
  int64_t number = type->isBooleanType() ? guess.number % 2 == 0 : guess.number;
  if (const EnumDecl *choices = type->getAsEnumDecl(); choices && !choices->enumerators().empty())
    number = choices->enumerator_begin()->getInitVal().getExtValue();
  return TemplateArgument(ast, ast.MakeIntValue(number, type), type);
}

bool hasDefault(const NamedDecl *parameter) {
  if (const auto *type = dyn_cast<TemplateTypeParmDecl>(parameter))
    return type->hasDefaultArgument();
  const auto *value = dyn_cast<NonTypeTemplateParmDecl>(parameter);
  return value && value->hasDefaultArgument();
}

FunctionDecl *instantiate(FunctionTemplateDecl &kernel, const Guess &guess, Sema &sema) {
  const SourceLocation location = kernel.getLocation();
  ArrayRef<NamedDecl *> parameters = kernel.getTemplateParameters()->asArray();
  while (!parameters.empty() && (hasDefault(parameters.back()) || parameters.back()->isParameterPack()))
    parameters.consume_back();
  TemplateArgumentListInfo arguments;
  for (const NamedDecl *parameter : parameters) {
    const std::optional<TemplateArgument> argument = argumentFor(*parameter, *kernel.getTemplatedDecl(), guess);
    if (!argument)
      return nullptr;
    arguments.addArgument(sema.getTrivialTemplateArgumentLoc(*argument, QualType(), location));
  }
  FunctionDecl *instance = nullptr;
  sema::TemplateDeductionInfo deduction(location);
  if (sema.DeduceTemplateArguments(&kernel, &arguments, instance, deduction) != TemplateDeductionResult::Success)
    return nullptr;
  defineInstance(*instance, sema);
  return instance->getDefinition();
}

} // namespace

void LazyInstances::HandleCXXImplicitFunctionInstantiation(FunctionDecl *instance) {
  // Clang has just queued it.
  if (auto &pending = sema->PendingInstantiations;
      awaitsBody(*instance) && !pending.empty() && pending.back().first == instance)
    pending.pop_back();
}

void LazyInstances::HandleTranslationUnit(ASTContext &) {
  // Clang has let go of the scope, but an instance may need a builtin declared there.
  sema->TUScope = sema->getCurScope();
  finish(*sema);
}

void defineInstance(const FunctionDecl &instance, Sema &sema) {
  if (!instance.isDefined())
    sema.InstantiateFunctionDefinition(instance.getLocation(), const_cast<FunctionDecl *>(&instance),
                                       /*Recursive=*/true, /*DefinitionRequired=*/false, /*AtEndOfTU=*/true);
}

GuessedInstances guessInstances(const FunctionDecl &pattern, ParsedUnit &unit) {
  GuessedInstances guessed{.failure = "nothing instantiates it, and no plausible template arguments fit"};
  FunctionTemplateDecl *kernel = pattern.getDescribedFunctionTemplate();
  if (const auto damage = unit.errors.damageTo(pattern);
      !kernel || pattern.isInvalidDecl() || (damage && !damage->recovered))
    return {.failure = "it did not compile" + (damage ? ": " + damage->message : "")};

  const ASTContext &ast = pattern.getASTContext();
  for (const QualType type : {ast.FloatTy, ast.IntTy}) {
    // A finding must hold for all of these, so one that turns on a made-up number does not stand.
    for (const int64_t number : {32, 128, 4, 1}) {
      const size_t errorsBefore = unit.errors.all().size();
      const FunctionDecl *instance = instantiate(*kernel, {type, number}, unit.sema);
      if (instance && !instance->isInvalidDecl() && unit.errors.all().size() == errorsBefore &&
          !llvm::is_contained(guessed.instances, instance))
        guessed.instances.push_back(instance);
      unit.errors.truncate(errorsBefore);
    }
    if (!guessed.instances.empty())
      break;
  }
  return guessed;
}

} // namespace warplint
