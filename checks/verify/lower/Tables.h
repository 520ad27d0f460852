// What a program's routines share: its places, sites, globals, layouts and kernels, each made when it is first named.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/verify/code/Program.h"

#include <llvm/ADT/SetVector.h>

namespace warplint::verify {

/// Unset for a record, an array, and a scalar of a kind that is not modelled. A reference is a pointer.
std::optional<Scalar> scalarOf(clang::QualType type, const clang::ASTContext &ast);
/// The format of `__half` and `__nv_bfloat16`, which are records.
std::optional<Scalar> shortRealOf(clang::QualType type);

/// Whether it is `__FILE__` or `__LINE__`. They are read as empty and as 0, or no two files would be the same.
bool namesItsPlace(const clang::Expr &literal, const clang::ASTContext &ast);

struct Source {
  clang::ASTContext &ast;
  const ParseErrors &errors;
  /// Null where no template is to be instantiated.
  ParsedUnit *unit;
  /// How many of a kernel's last parameters are no inputs, but come with its launch.
  size_t addedParameters = 0;
};

/// What has its address taken. Lowering adds to it, and must then start again.
struct Addressed {
  size_t size() const { return variables.size() + functions.size(); }

  /// Scalars, which are otherwise kept in registers.
  llvm::DenseSet<const clang::ValueDecl *> variables;
  /// A call through a pointer is a choice among them.
  llvm::SetVector<const clang::FunctionDecl *> functions;
};

class Tables {
public:
  Tables(const Source &source, Addressed &addressed) : source(source), ast(source.ast), addressed(addressed) {}

  PlaceId placeAt(clang::SourceRange range);
  /// `copy` tells apart the sites of one condition.
  uint32_t siteOf(const clang::Stmt &condition, unsigned copy, llvm::function_ref<Site()> describe);
  uint32_t messageNumber(const std::string &message);
  unsigned layoutOf(clang::QualType type);
  /// These give addresses.
  uint64_t globalOf(const clang::VarDecl &variable);
  uint64_t textOf(const clang::StringLiteral &literal);
  /// A byte that says whether a static variable has been initialised.
  uint64_t guardOf(const clang::VarDecl &variable);
  uint64_t kernelOf(const clang::FunctionDecl &kernel);
  uint64_t pointerTo(const clang::FunctionDecl &function);
  /// With its body, which it is given now if it is an instance; null if the unit has none.
  const clang::FunctionDecl *definitionOf(const clang::FunctionDecl &function) const;

  const Source source;
  clang::ASTContext &ast;
  Addressed &addressed;
  Program program;
  /// Kernel `i` is routine `i + 1`.
  llvm::SetVector<const clang::FunctionDecl *> kernels, functions;
  /// The globals whose initialisers are yet to be lowered.
  std::vector<const clang::VarDecl *> uninitialised;

private:
  void addFields(clang::QualType type, int64_t offset, const std::string &path, const std::string &privateTo,
                 Layout &layout);
  uint64_t add(const void *key, llvm::function_ref<Global()> describe);

  llvm::DenseMap<clang::SourceLocation, PlaceId> places;
  llvm::DenseMap<std::pair<const clang::Stmt *, unsigned>, uint32_t> sites;
  llvm::DenseMap<const clang::Type *, unsigned> layouts;
  llvm::DenseMap<const void *, uint32_t> globals;
};

} // namespace warplint::verify
