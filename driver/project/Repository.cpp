#include "driver/project/Repository.h"

#include "driver/project/GpuCode.h"
#include "driver/project/OtherLanguages.h"
#include "driver/project/PathPatterns.h"
#include "driver/project/Paths.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace warplint {
namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;
namespace {

void addIgnoreFile(PathPatterns &ignored, llvm::StringRef directory) {
  ignored.addLines(textOrNothing(joinPath(directory, ".gitignore")), directory);
}

void walk(llvm::StringRef directory, const PathPatterns &outer, Listing &listing) {
  std::optional<PathPatterns> own;
  if (fs::exists(joinPath(directory, ".gitignore")))
    addIgnoreFile(own.emplace(outer), directory);
  const PathPatterns &ignored = own ? *own : outer;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error, /*follow_symlinks=*/false), end; entry != end && !error;
       entry.increment(error)) {
    const std::string &path = entry->path();
    const bool isLink = entry->type() == fs::file_type::symlink_file;
    if (entry->type() == fs::file_type::directory_file || (isLink && fs::is_directory(path))) {
      if (paths::filename(path).starts_with(".") || ignored.matches(path, true))
        continue;
      if (isLink)
        listing.linkedFolders.push_back(path);
      else
        walk(path, ignored, listing);
    } else if (kindOf(path) != FileKind::Other && !ignored.matches(path, false) &&
               (entry->type() == fs::file_type::regular_file || fs::is_regular_file(path) || !fs::exists(path))) {
      listing.sources.push_back(isLink ? canonicalPath(path) : path);
      if (isLink)
        listing.linkNames[listing.sources.back()].push_back(paths::filename(path).str());
    } else if (entry->type() == fs::file_type::regular_file && kindOf(path) == FileKind::Other &&
               mayBeOtherSource(path) && !ignored.matches(path, false)) {
      listing.others.push_back(path);
    }
  }
  if (error)
    listing.unreadableFolders.emplace_back(directory, error);
}

} // namespace

FileKind kindOf(llvm::StringRef path) {
  return llvm::StringSwitch<FileKind>(paths::extension(path))
      .CasesLower({".cu", ".hip", ".cl"}, FileKind::CudaSource)
      .CaseLower(".cuh", FileKind::CudaHeader)
      .CasesLower({".c", ".cc", ".cpp", ".cxx"}, FileKind::Source)
      .CasesLower({".h", ".hh", ".hpp", ".hxx", ".inl", ".inc", ".ipp", ".tpp"}, FileKind::Header)
      .CaseLower(".py", FileKind::Script)
      .Default(FileKind::Other);
}

Dialect languageOf(llvm::StringRef path, llvm::StringRef text) {
  if (path.ends_with_insensitive(".cl"))
    return Dialect::OpenCl;

  return path.ends_with_insensitive(".hip") || (includesHip(text) && !isDeviceCode(kindOf(path))) ? Dialect::Hip
                                                                                                  : Dialect::Cuda;
}

bool isSmallFile(llvm::StringRef path) {
  constexpr uint64_t kLargest = 4 << 20;
  uint64_t size = 0;
  return !fs::file_size(path, size) && size <= kLargest;
}

Listing listFolder(llvm::StringRef directory) {
  PathPatterns ignored;
  if (const std::string root = findUpward(directory, ".git"); !root.empty()) {
    ignored.addLines(textOrNothing(joinPath(root, ".git/info/exclude")), root);
    for (size_t end = root.size(); end < directory.size(); end = directory.find('/', end + 1))
      addIgnoreFile(ignored, directory.take_front(end));
  }
  Listing listing;
  walk(directory, ignored, listing);
  llvm::sort(listing.sources);
  listing.sources.erase(llvm::unique(listing.sources), listing.sources.end());
  llvm::sort(listing.others);
  llvm::sort(listing.linkedFolders);
  llvm::sort(listing.unreadableFolders);
  return listing;
}

std::string repositoryRootOf(llvm::StringRef path) {
  const llvm::StringRef directory = paths::parent_path(path);
  if (std::string root = findUpward(directory, ".git"); !root.empty())
    return root;
  const std::string current = canonicalPath(".");
  return current != "/" && isWithin(path, current) ? current : directory.str();
}

std::string pathInRepository(llvm::StringRef path) {
  const std::string file = canonicalPath(path);
  return relativePath(file, repositoryRootOf(file));
}

Repository::Repository(llvm::StringRef root) : root(root) {
  Listing listing = listFolder(root);
  files = std::move(listing.sources);
  others = std::move(listing.others);
  linkNames = std::move(listing.linkNames);
}

std::vector<std::string> Repository::otherFiles() const {
  std::vector<std::string> small;
  llvm::copy_if(others, std::back_inserter(small), isSmallFile);
  return small;
}

bool Repository::mentions(const std::vector<std::string> &words, const std::string &except) {
  const auto [entry, isNew] = mentioning.try_emplace(words);
  for (const std::string &file : isNew ? llvm::ArrayRef(files) : llvm::ArrayRef<std::string>())
    // Of two files, one is not `except`.
    if (const std::string text = entry->second.size() < 2 ? textOrNothing(file) : "";
        llvm::any_of(words, [&](llvm::StringRef word) { return holdsAny(text, {word}); }))
      entry->second.insert(file);
  return entry->second.size() > entry->second.count(except);
}

std::optional<std::string> Repository::findHeader(llvm::StringRef name, llvm::StringRef includer) const {
  std::string beside = joinPath(paths::parent_path(includer), name);
  if (llvm::binary_search(files, beside))
    return beside;
  if (fs::is_regular_file(beside))
    return canonicalPath(beside);
  if (filesByName.empty())
    for (const std::string &file : files)
      filesByName[paths::filename(file)].push_back(file);
  while (name.consume_front("../") || name.consume_front("./")) {
  }
  std::vector<std::string> candidates = filesByName.lookup(paths::filename(name));
  llvm::erase_if(candidates,
                 [&](llvm::StringRef file) { return file == includer || !file.ends_with("/" + name.str()); });
  sortByNearness(candidates, includer);
  return candidates.empty() ? std::nullopt : std::optional(candidates.front());
}

std::vector<std::string> Repository::filesReadBy(const std::string &file, const std::string &text,
                                                 llvm::function_ref<bool(llvm::StringRef)> ends) const {
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> reached;
  reached.insert(file);
  for (size_t next = 0; next < reached.size(); ++next) {
    const std::string own = next == 0 ? text : textOrNothing(reached[next]);
    if (ends(own))
      return {};
    for (const llvm::StringRef name : includedNames(own))
      if (const std::optional<std::string> header =
              kindOf(name) == FileKind::Other ? std::nullopt : findHeader(name, reached[next]))
        reached.insert(*header);
  }
  return reached.takeVector();
}

bool Repository::includesText(const std::string &file, const std::string &text, bool (*test)(llvm::StringRef)) const {
  return filesReadBy(file, text, test).empty();
}

const std::vector<std::string> &Repository::filesReadBy(const std::string &file) {
  const auto [entry, isNew] = filesRead.try_emplace(file);
  if (isNew)
    entry->second = filesReadBy(file, textOrNothing(file), [](llvm::StringRef) { return false; });
  return entry->second;
}

llvm::ArrayRef<std::string> Repository::sourcesWithin(llvm::StringRef folder) const {
  const std::string start = folder.str() + "/";
  return sources().drop_front(llvm::lower_bound(files, start) - files.begin()).take_while([&](llvm::StringRef file) {
    return file.starts_with(start);
  });
}

llvm::StringRef Repository::programFolderOf(llvm::StringRef file) {
  for (llvm::StringRef folder = paths::parent_path(file); !folder.empty() && isWithin(folder, root);
       folder = paths::parent_path(folder)) {
    const auto [entry, isNew] = holdsMain.try_emplace(folder);
    if (isNew)
      entry->second = llvm::any_of(sourcesWithin(folder), [&](const std::string &source) {
        return paths::parent_path(source) == folder && kindOf(source) != FileKind::Script &&
               definesFunction(textOrNothing(source), "main");
      });
    if (entry->second)
      return folder;
  }
  return "";
}

bool Repository::mayLink(const std::string &launcher, llvm::StringRef kernel, const std::string &definition) {
  const std::vector<std::string> &read = filesReadBy(launcher);
  if (llvm::is_contained(read, definition))
    return true;
  const auto isRead = [&](const std::string &file) { return llvm::is_contained(read, file); };
  const auto hasMain = [](const std::string &file) { return definesFunction(textOrNothing(file), "main"); };
  const llvm::StringRef home = programFolderOf(definition), other = programFolderOf(launcher);
  const auto declares = [&](const std::string &file) {
    const std::string text = textOrNothing(file);
    // A macro may spell the declaration, so in the definition's own program a header's word for it is enough.
    if (home.empty() || isWithin(file, home) || llvm::is_contained(filesReadBy(definition), file))
      return holdsWord(text, kernel) && (file != launcher || mayNameKernel(text, kernel));
    return other.empty() && declaresKernel(text, kernel);
  };
  return llvm::none_of(index().definers.lookup(kernel), isRead) && !(hasMain(launcher) && hasMain(definition)) &&
         llvm::any_of(read, declares);
}

std::string Repository::cutlassNear(llvm::StringRef file) const {
  constexpr llvm::StringLiteral kMark = "/include/cutlass/cutlass.h";
  std::vector<std::string> marks;
  llvm::copy_if(files, std::back_inserter(marks), [&](llvm::StringRef path) { return path.ends_with(kMark); });
  sortByNearness(marks, file);
  return marks.empty() ? "" : llvm::StringRef(marks.front()).drop_back(kMark.size()).str();
}

std::optional<std::string> Repository::definerOfFunction(llvm::StringRef name, llvm::StringRef unit,
                                                         llvm::ArrayRef<std::string> headers) {
  std::vector<std::string> candidates;
  llvm::copy_if(files, std::back_inserter(candidates),
                [&](llvm::StringRef file) { return paths::parent_path(file) == paths::parent_path(unit); });
  for (const std::string &header : headers)
    llvm::append_range(candidates, includersOf(header));
  std::erase_if(candidates, [&](const std::string &file) {
    if (kindOf(file) != kindOf(unit) || llvm::is_contained(headers, file))
      return true;
    const std::string text = textOrNothing(file);
    return !definesFunction(text, name) || definesFunction(text, "main");
  });
  sortByNearness(candidates, unit);
  return candidates.empty() ? std::nullopt : std::optional(candidates.front());
}

const SourceIndex &Repository::index() {
  if (!indexed)
    indexed.emplace(files);
  return *indexed;
}

std::vector<std::string> Repository::includersOf(llvm::StringRef file) {
  std::vector<std::string> names = linkNames.lookup(file), found;
  names.push_back(paths::filename(file).str());
  for (const std::string &name : names)
    for (const SourceIndex::Include &include : index().includes.lookup(name))
      if (findHeader(include.name, include.includer) == file)
        found.push_back(include.includer.str());
  return found;
}

std::optional<std::string> Repository::includerOf(llvm::StringRef file) {
  const std::string text = isDeviceCode(kindOf(file)) ? "" : textOrNothing(file);
  const bool suitsAnySource = isPortable(text) || mayHoldForeignKernel(text);
  const auto isNoWay = [&](const std::string &includer) {
    return kindOf(includer) == FileKind::Header ? kindOf(file) == FileKind::CudaSource
                                                : kindOf(includer) == FileKind::Source && !suitsAnySource;
  };
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> reached;
  reached.insert(file.str());
  std::vector<std::string> roots;
  for (size_t next = 0; next < reached.size(); ++next) {
    std::vector<std::string> above = includersOf(reached[next]);
    std::erase_if(above, isNoWay);
    if (next > 0 && above.empty() &&
        (kindOf(reached[next]) == FileKind::CudaSource ||
         (suitsAnySource && kindOf(reached[next]) == FileKind::Source)))
      roots.push_back(reached[next]);
    reached.insert_range(above);
  }
  sortByNearness(roots, file);
  return roots.empty() ? std::nullopt : std::optional(roots.front());
}

std::vector<std::string> Repository::launchersOf(llvm::StringRef kernel, llvm::StringRef definition) {
  const bool isOpenCl = languageOf(definition, "") == Dialect::OpenCl;
  std::vector<std::string> found;
  for (const auto &[file, text] : index().launching) {
    if (file == definition || !holdsWord(text, kernel) || llvm::StringRef(text).contains("clEnqueue") != isOpenCl)
      continue;
    // A repository may hold many programs, with kernels of one name.
    std::vector<std::string> rivals = isOpenCl ? std::vector<std::string>() : index().definers.lookup(kernel);
    rivals.push_back(definition.str());
    sortByNearness(rivals, file);
    if (rivals.front() == definition && (isOpenCl || mayLink(file.str(), kernel, definition.str())))
      found.push_back(file.str());
  }
  sortByNearness(found, definition);
  if (isOpenCl)
    std::erase_if(found, [folder = found.empty() ? "" : paths::parent_path(found.front()).str()](llvm::StringRef file) {
      return paths::parent_path(file) != folder;
    });
  return found;
}

std::optional<std::string> Repository::definerOf(llvm::StringRef kernel, llvm::StringRef launcher) {
  std::vector<std::string> candidates = index().definers.lookup(kernel);
  sortByNearness(candidates, launcher);
  const auto found =
      llvm::find_if(candidates, [&](const std::string &file) { return mayLink(launcher.str(), kernel, file); });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

bool Repository::usesKernelMacro(const std::string &file, llvm::StringRef text) {
  const llvm::StringRef program = programFolderOf(file);
  const auto [entry, isNew] = kernelMacros.try_emplace(program);
  if (isNew) {
    // Another program's macros are out of reach.
    const bool isAll = program.empty() || program == root;
    llvm::ArrayRef<std::string> own = isAll ? sources() : sourcesWithin(program);
    std::set<std::string> reached(own.begin(), own.end());
    for (const std::string &source : own.take_front(isAll ? 0 : own.size()))
      reached.insert(filesReadBy(source).begin(), filesReadBy(source).end());
    MacroTexts macros;
    for (const std::string &source : reached)
      if (kindOf(source) != FileKind::Script)
        llvm::append_range(macros, macrosDefinedIn(textOrNothing(source)));
    entry->second = kernelMacrosAmong(macros);
  }
  return llvm::any_of(entry->second, [&](llvm::StringRef name) { return holdsWord(text, name); });
}

} // namespace warplint
