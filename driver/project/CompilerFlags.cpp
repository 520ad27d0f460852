#include "driver/project/CompilerFlags.h"

#include "driver/project/Paths.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>

#include <array>

namespace warplint {
using llvm::StringRef;
namespace {

constexpr unsigned kMostOptionsFiles = 256, kDeepestNesting = 16;

enum class Meaning : uint8_t {
  Macro,
  Path,
  ForcedInclude,
  Standard,
  Architecture,
  Language,
  HostOptions,
  OptionsFile,
  Relocatable,
  Ignored
};

struct ValuedOption {
  llvm::StringLiteral name;
  Meaning meaning;
  /// Clang's spelling.
  llvm::StringLiteral translation = "";
};

constexpr auto kValuedOptions = std::to_array<ValuedOption>({
    {"-D", Meaning::Macro, "-D"},
    {"--define-macro", Meaning::Macro, "-D"},
    {"-U", Meaning::Macro, "-U"},
    {"--undefine-macro", Meaning::Macro, "-U"},
    {"-I", Meaning::Path, "-I"},
    {"--include-path", Meaning::Path, "-I"},
    {"-isystem", Meaning::Path, "-isystem"},
    {"--system-include", Meaning::Path, "-isystem"},
    {"-iquote", Meaning::Path, "-iquote"},
    {"-idirafter", Meaning::Path, "-idirafter"},
    {"-include", Meaning::ForcedInclude},
    {"--pre-include", Meaning::ForcedInclude},
    {"-std", Meaning::Standard},
    {"--std", Meaning::Standard},
    {"-arch", Meaning::Architecture},
    {"--gpu-architecture", Meaning::Architecture},
    {"-gencode", Meaning::Architecture},
    {"--generate-code", Meaning::Architecture},
    {"--cuda-gpu-arch", Meaning::Architecture},
    {"--offload-arch", Meaning::Architecture},
    {"--amdgpu-target", Meaning::Architecture},
    {"-x", Meaning::Language},
    {"--x", Meaning::Language},
    {"-Xcompiler", Meaning::HostOptions},
    {"--compiler-options", Meaning::HostOptions},
    {"-optf", Meaning::OptionsFile},
    {"--options-file", Meaning::OptionsFile},
    {"-rdc", Meaning::Relocatable},
    {"--relocatable-device-code", Meaning::Relocatable},
    // Their values can look like options.
    {"-Xptxas", Meaning::Ignored},
    {"--ptxas-options", Meaning::Ignored},
    {"-Xlinker", Meaning::Ignored},
    {"--linker-options", Meaning::Ignored},
    {"-Xnvlink", Meaning::Ignored},
    {"-Xfatbin", Meaning::Ignored},
    {"-Xcudafe", Meaning::Ignored},
    {"-Xcicc", Meaning::Ignored},
    {"-Xclang", Meaning::Ignored},
});

constexpr auto kMacroSwitches = std::to_array<std::pair<llvm::StringLiteral, llvm::StringLiteral>>({
    {"dc", "__CUDACC_RDC__"},
    {"device-c", "__CUDACC_RDC__"},
    {"use_fast_math", "__USE_FAST_MATH__"},
    {"G", "__CUDACC_DEBUG__"},
    {"device-debug", "__CUDACC_DEBUG__"},
    {"ewp", "__CUDACC_EWP__"},
    {"extensible-whole-program", "__CUDACC_EWP__"},
});

/// nvcc's lists part at commas, save those that are escaped or in double quotes.
std::vector<std::string> splitList(StringRef list) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (; !list.empty(); list = list.drop_front()) {
    quoted ^= list.front() == '"';
    if (list.starts_with("\\,")) {
      list = list.drop_front();
    } else if (list.front() == ',' && !quoted) {
      items.emplace_back();
      continue;
    }
    items.back() += list.front();
  }
  return items;
}

class Translator {
public:
  Translator(StringRef directory, llvm::vfs::FileSystem &files) : directory(directory), files(files) {}

  llvm::Error read(llvm::ArrayRef<std::string> words, bool isNvcc, unsigned depth = 0) {
    if (depth > kDeepestNesting)
      return llvm::createStringError("options nest more than " + llvm::Twine(kDeepestNesting) + " deep");
    while (!words.empty()) {
      StringRef word = words.consume_front();
      for (const auto &[name, macro] : kMacroSwitches)
        if (word.starts_with("-") && word.ltrim('-') == name)
          flags.arguments.push_back("-D" + macro.str());
      const auto *option = llvm::find_if(kValuedOptions, [&](const ValuedOption &known) {
        const bool takesJoinedValue = known.name.size() == 2 || known.translation.starts_with("-i");
        return word.starts_with(known.name) &&
               (word.size() == known.name.size() || word[known.name.size()] == '=' || takesJoinedValue);
      });
      if (word.consume_front("@")) {
        if (llvm::Error error = readFile(word, isNvcc, depth))
          return error;
      } else if (option != kValuedOptions.end()) {
        StringRef value = word.substr(option->name.size());
        if (!value.consume_front("=") && value.empty() && !words.empty())
          value = words.consume_front();
        const bool isList =
            isNvcc || option->meaning == Meaning::HostOptions || option->meaning == Meaning::OptionsFile;
        if (llvm::Error error = apply(*option, isList ? splitList(value) : std::vector{value.str()}, isNvcc, depth))
          return error;
      }
    }
    return llvm::Error::success();
  }

  CompilerFlags flags;

private:
  std::string resolve(StringRef path) const {
    return llvm::sys::path::is_absolute(path) ? path.str() : joinPath(directory, path);
  }

  llvm::Error readFile(StringRef name, bool isNvcc, unsigned depth) {
    const auto buffer = files.getBufferForFile(resolve(name));
    if (!buffer)
      return llvm::createStringError("cannot read the options file " + resolve(name) + ": " +
                                     buffer.getError().message());
    if (++filesRead > kMostOptionsFiles)
      return llvm::createStringError("the command names more than " + llvm::Twine(kMostOptionsFiles) +
                                     " options files");
    StringRef text = (*buffer)->getBuffer();
    text.consume_front(kByteOrderMark);
    return read(splitCommandLine(text), isNvcc, depth + 1);
  }

  llvm::Error apply(const ValuedOption &option, const std::vector<std::string> &values, bool isNvcc, unsigned depth) {
    if (option.meaning == Meaning::HostOptions) {
      std::vector<std::string> words;
      for (const StringRef value : values)
        for (const std::string &word : splitCommandLine(value.starts_with("\"") ? value.trim('"') : value))
          llvm::append_range(words, value.starts_with("\"") ? splitList(word) : std::vector{word});
      return read(words, false, depth + 1);
    }
    for (const StringRef value : values) {
      if (value.empty())
        continue;
      if (option.meaning != Meaning::OptionsFile)
        applyPlain(option, value);
      else if (llvm::Error error = readFile(value, isNvcc, depth))
        return error;
    }
    return llvm::Error::success();
  }

  /// `value` is a name, a list of them, or a part of `arch=compute_90,code=[sm_90]`.
  void noteArchitectures(StringRef value) {
    const auto rank = [](const Architecture &named) {
      return std::tuple(named.target->isAmd(), named.name.starts_with("sm_"), named.capability, named.name.size());
    };
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(value, words, "=,;[]\"\\ ");
    for (const StringRef word : words)
      if (const Architecture named = Architecture::nearest(word);
          word != "arch" && word != "code" &&
          (!flags.architecture || named.target->isAmd() || rank(named) > rank(*flags.architecture)))
        flags.architecture = named;
  }

  void applyPlain(const ValuedOption &option, StringRef value) {
    switch (option.meaning) {
    case Meaning::Macro: flags.arguments.push_back((option.translation + value).str()); break;
    case Meaning::Path:
      flags.arguments.insert(flags.arguments.end(), {option.translation.str(), resolve(value.trim('"'))});
      break;
    case Meaning::ForcedInclude:
      flags.arguments.insert(flags.arguments.end(),
                             {"-include", files.exists(resolve(value)) ? resolve(value) : value.str()});
      break;
    case Meaning::Standard:
      // The headers that warplint ships need C++17.
      if (value.contains("++2"))
        flags.arguments.push_back("-std=" + value.str());
      flags.olderStandard =
          llvm::is_contained({"98", "03", "0x", "11", "1y", "14"}, value.split("++").second) ? value : "";
      break;
    case Meaning::Architecture: noteArchitectures(value); break;
    case Meaning::Language:
      flags.isHip = value == "hip";
      flags.forcesCuda = value == "cu" || value == "cuda" || flags.isHip;
      break;
    case Meaning::Relocatable:
      if (value == "true")
        flags.arguments.emplace_back("-D__CUDACC_RDC__");
      break;
    default: break;
    }
  }

  StringRef directory;
  llvm::vfs::FileSystem &files;
  unsigned filesRead = 0;
};

llvm::Expected<CompilerFlags> translate(llvm::ArrayRef<std::string> words, bool isNvcc, StringRef directory,
                                        llvm::vfs::FileSystem &files) {
  Translator translator(directory, files);
  if (llvm::Error error = translator.read(words, isNvcc))
    return error;
  return std::move(translator.flags);
}

} // namespace

std::vector<std::string> splitCommandLine(StringRef text) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

llvm::Expected<CompilerFlags> translateCommand(llvm::ArrayRef<std::string> command, StringRef directory,
                                               llvm::vfs::FileSystem &files) {
  const llvm::ArrayRef<std::string> programs = command.take_until([](StringRef word) { return word.starts_with("-"); });
  const bool isNvcc = llvm::any_of(
      programs, [](StringRef word) { return llvm::sys::path::stem(word).contains("nvcc") && !word.ends_with(".cu"); });
  llvm::Expected<CompilerFlags> flags = translate(command, isNvcc, directory, files);
  if (flags && llvm::any_of(programs, [](StringRef word) { return llvm::sys::path::stem(word) == "hipcc"; }))
    flags->isHip = flags->forcesCuda = true;
  return flags;
}

llvm::Expected<CompilerFlags> translateFlags(llvm::ArrayRef<std::string> flags, StringRef directory) {
  return translate(flags, false, directory, *llvm::vfs::getRealFileSystem());
}

} // namespace warplint
