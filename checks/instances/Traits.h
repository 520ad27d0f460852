#pragma once

#include <clang/AST/DeclTemplate.h>

namespace warplint {

/// A struct with the members that a kernel template names of its type parameter: pointers where they are used as such,
/// and `number` for each constant. Null if it names none.
clang::QualType guessTraits(const clang::TemplateTypeParmDecl &parameter, const clang::FunctionDecl &pattern,
                            clang::QualType element, int64_t number);

/// Whether a name holds one of the words, in any case.
bool suggests(llvm::StringRef name, std::initializer_list<llvm::StringRef> words);
/// Index types are usually named so, and a float would not do for them.
bool namesAnIndex(llvm::StringRef name);

} // namespace warplint
