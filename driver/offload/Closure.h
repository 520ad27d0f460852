// The lambda whose body a target region becomes. Its captures are the kernel's arguments.
#pragma once

#include "driver/offload/AstBuilder.h"

#include <clang/AST/StmtOpenMP.h>

namespace warplint {

class Closure {
public:
  /// `host` builds in the function that holds the region.
  Closure(const clang::OMPExecutableDirective &target, const AstBuilder &host);

  /// Whether the expression names no variable of the region's own.
  bool isKnownAhead(const clang::Expr &expr) const;
  /// Scalars are copied, global ones too. Arrays, and what is mapped back, stay in the device's memory.
  clang::Expr *finish(clang::CompoundStmt &body);

  /// Builds in its call operator.
  const AstBuilder device;

private:
  bool isInMemory(const clang::VarDecl &variable) const;
  void addField(clang::QualType type);

  const clang::OMPExecutableDirective &target;
  const AstBuilder host;
  clang::CXXRecordDecl &record;
};

} // namespace warplint
