// The source files around a file: where missing headers, includers and launches are looked for.
#pragma once

#include "driver/project/SourceIndex.h"

#include <llvm/ADT/StringMap.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warplint {

enum class FileKind : uint8_t { Other, CudaSource, CudaHeader, Source, Header, Script };

/// `Portable` is C++ with none of CUDA's names, for SYCL, OpenMP and Kokkos.
enum class Dialect : uint8_t { Cuda, Hip, OpenCl, Portable };

/// HIP's and OpenCL's own files count as CUDA sources.
FileKind kindOf(llvm::StringRef path);
/// As far as the file itself shows it; its compile command may say more.
Dialect languageOf(llvm::StringRef path, llvm::StringRef text);
inline bool isDeviceCode(FileKind kind) { return kind == FileKind::CudaSource || kind == FileKind::CudaHeader; }

/// Whether a file of an unknown kind is small enough to be code.
bool isSmallFile(llvm::StringRef path);

/// What lies under a folder that git would not ignore, in order.
struct Listing {
  /// C, C++, CUDA and Python files, and links of such names that lead nowhere.
  std::vector<std::string> sources;
  /// The names of the links that lead to a source.
  llvm::StringMap<std::vector<std::string>> linkNames;
  /// Files of other kinds that may hold code.
  std::vector<std::string> others;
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
  explicit Repository(llvm::StringRef root);

  llvm::ArrayRef<std::string> sources() const { return files; }
  llvm::ArrayRef<std::string> sourcesWithin(llvm::StringRef folder) const;
  /// Those in other languages, but for large ones, which are taken to be data.
  std::vector<std::string> otherFiles() const;
  /// The file, and then all that it includes.
  const std::vector<std::string> &filesReadBy(const std::string &file);

  /// The file that `#include "name"` in `includer` most likely means.
  std::optional<std::string> findHeader(llvm::StringRef name, llvm::StringRef includer) const;

  /// Whether `text`, which is the file's, or that of a header which it includes, however indirectly, passes the test.
  bool includesText(const std::string &file, const std::string &text, bool (*test)(llvm::StringRef)) const;
  /// The folder of a copy of CUTLASS; empty if there is none.
  std::string cutlassNear(llvm::StringRef file) const;
  /// The source beside `unit`, or with one of its `headers`, that defines a function.
  std::optional<std::string> definerOfFunction(llvm::StringRef name, llvm::StringRef unit,
                                               llvm::ArrayRef<std::string> headers);
  /// The nearest `.cu` file that includes `file`, however indirectly, and that nothing else includes. For portable code
  /// it may be any source file.
  std::optional<std::string> includerOf(llvm::StringRef file);

  /// The files that may launch `kernel`, and that have no nearer definition of it than the one in `definition`.
  std::vector<std::string> launchersOf(llvm::StringRef kernel, llvm::StringRef definition);
  /// Whether a launch of `kernel` in `launcher` can be of the one in `definition`: it includes that file, or else it
  /// sees a declaration and no other definition, and the two have no `main` each. If their folders do,
  /// the declaration must be in a file that they share.
  bool mayLink(const std::string &launcher, llvm::StringRef kernel, const std::string &definition);
  /// The file nearest to `launcher` that defines a CUDA or HIP kernel of this name.
  std::optional<std::string> definerOf(llvm::StringRef kernel, llvm::StringRef launcher);
  /// Whether the file's `text` names a macro that its program defines with `__global__`, however indirectly.
  bool usesKernelMacro(const std::string &file, llvm::StringRef text);

  /// Whether any file but `except` holds one of the words.
  bool mentions(const std::vector<std::string> &words, const std::string &except);
  /// Whether it has a `main` or a Python module.
  bool holdsProgram() { return mentions({"int main(", "PYBIND11_MODULE", "TORCH_LIBRARY"}, ""); }

private:
  /// The file and what it includes, however indirectly; nothing if the text of one of them `ends` the search.
  std::vector<std::string> filesReadBy(const std::string &file, const std::string &text,
                                       llvm::function_ref<bool(llvm::StringRef)> ends) const;
  /// The nearest folder above the file that has a `main`; empty if there is none.
  llvm::StringRef programFolderOf(llvm::StringRef file);
  /// The files that name it in an `#include`.
  std::vector<std::string> includersOf(llvm::StringRef file);
  const SourceIndex &index();

  std::string root;
  std::vector<std::string> files, others;
  llvm::StringMap<std::vector<std::string>> linkNames;
  std::optional<SourceIndex> indexed;
  llvm::StringMap<std::vector<std::string>> filesRead;
  llvm::StringMap<bool> holdsMain;
  /// By the program's folder.
  llvm::StringMap<std::set<std::string>> kernelMacros;
  mutable llvm::StringMap<std::vector<std::string>> filesByName;
  std::map<std::vector<std::string>, std::set<std::string>> mentioning;
};

} // namespace warplint
