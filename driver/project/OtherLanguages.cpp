#include "driver/project/OtherLanguages.h"

#include "driver/project/GpuCode.h"
#include "driver/project/Paths.h"
#include "driver/project/PythonStrings.h"
#include "driver/project/Repository.h"
#include "driver/project/Tokens.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

namespace warplint {
using llvm::StringRef;
namespace {

/// Where a mark counts.
enum Scope : uint8_t { Python = 1, UnparsedCxx = 2, CxxString = 4, ParsedCxx = 8, OtherFile = 16 };

struct Mark {
  llvm::StringLiteral language;
  unsigned scopes;
  /// A line is tried only if it holds `word`, and the file only if it holds `context` too. Case plays no part in
  /// `pattern`.
  llvm::StringLiteral word, pattern, context = "";
  /// The endings of the other files that it is for; empty for all.
  llvm::StringLiteral endings = "";
};

constexpr unsigned kCxx = UnparsedCxx | ParsedCxx;
constexpr llvm::StringLiteral kNotebooks = ".ipynb .pyx .pyi .mojo .in .jinja .j2",
                              kFortran = ".f .for .ftn .f77 .f90 .f95 .f03 .f08 .fpp .fypp .cuf .in";
constexpr llvm::StringLiteral kCudaKernel = R"(__global__([^`;]*\(|[[:space:]a-z_\\]*$))";
constexpr llvm::StringLiteral kOpenClKernel = R"((^|[^a-z0-9_]|\\n)(__)?kernel[[:space:]]+(void|__attribute__))";

// The first that fits a line names it.
constexpr auto kMarks = std::to_array<Mark>({
    {"Triton", Python | OtherFile, "jit",
     R"((@|=|\()[[:space:]]*((triton|gluon|tl|tr)[a-z_.]*\.jit|jit[[:space:](\\]*n?"?,?$))", "triton", kNotebooks},
    {"Numba's CUDA kernels", Python | OtherFile, "jit", R"((cuda|roc|hip)\.jit)", "numba", kNotebooks},
    {"Numba's CUDA kernels", Python | OtherFile, "jit", R"(@jit)", "numba.cuda", kNotebooks},
    {"Numba's CUDA kernels", Python | OtherFile, "target", R"(target[[:space:]]*=[[:space:]]*\\?['"]cuda)", "vectorize",
     kNotebooks},
    {"element-wise kernels in Python", Python | OtherFile, "Kernel",
     R"((Elementwise|Reduction|Scan)Kernel[[:space:]]*\()", "", kNotebooks},
    {"element-wise kernels in Python", Python | OtherFile, "jit_fn", R"(_create_(multi_output_)?jit_fn[[:space:]]*\()",
     "", kNotebooks},
    {"CuPy's Python kernels", Python | OtherFile, "@", R"(@[a-z_.]*(rawkernel|fuse))", "cupy", kNotebooks},
    {"Pallas", Python | OtherFile, "pallas_call", R"(pallas_call[[:space:]]*[(,])", "", kNotebooks},
    {"TileLang and TVM", Python | OtherFile, "@", R"(@(T\.prim_func|tilelang\.jit))", "", kNotebooks},
    {"Warp, Taichi, CuTe, cuTile and Helion in Python", Python | OtherFile, "@",
     R"(@(wp|warp|ti|taichi|[a-z_.]*cute|ct|cuda\.tile|helion|dpex|numba_dpex)\.kernel)", "", kNotebooks},
    {"Metal", Python | CxxString | OtherFile, "_in_", R"(\[\[[[:space:]]*thread[a-z_]*_(position|index)_in_)"},
    {"Metal", Python, "metal_kernel", R"(metal_kernel[[:space:]]*\()"},
    {"CUDA in a string of C or C++", CxxString, "__global__", kCudaKernel},
    {"CUDA in files of this kind", OtherFile, "__global__", kCudaKernel},
    {"CUDA in files of this kind", OtherFile, "Idx.", R"((thread|block)Idx\.[xyz][[:space:]]*[*+;])", "__device__"},
    {"OpenCL outside .cl files", Python | UnparsedCxx | CxxString | OtherFile, "kernel", kOpenClKernel, "get_"},
    {"CUDA Fortran", OtherFile, "",
     R"(attributes[[:space:]]*\([[:space:]]*(grid_)?global|^[[:space:]]*!\$cuf[[:space:]]+kernel)", "", kFortran},
    {"OpenACC, OpenMP and `do concurrent` in Fortran", OtherFile, "",
     R"(^[[:space:]]*([!c*]\$(acc[[:space:]]+(parallel|kernels|serial)|omp[[:space:]]+target)|do[[:space:]]+concurrent))",
     "", kFortran},
    {"OpenACC", UnparsedCxx | OtherFile, "acc",
     R"((#[[:space:]]*pragma[[:space:]]+|pragma[[:space:]]*\([[:space:]]*"?)acc([[:space:]]+(parallel|kernels|serial)|[[:space:]]*\\$))"},
    {"OpenMP in files of this kind", OtherFile, "omp", R"(#[[:space:]]*pragma[[:space:]]+omp[[:space:]]+target)"},
    {"Julia's GPU kernels", OtherFile, "@", R"(@(cuda|roc|metal|oneapi|kernel)[[:space:]])", "", ".jl .ipynb"},
    {"Rust's GPU kernels", OtherFile, "", R"(#\[(kernel|cube|spirv\(compute)|extern[[:space:]]+"(ptx|gpu)-kernel")", "",
     ".rs"},
    {"Mojo's GPU kernels", OtherFile, "_idx.", R"((thread|block|global)_idx\.)", "", ".mojo"},
    {"OCCA", OtherFile | CxxString, "@kernel", R"(@kernel[[:space:]]+void)"},
    {"compute shaders", Python | CxxString | OtherFile, "local_size_x", R"(layout[[:space:]]*\(.*local_size_x)"},
    {"compute shaders", Python | CxxString | OtherFile, "numthreads", R"(\[[[:space:]]*numthreads[[:space:]]*\()"},
    {"compute shaders", Python | CxxString | OtherFile, "@workgroup_size", R"(@workgroup_size[[:space:]]*\()"},
    {"PTX outside `asm`", Python | CxxString | OtherFile, ".entry", R"((^|[[:space:]"])\.entry[[:space:]]+[a-z_$])",
     ".target"},
    {"alpaka", kCxx, "ALPAKA_FN_ACC", R"(ALPAKA_FN_ACC.*operator[[:space:]]*\()"},
    {"the standard library's parallel algorithms, which a compiler may offload", kCxx, "execution::par",
     R"(execution::par_unseq)"},
    {"RAJA", UnparsedCxx, "forall", R"(forall[[:space:]]*<)", "RAJA"},
    {"MFEM's loops", kCxx, "MFEM_FORALL", R"(^[^#]*MFEM_FORALL[A-Z0-9_]*[[:space:]]*\()"},
    {"device lambdas that a library runs", UnparsedCxx, "",
     R"(^[^#]*(\][[:space:]]*(__host__[[:space:]]+)?(__device__|[a-z_]*(_DEVICE|GPU_LAMBDA))|(YAKL|HEMI|KOKKOS)_LAMBDA)[a-z_[:space:]]*\()",
     "DEVICE"},
    {"device lambdas that a library runs", UnparsedCxx, "__device__",
     R"(^[^#]*\][[:space:]]*(__host__[[:space:]]+)?__device__)"},
    {"device lambdas that a library runs", UnparsedCxx, "_LAMBDA",
     R"(^[^#]*(GPU|YAKL|HEMI|KOKKOS)_LAMBDA[[:space:]]*\()"},
});

/// The text with only its string literals, or only the rest, left in place. Comments are in neither.
std::string keepOnly(bool strings, StringRef text) {
  const std::string terminated = text.str();
  std::string kept = terminated;
  for (char &c : kept)
    c = c == '\n' ? c : ' ';
  for (const RawToken &token : tokensOf(terminated))
    if (!strings || clang::tok::isStringLiteral(token.kind))
      llvm::copy(token.text, kept.begin() + (token.text.data() - terminated.data()));
  return kept;
}

/// From 1; 0 if there is none.
unsigned firstLineWith(const Mark &mark, StringRef text, const std::set<unsigned> &taken) {
  constexpr size_t kReach = 200;
  const llvm::Regex pattern(mark.pattern, llvm::Regex::IgnoreCase);
  unsigned number = 0;
  for (const StringRef line : llvm::split(text, '\n')) {
    ++number;
    for (size_t at = line.find(mark.word); at != StringRef::npos && !taken.contains(number);
         at = mark.word.empty() ? StringRef::npos : line.find(mark.word, at + kReach / 2))
      if (pattern.match(line.slice(at - std::min(at, kReach), at + kReach).rtrim()))
        return number;
  }
  return 0;
}

} // namespace

bool mayBeOtherSource(StringRef path) {
  constexpr StringRef kNoSource =
      " .md .markdown .rst .adoc .tex .pdf .html .htm .xml .svg .css .json .jsonl .yaml .yml .toml .csv .tsv .log .out "
      ".patch .diff .orig .rej .bak .swp .cmake .sh .ac .m4 .am .png .jpg .gif .gz .zip .bin .dat .npy .o .a .so .pyc "
      ".ii .i .sarif .part ";
  const std::string ending = llvm::sys::path::extension(path).lower();
  return !ending.empty() && !kNoSource.contains(" " + ending + " ") && !StringRef(ending).starts_with(".warplint") &&
         !path.ends_with("~") && !path.ends_with("/CMakeLists.txt") &&
         !llvm::sys::path::filename(path).starts_with_insensitive("README");
}

std::vector<Remark> findOtherLanguages(const std::string &path, StringRef saved, bool isParsed) {
  const std::string whole = withLineFeeds(saved.str()), ending = llvm::sys::path::extension(path).lower();
  const FileKind kind = kindOf(path);
  const unsigned scopes = kind == FileKind::Script  ? Python
                          : kind == FileKind::Other ? OtherFile
                                                    : CxxString | (isParsed ? ParsedCxx : UnparsedCxx);
  // Most files have no mark, and are not lexed.
  std::map<bool, std::string> parts;
  const auto textFor = [&](const Mark &mark) -> StringRef {
    if (kind == FileKind::Other)
      return whole;
    const bool strings = kind != FileKind::Script && (mark.scopes & scopes) == CxxString;
    if (!parts.contains(strings))
      parts[strings] = kind == FileKind::Script ? withoutDocumentation(whole) : keepOnly(strings, whole);
    return parts[strings];
  };
  std::vector<Remark> found;
  std::set<unsigned> lines;
  std::set<StringRef> languages;
  for (const Mark &mark : kMarks) {
    const bool suits =
        (mark.scopes & scopes) != 0 && !languages.contains(mark.language) &&
        (kind != FileKind::Other || mark.endings.empty() || llvm::is_contained(llvm::split(mark.endings, ' '), ending));
    if (const unsigned line = suits && holdsAny(whole, {mark.word}) && holdsAny(whole, {mark.context})
                                  ? firstLineWith(mark, textFor(mark), lines)
                                  : 0) {
      lines.insert(line);
      languages.insert(mark.language);
      found.push_back({{path, line, 1, 1}, ("warplint does not read " + mark.language).str()});
    }
  }
  if (kind == FileKind::Script)
    llvm::append_range(found, unreadStringsOf(path, whole));
  return found;
}

} // namespace warplint
