#include "driver/prune/Needs.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {
using namespace clang;
namespace {

/// What Clang looks up for a range's loop, braces, `new`, `typeid`, a structured binding, `<=>` or a launch; what the
/// analysis looks up; and what a fix may write, so that its trial finds it.
constexpr llvm::StringLiteral kImplied =
    "begin end initializer_list align_val_t type_info tuple_size tuple_element get value type partial_ordering "
    "weak_ordering strong_ordering less greater equal equivalent unordered __impl __cudaPushCallConfiguration "
    "cudaConfigureCall cudaLaunchDevice cudaGetParameterBuffer "
    "__warplint_functor __is_arithmetic BuilderFlag "
    "threadIdx blockIdx blockDim gridDim warpSize __shfl_sync __shfl_down_sync __shfl_xor_sync __syncwarp "
    "__syncthreads "
    "atomicAdd min max fmin fmax";

} // namespace

Needs::Needs(llvm::ArrayRef<Token> tokens, llvm::ArrayRef<Declaration> declarations, const llvm::StringSet<> &wanted,
             IdentifierTable &identifiers)
    : tokens(tokens), declarations(declarations), identifiers(identifiers), isNeeded(declarations.size()) {
  const auto want = [&](StringRef name) {
    if (const auto known = identifiers.find(name); known != identifiers.end())
      use(known->second);
  };
  llvm::for_each(wanted.keys(), want);
  llvm::for_each(llvm::split(kImplied, ' '), want);
  while (!pending.empty()) {
    const unsigned index = pending.back();
    pending.pop_back();
    consider(index);
  }
}

void Needs::use(const IdentifierInfo *name) {
  if (!name || !used.insert(name).second)
    return;
  if (const auto found = waiting.find(name); found != waiting.end()) {
    llvm::append_range(pending, found->second);
    waiting.erase(found);
  }
}

void Needs::useNamesIn(unsigned begin, unsigned end) {
  for (const Token &token : tokens.slice(begin, end - begin))
    use(nameIn(token, identifiers));
}

void Needs::consider(unsigned index) {
  const Declaration &own = declarations[index];
  if (isNeeded[index] || own.isNeverNeeded)
    return;
  const auto isUsed = [&](const IdentifierInfo *name) { return used.contains(name); };
  if (!own.names.empty() && llvm::none_of(own.names, isUsed)) {
    for (const IdentifierInfo *name : own.names)
      waiting[name].push_back(index);
    return;
  }
  if (const auto *missing = llvm::find_if_not(own.classes, isUsed); missing != own.classes.end()) {
    waiting[*missing].push_back(index);
    return;
  }
  isNeeded[index] = true;
  unsigned at = own.begin;
  for (unsigned member = index + 1; member < own.pastMembers; member = declarations[member].pastMembers) {
    useNamesIn(std::exchange(at, declarations[member].end), declarations[member].begin);
    pending.push_back(member);
  }
  useNamesIn(at, own.idleBody);
}

std::string Needs::unusedNames() const {
  std::vector<StringRef> names;
  for (const IdentifierInfo *name : waiting.keys())
    names.push_back(name->getName());
  llvm::sort(names);
  return names.empty() ? "" : llvm::join(names, " ") + " ";
}

} // namespace warplint
