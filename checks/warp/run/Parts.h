// The parts that walk a kernel's AST. Each owns the state of its job, and reaches the others through the `Warp`.
//
// Guarantees: a part leaves the lane mask, the weight and the guards as it found them, but for lanes that jumped.
// Assumes: any node may be ill-formed or dependent.
#pragma once

#include "checks/warp/run/Memory.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace warplint {

struct Warp;

/// Names: the kernel's inputs, locals, captures, and what has static storage.
class Variables {
public:
  explicit Variables(Warp &warp) : warp(warp) {}

  void bindArguments();
  void declare(const clang::VarDecl &variable);
  Value addressOfVariable(const clang::ValueDecl &decl, const clang::Expr &use);
  /// Null stands for `this`.
  std::optional<Value> addressOfCapture(const clang::ValueDecl *variable, const clang::Expr &use);
  /// Null if the pointer is not known to be a function's.
  const clang::FunctionDecl *functionAt(const Value &pointer) const;

  Value addressOfIndex(IndexVariable variable);

private:
  Value copyOfInitialiser(clang::QualType type, const clang::Expr &init);
  Value addressOfStatic(const clang::VarDecl &variable);

  Warp &warp;
  llvm::DenseMap<const clang::VarDecl *, Value> statics;
  /// Numbered from -1 down, as their addresses are taken.
  std::vector<const clang::FunctionDecl *> functions;
};

class Expressions {
public:
  explicit Expressions(Warp &warp) : warp(warp) {}

  /// The value of a scalar expression; the address of an lvalue is `addressOf`.
  Value valueOf(const clang::Expr *expr);
  Value addressOf(const clang::Expr *expr);
  void discard(const clang::Expr *expr);
  Value notUnderstood(const clang::Expr &expr);
  /// The scalars of an argument.
  void collectInputs(const clang::Expr *argument, llvm::SmallVectorImpl<Value> &inputs);
  /// Says that the latest event multiplies `a` and `b`, if they are loaded and it is in a loop.
  void noteProduct(const clang::Expr &site, const Value &a, const Value &b, unsigned packed = 1);

private:
  Value valueOfRead(const clang::Expr &object);
  Value valueOfCast(const clang::CastExpr &cast);
  Value valueOfUnary(const clang::UnaryOperator &unary);
  Value valueOfBinary(const clang::BinaryOperator &binary);
  Value addressOfMember(const clang::MemberExpr &member);
  Value addressOfElement(const clang::ArraySubscriptExpr &element);
  Value combine(Op op, const Value &left, clang::QualType leftType, const Value &right, clang::QualType rightType);
  void noteArithmetic(Op op, ScalarType type, Value &result, const Value &left, const Value &right);
  /// Adds the events of an integer division by a run-time value.
  void noteDivision(Op op, ScalarType type, Value &result, const Value &left, const Value &right);
  /// Of the object that is about to be written.
  Value addressOfTarget(const clang::Expr *target);
  /// Runs an assignment or an increment, and gives the address written. `before` receives the old value.
  Value assign(const clang::BinaryOperator &assignment);
  Value increment(const clang::UnaryOperator &unary, Value *before);
  Value advanced(Value updated, const Value &before, const Value &by, clang::QualType type) const;
  /// `conversion` turns `value`, of type `from`, into one of its own type.
  void noteNarrowing(const clang::Expr &conversion, clang::QualType from, Value &value);
  /// Notes an index that overruns its array, now or in a later iteration.
  void checkBounds(const clang::ArraySubscriptExpr &element, const Value &index, int64_t length);
  Value convert(const Value &value, clang::QualType from, clang::QualType to);
  void noteLocalSubscript(const clang::Expr &element, const clang::Expr &offset, const Value &start,
                          const Value &index);
  /// Whether an index that is a number here has had another at the same point of an earlier iteration of the loop.
  bool movesOn(const clang::Expr &offset, int64_t index, const Guard &loop);

  Warp &warp;
  /// What an index was when an iteration first came to it, by the loop's event.
  struct FirstIndex {
    int64_t number;
    size_t iteration;
    bool hasMoved = false;
  };
  llvm::DenseMap<std::pair<const clang::Expr *, EventId>, FirstIndex> firstIndices;
  /// The operator whose operands are being combined.
  const clang::Expr *current = nullptr;
};

/// Evaluates expressions into objects.
class Objects {
public:
  explicit Objects(Warp &warp) : warp(warp) {}

  void initialize(const Value &address, clang::QualType type, const clang::Expr *expr);
  void initializeMembers(const clang::CXXConstructorDecl &constructor);

private:
  void initializeList(const Value &address, const clang::InitListExpr &list);
  void construct(const Value &address, const clang::CXXConstructExpr &construction,
                 const clang::CXXConstructorDecl *constructor);

  Warp &warp;
};

class Statements {
public:
  explicit Statements(Warp &warp) : warp(warp) {}

  void execute(const clang::Stmt *stmt);

private:
  void executeReturn(const clang::ReturnStmt &stmt);
  void executeJump(const clang::Stmt &jump);
  /// Takes the active lanes out, and blames the innermost branch that split them off.
  void leave(Provenance &exits, std::optional<Event::Kind> kind);

  Warp &warp;
};

struct TestedPair {
  Op op;
  Value left, right;
};

/// A condition's outcome. The lanes in `maybe` depend on data, or on something that is not understood.
struct Decision {
  LaneMask yes = 0, maybe = 0;
  Provenance from;
};

class Conditions {
public:
  explicit Conditions(Warp &warp) : warp(warp) {}

  /// After a vote on the comparisons from `first` on, all lanes go by the one that decides it.
  void shareComparisons(size_t first, bool isAll);
  /// Decides a branch's or a loop's whole condition, and leaves its comparisons.
  Decision test(const clang::Expr &condition, bool endsLoop);
  /// For a condition that is used as a value.
  Decision decide(const clang::Expr *condition);
  Value truthOf(const Decision &decision);
  /// One lane group in each `oneIn` of `candidates`, picked as data would.
  LaneMask someOf(LaneMask candidates, const Provenance &from, unsigned oneIn);
  void noteTest(const TestedPair &comparison, bool endsLoop);
  /// No lane took this arm; says so if a free argument in the last comparison is why.
  void noteAlternative(SiteId site, unsigned arm);

  /// Those in the condition that was decided last.
  llvm::SmallVector<TestedPair, 4> comparisons;

private:
  Warp &warp;
  uint64_t draws = 0;
  /// What `someOf` gave last for a test's event, since one test sends the lanes one way.
  struct Pick {
    EventId test = kNoEvent;
    LaneMask candidates = 0, chosen = 0;
    unsigned oneIn = 0;
  };
  std::array<Pick, 16> picks{};
};

class Branches {
public:
  explicit Branches(Warp &warp) : warp(warp) {}

  void executeIf(const clang::IfStmt &stmt);
  void executeSwitch(const clang::SwitchStmt &choice);
  /// Runs `?:`, handing each arm to `evaluate`.
  Value choose(const clang::AbstractConditionalOperator &choice,
               llvm::function_ref<Value(const clang::Expr *)> evaluate);

private:
  struct Arm {
    LaneMask lanes = 0;
    /// Null where there is nothing to run.
    const clang::Stmt *stmt = nullptr;
  };

  /// Returns what the results depend on.
  Provenance branch(const clang::Stmt &stmt, const clang::Expr &condition, std::array<Arm, 2> arms,
                    llvm::function_ref<void(const clang::Stmt *)> run);
  /// The lanes that take the first arm.
  LaneMask lanesTaking(const clang::Expr &condition, const Decision &decision, const Provenance &from,
                       const std::array<Arm, 2> &arms);
  void runSwitch(SiteId site, const clang::SwitchStmt &choice, llvm::ArrayRef<Arm> arms, const Provenance &from);
  /// Adds the event, and gives its place among the trace's branches.
  size_t open(SiteId site, llvm::ArrayRef<Arm> arms, Branch branch);
  /// Runs code for what it shows, and undoes its effects.
  void speculate(SiteId site, unsigned arm, llvm::function_ref<void()> run);

  Warp &warp;
  llvm::DenseMap<std::pair<SiteId, unsigned>, unsigned> speculations;
};

class Loops {
public:
  struct Parts {
    const clang::Stmt &loop;
    const clang::Stmt *conditionVariable;
    const clang::Expr *condition, *increment;
    const clang::Stmt *element, *body;
  };

  explicit Loops(Warp &warp) : warp(warp) {}

  void executeLoop(const Parts &parts);
  void noteHints(const clang::AttributedStmt &loop);

private:
  class LoopRun;

  Warp &warp;
  /// Loops are cut short once the steps pass this.
  std::optional<uint64_t> loopLimit;
  /// The last that `#pragma unroll` stood ahead of.
  const clang::Stmt *unrolled = nullptr;
};

class Calls {
public:
  static constexpr unsigned kMaxCallDepth = 128;

  explicit Calls(Warp &warp) : warp(warp) {}

  /// Gives a scalar, or the address that a reference holds. An object is returned into `destination`.
  Value call(const clang::CallExpr &call, const Value *destination);
  Value enter(const clang::FunctionDecl &callee, const clang::Expr &site, const Value &self,
              llvm::ArrayRef<const clang::Expr *> arguments, const Value *destination);
  /// Takes it as pure, and as `operation` if that is given.
  Value callUnknown(const clang::Expr &call, llvm::ArrayRef<const clang::Expr *> arguments, const Value *destination,
                    std::optional<Operation> operation = std::nullopt);

private:
  const clang::FunctionDecl *calleeOf(const clang::CallExpr &call);
  /// Whether a library's function only works out a type, as most of CuTe's layout algebra does.
  bool makesOnlyAType(const clang::FunctionDecl &callee);

  Warp &warp;
};

class Builtins {
public:
  struct Call {
    const clang::CallExpr &call;
    Intrinsic intrinsic;
    const Value *destination;
  };

  explicit Builtins(Warp &warp) : warp(warp) {}

  Value callBuiltin(const Call &builtin);
  void recordBarrier(const clang::Stmt &call);
  void recordFence();
  Value laneIndex();
  Value shuffle(const clang::Expr &site, Intrinsic kind, const Value &mask, const Value &value, const Value &operand,
                int64_t segment);
  Value vote(const clang::Expr &site, Intrinsic kind, const Value &mask, const Value &predicate);
  /// Of the latest request.
  Value resultOfAtomic(const Value &address, ScalarType type);
  /// In the shared memory of another block of the cluster: the same banks, but other words.
  Value addressInOtherBlock(const Value &address);

private:
  Value shuffle(const Call &builtin);
  Value testSpace(const Call &builtin);
  Value atomic(const Call &builtin);
  Value cachedLoad(const Call &builtin);
  Value cachedStore(const Call &builtin);
  Value copyBytes(const Call &builtin);
  Value fragmentAccess(const Call &builtin);
  Value fragmentProduct(const Call &builtin);
  Value binaryFunction(const Call &builtin);
  Value applyFunction(Intrinsic intrinsic, const Value &a, const Value &b, ScalarType type);
  Value unaryFunction(const Call &builtin);
  EventId recordExchange(const clang::Expr &call, const Value &mask, const Value &value);

  Warp &warp;
};

} // namespace warplint
