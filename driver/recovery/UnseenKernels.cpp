#include "driver/recovery/UnseenKernels.h"

#include "checks/ast/Source.h"
#include "driver/project/GpuCode.h"

#include <set>

namespace warplint {
using namespace clang;
namespace {

bool startsKernel(StringRef word) { return word == "__global__" || word == "__kernel"; }

struct WrittenKernel {
  Word name;
  /// From `__global__` to the body.
  SourceRange head;
};

/// Reads from `__global__` on; nothing for a mere declaration. The name is before the last top-level parenthesis.
std::optional<WrittenKernel> readDefinition(llvm::ArrayRef<Word> words) {
  const Word *name = nullptr;
  int depth = 0;
  for (const auto [previous, word] : llvm::zip(words, words.drop_front())) {
    if (word.text == "(" && depth++ == 0 && previous.isIdentifier() && (!name || !previous.text.starts_with("__")))
      name = &previous;
    depth -= word.text == ")" ? 1 : 0;
    if (word.text == ";" && depth <= 0)
      return std::nullopt;
    if (word.text == "{" || startsKernel(word.text) || &word == &words.back())
      return WrittenKernel{name ? *name : previous, {words.front().location, word.location}};
  }
  return std::nullopt;
}

/// The last error at or before the kernel's head is the likeliest cause.
std::string parseFailure(const Place &kernel, unsigned lastLine, const ParsedUnit &unit) {
  for (const ParseErrors::Error &error : llvm::reverse(unit.errors.all()))
    if (const Place place = placeOf(error.location, unit.ast); place.file == kernel.file && place.line <= lastLine)
      return "it did not parse: line " + std::to_string(place.line) + ": " + error.message;
  return "it did not parse";
}

} // namespace

std::vector<KernelResult> findUnseenKernels(const ParsedUnit &unit, llvm::ArrayRef<KernelResult> seen,
                                            llvm::ArrayRef<std::string> owned, Macros &wanted) {
  const ASTContext &ast = unit.ast;
  const SourceManager &sources = ast.getSourceManager();
  std::set<std::pair<std::string, unsigned>> seenLines;
  for (const KernelResult &kernel : seen)
    seenLines.emplace(kernel.place.file, kernel.place.line);

  MacroTexts macros;
  for (const FileID file : unit.userFiles)
    if (sources.getBufferData(file).contains("__global__"))
      llvm::append_range(macros, macrosDefinedIn(sources.getBufferData(file)));
  // One that only declares or instantiates a kernel starts none.
  std::erase_if(macros, [](const auto &macro) {
    const StringRef text = macro.second;
    return !text.contains('{') && (text.contains(';') || (holdsWord(text, "template") &&
                                                          !text.split("template").second.ltrim().starts_with("<")));
  });
  std::set<std::string> starters = kernelMacrosAmong(macros);
  starters.insert("__kernel");

  std::vector<KernelResult> unseen;
  std::set<std::string> visited;
  for (const FileID file : unit.userFiles) {
    const std::string path = placeOf(sources.getLocForStartOfFile(file), ast).file;
    if (llvm::none_of(starters, [&](StringRef word) { return sources.getBufferData(file).contains(word); }) ||
        !visited.insert(path).second)
      continue;
    const std::vector<Word> words = wordsOf(file, ast);
    forEachWord(words, [&](size_t at, llvm::ArrayRef<Condition> conditions) {
      const auto isDead = [](Condition condition) { return condition.size() == 2 && condition[1].text == "0"; };
      if (!llvm::is_contained(starters, words[at].text.str()) || (at > 0 && words[at - 1].text == "define") ||
          llvm::any_of(conditions, isDead))
        return;
      const std::optional<WrittenKernel> kernel = readDefinition(llvm::ArrayRef(words).drop_front(at));
      if (!kernel)
        return;
      const unsigned lastLine = placeOf(kernel->head.getEnd(), ast).line;
      if (seenLines.lower_bound({path, placeOf(kernel->head.getBegin(), ast).line}) !=
          seenLines.upper_bound({path, lastLine}))
        return;
      const Place place = placeOf(kernel->name.location, ast);
      const llvm::ArrayRef<Condition> failed = failedConditions(kernel->name, conditions, unit);
      if (llvm::is_contained(owned, path))
        addWantedMacros(failed, unit, wanted);
      unseen.push_back(
          {.name = kernel->name.text.str(),
           .place = place,
           .coverage = KernelResult::Coverage::Skipped,
           .basis = llvm::is_contained(owned, path) ? KernelResult::Basis::Guessed : KernelResult::Basis::LeftToOwner,
           .gap = failed.empty() ? Gap{parseFailure(place, lastLine, unit), Gap::Kind::CompileError}
                                 : gapOf(failed.front())});
    });
  }
  return unseen;
}

} // namespace warplint
