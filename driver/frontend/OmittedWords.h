// nvcc does without two words that Clang needs: `template` in `Folder<N>::fold<2>(x)` where `Folder<N>` is dependent,
// and `dim3` in `<<<blocks, {16, 16}>>>`. They are put into the stream of tokens, so no place in the text moves.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace warplint {

void insertOmittedWords(clang::Preprocessor &preprocessor);

} // namespace warplint
