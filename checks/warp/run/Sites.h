// Names for the places that a kernel's runs visit and the memory that they touch, the same in every run.
//
// Guarantees: an id, once given, always means the same. Ids grow in the order of first use.
// Assumes: the AST outlives it.
#pragma once

#include "checks/trace/Trace.h"

#include <clang/AST/Expr.h>
#include <llvm/ADT/DenseMap.h>

namespace warplint {

/// A chain of calls from the kernel. 0 is the kernel itself.
using ContextId = unsigned;

/// A piece of source, reached through one chain of calls.
struct Site {
  enum class Kind : uint8_t {
    Load,
    Store,
    Branch,
    Loop,
    Barrier,
    Shuffle,
    Fragment,
    Product,
    Narrowing,
    LocalIndex,
    Routine,
    Statement
  };

  Kind kind;
  /// The access, the branch or loop statement, or the call.
  const clang::Stmt *stmt;
  /// What a finding points at: the access, the condition or the call.
  clang::SourceRange range;
  ContextId context;
  /// Tells apart what one call into a library does with each memory.
  RegionId part = kNoRegion;
};

struct Region {
  Space space;
  std::string name;
  const clang::VarDecl *variable = nullptr;
  /// The size of what the first pointer into it points to.
  int64_t elementBytes = 1;
  /// It is a variable, or its pointer is `restrict`.
  bool isExclusive = false;
  /// How many other instances of the same shared variable the warp met first.
  unsigned namesakes = 0;
};

class Sites {
public:
  /// Sites are told apart by their place in the source, so a template's instances share them.
  SiteId idOf(const Site &site);
  const Site &operator[](SiteId id) const { return sites[id]; }
  llvm::ArrayRef<Site> all() const { return sites; }

  ContextId enter(ContextId caller, const clang::Expr &call);
  /// The calls that lead to a site, innermost first.
  std::vector<const clang::Expr *> callsTo(SiteId id) const;

  /// Regions of one space and name are one region, but for namesakes.
  RegionId idOf(Region region);
  const Region &region(RegionId id) const { return regions[id - kFirstRegion]; }
  llvm::ArrayRef<Region> allRegions() const { return regions; }
  /// Shared addresses fit 32 bits, as they do on the hardware.
  int64_t baseOf(RegionId id) const;

  /// A short cut to `idOf`, for those that arithmetic is charged to.
  llvm::DenseMap<std::pair<const clang::Stmt *, ContextId>, SiteId> ofStatements;

private:
  struct Context {
    ContextId caller;
    const clang::Expr *call;
  };

  std::vector<Site> sites;
  llvm::DenseMap<std::tuple<clang::SourceLocation, clang::SourceLocation, ContextId, unsigned>, SiteId> siteIds;
  std::vector<Context> contexts;
  llvm::DenseMap<std::tuple<ContextId, clang::SourceLocation, clang::SourceLocation>, ContextId> contextIds;
  std::vector<Region> regions;
};

} // namespace warplint
