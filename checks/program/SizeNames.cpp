#include "checks/program/SizeNames.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace warplint {
using llvm::StringRef;
namespace {

struct Convention {
  /// Patterns over a whole name, in small letters with nothing between its words. A name may have an axis behind it.
  llvm::StringLiteral names;
  int64_t value;
  /// Some other argument must match this; empty if none need.
  llvm::StringLiteral beside = "";
};

constexpr llvm::StringLiteral kOfWindows = ".*(window|kernel|ksize|pad|dilat|pool|filter).*|k[hw]";

constexpr auto kConventions = std::to_array<Convention>({
    {"(n|num)?(dim|dimension|axes|coord|coordinate)s?|rank", 3},
    {"(n|num)(attr|attribute|component)s?", 3},
    {"(n|num)?channels", 3, "(img|image|tex|texture)(width|w)"},
    {"d", 3, "pos|.*(position|point|pts|xyz|coord|verts).*"},
    {"(kernel|pool|pooling|filter)(size|width|height)?|ksize|k[hw]", 3},
    {"(kernel|filter|window|stencil|search)?radius|halo(size|width)?", 3},
    {"window", 3, "step|stride|pad.*"},
    {"size", 3, "pad|padding"},
    {"pad|padding|dilation", 1},
    {"stride|step", 2, kOfWindows},
    {"stride", 2, "c"},
    {"zoom|scale|factor|upscale|upsample|downsample|(zoom|scale|upscale|upsample|downsample)factor|samplingratio", 2},
    {"(n|num|max)?levels?", 8},
    {"topk|(num)?expertspertok(en)?", 2},
});

std::string plain(StringRef name) {
  std::string letters = name.substr(name.rfind('.') + 1).lower();
  std::erase(letters, '_');
  return letters;
}

} // namespace

std::optional<int64_t> usualValueOf(StringRef name, llvm::ArrayRef<std::string> neighbours) {
  static const auto patterns = [] {
    std::vector<std::pair<llvm::Regex, llvm::Regex>> compiled;
    compiled.reserve(kConventions.size());
    for (const Convention &convention : kConventions)
      compiled.emplace_back(("^(" + convention.names + ")$").str(),
                            convention.beside.empty() ? "^$" : ("^(" + convention.beside + ")$").str());
    return compiled;
  }();
  const std::string own = plain(name);
  // `dim_x` is a length, but `pad_x` is a padding.
  const bool hasAxis = own.size() > 3 && StringRef("xyzhwd").contains(own.back()) && !StringRef(own).contains("dim");
  for (const auto [convention, pattern] : llvm::zip(kConventions, patterns))
    if ((pattern.first.match(own) || (hasAxis && pattern.first.match(StringRef(own).drop_back()))) &&
        (convention.beside.empty() ||
         llvm::any_of(neighbours, [&](StringRef other) { return pattern.second.match(plain(other)); })))
      return convention.value;
  return std::nullopt;
}

} // namespace warplint
