// Where a warp is: the calls that are under way, and the branches and loops around it.
//
// Guarantees: a site inside a system header is the user's call that led there.
// Assumes: frames and guards are taken off in the reverse of their order.
#pragma once

#include "checks/warp/run/Sites.h"

namespace warplint {

/// A loop or a switch that is being run.
struct Breakable {
  SiteId loop = kNoSite;
  LaneMask broken = 0, continued = 0;
  /// What decided which lanes left.
  Provenance exits;
  /// The data that it is left on as soon as two values differ.
  Provenance mismatch;
};

struct Frame {
  /// `kNoSite` outside its loops.
  SiteId innermostLoop() const {
    for (const Breakable &outer : llvm::reverse(breakables))
      if (outer.loop != kNoSite)
        return outer.loop;
    return kNoSite;
  }

  const clang::FunctionDecl *function = nullptr;
  const Frame *caller = nullptr;
  ContextId context = 0;
  unsigned depth = 0;
  /// Inside a system header: the user's call that led here, which gets the blame.
  const clang::Expr *userCall = nullptr;
  /// Inside a library that lays out its shared memory itself, which its user cannot change.
  bool ownsScratch = false;
  /// Whether the kernel ends with this call, so that a lane which returns has left.
  bool endsKernel = false;
  /// The address of each variable, or of what a reference refers to.
  llvm::SmallDenseMap<const void *, Value, 16> addresses;
  Value self;
  /// Where an object is returned to.
  std::optional<Value> destination;
  std::optional<Value> result;
  /// The lanes that have left the function, and the kernel.
  LaneMask returned = 0, gone = 0;
  Provenance exits;
  llvm::SmallVector<Breakable, 4> breakables;
  llvm::SmallDenseMap<const clang::LabelDecl *, LaneMask, 1> jumps;
  /// How many of the guards the callers own.
  size_t outerGuards = 0;
};

class CallStack {
public:
  CallStack(Sites &sites, LaneMask launched) : sites(sites), launched(launched) { kernelFrame.endsKernel = true; }
  CallStack(const CallStack &) = delete;

  /// `shown` is what a finding points at.
  SiteId siteOf(Site::Kind kind, const clang::Stmt &stmt, const clang::Stmt &shown, RegionId region = kNoRegion) {
    const auto *expr = llvm::dyn_cast<clang::Expr>(&shown);
    const clang::Stmt &bare = frame->userCall ? *frame->userCall : expr ? *expr->IgnoreParenImpCasts() : shown;
    return sites.idOf({kind, frame->userCall || &stmt == &shown ? &bare : &stmt, bare.getSourceRange(), frame->context,
                       frame->userCall ? region : kNoRegion});
  }
  /// The same for a statement that arithmetic is charged to, which is asked for far more often.
  SiteId statementOf(const clang::Stmt &stmt) {
    const auto [entry, isNew] =
        sites.ofStatements.try_emplace({frame->userCall ? frame->userCall : &stmt, frame->context});
    return isNew ? entry->second = siteOf(Site::Kind::Statement, stmt, stmt) : entry->second;
  }
  /// The lanes that have not left the kernel.
  LaneMask live() const { return launched & ~frame->gone; }

  Frame *frame = &kernelFrame;
  /// Outermost first.
  llvm::SmallVector<Guard, 8> guards;

private:
  Sites &sites;
  const LaneMask launched;
  Frame kernelFrame;
};

} // namespace warplint
