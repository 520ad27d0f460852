// The kernels and calls in a translation unit's own code, found in one pass.
#pragma once

#include "checks/program/Changes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace warplint {

struct CallSite {
  const clang::CallExpr *call;
  const clang::FunctionDecl *caller;
  /// The innermost around it in its function; null if there is none.
  const clang::Stmt *loop = nullptr;
  /// The innermost arm of a branch around it; likewise.
  const clang::Stmt *arm = nullptr;
};

class UnitIndex {
public:
  explicit UnitIndex(clang::ASTContext &context, llvm::ArrayRef<std::string> commandLine = {});

  /// Kernel definitions: plain ones, template patterns and instantiations.
  llvm::ArrayRef<const clang::FunctionDecl *> kernels() const { return definitions; }
  /// Calls in host code, launches included. None is in a template pattern.
  llvm::ArrayRef<CallSite> hostCalls() const { return calls; }
  llvm::ArrayRef<CallSite> callersOf(const clang::FunctionDecl &function) const;
  /// Whether this unit may call it in a way that `callersOf` does not list: through a pointer, or from a library.
  bool hasIndirectCallers(const clang::FunctionDecl &function) const;
  /// The innermost in its function; null if there is none.
  const clang::Stmt *loopAround(const clang::Stmt &loop) const { return outerLoops.lookup(&loop); }

  clang::ASTContext &context;
  /// See `ParsedUnit::commandLine`.
  const llvm::ArrayRef<std::string> commandLine;
  Changes changes;

private:
  void indexFunction(const clang::FunctionDecl &function);
  void indexCalls(const clang::Stmt *stmt, const clang::FunctionDecl &caller, const clang::Stmt *loop = nullptr,
                  const clang::Stmt *arm = nullptr);
  void indexScope(const clang::DeclContext &scope);
  /// A lambda's calls count as those of the function around it, unless callers in view give it its arguments.
  void separateCalledLambdas();

  /// One with parameters, and the calls in its body. Inner ones come first.
  struct Lambda {
    const clang::FunctionDecl *function, *holder;
    const clang::Stmt *loop;
    size_t first, end;
  };
  std::vector<Lambda> lambdas;
  std::vector<const clang::FunctionDecl *> definitions;
  std::vector<CallSite> calls;
  llvm::DenseMap<const clang::FunctionDecl *, llvm::SmallVector<CallSite, 1>> callers;
  llvm::DenseMap<const clang::FunctionDecl *, size_t> mentions;
  llvm::DenseMap<const clang::Stmt *, const clang::Stmt *> outerLoops;
  llvm::DenseSet<const clang::Decl *> seen;
  /// The instances of generic lambdas that code out of view may call.
  llvm::DenseSet<const clang::FunctionDecl *> handedOn;
};

bool isKernel(const clang::FunctionDecl &function);

/// Whether it is a loop. `do { ... } while (0)` only wraps a macro.
bool repeats(const clang::Stmt &stmt);

/// Whether it is a kernel's instance whose body is made only when it is needed.
bool awaitsBody(const clang::FunctionDecl &function);

/// Also for an instance that awaits its body. Null if the unit has none.
const clang::FunctionDecl *definitionOf(const clang::FunctionDecl &function);

} // namespace warplint
