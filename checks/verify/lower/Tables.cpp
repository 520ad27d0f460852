#include "checks/verify/lower/Tables.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"
#include "checks/instances/Instances.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Lexer.h>

namespace warplint::verify {
using namespace clang;
namespace {

constexpr size_t kMostFields = 1 << 16;

std::vector<int64_t> choicesOf(QualType type) {
  if (type->isBooleanType())
    return {0, 1};
  std::vector<int64_t> choices;
  if (const EnumDecl *declared = type->getAsEnumDecl())
    for (const EnumConstantDecl *choice : declared->enumerators())
      choices.push_back(choice->getInitVal().getExtValue());
  return choices;
}

/// For what is not read as a scalar, but is copied and compared all the same.
void addBytes(int64_t begin, int64_t end, const std::string &path, Layout &layout) {
  for (int64_t offset = begin; offset < end; ++offset)
    if (layout.fields.empty() || layout.fields.back().offset != offset)
      layout.fields.push_back({offset, Scalar::UInt8, path});
}

/// A library's class that manages something, as a vector or a tensor does.
bool hasInvariants(const CXXRecordDecl &record) {
  return !isUserCode(record.getLocation(), record.getASTContext()) && !record.isTriviallyCopyable() &&
         !record.isLambda() && libraryOf(record) != "__warplint" && libraryOf(record) != "sycl" &&
         libraryOf(record) != "Kokkos";
}

} // namespace

std::optional<Scalar> scalarOf(QualType type, const ASTContext &ast) {
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType())
    return Scalar::UInt64;
  if (!hasLayout(type) || !(type->isIntegralOrEnumerationType() || type->isRealFloatingType()))
    return std::nullopt;
  const int64_t bytes = sizeOf(type, ast);
  if (type->isBooleanType())
    return Scalar::Bool;
  if (bytes > 8 || type->isBitIntType())
    return std::nullopt;
  if (type->isRealFloatingType())
    return bytes == 8               ? Scalar::Double
           : bytes == 4             ? Scalar::Float
           : type->isBFloat16Type() ? Scalar::BFloat
                                    : Scalar::Half;
  return static_cast<Scalar>(2 * llvm::Log2_64(bytes) + (type->isSignedIntegerOrEnumerationType() ? 1 : 2));
}

std::optional<Scalar> shortRealOf(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  const StringRef name = record ? plainName(*record) : "";
  return name == "__half" ? Scalar::Half : name == "__nv_bfloat16" ? std::optional(Scalar::BFloat) : std::nullopt;
}

bool namesItsPlace(const Expr &literal, const ASTContext &ast) {
  const SourceLocation location = literal.getBeginLoc();
  return isa<IntegerLiteral, StringLiteral>(literal) && location.isMacroID() &&
         llvm::is_contained({"__FILE__", "__LINE__"},
                            Lexer::getImmediateMacroName(location, ast.getSourceManager(), ast.getLangOpts()));
}

PlaceId Tables::placeAt(SourceRange range) {
  const auto [found, isNew] = places.try_emplace(range.getBegin());
  if (isNew && range.isValid() && program.places.size() <= std::numeric_limits<PlaceId>::max()) {
    found->second = program.places.size();
    program.places.push_back(placeOf(range, ast));
  }
  return found->second;
}

uint32_t Tables::siteOf(const Stmt &condition, unsigned copy, llvm::function_ref<Site()> describe) {
  const auto [found, isNew] = sites.try_emplace({&condition, copy});
  if (isNew && isUserCode(condition.getBeginLoc(), ast)) {
    found->second = program.sites.size();
    program.sites.push_back(describe());
  }
  return found->second;
}

uint32_t Tables::messageNumber(const std::string &message) {
  program.messages.push_back(message);
  return program.messages.size() - 1;
}

unsigned Tables::layoutOf(QualType type) {
  const auto [found, isNew] = layouts.try_emplace(type.getCanonicalType().getTypePtr(), program.layouts.size());
  const unsigned index = found->second;
  if (isNew) {
    program.layouts.emplace_back();
    Layout layout{hasLayout(type) && !type->isFunctionType() ? sizeOf(type, ast) : 0};
    if (layout.bytes > 0)
      addFields(type, 0, "", "", layout);
    llvm::sort(layout.fields, [](const Layout::Field &a, const Layout::Field &b) { return a.offset < b.offset; });
    program.layouts[index] = std::move(layout);
  }
  return index;
}

void Tables::addFields(QualType type, int64_t offset, const std::string &path, const std::string &privateTo,
                       Layout &layout) {
  if (const std::optional<Scalar> scalar = shortRealOf(type) ? shortRealOf(type) : scalarOf(type, ast)) {
    const QualType pointee = type->getPointeeType();
    // A packed member could lie in two pages.
    if (offset % bytesOf(*scalar) == 0 && layout.bytes % bytesOf(*scalar) == 0)
      layout.fields.push_back({offset, *scalar, path,
                               pointee.isNull() || !privateTo.empty()
                                   ? std::nullopt
                                   : std::optional(layoutOf(ast.getBaseElementType(pointee))),
                               choicesOf(type), privateTo});
    else
      addBytes(offset, offset + bytesOf(*scalar), path, layout);
  } else if (const ConstantArrayType *array = ast.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    for (uint64_t index = 0; index < array->getZExtSize() && layout.fields.size() < kMostFields; ++index)
      addFields(element, offset + index * sizeOf(element, ast), path + "[" + std::to_string(index) + "]", privateTo,
                layout);
  } else if (const CXXRecordDecl *record = hasLayout(type) ? type->getAsCXXRecordDecl() : nullptr) {
    const std::string owner =
        privateTo.empty() && hasInvariants(*record) ? record->getQualifiedNameAsString() : privateTo;
    for (const CXXBaseSpecifier &base : record->bases())
      if (!base.isVirtual())
        addFields(base.getType(), offset + offsetOfBase(record, base.getType()->getAsCXXRecordDecl()), path, owner,
                  layout);
    // A union has the fields of its largest member.
    const auto largest = llvm::max_element(record->fields(), [&](const FieldDecl *a, const FieldDecl *b) {
      return sizeOf(a->getType(), ast) < sizeOf(b->getType(), ast);
    });
    for (const FieldDecl *field : record->fields())
      if (field->isBitField() && !record->isUnion())
        addBytes(offset + warplint::offsetOf(*field),
                 offset + llvm::divideCeil(ast.getFieldOffset(field) + field->getBitWidthValue(), 8), path, layout);
      else if (!record->isUnion() || field == *largest)
        addFields(field->getType(), offset + warplint::offsetOf(*field),
                  plainName(*field).empty() ? path : path + "." + plainName(*field).str(), owner, layout);
  }
}

uint64_t Tables::add(const void *key, llvm::function_ref<Global()> describe) {
  if (!globals.contains(key)) {
    Global global = describe();
    globals[key] = program.globals.size();
    program.globals.push_back(std::move(global));
  }
  return addressOf(kGlobals + globals[key]);
}

uint64_t Tables::globalOf(const VarDecl &variable) {
  // All `extern __shared__` arrays are one.
  if (isShared(variable) && variable.hasExternalStorage())
    return add(this, [] { return Global{"dynamic shared memory", Space::Shared, 0}; });
  return add(variable.getCanonicalDecl(), [&] {
    const VarDecl *defined = variable.getDefinition() ? variable.getDefinition() : &variable;
    const QualType type = defined->getType(), element = ast.getBaseElementType(type);
    const auto *construction = dyn_cast_or_null<CXXConstructExpr>(defined->getInit());
    const bool isTrivial =
        construction && construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial();
    const bool hasInitialiser = defined->getInit() && !isShared(variable) && !isTrivial;
    if (hasInitialiser && (!defined->isStaticLocal() || defined->hasConstantInitialization()))
      uninitialised.push_back(defined);
    const bool isOnDevice = variable.hasAttr<CUDADeviceAttr>() || variable.hasAttr<CUDAConstantAttr>();
    std::string name;
    llvm::raw_string_ostream stream(name);
    variable.getNameForDiagnostic(stream, ast.getPrintingPolicy(), /*Qualified=*/!variable.isLocalVarDecl());
    const bool isOpen = !element.isConstQualified() || !hasInitialiser;
    return Global{.name = name,
                  .space = isShared(variable)      ? Space::Shared
                           : isOnDevice || !isOpen ? Space::Anywhere
                                                   : Space::Host,
                  .bytes = hasLayout(type) ? std::max<int64_t>(sizeOf(type, ast), 1) : kMostOffset,
                  .layout = isShared(variable) ? 0 : layoutOf(element),
                  .isOpen = isOpen,
                  .isConstant = variable.hasAttr<CUDAConstantAttr>(),
                  .hasInitialiser = hasInitialiser || variable.isStaticLocal(),
                  .isArray = type->isArrayType(),
                  .isLocal = variable.isLocalVarDecl()};
  });
}

uint64_t Tables::textOf(const StringLiteral &literal) {
  return add(&literal, [&] {
    const std::string text =
        (namesItsPlace(literal, ast) ? "" : literal.getBytes().str()) + std::string(literal.getCharByteWidth(), '\0');
    return Global{.name = "a string", .space = Space::Anywhere, .bytes = std::ssize(text), .text = text};
  });
}

uint64_t Tables::guardOf(const VarDecl &variable) {
  return add(variable.getInit(), [] { return Global{"a guard", Space::Anywhere, 1}; });
}

uint64_t Tables::kernelOf(const FunctionDecl &kernel) {
  kernels.insert(&kernel);
  return addressOf(kRoutines + 1 + (llvm::find(kernels, &kernel) - kernels.begin()));
}

uint64_t Tables::pointerTo(const FunctionDecl &function) {
  if (const FunctionDecl *kernel = function.hasAttr<CUDAGlobalAttr>() ? definitionOf(function) : nullptr)
    return kernelOf(*kernel);
  addressed.functions.insert(function.getCanonicalDecl());
  return addressOf(kRoutines,
                   llvm::find(addressed.functions, function.getCanonicalDecl()) - addressed.functions.begin());
}

const FunctionDecl *Tables::definitionOf(const FunctionDecl &function) const {
  if (source.unit && function.isImplicitlyInstantiable() && !function.isInvalidDecl())
    defineInstance(function, *source.unit);
  const FunctionDecl *definition = function.getDefinition();
  return definition && definition->getBody() && !definition->isDependentContext() ? definition : nullptr;
}

} // namespace warplint::verify
