// Clang's answers about types and constants, each asked for once.
#pragma once

#include "checks/ast/Types.h"

namespace warplint {

class Facts {
public:
  explicit Facts(const clang::ASTContext &ast) : ast(ast) {}

  struct Layout {
    ScalarType scalar;
    int64_t size, alignment;
  };

  /// The interpreter asks this at every step, so the latest answers are at hand.
  Layout layoutOf(clang::QualType type) {
    auto &[known, layout] = recent[reinterpret_cast<uintptr_t>(type.getAsOpaquePtr()) / alignof(clang::Type) % kRecent];
    if (known != type) {
      known = type;
      layout = lookUpLayout(type);
    }
    return layout;
  }
  llvm::ArrayRef<Leaf> leavesOf(clang::QualType type);
  std::optional<int64_t> constantOf(const clang::Expr &expr);
  int64_t offsetOf(const clang::FieldDecl &field);
  bool isUsers(const clang::Decl &decl);

  const clang::ASTContext &ast;

protected:
  template <typename Map, typename Ask>
  static const Map::mapped_type &askOnce(Map &answers, Map::key_type key, Ask ask) {
    const auto found = answers.find(key);
    return (found != answers.end() ? found : answers.try_emplace(key, ask()).first)->second;
  }

private:
  static constexpr size_t kRecent = 256;

  Layout lookUpLayout(clang::QualType type);

  std::array<std::pair<clang::QualType, Layout>, kRecent> recent{};
  llvm::DenseMap<const clang::Type *, Layout> layouts;
  llvm::DenseMap<const clang::Type *, std::vector<Leaf>> leaves;
  llvm::DenseMap<const clang::Expr *, std::optional<int64_t>> constants;
  llvm::DenseMap<const clang::FieldDecl *, int64_t> offsets;
  llvm::DenseMap<const clang::Decl *, bool> users;
};

} // namespace warplint
