// The source files around a file: where missing headers, includers and launches are looked for.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warplint {

enum class FileKind : uint8_t { Other, CudaSource, CudaHeader, Source, Header };

enum class Dialect : uint8_t { Cuda, Hip, OpenCl };

/// HIP's and OpenCL's own files count as CUDA sources.
FileKind kindOf(llvm::StringRef path);
/// As far as the file itself shows it; its compile command may say more.
Dialect languageOf(llvm::StringRef path, llvm::StringRef text);
inline bool isDeviceCode(FileKind kind) { return kind == FileKind::CudaSource || kind == FileKind::CudaHeader; }

/// What lies under a folder that git would not ignore, in order.
struct Listing {
  /// C, C++ and CUDA files, and links of such names that lead nowhere.
  std::vector<std::string> sources;
  /// Links to folders, which are not followed.
  std::vector<std::string> linkedFolders;
  std::vector<std::pair<std::string, std::error_code>> unreadableFolders;
};
Listing listFolder(llvm::StringRef directory);

/// The checkout that holds `path`. Outside one: the working directory if it holds `path`, else the file's folder.
std::string repositoryRootOf(llvm::StringRef path);

/// As review tools and baselines name a file.
std::string pathInRepository(llvm::StringRef path);

class Repository {
public:
  explicit Repository(llvm::StringRef root) : files(listFolder(root).sources) {}

  /// The file that `#include "name"` in `includer` most likely means.
  std::optional<std::string> findHeader(llvm::StringRef name, llvm::StringRef includer) const;

  /// The nearest `.cu` file that includes `file`, however indirectly, and that nothing else includes.
  std::optional<std::string> includerOf(llvm::StringRef file);

  /// The files that may launch `kernel`, and that have no nearer definition of it than the one in `definition`.
  std::vector<std::string> launchersOf(llvm::StringRef kernel, llvm::StringRef definition);
  /// The file nearest to `launcher` that defines a CUDA or HIP kernel of this name.
  std::optional<std::string> definerOf(llvm::StringRef kernel, llvm::StringRef launcher);
  /// Whether `text` names a macro that some file defines with `__global__`, however indirectly.
  bool usesKernelMacro(llvm::StringRef text);

  /// Whether any file but `except` holds one of the words.
  bool mentions(const std::vector<std::string> &words, const std::string &except);

private:
  void scan(const std::vector<FileKind> &kinds);

  std::vector<std::string> files;
  std::vector<FileKind> scanned;
  llvm::StringMap<std::vector<std::string>> includers;
  /// The text of each scanned source that launches anything.
  llvm::StringMap<std::string> launching;
  llvm::StringMap<std::vector<std::string>> definers;
  std::optional<std::set<std::string>> kernelMacros;
  mutable llvm::StringMap<std::vector<std::string>> filesByName;
  std::map<std::vector<std::string>, std::set<std::string>> mentioning;
};

} // namespace warplint
