#include "checks/ast/Facts.h"

#include "checks/ast/Source.h"

namespace warplint {
using namespace clang;

Facts::Layout Facts::lookUpLayout(QualType type) {
  return askOnce(layouts, type.getTypePtr(),
                 [&] { return Layout{scalarTypeOf(type, ast), sizeOf(type, ast), alignOf(type, ast)}; });
}

llvm::ArrayRef<Leaf> Facts::leavesOf(QualType type) {
  return askOnce(leaves, type.getCanonicalType().getTypePtr(), [&] { return warplint::leavesOf(type, ast); });
}

std::optional<int64_t> Facts::constantOf(const Expr &expr) {
  return askOnce(constants, &expr, [&] { return warplint::constantOf(expr, ast); });
}

int64_t Facts::offsetOf(const FieldDecl &field) {
  return askOnce(offsets, &field, [&] { return warplint::offsetOf(field); });
}

bool Facts::isUsers(const Decl &decl) {
  return askOnce(users, &decl, [&] { return isUserCode(decl.getLocation(), ast); });
}

} // namespace warplint
