#include "validation/Bundle.h"

#include "validation/Capture.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace warplint {
using llvm::StringRef;
namespace {

/// A unit's flags as source text and search paths, which no shell reads.
struct Preamble {
  std::string standard = "c++17";
  /// CUDA 13 dropped this name. Host code is never run, but it has to compile.
  std::string text = "#define cudaThreadSynchronize cudaDeviceSynchronize\n";
  std::vector<std::string> folders;
  bool usesFastMath = false;
};

/// Offsets and lines stay as they are, for the twin's edits and for the profiler.
std::string withBlanks(std::string text, StringRef file, llvm::ArrayRef<Blank> blanks) {
  for (const Blank &blank : blanks) {
    bool isKept = false;
    for (size_t at = blank.begin; blank.file == file && at < std::min<size_t>(blank.end, text.size()); ++at)
      if (text[at] == '\n')
        isKept = (isKept && StringRef(text).take_front(at).rtrim('\r').ends_with("\\")) ||
                 StringRef(text).substr(at + 1).ltrim(" \t").starts_with("#");
      else if (!isKept || blank.isDirective)
        text[at] = ' ';
  }
  return text;
}

class Planner {
public:
  explicit Planner(llvm::ArrayRef<Finding> findings) {
    for (const Finding &finding : findings)
      for (const std::string &file : finding.experiment ? finding.experiment->files : std::vector<std::string>()) {
        root = root.empty() ? file : root;
        while (!holds(file))
          root = llvm::sys::path::parent_path(root).str();
      }
    root = StringRef(root).rtrim('/').str();
  }

  llvm::Error addCase(size_t number, const Experiment &experiment) {
    llvm::Expected<Capture> capture = experiment.capture.empty() ? Capture() : Capture::read(experiment.capture);
    if (!capture)
      return capture.takeError();
    bundle.captured.insert(capture->files.begin(), capture->files.end());
    for (const auto &[name, setup, isTwin] :
         {std::tuple{"original", experiment.original, false}, std::tuple{"twin", experiment.twin, true}}) {
      std::string &text = bundle.files[llvm::formatv("cases/{0}.{1}", number, name)] =
          setup + (isTwin ? "" : capture->lines);
      if (!StringRef(setup).starts_with("kernel "))
        continue;
      llvm::Expected<size_t> unit =
          isTwin ? addUnit(experiment, experiment.edits, experiment.prelude) : addUnit(experiment, {}, "");
      if (!unit)
        return unit.takeError();
      text.insert(text.find(' '), " " + std::to_string(*unit));
    }
    bundle.files["cases.txt"] += std::to_string(number) + "\n";
    ++bundle.cases;
    return llvm::Error::success();
  }

  Bundle bundle{.files = {{"cases.txt", ""}}};

private:
  bool holds(StringRef path) const { return path.consume_front(StringRef(root).rtrim('/')) && path.starts_with("/"); }

  /// `tree` is where the sources lie in the bundle.
  Preamble preambleFor(const Experiment &experiment, const std::string &tree) {
    Preamble preamble;
    for (llvm::ArrayRef<std::string> flags = experiment.flags; !flags.empty();) {
      StringRef flag = flags.consume_front();
      if (flag.consume_front("-std=")) {
        preamble.standard = "c++20";
      } else if (flag == "-D__USE_FAST_MATH__") {
        preamble.usesFastMath = true;
      } else if (flag.starts_with("-D__CUDACC") || flag.starts_with("-f")) {
        // nvcc defines its own, and needs no mode of Clang's.
      } else if (flag.consume_front("-D")) {
        const auto [name, value] = flag.split('=');
        preamble.text += llvm::formatv("#undef {0}\n#define {1} {2}\n", name.split('(').first, name,
                                       flag.contains('=') ? value : "1");
      } else if (flag.consume_front("-U")) {
        preamble.text += "#undef " + flag.str() + "\n";
      } else if (const std::string &path = flags.consume_front(); flag == "-include") {
        preamble.text += "#include \"" + (holds(path) ? "../../" + tree + path.substr(root.size()) : path) + "\"\n";
      } else if (flag != "-isystem" && holds(path + "/")) {
        preamble.folders.push_back(tree + path.substr(root.size()));
        bundle.files[preamble.folders.back() + "/"];
      } else {
        preamble.folders.push_back(path);
      }
    }
    for (const std::string &header : experiment.standIns)
      preamble.text +=
          llvm::formatv("#if __has_include(\"{0}{1}\")\n#include \"{0}StandIns.cuh\"\n#include \"{0}{1}\"\n#endif\n",
                        "../../runner/", header);
    return preamble;
  }

  /// A unit has all of its files to itself, since includes are found beside their includer.
  llvm::Expected<size_t> addUnit(const Experiment &experiment, llvm::ArrayRef<Edit> edits, const std::string &prelude) {
    const std::string quiet = experiment.isSilenced ? "#include \"../../runner/Quiet.cuh\"\n" : "";
    const auto [entry, isNew] =
        units.try_emplace({experiment.files.front(), experiment.flags, experiment.reference + prelude + quiet,
                           edits.vec(), experiment.blanks},
                          units.size());
    const std::string folder = "units/" + std::to_string(entry->second), tree = folder + "/sources";
    if (bundle.files.contains(folder + "/unit.cu"))
      return entry->second;
    std::vector<Edit> deviceEdits = edits.vec();
    std::erase_if(deviceEdits, [&](const Edit &edit) {
      return llvm::any_of(experiment.blanks, [&](const Blank &blank) {
        return blank.file == edit.place.file && blank.begin <= edit.offset && edit.offset < blank.end;
      });
    });
    for (const std::string &file : experiment.files) {
      const auto buffer = llvm::MemoryBuffer::getFile(file);
      if (!buffer)
        return llvm::createFileError(file, buffer.getError());
      bundle.sources[file] = hashOf((*buffer)->getBuffer());
      if (llvm::Error error =
              applyEdits(file, withBlanks((*buffer)->getBuffer().str(), file, experiment.blanks), deviceEdits)
                  .moveInto(bundle.files[tree + file.substr(root.size())]))
        return error;
    }
    const Preamble preamble = preambleFor(experiment, tree);
    const std::string main = tree + experiment.files.front().substr(root.size());
    if (main.find_first_of("\"\n") != std::string::npos ||
        llvm::any_of(preamble.folders, [](StringRef path) { return path.contains(':') || path.contains('\n'); }))
      return llvm::createStringError("a quote, a colon or a line break in a path keeps it from the compiler");
    bundle.files[folder + "/environment.txt"] =
        preamble.standard + "\n" + llvm::join(preamble.folders, ":") + "\n" + (preamble.usesFastMath ? "fast\n" : "");
    std::string &text = bundle.files[folder + "/unit.cu"];
    text = (edits.empty() || experiment.isRealFix ? "" : "#include \"../../runner/WhatIf.cuh\"\n") + prelude + quiet +
           preamble.text + "#include \"../../" + main + "\"\n";
    if (!experiment.reference.empty())
      text += "const void *warplint_kernel = (const void *)" + experiment.reference + ";\n";
    return entry->second;
  }

  /// The folder that holds every source.
  std::string root;
  std::map<std::tuple<std::string, std::vector<std::string>, std::string, std::vector<Edit>, std::vector<Blank>>,
           size_t>
      units;
};

} // namespace

Bundle planBundle(llvm::MutableArrayRef<Finding> findings) {
  Planner planner(findings);
  for (const auto [number, finding] : llvm::enumerate(findings))
    if (finding.experiment && finding.experiment->obstacle.empty() && !finding.experiment->original.empty())
      finding.experiment->obstacle = llvm::toString(planner.addCase(number, *finding.experiment));
  return std::move(planner.bundle);
}

std::string hashOf(StringRef text) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(text)), true);
}

std::string hashOfFile(StringRef path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  return buffer ? hashOf((*buffer)->getBuffer()) : "";
}

} // namespace warplint
