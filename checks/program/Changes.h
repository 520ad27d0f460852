// Which objects a unit's host code makes, and which members and globals it may change. Any use but a plain read counts.
#pragma once

#include <clang/AST/DeclCXX.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace warplint {

class Changes {
public:
  void add(const clang::FunctionDecl &function);

  /// Whether anything but its class's constructors may change the member.
  bool mayChange(const clang::FieldDecl &member) const;
  /// Whether the user's own methods are called on it. What they change is asked of their class's members.
  bool hasMethodCalled(const clang::FieldDecl &member) const { return receivers.contains(&member); }
  bool isOverwritten(const clang::CXXRecordDecl &record) const { return members.contains(&record); }
  /// Whether some function makes an object of the class.
  bool isMade(const clang::CXXRecordDecl *record) const { return record && made.contains(record); }
  /// Whether a call from `caller` may change the global.
  bool mayChange(const clang::VarDecl &global, const clang::FunctionDecl &caller,
                 const clang::FunctionDecl *callee) const;
  bool hasWriter(const clang::VarDecl &global) const { return writersOfGlobals.contains(global.getCanonicalDecl()); }
  /// Whether the function, or one that it leads to, names the global to write it.
  bool writes(const clang::FunctionDecl &function, const clang::VarDecl &global) const;
  /// Whether it so writes any of the user's globals that could hold a size.
  bool setsSizes(const clang::FunctionDecl &function) const;

private:
  void add(const clang::Stmt *stmt, const clang::FunctionDecl &function, bool isRead);
  using Functions = llvm::SmallPtrSet<const clang::FunctionDecl *, 2>;
  /// Those, and all that lead to them.
  Functions withCallers(const Functions &functions) const;

  /// Members, and the classes whose objects are overwritten whole.
  llvm::DenseSet<const clang::Decl *> members;
  /// Members that methods are called on, and the classes whose methods hand `*this` on, as to `std::swap`.
  llvm::DenseSet<const clang::Decl *> receivers, handedOn;
  llvm::DenseSet<const clang::CXXRecordDecl *> made;
  /// These hold first declarations. Any mention of a function counts as a call.
  llvm::DenseMap<const clang::Decl *, Functions> writersOfGlobals, callers;
  Functions writersOfSizes;
  /// The same with their callers, once asked for.
  mutable llvm::DenseMap<const clang::Decl *, Functions> allWritersOfGlobals;
  mutable std::optional<Functions> allWritersOfSizes;
};

/// What a function returns, if it has no parameters and all it does is to give a reference; else null.
const clang::Expr *referenceGivenBy(const clang::FunctionDecl &function);

/// Whether it is a function's static variable, and no singleton that the function gives out.
bool isPrivateStatic(const clang::VarDecl &global);

/// Whether a header declares the global, so that other files are meant to use it.
bool isPublished(const clang::VarDecl &global);

} // namespace warplint
