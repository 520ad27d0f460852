#include "driver/precompile/LeadingIncludes.h"

#include "driver/project/Paths.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>

namespace warplint {
using namespace clang;
namespace {

/// The `#include` lines up to anything else, and the offset of that.
std::pair<std::string, size_t> includesOf(StringRef text, bool skipsPragmaOnce) {
  const LangOptions language = [] {
    LangOptions options;
    options.LineComment = true;
    return options;
  }();
  Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  const auto startOf = [&](const Token &token) { return lexer.getCurrentBufferOffset() - token.getLength(); };
  std::string lines;
  Token token{};
  for (lexer.LexFromRawLexer(token); token.is(tok::hash);) {
    const size_t start = startOf(token);
    lexer.LexFromRawLexer(token);
    const bool isInclude = token.is(tok::raw_identifier) && token.getRawIdentifier() == "include";
    size_t end = start;
    for (; token.isNot(tok::eof) && !token.isAtStartOfLine(); lexer.LexFromRawLexer(token))
      end = lexer.getCurrentBufferOffset();
    if (isInclude)
      lines.append(text.slice(start, end)).push_back('\n');
    else if (!skipsPragmaOnce || text.slice(start, end) != "#pragma once")
      return {lines, start};
  }
  return {lines, startOf(token)};
}

} // namespace

LeadingIncludes LeadingIncludes::ownOf(StringRef file, StringRef text) {
  auto [lines, end] = includesOf(text, /*skipsPragmaOnce=*/false);
  return {std::move(lines), llvm::sys::path::parent_path(file).str(), end};
}

LeadingIncludes LeadingIncludes::sharedOf(StringRef file, llvm::vfs::FileSystem &disk) {
  std::vector<std::string> way;
  for (std::string path = file.str(); !llvm::is_contained(way, path);) {
    const auto text = disk.getBufferForFile(path);
    if (!text)
      break;
    const std::string folder = llvm::sys::path::parent_path(path).str();
    if (!way.empty() && (*text)->getBufferSize() >= kLeastPrecompiledBytes)
      return {"#include \"" + llvm::sys::path::filename(path).str() + "\"\n", folder, 0, way};
    const std::string lines = includesOf((*text)->getBuffer(), /*skipsPragmaOnce=*/true).first;
    StringRef first = lines;
    if (!first.consume_front("#include \""))
      break;
    way.push_back(path);
    const std::string named = joinPath(folder, first.split('"').first);
    // A link's own includes are looked for beside the link.
    path = canonicalPath(named);
    if (canonicalPath(llvm::sys::path::parent_path(named)) != llvm::sys::path::parent_path(path))
      break;
  }
  return {};
}

} // namespace warplint
