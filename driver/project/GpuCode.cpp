#include "driver/project/GpuCode.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <cstring>

namespace warplint {
using llvm::StringRef;
namespace {

bool isNameLetter(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Takes `# name` off the front of a line.
bool consumeDirective(StringRef &line, StringRef name) {
  return llvm::all_of(std::array<StringRef, 2>{"#", name}, [&](StringRef word) {
    line = line.ltrim();
    return line.consume_front(word);
  });
}

/// Whole repositories go through this. LLVM's search is several times as slow as these two, and `memmem` gains only
/// where it can take long steps and the first letter is a common one.
size_t findIn(StringRef text, StringRef mark, size_t from = 0) {
  constexpr size_t kShortMark = 5;
  if (mark.size() <= kShortMark || llvm::isUpper(mark.front()) || from >= text.size())
    return std::string_view(text).find(mark, from);
  const void *found = memmem(text.data() + from, text.size() - from, mark.data(), mark.size());
  return found ? static_cast<size_t>(static_cast<const char *>(found) - text.data()) : StringRef::npos;
}

} // namespace

bool holdsAny(StringRef text, std::initializer_list<StringRef> marks) {
  return llvm::any_of(marks, [&](StringRef mark) { return findIn(text, mark) != StringRef::npos; });
}

bool holdsWord(StringRef text, StringRef word) {
  for (size_t at = findIn(text, word); at != StringRef::npos && !word.empty(); at = findIn(text, word, at + 1))
    if (const size_t end = at + word.size();
        (at == 0 || !isNameLetter(text[at - 1])) && (end == text.size() || !isNameLetter(text[end])))
      return true;
  return false;
}

/// However the two words are spaced.
static bool holdsOpenMp(StringRef text, StringRef construct) {
  for (size_t at = text.find(construct); at != StringRef::npos; at = text.find(construct, at + 1))
    if (const StringRef before = text.take_front(at).rtrim(" \t\r\n\\");
        before.size() < at && before.ends_with("omp") &&
        !isNameLetter(before.drop_back(3).empty() ? ' ' : before.drop_back(3).back()))
      return true;
  return false;
}

bool holdsOpenMpTarget(StringRef text) { return holdsOpenMp(text, "target"); }

bool mayHoldForeignKernel(StringRef text) {
  return holdsOpenMpTarget(text) || holdsAny(text, {"pragma acc", "RAJA::"}) ||
         (holdsAny(text, {"parallel_", "single_task"}) && holdsAny(text, {"sycl", "SYCL", "Kokkos", "nd_item"}));
}

bool mayHoldKernel(StringRef text) {
  return holdsAny(text, {"__global__", "threadIdx", "blockIdx"}) || mayHoldForeignKernel(text) ||
         (text.contains("__device__") && holdsAny(text, {"thrust::", "cub::"}));
}

bool isPortable(StringRef text) {
  return holdsOpenMpTarget(text) ||
         holdsAny(text, {"omp declare target", "sycl.hpp", "sycl::", "Kokkos_Core", "Kokkos::", "KOKKOS_"});
}

bool mentionsGpu(StringRef text) {
  return mayHoldKernel(text) || mayLaunch(text) || isPortable(text) || includesGpuLibrary(text) ||
         holdsAny(text, {"__device__", "cuda", "cublas", "cudnn", "cuTensorMap", "nvinfer", "thrust", ".cu"});
}

bool definesFunction(StringRef text, StringRef name) {
  for (size_t at = text.find(name); at != StringRef::npos; at = text.find(name, at + 1))
    if (const StringRef rest = text.substr(at + name.size()).ltrim();
        at > 0 && !isNameLetter(text[at - 1]) && rest.starts_with("(")) {
      const StringRef head = rest.take_until([](char c) { return c == ';' || c == '{'; });
      if (rest.substr(head.size()).starts_with("{") && head.count('(') == head.count(')'))
        return true;
    }
  return false;
}

bool includesGpuLibrary(StringRef text) {
  return holdsAny(text, {"cublas_v2.h", "cublasLt.h", "cudnn.h", "NvInfer.h"}) || includesHip(text);
}

bool includesHip(StringRef text) { return holdsAny(text, {"hip/hip_runtime.h", "hipblas.h", "rocblas.h"}); }

bool mayLaunch(StringRef text) {
  // Every file of a repository is asked, and most have none of this.
  return holdsAny(text, {"<<<"}) || (holdsAny(text, {"NDRange"}) && holdsAny(text, {"clEnqueueNDRange"})) ||
         (holdsAny(text, {"Launch"}) && holdsAny(text, {"cudaLaunch", "hipLaunch"}));
}

bool mayNameKernel(StringRef text, StringRef name) {
  const std::string word = llvm::Regex::escape(name);
  return declaresKernel(text, name) ||
         (text.contains("__global__") &&
          llvm::Regex("[^A-Za-z0-9_]" + word +
                      "[[:space:]]*(<<<|<[^;]*>[[:space:]]*<<<)|[A-Z_][(]([^()]*,)?[[:space:]]*" + word +
                      "[[:space:]]*[,)]")
              .match(text));
}

/// `ending` is what follows a kernel's head.
static std::vector<std::string> kernelsIn(StringRef text, char ending) {
  std::vector<std::string> names;
  constexpr StringRef kMark = "__global__";
  for (size_t next = findIn(text, kMark); next != StringRef::npos;) {
    const size_t start = next + kMark.size();
    next = findIn(text, kMark, start);
    const StringRef rest = text.slice(start, next);
    const size_t end = rest.find_first_of(";{");
    if (end == StringRef::npos || rest[end] != ending)
      continue;
    // Attributes have parentheses too.
    for (const StringRef before : llvm::split(rest.take_front(end).rsplit('(').first, '(')) {
      StringRef name = before.rtrim();
      name = name.take_back(llvm::find_if_not(llvm::reverse(name), isNameLetter) - name.rbegin());
      if (!name.empty() && !name.starts_with("__"))
        names.push_back(name.str());
    }
  }
  return names;
}

std::vector<std::string> kernelsDefinedIn(StringRef text) { return kernelsIn(text, '{'); }

bool declaresKernel(StringRef text, StringRef name) { return llvm::is_contained(kernelsIn(text, ';'), name); }

MacroTexts macrosDefinedIn(StringRef text) {
  MacroTexts macros;
  bool continues = false;
  for (StringRef line : llvm::split(text, '\n')) {
    if (!continues) {
      if (!consumeDirective(line, "define"))
        continue;
      const StringRef name = line.ltrim().take_while(isNameLetter);
      macros.emplace_back(name, "");
      line = line.ltrim().drop_front(name.size());
    }
    macros.back().second += line;
    continues = line.rtrim().ends_with("\\");
  }
  return macros;
}

std::set<std::string> kernelMacrosAmong(const MacroTexts &macros) {
  std::set<std::string> found{"__global__"};
  for (size_t known = 0; std::exchange(known, found.size()) < found.size();)
    for (const auto &[name, body] : macros)
      if (llvm::any_of(found, [&](StringRef word) { return holdsWord(body, word); }))
        found.insert(name);
  return found;
}

std::vector<StringRef> includedNames(StringRef text) {
  std::vector<StringRef> names;
  // This reads a whole repository on each run, so it looks only at the lines that hold a `#`.
  for (size_t at = text.find('#'); at != StringRef::npos; at = text.find('#', text.find('\n', at)))
    if (StringRef line = text.slice(text.rfind('\n', at) + 1, text.find('\n', at));
        consumeDirective(line, "include") && (line.ltrim().starts_with("\"") || line.ltrim().starts_with("<")))
      names.push_back(line.ltrim().drop_front().take_until([](char c) { return c == '"' || c == '>'; }));
  return names;
}

} // namespace warplint
