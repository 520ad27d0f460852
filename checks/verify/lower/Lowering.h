// From the AST of a kernel or a host function, and of all that it calls, to a routine.
//
// Guarantees: what it cannot express becomes a `Stop` at its place, never a guess.
#pragma once

#include "checks/verify/code/Emitter.h"
#include "checks/verify/lower/Tables.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <deque>

namespace warplint::verify {

using Parts = llvm::SmallVector<Part, 4>;

struct Lvalue {
  clang::QualType type;
  Address address;
  /// Whether the value itself is in `address.base`, and the variable that it then is; null for a constant or an index.
  bool isRegister = false;
  const clang::ValueDecl *variable = nullptr;
};

/// What a condition's being false, and its being true, lead to.
struct Arms {
  Arms swapped() const { return {{needs[1], needs[0]}, {keys[1], keys[0]}, copy}; }

  std::array<Need, 2> needs{Need::IfChanged, Need::IfChanged};
  std::array<uint64_t, 2> keys{};
  /// A loop's condition stands twice, so that a second trip is an outcome of its own.
  unsigned copy = 0;
};

/// The operand of a node that changes nothing at run time, as far down as that goes.
const clang::Expr &withoutWrappers(const clang::Expr &expr);

class Lowering {
public:
  using Label = Emitter::Label;

  Lowering(Tables &tables, bool isDevice) : tables(tables), ast(tables.ast), code(isDevice) {}

  // Calls.cpp
  /// `object` and `result` are addresses. So is an argument that is a record or a reference.
  Register invoke(const clang::FunctionDecl &definition, std::optional<Register> object,
                  llvm::ArrayRef<Register> arguments, std::optional<Address> result);
  /// The functions that have been invoked since the last time.
  void lowerCallees();
  Register argument(const clang::Expr &expr);
  Register callLibrary(llvm::StringRef name, llvm::ArrayRef<Register> operands);
  /// For code of a kind that is not modelled.
  Register refuse(const clang::Stmt &stmt, llvm::StringRef what = "");
  /// For what the message and the code around it identify in full.
  Register stop(const std::string &message);
  void at(const clang::Stmt &stmt) { code.place = tables.placeAt(stmt.getSourceRange()); }

  // Expressions.cpp
  /// Of a scalar; a glvalue is read.
  Register value(const clang::Expr &wrapped);
  void discard(const clang::Expr &wrapped);
  Scalar typeOf(const clang::Expr &expr) const { return scalarOf(expr.getType(), ast).value_or(Scalar::UInt64); }

  // Conditions.cpp
  void branch(const clang::Expr &condition, bool when, Label target, const Arms &arms);
  /// A comparison as 0 or 1. `site` is the text that it stands for.
  Register test(clang::BinaryOperatorKind kind, Part a, Register b, const clang::Expr &site);
  /// Asks that runs see `a < b` both ways, as the arms say.
  void probe(Part a, Register b, const clang::Expr &site, const Arms &arms, const std::string &text);

  // Lvalues.cpp
  Lvalue locate(const clang::Expr &wrapped);
  Address memoryOf(const Lvalue &lvalue);
  Register load(const Lvalue &lvalue);

  // Objects.cpp
  /// Of any type. A reference is bound.
  void initialise(Address address, clang::QualType type, const clang::Expr &init);
  /// The object of a prvalue or a glvalue.
  Address addressOfObject(const clang::Expr &expr);
  Address local(const std::string &name, clang::QualType type);
  void copy(Address to, Address from, clang::QualType type);
  /// The scalars of a small object, and the other way round; `__half` counts as one.
  Parts partsOf(const clang::Expr &expr);
  void storeParts(Address address, clang::QualType type, const Parts &parts);
  std::vector<Layout::Field> fieldsOf(clang::QualType type) {
    return tables.program.layouts[tables.layoutOf(type)].fields;
  }

  Tables &tables;
  clang::ASTContext &ast;
  Emitter code;

private:
  struct Callee {
    Label start;
    Register link, self, result;
    std::vector<Register> parameters;
  };
  /// An object to destroy. `pointer` is 0 while there is none, so that the path taken need not be known.
  struct Cleanup {
    Register pointer;
    clang::QualType type;
    bool endsWithScope;
  };
  /// Where a `break` or a `continue` goes, and how many cleanups are left there.
  struct Exit {
    Label label;
    size_t cleanups;
  };

  // Calls.cpp
  Register call(const clang::CallExpr &expr, std::optional<Address> result);
  Register callDefinition(const clang::Expr &site, const clang::FunctionDecl &callee, std::optional<Register> object,
                          llvm::ArrayRef<const clang::Expr *> arguments, std::optional<Address> result);
  Register callPointer(const clang::CallExpr &expr, std::optional<Address> result);
  void lowerFunction(const clang::FunctionDecl &definition);
  void initialiseMembers(const clang::CXXConstructorDecl &constructor);

  // Statements.cpp
  void statement(const clang::Stmt *stmt);
  void statementItself(const clang::Stmt &stmt);
  void declare(const clang::VarDecl &variable);
  void bindScalar(const clang::VarDecl &variable, std::optional<Register> initial);
  void choose(const clang::IfStmt &choice);
  void select(const clang::SwitchStmt &choice);
  void loop(const clang::Expr *condition, const clang::Stmt *step, bool testsFirst, llvm::function_ref<void()> body,
            const clang::Stmt *declaration = nullptr);
  void leave(const clang::ReturnStmt &exit);
  void assembly(const clang::GCCAsmStmt &stmt);
  Label labelOf(const void *key);

  // Conditions.cpp
  Arms armsOf(const clang::Expr &condition, const clang::Stmt *ifFalse, const clang::Stmt *ifTrue) const;
  void compare(clang::BinaryOperatorKind kind, Part a, Register b, bool when, Label target, const clang::Expr &site,
               const Arms &arms);
  uint32_t siteOf(const clang::Expr &site, Part a, Register b, const Arms &arms, Site described);
  /// Calls `use` on each arm, where it is taken.
  void forEachArm(const clang::ConditionalOperator &choice, llvm::function_ref<void(const clang::Expr &)> use);
  Register truthOf(const clang::Expr &condition);

  // Expressions.cpp
  std::optional<Register> literal(const clang::Expr &expr);
  Register integer(const clang::Expr &expr, uint64_t bits);
  Register cast(const clang::CastExpr &expr);
  Register unary(const clang::UnaryOperator &expr);
  Register binary(const clang::BinaryOperator &expr);
  Register arithmetic(Op op, clang::QualType type, Register a, Register b, clang::QualType right);
  Register displace(Register pointer, clang::QualType pointee, Register index);
  Lvalue assign(const clang::BinaryOperator &expr);
  /// `before` gets the value that it had.
  Lvalue step(const clang::UnaryOperator &expr, Register *before = nullptr);

  // Lvalues.cpp
  Lvalue named(const clang::ValueDecl &declared, const clang::Expr &use);
  Lvalue global(const clang::VarDecl &variable, const clang::Expr &use);
  Lvalue member(const clang::MemberExpr &expr);
  Lvalue fieldAt(Address object, const clang::FieldDecl &field);
  void store(const Lvalue &lvalue, Register source);

  // Objects.cpp
  void construct(Address address, const clang::Expr &expr);
  void callConstructor(Address address, const clang::CXXConstructExpr &expr);
  void fillList(Address address, const clang::InitListExpr &list);
  void zero(Address address, clang::QualType type);
  Register allocate(const clang::CXXNewExpr &expr);
  void deallocate(const clang::CXXDeleteExpr &expr);
  void destroy(Address address, clang::QualType type);
  void destroyMembers(Address address, const clang::CXXRecordDecl &record);
  void destroyLater(Address address, clang::QualType type, bool endsWithScope);
  void runCleanup(const Cleanup &cleanup);
  /// All but the first `kept`, which stay listed.
  void runCleanups(size_t kept);

  llvm::DenseMap<const clang::FunctionDecl *, Callee> callees;
  std::deque<const clang::FunctionDecl *> pending;
  std::set<const clang::VarDecl *> sharedVariables;

  // Of the function that is being lowered.
  const clang::FunctionDecl *function = nullptr;
  llvm::DenseMap<const clang::ValueDecl *, Lvalue> variables;
  llvm::DenseMap<const void *, Label> labels;
  Register self = 0;
  Label end = 0;
  std::vector<Cleanup> cleanups;
  std::optional<Exit> breakExit, continueExit;
};

/// Unset unless the call is of a library's function that the model knows. A record goes to `result`.
std::optional<Register> lowerMath(Lowering &lowering, const clang::CallExpr &call, llvm::StringRef name,
                                  std::optional<Address> result);
std::optional<Register> lowerDeviceCall(Lowering &lowering, const clang::CallExpr &call, llvm::StringRef name,
                                        std::optional<Address> result);
std::optional<Register> lowerHostCall(Lowering &lowering, const clang::CallExpr &call, llvm::StringRef name,
                                      std::optional<Address> result);
Register lowerLaunch(Lowering &lowering, const clang::CUDAKernelCallExpr &launch);
/// Gives the call's result from its scalars.
Register deliver(Lowering &lowering, const clang::CallExpr &call, const Parts &parts, std::optional<Address> result);

} // namespace warplint::verify
