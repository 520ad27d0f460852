// Integers as polynomials, and addresses as a buffer and a polynomial, for every input.
//
// A variable with one definition stands for that, and a parameter of a helper for its argument. So with
// `const float *row = a + i * n`, `row[k]` is `4 * i * n + 4 * k` bytes into `a`. Any other variable is a symbol, as is
// a load or a quotient. What cannot be followed gets a symbol of its own, which equals nothing else.
//
// Guarantees: two forms that are equal have the same value while nothing in their symbols' meanings changes.
// Assumes: an index of 32 bits or more does not overflow.
#pragma once

#include "checks/facts/Buffer.h"
#include "checks/facts/Mutations.h"
#include "checks/facts/Polynomial.h"

#include <deque>

namespace warplint {

/// A call that is being followed.
struct Activation {
  const clang::FunctionDecl *callee;
  const Activation *caller;
  /// The object, or a pointer to it. Null for a constructor's, which is the thread's own.
  const clang::Expr *self;
  llvm::ArrayRef<const clang::Expr *> arguments;

  /// Unset unless the callee is known and has a body.
  static std::optional<Activation> of(const clang::CallExpr &call, const Activation *caller);
};

struct Location {
  /// Whether it is in the thread's own storage: in `variable`, or in a temporary if that is null.
  bool isOwn = false;
  const clang::VarDecl *variable = nullptr;
  Buffer buffer;
  /// In bytes.
  Polynomial offset;
};

class Forms {
public:
  /// What a symbol's value changes with.
  struct Meaning {
    std::vector<const clang::VarDecl *> variables;
    std::vector<Buffer> loads;
    bool isUnknown = false;
  };
  /// The first symbols are the x, y and z of these.
  enum Builtin : uint8_t { ThreadIndex, BlockIndex, BlockSize, GridSize, kBuiltins };
  static constexpr Symbol symbolOf(Builtin builtin, unsigned axis = 0) { return 3 * builtin + axis; }

  explicit Forms(const clang::ASTContext &ast) : ast(ast), meanings(symbolOf(kBuiltins)) {}

  Polynomial numberOf(const clang::Expr &written, const Activation *call = nullptr);
  Location locationOf(const clang::Expr &written, const Activation *call = nullptr);
  Location targetOf(const clang::Expr &written, const Activation *call = nullptr);
  Symbol symbolOf(const clang::VarDecl &variable);
  Polynomial unknown();
  const Meaning &meaningOf(Symbol symbol) const { return meanings[symbol]; }
  /// Of the function that the variable belongs to.
  const Mutations &mutationsOf(const clang::VarDecl &variable);
  const Mutations &mutationsOf(const clang::FunctionDecl &function);

  const clang::ASTContext &ast;
  /// Expressions that are taken to have these values.
  llvm::DenseMap<const clang::Expr *, Polynomial> given;

private:
  Polynomial numberOfVariable(const clang::VarDecl &variable, const clang::Expr &use, const Activation *call);
  Polynomial numberOfBinary(const clang::BinaryOperator &binary, const Activation *call);
  Polynomial numberOfRead(const clang::Expr &object, const Activation *call);
  Location locationOfVariable(const clang::VarDecl &variable, const Activation *call);
  Location targetOfVariable(const clang::VarDecl &variable, const Activation *call);
  Location targetOfRead(const clang::Expr &object, const Activation *call);
  /// Whether a form that was made at `place` still holds wherever the variable that it defines is read.
  bool lasts(const Polynomial &form, const clang::Expr &place);
  Polynomial apply(int64_t operation, const Polynomial &a, const Polynomial &b, std::optional<Buffer> load = {});
  Location anywhere() { return {.offset = unknown()}; }
  /// False once the work or the depth has passed its limit.
  bool step();

  std::deque<Meaning> meanings;
  llvm::DenseMap<const clang::VarDecl *, Symbol> variables;
  std::map<std::tuple<int64_t, Polynomial, Polynomial, Buffer>, Symbol> applications;
  std::map<const clang::FunctionDecl *, Mutations> mutations;
  unsigned depth = 0, steps = 0;
};

/// Unset for any other declaration.
std::optional<Forms::Builtin> builtinOf(const clang::ValueDecl &decl);

} // namespace warplint
