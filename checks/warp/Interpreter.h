// Runs a kernel's AST for one warp, all lanes at once, and records what each access, branch and loop did.
//
// The work is spread over one file a job: Expressions, Memory, Statements, Branches, Loops, Calls, Builtins, Assembly,
// Uses. Nothing here fails: what is not understood becomes a value marked so, and code that cannot be run is noted as a
// gap.
#pragma once

#include "checks/warp/Locals.h"
#include "checks/warp/Model.h"
#include "checks/warp/Observations.h"
#include "checks/warp/Requests.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/Support/SaveAndRestore.h>

#include <deque>

namespace warplint {

class Interpreter {
public:
  /// AST nodes that one warp may evaluate.
  static constexpr uint64_t kMaxSteps = 400'000;
  static constexpr unsigned kMaxCallDepth = 64;

  /// The warp stands for `weight` warps of its block.
  Interpreter(Model &model, Observations &observations, unsigned warp, double weight);

  /// The requests refer to storage in the interpreter.
  std::vector<Request> run(const clang::FunctionDecl &kernel);

private:
  using Expr = clang::Expr;
  using Stmt = clang::Stmt;
  using QualType = clang::QualType;

  /// A loop or a switch that is being run.
  struct Breakable {
    std::optional<SiteId> loop;
    LaneMask broken = 0, continued = 0;
    /// What decided which lanes left.
    Provenance exits;
  };

  struct Frame {
    const clang::FunctionDecl *function = nullptr;
    const Frame *caller = nullptr;
    ContextId context = 0;
    unsigned depth = 0;
    /// Inside a system header: the user's call that led here, which gets the blame.
    const Expr *userCall = nullptr;
    /// How many calls deep into system headers.
    unsigned libraryDepth = 0;
    /// The address of each variable, or of what a reference refers to.
    llvm::SmallDenseMap<const void *, Value, 16> addresses;
    Value self;
    /// Where an object is returned to.
    std::optional<Value> destination;
    std::optional<Value> result;
    LaneMask returned = 0;
    Provenance exits;
    llvm::SmallVector<Breakable, 4> breakables;
    llvm::SmallDenseMap<const clang::LabelDecl *, LaneMask, 1> jumps;
    /// How many of `guards` the callers own.
    size_t outerGuards = 0;
  };

  /// A branch or a loop around the code that is being run.
  struct Guard {
    SiteId site;
    unsigned arm;
    Provenance from;
    bool split;
  };

  /// A condition's outcome. The lanes in `maybe` depend on data, or on something that is not understood.
  struct Decision {
    LaneMask yes = 0, maybe = 0;
    Provenance from;
  };

  /// One way out of a branch.
  struct Arm {
    LaneMask lanes = 0;
    /// Null where there is nothing to run.
    const Stmt *stmt = nullptr;
  };

  struct LoopParts {
    const Stmt &loop;
    const Stmt *conditionVariable;
    const Expr *condition, *increment;
    const Stmt *element, *body;
  };

  /// Where an access is written, and how the compiler may treat it.
  struct Access {
    const Expr &site;
    bool mergeable = true;
    /// Part of a copied struct.
    bool lazy = false;
  };

  struct BuiltinCall {
    const clang::CallExpr &call;
    llvm::StringRef name;
    const Value *destination;
  };

  // Expressions.cpp
  /// The value of a scalar expression; the address of an lvalue is `addressOf`.
  Value valueOf(const Expr *expr);
  Value addressOf(const Expr *expr);
  void discard(const Expr *expr);
  Value valueOfRead(const Expr &object);
  Value valueOfCast(const clang::CastExpr &cast);
  Value valueOfUnary(const clang::UnaryOperator &unary);
  Value valueOfBinary(const clang::BinaryOperator &binary);
  Value addressOfMember(const clang::MemberExpr &member);
  Value addressOfElement(const clang::ArraySubscriptExpr &element);
  Value combine(Op op, const Value &left, QualType leftType, const Value &right, QualType rightType);
  /// Runs an assignment or an increment, and gives the address written. `before` receives the old value.
  Value assign(const clang::BinaryOperator &assignment);
  Value increment(const clang::UnaryOperator &unary, Value *before);
  Value advanced(Value updated, const Value &before, const Value &by, QualType type) const;
  Value notUnderstood(const Expr &expr);
  Value offsetBy(const Value &address, int64_t bytes);
  ScalarType scalarType(QualType type) const { return model.layoutOf(type).scalar; }
  int64_t bytesOf(QualType type) const { return model.layoutOf(type).size; }

  // Memory.cpp
  Value addressOfVariable(const clang::ValueDecl &decl, const Expr &use);
  Value addressOfStatic(const clang::VarDecl &variable);
  std::optional<Value> addressOfCapture(const clang::ValueDecl *variable, const Expr &use);
  std::optional<Value> builtinVariable(const clang::VarDecl &variable);
  Value regionStart(Region region);
  Value allocate(QualType type);
  Value load(const Value &address, QualType type, const Access &access);
  void store(const Value &address, QualType type, const Value &value, const Access &access);
  void copy(const Value &to, const Value &from, QualType type, const Expr &toSite, const Expr &fromSite);
  /// Evaluates `expr` into the object at `address`.
  void initialize(const Value &address, QualType type, const Expr *expr);
  void initializeList(const Value &address, const clang::InitListExpr &list);
  void fill(const Value &address, QualType type, const Value &value, const Expr &site);
  /// Records an access to shared or global memory; null for any other.
  Request *request(Request::Kind kind, const Value &address, unsigned width, const Expr &site);
  const LoadEvent *recordLoad(Request &request, bool needed);
  /// Replaces a loaded value with what the survey has put in memory.
  void readSurveyed(Value &value, const Request &request, QualType type);
  void noteIfLost(const Value &address, const Expr &site);
  void bindArguments(const clang::FunctionDecl &kernel);

  // Statements.cpp
  void execute(const Stmt *stmt);
  void declare(const clang::VarDecl &variable);
  void executeReturn(const clang::ReturnStmt &stmt);
  void executeJump(const Stmt &jump);
  /// Takes the active lanes out, and blames the innermost branch that split them off.
  void leave(Provenance &exits, bool BranchObservation::*kind);
  /// Changes the lane mask. Lanes that stop wait on account of `blame`.
  void setActive(LaneMask mask, std::optional<SiteId> blame = std::nullopt);
  LaneMask live() const { return launched & ~kernelFrame.returned; }
  SiteId siteOf(Site::Kind kind, const Stmt &stmt, const Stmt &shown);
  void spend(double instructions) {
    work += weight * instructions;
    observations.laneInstructions += weight * instructions * std::popcount(active);
  }
  bool step() { return ++steps <= kMaxSteps || giveUp(); }
  bool giveUp();
  void noteGap(const llvm::Twine &reason);

  // Branches.cpp
  Decision decide(const Expr *condition);
  Decision decisionOf(const Value &value);
  Value valueOf(const Decision &decision);
  void executeIf(const clang::IfStmt &stmt);
  /// Runs `?:`, handing each arm to `evaluate`.
  Value choose(const clang::AbstractConditionalOperator &choice, llvm::function_ref<Value(const Expr *)> evaluate);
  /// Returns what the results depend on.
  Provenance branch(const Stmt &stmt, const Expr &condition, std::array<Arm, 2> arms,
                    llvm::function_ref<void(const Stmt *)> run);
  /// The lanes that take the first arm.
  LaneMask lanesTaking(const Decision &decision, const Provenance &from, const std::array<Arm, 2> &arms);
  void executeSwitch(const clang::SwitchStmt &choice);
  void runSwitch(SiteId site, const clang::SwitchStmt &choice, llvm::ArrayRef<Arm> arms, const Provenance &from);
  /// Runs code for what it shows, and undoes its effects.
  void speculate(SiteId site, unsigned arm, llvm::function_ref<void()> run);
  void recordSplit(SiteId site, llvm::ArrayRef<Arm> arms, llvm::MutableArrayRef<double> armWork,
                   const Provenance &from);
  void recordOutcome(SiteId site, int64_t least, int64_t greatest);
  void wishToFlip(SiteId site, unsigned arm);
  /// One lane group in each `oneIn` of `candidates`, picked as data would.
  LaneMask someOf(LaneMask candidates, const Provenance &from, unsigned oneIn);
  void dependOnControl(size_t firstWrite, const Provenance &from);

  // Loops.cpp
  class LoopRun;
  void executeLoop(const LoopParts &parts);

  // Calls.cpp
  /// Gives a scalar, or the address that a reference holds. An object is returned into `destination`.
  Value call(const clang::CallExpr &call, const Value *destination);
  void construct(const Value &address, const clang::CXXConstructExpr &construction);
  Value enter(const clang::FunctionDecl &callee, const Expr &site, const Value &self,
              llvm::ArrayRef<const Expr *> arguments, const Value *destination);
  void initializeMembers(const clang::CXXConstructorDecl &constructor);
  const clang::FunctionDecl *calleeOf(const clang::CallExpr &call);
  Value callUnknown(const Expr &call, llvm::ArrayRef<const Expr *> arguments, const Value *destination);
  void collectInputs(const Expr *argument, llvm::SmallVectorImpl<Value> &inputs);

  // Builtins.cpp
  std::optional<Value> callBuiltin(const BuiltinCall &builtin);
  Value barrier(const BuiltinCall &builtin);
  Value shuffle(const BuiltinCall &builtin);
  Value vote(const BuiltinCall &builtin);
  Value atomic(const BuiltinCall &builtin);
  Value cachedLoad(const BuiltinCall &builtin);
  Value cachedStore(const BuiltinCall &builtin);
  Value copyBytes(const BuiltinCall &builtin);
  Value fragmentAccess(const BuiltinCall &builtin);
  Value fragmentProduct(const BuiltinCall &builtin);
  Value binaryFunction(const BuiltinCall &builtin);
  Value unaryFunction(const BuiltinCall &builtin);
  Value passThrough(const BuiltinCall &builtin);
  Value laneQuery(const BuiltinCall &builtin);
  void recordBarrier(const Stmt &call);
  void recordWarpSync(const Expr &call, const Value &mask);
  SyncObservation &recordSync(Site::Kind kind, const Stmt &call, LaneMask expected);
  Value laneIndex();

  // Uses.cpp
  void recordProduct(const Expr &site, const Value &a, const Value &b, bool isInteger);
  /// Judges the operands that this warp multiplied.
  void recordPairings();
  /// `conversion` turns a value of type `from` into one of its own type.
  void recordNarrowing(const Expr &conversion, QualType from);
  void recordLocalIndex(const clang::ArraySubscriptExpr &element, const Value &start, const Value &index);
  FragmentObservation &recordAlignment(const Expr &site, llvm::StringRef instruction, const Value &address,
                                       int64_t alignment);

  // Assembly.cpp
  void executeAssembly(const clang::GCCAsmStmt &assembly);
  /// Gives what the instruction puts in the outputs, where that is known.
  std::optional<Value> executeInstruction(llvm::StringRef instruction, const clang::GCCAsmStmt &assembly,
                                          llvm::ArrayRef<Value> operands);
  void recordBulkCopy(const Expr &site, llvm::StringRef opcode, llvm::ArrayRef<Value> addresses);
  /// Reads `%1 + 16` and its like.
  Value valueOfOperand(llvm::StringRef text, llvm::ArrayRef<Value> operands);

  Model &model;
  const clang::ASTContext &ast;
  Observations &observations;
  const unsigned warp;
  LaneArithmetic lanes;
  Locals locals;

  Frame kernelFrame;
  Frame *frame = &kernelFrame;
  llvm::DenseMap<const clang::VarDecl *, Value> statics;
  std::vector<const clang::FunctionDecl *> functions;

  LaneMask launched = 0, active = 0;
  llvm::SmallVector<Guard, 8> guards;
  /// How many executions in the block the current one stands for.
  double weight;
  /// Instructions so far, weighted.
  double work = 0;
  /// For each idle lane, the site that stopped it and the work at that moment.
  std::array<std::pair<std::optional<SiteId>, double>, kMaxLanes> waiting{};
  /// Inside an arm that only some lanes may take, it is not known which.
  bool uncertain = false;
  bool speculating = false;

  uint64_t steps = 0;
  /// Loops are cut short once `steps` passes this.
  std::optional<uint64_t> loopLimit;
  /// The comparisons in the condition that was decided last.
  llvm::SmallVector<Comparison, 4> comparisons;
  llvm::DenseMap<std::pair<SiteId, unsigned>, unsigned> speculations;
  llvm::DenseMap<SiteId, LaneMask> firstSplits;
  llvm::DenseSet<SiteId> decided;
  uint64_t draws = 0;

  std::vector<Request> requests;
  std::deque<LoadEvent> loads;
  /// For each product, the addresses of the two operands in its first executions.
  std::map<SiteId, std::vector<std::pair<int64_t, int64_t>>> pairings;
};

} // namespace warplint
