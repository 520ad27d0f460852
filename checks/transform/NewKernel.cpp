#include "checks/transform/NewKernel.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/facts/Statements.h"

#include <clang/AST/Attr.h>

namespace warplint {
namespace {

using namespace clang;

const Decl &outermostOf(const Decl &decl) {
  const Decl *outer = &decl;
  while (outer->getLexicalDeclContext()->isRecord())
    outer = cast<Decl>(outer->getLexicalDeclContext());
  return *outer;
}

/// With no `__restrict__`, since one launch now does the work of several.
std::string declarationOf(QualType type, const std::string &declarator, const FunctionDecl &user) {
  if (type->isPointerType())
    return declarationOf(type->getPointeeType(), "*" + declarator, user);
  const ParentMap parents(user.getBody());
  Writer text(user, parents);
  const std::string own = text.spell(type);
  require(!text.hasGuessedType && !type->isReferenceType() && !type->isArrayType(), Refusal::UnknownType);
  return std::string(type.isConstQualified() ? "const " : "") + (type.isVolatileQualified() ? "volatile " : "") + own +
         " " + declarator;
}

/// With line feeds where it grows long.
std::string signatureOf(const std::string &head, const Lines &parameters) {
  constexpr size_t kWidest = 100;
  std::string text = head + "(";
  for (const std::string &parameter : parameters) {
    const bool fits = text.size() - (text.rfind('\n') + 1) + parameter.size() < kWidest;
    text += (&parameter == &parameters.front() ? ""
             : fits                            ? ", "
                                               : ",\n" + std::string(head.size() + 1, ' ')) +
            parameter;
  }
  return text + ")";
}

Lines bracedBy(const Habits &habits, const std::string &head, const Lines &body, const std::string &end) {
  Lines lines = habits.opening(head);
  for (const std::string &line : body)
    lines.push_back(line.empty() ? line : habits.indent + line);
  lines.push_back(end);
  return lines;
}

} // namespace

NewKernel::NewKernel(HostDraft &draft, StringRef words) : draft(draft), follower(outermostOf(draft.function)) {
  const std::string plain = draft.text.habits.nameOf(words);
  const DeclContext &scope = *follower.getLexicalDeclContext()->getRedeclContext();
  name = draft.text.typeName(plain);
  while (!scope.lookup(&draft.ast.Idents.get(name)).empty())
    name = draft.text.typeName(plain);
  draft.plan.helpers.push_back(name);
}

std::string NewKernel::unusedName(StringRef plain) {
  std::string own = plain.str();
  for (unsigned number = 2; !names.insert(own).second; ++number)
    own = plain.str() + std::to_string(number);
  return own;
}

size_t NewKernel::parameterFor(const std::string &code, QualType type, StringRef hint, const FunctionDecl &user) {
  const auto bare = [](QualType own) { return own->isPointerType() ? own->getPointeeType() : own; };
  const auto known = llvm::find_if(parameters, [&](const Parameter &own) {
    return own.code == code && own.type->isPointerType() == type->isPointerType() &&
           ASTContext::hasSameUnqualifiedType(bare(own.type), bare(type));
  });
  if (known == parameters.end()) {
    parameters.push_back({code, unusedName(hint), type.getUnqualifiedType(), &user});
    return parameters.size() - 1;
  }
  if (type->isPointerType() && !bare(type).isConstQualified())
    std::tie(known->type, known->user) = std::pair(type, &user);
  return known - parameters.begin();
}

void NewKernel::requireSameMeaning(const FunctionDecl &kernel) const {
  const SourceManager &sources = draft.ast.getSourceManager();
  const SourceLocation own = sources.getExpansionLoc(kernel.getEndLoc()), place = startOf(follower);
  const DeclContext *scope = kernel.getDeclContext()->getRedeclContext();
  if (const auto *space = dyn_cast<NamespaceDecl>(scope); space && space->isAnonymousNamespace())
    scope = scope->getParent()->getRedeclContext();
  require(!kernel.getTemplateInstantiationPattern(), Refusal::InHelper);
  require(sources.isBeforeInTranslationUnit(own, place) &&
              scope->Equals(follower.getDeclContext()->getEnclosingNamespaceContext()),
          Refusal::OtherForm);
  for (const SourceLocation at : {own, place})
    require(!sources.getBufferData(sources.getFileID(at)).contains("undef "), Refusal::OtherBuilds);
  require(!kernel.hasAttr<CUDALaunchBoundsAttr>() && !kernel.hasAttr<CUDAClusterDimsAttr>(), Refusal::LaunchLimit);
  // A copy would have a static variable of its own.
  forEachStmt(kernel.getBody(), [&](const Stmt &part) {
    const VarDecl *variable = variableNamedBy(part);
    require(!variable || !variable->isStaticLocal() || isShared(*variable) || variable->getType().isConstant(draft.ast),
            Refusal::HiddenEffects);
  });
}

std::string NewKernel::copyOf(const FunctionDecl &kernel, const Elements &elements) {
  const auto [copy, isNew] = copies.try_emplace({&kernel, elements});
  if (!isNew)
    return copy->second;
  requireSameMeaning(kernel);
  const ParentMap parents(kernel.getBody());
  Writer text(kernel, parents);
  Lines heads;
  for (const auto [index, parameter] : llvm::enumerate(kernel.parameters())) {
    const std::string own = parameter->getName().str();
    const auto element = elements.find(index);
    if (element == elements.end()) {
      heads.push_back(declarationOf(parameter->getType(), own, kernel));
      continue;
    }
    heads.push_back(declarationOf(parameter->getType()->getPointeeType(), "&" + own, kernel));
    for (const Expr *mention : element->second)
      text.rewrite(*mention, own);
  }
  const std::vector<const Stmt *> body = statementsOf(*kernel.getBody());
  require(!body.empty(), Refusal::OtherForm);
  const Lines lines = text.linesOf(*body.front(), *body.back());
  require(!lines.front().empty(), Refusal::UneditableText);
  copy->second = unusedName(plainName(kernel));
  llvm::append_range(definitions,
                     bracedBy(draft.text.habits,
                              "const auto " + copy->second + " = [](" + llvm::join(heads, ", ") + ")", lines, "};"));
  return copy->second;
}

void NewKernel::finish(const std::string &comment, const Lines &work, const CUDAKernelCallExpr &launch) {
  Lines heads, arguments, body = definitions;
  for (const Parameter &own : parameters) {
    if (own.isVariable) {
      body.push_back(declarationOf(own.type->getPointeeType(), own.name, *own.user) + ";");
      continue;
    }
    heads.push_back(declarationOf(own.type, own.name, *own.user));
    arguments.push_back(own.code);
  }
  llvm::append_range(body, work);
  Lines lines = bracedBy(draft.text.habits, signatureOf("static __global__ void " + name, heads), body, "}");
  lines.insert(lines.begin(), "// " + comment);
  lines.emplace_back();
  Editor &editor = draft.text.editor;
  editor.insertAbove(startOf(follower), lines);
  editor.replace(launch.getCallee()->getSourceRange(), name);
  editor.replace({launch.getArg(0)->getBeginLoc(), launch.getArg(launch.getNumArgs() - 1)->getEndLoc()},
                 llvm::join(arguments, ", "));
}

} // namespace warplint
