#include "driver/buildfiles/PythonBuild.h"

#include "driver/buildfiles/PythonValues.h"
#include "driver/project/CompilerFlags.h"
#include "driver/project/Paths.h"
#include "driver/project/PythonStrings.h"

namespace warplint {
using llvm::StringRef;
namespace {

/// A logical line, with the lines that open the blocks around it.
struct Statement {
  PythonTokens tokens;
  std::vector<size_t> blocks;
};

std::vector<Statement> statementsOf(PythonTokens rest) {
  std::vector<Statement> statements;
  std::vector<size_t> blocks;
  while (!rest.empty()) {
    const PythonTokens line =
        rest.take_front(1 + rest.drop_front().take_until([](const PythonToken &token) { return token.indent; }).size());
    while (!blocks.empty() && statements[blocks.back()].tokens.front().indent >= line.front().indent)
      blocks.pop_back();
    statements.push_back({line, blocks});
    if (line.back().is(":"))
      blocks.push_back(statements.size() - 1);
    rest = rest.drop_front(line.size());
  }
  return statements;
}

/// Whether a block is entered in every build that compiles CUDA, as `if WITH_CUDA:` is.
bool asksForCuda(PythonTokens head) {
  return head.front().is("if") &&
         llvm::any_of(head, [](const PythonToken &token) { return token.text.contains_insensitive("cuda"); }) &&
         llvm::none_of(head, [](const PythonToken &token) {
           return llvm::is_contained({"not", "!=", "<", ">", "<=", ">=", "and", "None"}, token.text) ||
                  token.text.contains_insensitive("version") || token.text.contains_insensitive("debug");
         });
}

void addFlags(StringRef keyword, const PythonValue &value, Words &flags) {
  for (const PythonValue &item : value.items)
    if (keyword == "include_dirs" || keyword == "extra_include_paths")
      flags.push_back("-I" + item.text);
    else if (keyword == "define_macros" && item.items.size() == 2)
      flags.push_back("-D" + item.items[0].text + (item.items[1].text == "None" ? "" : "=" + item.items[1].text));
    else if (keyword == "extra_compile_args" || keyword == "extra_cuda_cflags")
      llvm::append_range(flags,
                         StringRef(item.text).starts_with("-I") ? Words{item.text} : splitCommandLine(item.text));
}

/// `call` starts behind the opening bracket.
Extension extensionOf(PythonTokens call, PythonScope &scope) {
  Extension extension;
  for (const auto &[index, argument] : llvm::enumerate(scope.argumentsOf(call))) {
    const auto &[keyword, value] = argument;
    if (keyword == "sources" || (keyword.empty() && index == 1))
      for (const PythonValue &source : value.isList ? llvm::ArrayRef(value.items) : llvm::ArrayRef(value))
        extension.sources.push_back(source.text);
    addFlags(keyword, value, extension.flags);
  }
  return extension;
}

} // namespace

std::vector<Extension> extensionsIn(StringRef script, StringRef text) {
  constexpr size_t kMostExtensions = 256;
  const std::string code = withoutDocumentation(withLineFeeds(text.str()));
  const std::vector<PythonToken> tokens = pythonTokensOf(code);
  const std::vector<Statement> statements = statementsOf(tokens);
  std::vector<Extension> extensions;
  for (const Statement &own : statements)
    for (PythonTokens rest = own.tokens; rest.size() > 2 && extensions.size() < kMostExtensions;
         rest = rest.drop_front()) {
      if (!rest[1].is("(") || (!rest[0].is("CUDAExtension") && !rest[0].is("load")))
        continue;
      PythonScope scope(script);
      for (const Statement &earlier : llvm::ArrayRef(statements.data(), &own))
        if (llvm::all_of(earlier.blocks, [&](size_t head) {
              return llvm::is_contained(own.blocks, head) || asksForCuda(statements[head].tokens);
            }))
          scope.run(earlier.tokens);
      if (Extension extension = extensionOf(rest.drop_front(2), scope); !extension.sources.empty())
        extensions.push_back(std::move(extension));
    }
  return extensions;
}

} // namespace warplint
