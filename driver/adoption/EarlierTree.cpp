#include "driver/adoption/EarlierTree.h"

#include "driver/project/Paths.h"
#include "driver/project/Repository.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/SHA1.h>

namespace warplint {
using llvm::StringRef;

EarlierTree::~EarlierTree() {
  if (!folder.empty())
    std::ignore = llvm::sys::fs::remove_directories(folder);
}

llvm::Expected<std::string> EarlierTree::git(const std::string &root, std::vector<StringRef> arguments) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("git");
  if (!program)
    return llvm::createStringError("--since needs git on the path");
  const std::string output = joinPath(folder, llvm::Twine(++files)), errors = output + ".errors";
  // A repository's settings can name a program to watch its files.
  arguments.insert(arguments.begin(), {"git", "-C", root, "-c", "core.fsmonitor=false"});
  if (llvm::sys::ExecuteAndWait(*program, arguments, std::nullopt,
                                {StringRef(), StringRef(output), StringRef(errors)}) == 0)
    return output;
  const std::string reason = textOrNothing(errors);
  return llvm::createStringError(
      "--since: " + (reason.empty() ? "it has no history in common with HEAD; a shallow clone may need a deeper fetch"
                                    : StringRef(reason).trim()));
}

llvm::Expected<std::map<std::string, std::string>> EarlierTree::checkOut(const std::string &reference,
                                                                         llvm::ArrayRef<std::string> paths) {
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("warplint-since", folder))
    return llvm::createStringError("cannot make a temporary folder: " + error.message());
  // The reference is the working directory's, also for a path that leads into a submodule.
  const std::string current = findUpward(canonicalPath("."), ".git");
  std::set<std::string> roots;
  for (const std::string &path : paths) {
    const std::string own = findUpward(canonicalPath(path), ".git");
    if (own.empty())
      return llvm::createStringError("--since: " + path + " is not in a git checkout");
    const bool isSubmodule = !llvm::sys::fs::is_directory(joinPath(own, ".git"));
    roots.insert(!current.empty() && isSubmodule && isWithin(own, current) ? current : own);
  }
  for (const std::string &root : roots) {
    std::string output;
    if (llvm::Error error = git(root, {"merge-base", "--end-of-options", reference, "HEAD"}).moveInto(output))
      return error;
    if (llvm::Error error = readTree(root, StringRef(textOrNothing(output)).trim().str()))
      return error;
  }
  for (const std::string &root : roots)
    for (const std::string &file : listFolder(root).sources)
      if (!stored.contains(file))
        if (llvm::Error error = writeText(overlays[file] = joinPath(folder, llvm::Twine(++files)), ""))
          return error;
  return overlays;
}

llvm::Error EarlierTree::readTree(const std::string &root, const std::string &commit) {
  std::string output;
  // The tree and the index are read as they are stored, so that none of the repository's filters is run.
  if (llvm::Error error = git(root, {"diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z", commit})
                              .moveInto(output))
    return error;
  std::map<std::string, std::string> renamed, blobs;
  const std::string renames = textOrNothing(output);
  const auto words = llvm::to_vector(llvm::split(renames, '\0'));
  for (size_t at = 0; at + 2 < words.size(); at += 3)
    renamed[words[at + 1].str()] = words[at + 2];
  if (llvm::Error error = git(root, {"ls-tree", "-r", "-z", commit}).moveInto(output))
    return error;
  for (const std::string tree = textOrNothing(output); const StringRef entry : llvm::split(tree, '\0')) {
    const auto [head, name] = entry.split('\t');
    const std::string path = joinPath(root, renamed.contains(name.str()) ? renamed[name.str()] : name),
                      object = head.rsplit(' ').second.str();
    if (head.starts_with("100") && kindOf(name) != FileKind::Other)
      blobs[path] = object;
    else if (head.starts_with("160000") && llvm::sys::fs::exists(joinPath(path, ".git")))
      if (llvm::Error error = readTree(path, object))
        return llvm::createStringError(llvm::toString(std::move(error)) + llvm::Twine("; fetch commit ") + object +
                                       " of the submodule " + path);
  }
  for (const auto &[file, blob] : blobs) {
    stored.insert(file);
    const std::string text = textOrNothing(file), object = "blob " + std::to_string(text.size()) + '\0' + text;
    if (llvm::toHex(llvm::SHA1::hash(llvm::arrayRefFromStringRef(object)), /*LowerCase=*/true) == blob)
      continue;
    if (llvm::Error error = git(root, {"cat-file", "blob", blob}).moveInto(overlays[file]))
      return error;
  }
  return llvm::Error::success();
}

} // namespace warplint
