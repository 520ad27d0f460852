// Runs host code on formulas, up to a call, and gives the values of expressions there as terms.
//
// Nothing is executed. Both arms of a branch are run and merged into a selection. The user's functions, methods and
// constructors are run where they are called, and so are short loops. What anything else may change becomes a new
// unknown, so a constant here is one on every run of the program.
#pragma once

#include "checks/ast/Facts.h"
#include "checks/program/HostState.h"
#include "checks/program/Program.h"
#include "checks/program/UnitIndex.h"

#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/MapVector.h>

#include <map>

namespace warplint {

class HostEvaluator {
public:
  HostEvaluator(Facts &facts, const UnitIndex &index) : facts(facts), index(index), context(facts.ast) {}

  /// Reads `function` up to `call`. Its parameters are unknown unless `enter` bound them.
  void advanceTo(const clang::FunctionDecl &function, const clang::Expr &call);
  /// Reads all of `entry`, and of what it calls.
  Program survey(const clang::FunctionDecl &entry);
  /// Binds the parameters and the object of the function that `call` calls.
  void enter(const clang::CallExpr &call, const clang::FunctionDecl &callee);

  HostValue evaluate(const clang::Expr *expr);
  TermId scalar(const clang::Expr *expr);
  ScalarType scalarType(clang::QualType type) { return facts.layoutOf(type).scalar; }
  /// The slot's object, from the slot to its end.
  HostValue valueFrom(Slot slot) { return valueOf(slot.object).part(slot.offset); }
  /// Empty where it is not known what the pointer points to.
  HostValue pointeeOf(const HostValue &pointer);

  Terms terms;
  /// What holds where the evaluator stands: the conditions of branches taken, and of assertions passed.
  std::vector<TermId> conditions;
  /// The unknowns that the outermost function's callers decide: its parameters, its object, and the globals' numbers.
  std::vector<TermId> parameters;
  /// What `clSetKernelArg` has set, by the kernel's handle and the argument's index.
  std::map<const clang::Decl *, std::map<int64_t, HostValue>> kernelArguments;

private:
  struct Return {
    TermId condition;
    HostValue value;
    HostState objects;
  };
  using Arguments = llvm::ArrayRef<const clang::Expr *>;

  // Statements. Those that return a bool say whether the target was reached.
  void startIn(const clang::FunctionDecl &function);
  void restoreCaptures(const clang::CXXRecordDecl &closure);
  bool walk(const clang::Stmt *stmt);
  bool walkDeclarations(const clang::DeclStmt &declarations);
  bool walkIf(const clang::IfStmt &branch);
  bool walkSwitch(const clang::SwitchStmt &choice);
  bool walkExpression(const clang::Expr &expr);
  bool findPath(const clang::Stmt *stmt);
  void noteReturn(TermId condition, HostValue value);
  void assume(TermId condition);
  /// Gives the objects their values in `other` where `condition` holds.
  void join(TermId condition, const HostState &other);

  // Loops.
  bool walkLoop(const clang::Stmt &loop, const clang::Stmt *init, const clang::Expr *condition,
                const clang::Stmt *body);
  /// Runs every trip of a short loop. If it is not one, nothing has changed.
  bool unroll(const clang::Stmt &loop, const clang::Expr &condition, const clang::Stmt *body);
  /// Of a range-for over a short list that is known: a selection among its elements.
  std::optional<HostValue> anyElementOf(const clang::CXXForRangeStmt &loop);
  /// For a counter that doubles or halves from a constant, one value that it takes: a sample would be no power of two.
  std::optional<TermId> typicalIteration(const clang::BinaryOperator &update, const clang::Expr *condition);

  // Expressions.
  HostValue evaluateCast(const clang::CastExpr &cast);
  HostValue evaluateUnary(const clang::UnaryOperator &unary);
  HostValue evaluateBinary(const clang::BinaryOperator &binary);
  HostValue evaluateList(const clang::InitListExpr &list);
  HostValue evaluateName(const clang::DeclRefExpr &name);
  HostValue evaluateLambda(const clang::LambdaExpr &lambda);
  /// Of a short constant table, or a field in one, at an index that is not known: a selection among its elements.
  /// Also of a field in what a function returns.
  std::optional<HostValue> evaluateLookUp(const clang::Expr &entry);
  /// One of them, by an index that is taken modulo their number. Unset unless the same parts of each are known.
  std::optional<HostValue> selectAmong(llvm::ArrayRef<HostValue> entries, TermId index);
  HostValue evaluateByName(const clang::Expr &expr);
  HostValue addressOf(const clang::Expr *object);
  /// A pointer that is made from another by arithmetic may lead into the same objects.
  void keepObjects(const clang::Expr *from, HostValue &moved);
  TermId arithmetic(const clang::BinaryOperator &binary, Op op);

  // Objects.
  /// What a global that is not constant holds at the start of the program, as far as that bears on sizes.
  HostValue firstValueOf(const clang::VarDecl &global, const clang::Expr &init);
  /// The reference holds until the object is next set.
  const HostValue &valueOf(HostObject object);
  HostValue valueAt(Slot slot, clang::QualType type) {
    return valueOf(slot.object).part(slot.offset, sizeOf(type, context));
  }
  void set(HostObject object, HostValue value);
  void setPart(Slot slot, const HostValue &part, clang::QualType type);
  /// The same for a write by the program, through which a buffer may escape.
  void store(Slot slot, const HostValue &part, clang::QualType type);
  std::optional<Slot> slotOf(const clang::Expr *expr);
  std::optional<Slot> slotOfElement(const clang::Expr *array, const clang::Expr *subscript, clang::QualType element);
  /// For a function that only gives a reference to a member, a global or its own static variable.
  std::optional<Slot> slotOfAccessor(const clang::CallExpr &call);
  /// Where a pointer leads, if that shows with nothing run.
  std::optional<Slot> targetOf(const clang::Expr *pointer);
  void assign(const clang::Expr *object, const HostValue &value);
  /// Makes a reference a name of what `init` names, and gives any other variable its value.
  void initialise(const clang::VarDecl &variable, const clang::Expr *init);
  HostValue unknown(clang::QualType type);
  /// A pointer to a new object.
  HostValue allocate(const clang::Expr &maker, HostValue value);

  // What code that is not run may change.
  void forgetWrites(const clang::Stmt *stmt);
  /// Looks into the callee, so that only what it writes of an object is lost. False if it cannot.
  bool forgetWritesOfCall(const clang::CallExpr &call);
  void forget(const clang::Expr *object);
  void forget(Slot slot, clang::QualType type);
  void forgetGlobals(const clang::CallExpr &call);
  void forgetPointees(const HostValue &value);

  // Calls.
  HostValue evaluateCall(const clang::CallExpr &call);
  std::optional<HostValue> evaluateInline(const clang::CallExpr &call);
  HostValue evaluateConstruction(const clang::CXXConstructExpr &construction);
  /// Unset if the constructor cannot be run.
  std::optional<HostValue> construct(const clang::Expr &maker, const clang::CXXConstructorDecl &constructor,
                                     Arguments arguments);
  /// For a method that returns its object, which is the result. Unset if it cannot be run.
  std::optional<Slot> runSetter(const clang::CallExpr &call);
  bool canRun(const clang::FunctionDecl *function) const;
  void bind(const clang::FunctionDecl &function, Arguments arguments);
  /// With its parameters and object bound. Unset if it returns nothing that is known.
  std::optional<HostValue> run(const clang::FunctionDecl &function);
  void initialiseMembers(const clang::CXXConstructorDecl &constructor);
  /// Unset for a call of anything but a method, and where the object is not known.
  std::optional<Slot> objectOf(const clang::CallExpr &call);
  /// The object of a method whose caller is not known, with what its constructor gave the members that never change.
  Slot assumeObject(const clang::CXXMethodDecl &method);
  /// Those members alone.
  HostValue steadyMembersOf(const clang::CXXMethodDecl &method);
  /// Those of the class at `start` in the object, and of its bases.
  void keepSteadyMembers(const clang::CXXRecordDecl &record, int64_t start, const HostValue &made,
                         HostValue &kept) const;

  // Libraries, whose bodies are not read.
  std::optional<HostValue> evaluateLibraryCall(const clang::CallExpr &call);
  std::optional<TermId> evaluateMath(const clang::CallExpr &call, llvm::StringRef name);
  /// For `atoi(argv[1])` and its like, where the project's script gives that argument.
  std::optional<TermId> evaluateArgument(const clang::CallExpr &call, llvm::StringRef name);
  /// For a limit among a device's properties that all GPUs of a make share.
  std::optional<TermId> evaluateLimit(const clang::Expr &property);
  std::optional<HostValue> constructContainer(const clang::CXXConstructExpr &construction);
  std::optional<HostValue> callContainer(const clang::CallExpr &call, const clang::Expr &container);
  /// A pair, a tuple or an optional number, from its parts.
  std::optional<HostValue> makeStandard(clang::QualType type, Arguments arguments);
  std::optional<HostValue> callStandard(const clang::CallExpr &call);
  std::optional<HostValue> callOptional(const clang::CallExpr &call, const clang::Expr &object);
  std::optional<HostValue> elementOf(const clang::Expr &tuple, int64_t index);
  std::optional<Slot> slotOfGet(const clang::CallExpr &call);
  /// For an argument that a template passes on unconverted.
  HostValue evaluateAs(const clang::Expr &expr, clang::QualType type);
  std::optional<HostValue> makeOwned(const clang::CallExpr &call);
  /// Forgets a container's elements, if a call or a loop over it can change nothing else of it.
  bool forgetElements(const clang::Stmt &use);
  /// The term at the start of an object, which is a container's size or a tensor's identity.
  TermId keyOf(const clang::Expr &object);
  std::optional<HostValue> callTensor(const clang::CallExpr &call, const clang::Expr &tensor);
  std::optional<HostValue> makeTensor(const clang::CallExpr &call);
  /// From the checks that have been passed, where those give them.
  void deriveStrides(TermId tensor);
  /// Unset unless the tensor's strides are known, and the call gives one or rearranges them.
  std::optional<HostValue> callWithStrides(const clang::CallExpr &call, TermId tensor);
  /// It has the same sizes. Whether it keeps a transposed layout depends on its options, which are not read.
  HostValue copyOfTensor(const clang::Expr &tensor);
  TermId newTensor(llvm::ArrayRef<TermId> sizes, bool isContiguous);
  TermId sizeOfAxis(TermId tensor, int64_t axis);
  std::optional<HostValue> callDescriptor(const clang::CallExpr &call, llvm::StringRef name);

  // The survey.
  /// Unset for a call that is nothing to the GPU.
  std::optional<HostValue> surveyCall(const clang::CallExpr &call);
  void surveyLoop(const clang::Stmt &loop, const clang::Expr *condition, const clang::Stmt *body);
  void noteEscape(const HostValue &value);

  Facts &facts;
  const UnitIndex &index;
  const clang::ASTContext &context;
  HostState objects;
  /// What the globals held before anything here wrote them.
  llvm::MapVector<HostObject, HostState::Value> initial;
  /// What each reference names.
  llvm::DenseMap<const clang::VarDecl *, Slot> references;
  /// Where `this` points.
  std::optional<Slot> self;
  /// What a lambda took when it was last made: its object, and the variables that it copied.
  struct Captures {
    std::optional<Slot> self;
    llvm::SmallVector<std::pair<const clang::VarDecl *, HostValue>, 0> copies;
  };
  llvm::DenseMap<const clang::CXXRecordDecl *, Captures> captures;
  /// Values that are read but not followed, such as `tensor->size[0]`, by their spelling in the current function.
  std::map<std::string, HostValue> spelled;
  /// By a tensor's identity and the axis, which may count from the end.
  std::map<std::pair<TermId, int64_t>, TermId> tensorSizes;
  const clang::Expr *target = nullptr;
  /// The statements around the target.
  llvm::DenseSet<const clang::Stmt *> path;
  /// The functions that have been entered and not left. A variable has one value, so none is entered twice.
  llvm::SmallVector<const clang::FunctionDecl *> active;
  std::vector<Return> returns;
  /// How many calls are being run, and how many statements they have run in all.
  unsigned depth = 0, statementsRun = 0;
  /// Code that is not run may run many times, so an index in it has no one value.
  bool isForgetting = false;
  /// Whether that code reads the command line, so that what it overwrites are defaults.
  bool readsOptions = false;

  /// Set during a survey, with where it stands and how many arms it has entered.
  Program *program = nullptr;
  Program::Scope scope;
  unsigned arms = 0;
};

/// Of a table or a list whose entries are selected among.
constexpr int64_t kMostEntries = 16;
/// A descriptor of cuBLASLt is an object of what it was created with, and then of its first attributes by their keys.
constexpr int64_t kDescriptorArguments = 4, kDescriptorAttributes = 8;

/// Whether it calls a method whose one return gives `*this`, as a setter that can be chained does.
bool returnsItsObject(const clang::CallExpr &call, unsigned depth = 0);
/// The object of a call of a method or of a member operator; else null.
const clang::Expr *receiverOf(const clang::CallExpr &call);
/// Without that object.
llvm::ArrayRef<const clang::Expr *> argumentsOf(const clang::CallExpr &call);
/// The items of the braced list that an argument is made from, through any conversions.
std::optional<llvm::ArrayRef<clang::Expr *>> listIn(const clang::Expr *argument);
/// Whether the code reads `argv`, or what `getopt` leaves.
bool readsCommandLine(const clang::Stmt *code);
/// Whether it is a pointer or a reference through which something may be written.
bool leadsToWritable(clang::QualType type);
/// Whether it is a class of one of the libraries, with one of the names.
bool isLibraryClass(clang::QualType type, std::initializer_list<llvm::StringRef> libraries,
                    std::initializer_list<llvm::StringRef> names);
bool isSmartPointer(clang::QualType type);
/// The type that an optional number has; null for anything else.
clang::QualType payloadOf(clang::QualType type);
/// Whether it is a vector or a tensor, of which the evaluator keeps a key in place of its bytes.
bool isKeyed(clang::QualType type);

} // namespace warplint
