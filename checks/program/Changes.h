// Which members and globals a unit's host code may change. Any use but a plain read counts.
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
  bool isOverwritten(const clang::CXXRecordDecl &record) const { return members.contains(&record); }
  /// Whether a call from `caller` may change the global.
  bool mayChange(const clang::VarDecl &global, const clang::FunctionDecl &caller,
                 const clang::FunctionDecl *callee) const;

private:
  void add(const clang::Stmt *stmt, const clang::FunctionDecl &function, bool isRead);

  /// Members, and the classes whose objects are overwritten whole.
  llvm::DenseSet<const clang::Decl *> members;
  llvm::DenseMap<const clang::Decl *, llvm::SmallPtrSet<const clang::FunctionDecl *, 2>> writersOfGlobals;
};

} // namespace warplint
