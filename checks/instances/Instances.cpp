#include "checks/instances/Instances.h"

#include "checks/ast/Stopwatch.h"
#include "checks/ast/Types.h"
#include "checks/instances/Traits.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateDeduction.h>

namespace warplint {
using namespace clang;
namespace {

struct Guess {
  QualType type;
  int64_t number;
};

/// A tile's side is never tiny, and a thread's vector never long.
int64_t numberFor(StringRef name, int64_t number) {
  if (suggests(name, {"vec", "pack", "unroll", "per_thread", "perthread", "ilp"}))
    return number > 4 ? number / 16 : number;
  return number <= 4 &&
                 suggests(name, {"head_dim", "headdim", "head_size", "hidden", "block_size", "blocksize", "threads"})
             ? number * 64
             : number;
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
  if (const auto *type = dyn_cast<TemplateTypeParmDecl>(&parameter)) {
    const QualType traits = guessTraits(*type, pattern, guess.type, guess.number);
    return TemplateArgument(!traits.isNull() ? traits : namesAnIndex(plainName(parameter)) ? ast.IntTy : guess.type);
  }
  const auto *value = dyn_cast<NonTypeTemplateParmDecl>(&parameter);
  if (!value || !value->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  const QualType type = value->getType();
  int64_t number = type->isBooleanType() ? guess.number % 2 == 0 : numberFor(plainName(parameter), guess.number);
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

FunctionDecl *deduce(FunctionTemplateDecl &kernel, TemplateArgumentListInfo &arguments, ParsedUnit &unit) {
  FunctionDecl *instance = nullptr;
  sema::TemplateDeductionInfo deduction(kernel.getLocation());
  if (unit.sema.DeduceTemplateArguments(&kernel, &arguments, instance, deduction) != TemplateDeductionResult::Success)
    return nullptr;
  defineInstance(*instance, unit);
  return instance->getDefinition();
}

/// Null for an instance of a class template, and for what the unit does not declare.
QualType typeNamed(StringRef name, ASTContext &ast) {
  const bool isPointer = name.consume_back("*"), isConst = !isPointer && name.consume_back(" const");
  if (isPointer || isConst) {
    const QualType inner = typeNamed(name, ast);
    return inner.isNull() ? inner : isPointer ? ast.getPointerType(inner) : inner.withConst();
  }
  for (const QualType type : {ast.BoolTy, ast.CharTy, ast.SignedCharTy, ast.UnsignedCharTy, ast.ShortTy,
                              ast.UnsignedShortTy, ast.IntTy, ast.UnsignedIntTy, ast.LongTy, ast.UnsignedLongTy,
                              ast.LongLongTy, ast.UnsignedLongLongTy, ast.FloatTy, ast.DoubleTy, ast.VoidTy})
    if (type.getAsString(ast.getPrintingPolicy()) == name)
      return type;
  const DeclContext *scope = ast.getTranslationUnitDecl();
  const NamedDecl *found = nullptr;
  for (const StringRef part : llvm::split(name, "::")) {
    found = scope ? scope->lookup(&ast.Idents.get(part)).find_first<NamedDecl>() : nullptr;
    scope = dyn_cast_or_null<DeclContext>(found);
  }
  const auto *declared = dyn_cast_or_null<TypeDecl>(found);
  return declared ? ast.getCanonicalTypeDeclType(declared) : QualType();
}

std::optional<TemplateArgument> argumentNamed(StringRef text, const NamedDecl &parameter, ASTContext &ast) {
  const auto *value = dyn_cast<NonTypeTemplateParmDecl>(&parameter);
  if (!value) {
    const QualType type = typeNamed(text, ast);
    return type.isNull() ? std::nullopt : std::optional(TemplateArgument(type));
  }
  int64_t number = text == "true" ? 1 : 0;
  if (text != "true" && text != "false" && text.substr(text.rfind(')') + 1).rtrim("ul").getAsInteger(10, number))
    return std::nullopt;
  const QualType type = value->getType()->isDependentType() ? ast.IntTy : value->getType();
  return type->isIntegralOrEnumerationType()
             ? std::optional(TemplateArgument(ast, ast.MakeIntValue(number, type), type))
             : std::nullopt;
}

FunctionDecl *instantiate(FunctionTemplateDecl &kernel, const Guess &guess, ParsedUnit &unit) {
  const SourceLocation location = kernel.getLocation();
  ArrayRef<NamedDecl *> parameters = kernel.getTemplateParameters()->asArray();
  while (!parameters.empty() && (hasDefault(parameters.back()) || parameters.back()->isParameterPack()))
    parameters.consume_back();
  TemplateArgumentListInfo arguments;
  for (const NamedDecl *parameter : parameters) {
    const std::optional<TemplateArgument> argument = argumentFor(*parameter, *kernel.getTemplatedDecl(), guess);
    if (!argument)
      return nullptr;
    arguments.addArgument(unit.sema.getTrivialTemplateArgumentLoc(*argument, QualType(), location));
  }
  return deduce(kernel, arguments, unit);
}

} // namespace

void defineInstance(const FunctionDecl &instance, ParsedUnit &unit) {
  if (!instance.isDefined())
    unit.laterSeconds += secondsFor([&] {
      unit.sema.InstantiateFunctionDefinition(instance.getLocation(), const_cast<FunctionDecl *>(&instance),
                                              /*Recursive=*/true, /*DefinitionRequired=*/false, /*AtEndOfTU=*/true);
    });
}

const FunctionDecl *nameInstance(const FunctionDecl &pattern, llvm::ArrayRef<std::string> arguments, ParsedUnit &unit) {
  FunctionTemplateDecl *kernel = pattern.getDescribedFunctionTemplate();
  if (!kernel || arguments.empty())
    return nullptr;
  const ArrayRef<NamedDecl *> parameters = kernel->getTemplateParameters()->asArray();
  TemplateArgumentListInfo list;
  for (const auto [index, text] : llvm::enumerate(arguments)) {
    const std::optional<TemplateArgument> argument =
        argumentNamed(text, *parameters[std::min(index, parameters.size() - 1)], pattern.getASTContext());
    if (!argument)
      return nullptr;
    list.addArgument(unit.sema.getTrivialTemplateArgumentLoc(*argument, QualType(), kernel->getLocation()));
  }
  return deduce(*kernel, list, unit);
}

GuessedInstances guessInstances(const FunctionDecl &pattern, ParsedUnit &unit) {

  GuessedInstances guessed{
      .failure = {"nothing instantiates it, and no plausible template arguments fit", Gap::Kind::NoInstance}};
  FunctionTemplateDecl *kernel = pattern.getDescribedFunctionTemplate();
  if (const auto damage = unit.errors.damageTo(pattern);
      !kernel || pattern.isInvalidDecl() || (damage && !damage->recovered))
    return {.failure = {"it did not compile" + (damage ? ": " + damage->message : ""), Gap::Kind::CompileError}};

  const ASTContext &ast = pattern.getASTContext();
  for (const QualType type : {ast.FloatTy, ast.IntTy}) {
    // A finding must hold for all of these, so one that turns on a made-up number does not stand.
    for (const int64_t number : {32, 128, 4, 1}) {
      const size_t errorsBefore = unit.errors.all().size();
      const FunctionDecl *instance = instantiate(*kernel, {type, number}, unit);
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
