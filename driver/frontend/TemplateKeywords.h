// nvcc reads `Folder<N>::fold<2>(x)` as a call even where `Folder<N>` is dependent. Clang needs `template` ahead of the
// name, and else reads two comparisons, so the word is put into the stream of tokens. No place in the text moves.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace warplint {

void insertTemplateKeywords(clang::Preprocessor &preprocessor);

} // namespace warplint
