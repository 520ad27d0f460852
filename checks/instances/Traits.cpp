#include "checks/instances/Traits.h"

#include "checks/ast/Bounds.h"
#include "checks/ast/Types.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace warplint {
namespace {

/// The members that the kernel's text names, by their kind.
class Uses {
public:
  Uses(const TemplateTypeParmDecl &parameter, const FunctionDecl &pattern) : parameter(parameter) {
    for (const ParmVarDecl *own : pattern.parameters())
      noteType(own->getType());
    forEachStmt(pattern.getBody(), [&](const Stmt &stmt) { note(stmt); });
  }

  llvm::SetVector<const IdentifierInfo *> types, constants, fields, pointers;

private:
  bool isParameter(QualType type) const {
    const auto *named = type.isNull() ? nullptr : type.getNonReferenceType()->getAs<TemplateTypeParmType>();
    return named && named->getDepth() == parameter.getDepth() && named->getIndex() == parameter.getIndex();
  }

  bool isParameter(NestedNameSpecifier scope) const {
    return scope.getKind() == NestedNameSpecifier::Kind::Type && isParameter(QualType(scope.getAsType(), 0));
  }

  const IdentifierInfo *fieldIn(const Stmt *stmt) const {
    const auto *member = dyn_cast<CXXDependentScopeMemberExpr>(stmt);
    return member && !member->isImplicitAccess() && isParameter(member->getBaseType())
               ? member->getMember().getAsIdentifierInfo()
               : nullptr;
  }

  void noteType(QualType type) {
    if (const auto *member = type->getPointeeOrArrayElementType()->getAs<DependentNameType>();
        member && isParameter(member->getQualifier()))
      types.insert(member->getIdentifier());
  }

  void notePointer(const Expr *expr) {
    const Expr *bare = expr ? expr->IgnoreParenCasts() : nullptr;
    if (const auto *sum = dyn_cast_or_null<BinaryOperator>(bare); sum && sum->isAdditiveOp())
      notePointer(sum->getLHS());
    else if (const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(bare); call && call->getOperator() == OO_Plus)
      notePointer(call->getArg(0));
    else if (const IdentifierInfo *field = bare ? fieldIn(bare) : nullptr)
      pointers.insert(field);
  }

  void note(const Stmt &stmt) {
    if (const IdentifierInfo *field = fieldIn(&stmt))
      fields.insert(field);
    if (const auto *name = dyn_cast<DependentScopeDeclRefExpr>(&stmt);
        name && name->getDeclName().isIdentifier() && isParameter(name->getQualifier()))
      constants.insert(name->getDeclName().getAsIdentifierInfo());
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(&stmt))
      notePointer(element->getLHS());
    if (const auto *unary = dyn_cast<UnaryOperator>(&stmt); unary && unary->getOpcode() == UO_Deref)
      notePointer(unary->getSubExpr());
    if (const auto *conversion = dyn_cast<ExplicitCastExpr>(&stmt)) {
      noteType(conversion->getTypeAsWritten());
      notePointer(conversion->getTypeAsWritten()->isPointerType() ? conversion->getSubExpr() : nullptr);
    }
    if (const auto *declarations = dyn_cast<DeclStmt>(&stmt)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *alias = dyn_cast<TypedefNameDecl>(decl)) {
          noteType(alias->getUnderlyingType());
        } else if (const auto *variable = dyn_cast<VarDecl>(decl)) {
          noteType(variable->getType());
          notePointer(variable->getType()->isPointerType() ? variable->getInit() : nullptr);
        }
    }
  }

  const TemplateTypeParmDecl &parameter;
};

} // namespace

bool suggests(StringRef name, std::initializer_list<StringRef> words) {
  return llvm::any_of(words, [&](StringRef word) { return name.contains_insensitive(word); });
}

bool namesAnIndex(StringRef name) { return suggests(name, {"index", "idx", "size", "offset", "int", "idtype"}); }

QualType guessTraits(const TemplateTypeParmDecl &parameter, const FunctionDecl &pattern, QualType element,
                     int64_t number) {
  const Uses uses(parameter, pattern);
  if (uses.types.empty() && uses.constants.empty() && uses.fields.empty())
    return {};
  ASTContext &ast = pattern.getASTContext();
  const SourceLocation at = parameter.getLocation();
  auto *record =
      CXXRecordDecl::Create(ast, TagTypeKind::Struct, ast.getTranslationUnitDecl(), at, at, parameter.getIdentifier());
  record->startDefinition();
  const auto add = [&](NamedDecl *member) {
    member->setAccess(AS_public);
    record->addDecl(member);
  };
  const auto isIndices = [](StringRef name) {
    return namesAnIndex(name) || suggests(name, {"indices", "indptr", "ids", "len", "pos"});
  };
  for (const IdentifierInfo *name : uses.types)
    add(TypedefDecl::Create(ast, record, at, at, name,
                            ast.getTrivialTypeSourceInfo(namesAnIndex(name->getName()) ? ast.IntTy : element)));
  for (const IdentifierInfo *name : uses.constants) {
    auto *constant = VarDecl::Create(ast, record, at, at, name, ast.IntTy.withConst(), nullptr, SC_Static);
    constant->setConstexpr(true);
    constant->setImplicitlyInline();
    constant->setInit(IntegerLiteral::Create(ast, ast.MakeIntValue(number, ast.IntTy), ast.IntTy, at));
    add(constant);
  }
  for (const IdentifierInfo *name : uses.fields) {
    const QualType type = uses.pointers.contains(name)
                              ? ast.getPointerType(isIndices(name->getName()) ? ast.IntTy : element)
                          : suggests(name->getName(), {"scale", "eps", "alpha", "beta", "theta"}) ? ast.FloatTy
                                                                                                  : ast.IntTy;
    add(FieldDecl::Create(ast, record, at, at, name, type, nullptr, nullptr, /*Mutable=*/false, ICIS_NoInit));
  }
  record->completeDefinition();
  return ast.getCanonicalTagType(record);
}

} // namespace warplint
