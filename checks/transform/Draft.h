// A plan in the making, for one instance of a kernel. Steps read its facts, and change its text and its launches.
#pragma once

#include "checks/facts/ParallelLoop.h"
#include "checks/facts/ThreadPlace.h"
#include "checks/transform/Original.h"
#include "checks/transform/Plan.h"
#include "checks/transform/Refusal.h"
#include "checks/transform/Writer.h"

namespace warplint {

class Draft {
public:
  /// Runs the steps on every instance that has the original's text, and throws a `Refusal` unless all of them agree.
  static Plan make(const Original &original, const llvm::Twine &action, llvm::function_ref<void(Draft &)> steps);

  /// This instance's form of a node of another.
  template <typename Node> const Node &own(const Node &node) const { return *llvm::cast<Node>(ownStmt(node)); }
  /// The same in a helper that may have several instances, for a step that suits them all.
  const clang::Expr &ownOfAny(const clang::Expr &expr) const;
  const clang::VarDecl &own(const clang::VarDecl &variable) const;
  const clang::Stmt *parentOf(const clang::Stmt &stmt) const { return parents.getParent(&stmt); }
  /// The kernel or the helper that holds it.
  const clang::FunctionDecl &functionOf(const clang::Stmt &stmt) const;
  /// Throws the reason if its iterations may need each other.
  ParallelLoop parallelLoop(const clang::ForStmt &loop, Carried most = Carried::Nothing,
                            Sharers sharers = Sharers::Any);

  void assume(Assumption assumption, const llvm::Twine &detail = "") {
    plan.assumptions.try_emplace(assumption, detail.str());
  }
  /// Refuses a function that other builds change more than this.
  void tolerate(BuildDependence most) const { require(original.dependence <= most, Refusal::OtherBuilds); }
  /// For a step that must see all of the kernel's own text.
  void requireWholeText() const;
  void requireShuffles() const;
  /// Every block must be a multiple of this wide. Where one's width is not known, that is assumed.
  void requireWidth(int64_t multiple);

  /// Every launch must change with the kernel.
  void relaunchAll(Relaunch relaunch);
  /// The kernel suits both the old launch and the new, so only the one at hand changes.
  void relaunchOwn(Relaunch relaunch);
  /// After the last, in every declaration of the kernel.
  void addParameter(const std::string &declaration);
  /// A header of the toolkit, ahead of the kernel.
  void include(llvm::StringRef header);
  /// Declares a constant ahead of the kernel, for it and its launches.
  Size constant(llvm::StringRef words, int64_t value, llvm::StringRef meaning);
  /// Adds a function ahead of the file's device code, unless an earlier edit has. Gives its name, which is `@` in
  /// `lines`.
  std::string helper(llvm::StringRef words, const Lines &lines) { return helperFor(function, words, lines); }
  /// The same ahead of another function that the kernel reaches. The first that needs it must ask first.
  std::string helperFor(const clang::FunctionDecl &user, llvm::StringRef words, const Lines &lines);

  const Original &original;
  const clang::FunctionDecl &kernel;
  /// The kernel, or its helper that is being edited.
  const clang::FunctionDecl &function;
  const clang::ASTContext &ast;
  const std::vector<Overlap> overlaps;
  Forms forms;

private:
  clang::ParentMap parents;

public:
  Writer text;
  Plan plan;
  /// A variable that stands for an element, from the statement `first` on.
  struct Copy {
    std::string name;
    const clang::Stmt *first;
  };
  /// By each mention of the element.
  std::map<const clang::Expr *, Copy> privatised;
  /// The statements after which a group's lanes now exchange values.
  std::vector<const clang::Stmt *> exchanges;

private:
  Draft(const Original &original, const clang::FunctionDecl &kernel);
  llvm::SmallSetVector<const clang::Stmt *, 1> formsOf(const clang::Stmt &stmt) const;
  const clang::Stmt *ownStmt(const clang::Stmt &stmt) const;
  void finish();

  /// The user's functions that the kernel reaches.
  std::vector<const clang::FunctionDecl *> functions;
  std::vector<const clang::CUDAKernelCallExpr *> launches;
};

} // namespace warplint
