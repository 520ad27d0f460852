// A file's raw words, each with the conditional directives around it: a view of code that the preprocessor may drop.
#pragma once

#include "checks/ast/ParsedUnit.h"
#include "checks/finding/Gap.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>

namespace warplint {

struct Word {
  llvm::StringRef text;
  clang::SourceLocation location;
  bool startsLine;

  bool isIdentifier() const { return llvm::isAlpha(text.front()) || text.front() == '_'; }
};

/// The words of an `#if` or its like, without the `#`.
using Condition = llvm::ArrayRef<Word>;

/// Values for macros, by name.
using Macros = std::map<std::string, std::string>;

std::vector<Word> wordsOf(clang::FileID file, const clang::ASTContext &ast);

/// Calls `visit` with the index of each word outside the conditional directives, and the conditions around it,
/// outermost first.
void forEachWord(llvm::ArrayRef<Word> words, llvm::function_ref<void(size_t, llvm::ArrayRef<Condition>)> visit);

/// The conditions from the first one that failed inwards; empty if the word is enabled.
llvm::ArrayRef<Condition> failedConditions(const Word &word, llvm::ArrayRef<Condition> conditions,
                                           const ParsedUnit &unit);

/// Adds the undefined macros that the conditions ask for. Those of compilers and of other vendors are left alone.
void addWantedMacros(llvm::ArrayRef<Condition> conditions, const ParsedUnit &unit, Macros &macros);

/// Adds the macros that would enable the declarations of names that Clang did not know.
void addMacrosForUnknownNames(const ParsedUnit &unit, Macros &macros);

/// Adds the macros that would enable launches of these kernels.
void addMacrosForLaunches(const ParsedUnit &unit, const llvm::StringSet<> &kernels, Macros &macros);

/// A value for each unknown name that is spelled as a macro is and used as a size is, which the build must define.
Macros undefinedSizesOf(const ParsedUnit &unit);

/// For a kernel that the condition disables.
Gap gapOf(Condition condition);

} // namespace warplint
