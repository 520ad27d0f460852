#include "checks/launch/Symbols.h"

#include "checks/ast/Source.h"
#include "checks/ast/Types.h"

#include <clang/AST/GlobalDecl.h>
#include <clang/AST/Mangle.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace warplint {
using namespace clang;
namespace {

std::string withoutUnnamedScopes(std::string text) {
  static const llvm::Regex scope(R"((\(anonymous namespace\)|_INTERNAL_[A-Za-z0-9_]*|_GLOBAL__N_[A-Za-z0-9_]*)::)");
  while (scope.match(text))
    text = scope.sub("", text);
  return text;
}

/// The parts of `a, b<c, d>`.
std::vector<std::string> splitArguments(StringRef list) {
  std::vector<std::string> parts(list.empty() ? 0 : 1);
  int depth = 0;
  for (const char c : list) {
    depth += StringRef("<(").contains(c) ? 1 : StringRef(">)").contains(c) ? -1 : 0;
    if (c == ',' && depth == 0)
      parts.emplace_back();
    else if (c != ' ' || !parts.back().empty())
      parts.back() += c;
  }
  for (std::string &part : parts)
    if (StringRef(part).contains("'lambda") || StringRef(part).contains("$_") ||
        StringRef(part).contains("__nv_dl_wrapper") || StringRef(part).contains("__nv_hdl_wrapper"))
      part = "lambda";
  return parts;
}

int64_t numberIn(StringRef bytes, ScalarType type) {
  int64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min<size_t>({bytes.size(), sizeof(bits), (type.bits + 7U) / 8}));
  if (!type.isFloat)
    return convert(bits, kLong, type);
  return type.bits == 64   ? bits
         : type.bits == 32 ? fromReal(std::bit_cast<float>(static_cast<int32_t>(bits)))
                           : fromReal(1);
}

/// Whether the source launches several times the blocks for the same arguments, as it does once a fix has edited it.
/// Any other difference may come from the build's macros.
bool outgrows(const Launch &written, const Launch &recorded) {
  const Terms &terms = written.terms;
  std::vector<int64_t> values(terms.size());
  llvm::SmallBitVector given(terms.size());
  std::vector<std::pair<TermId, int64_t>> arguments;
  for (const auto [own, seen] : llvm::zip(written.arguments, recorded.arguments))
    for (const auto [offset, term] : own)
      if (seen.contains(offset))
        arguments.emplace_back(term, recorded.terms[seen.at(offset)].number);
  for (const auto [term, number] : arguments)
    if (const std::optional<TermId> unknown = terms.bareUnknown(term);
        unknown && terms[*unknown].kind == Term::Kind::Unknown) {
      values[*unknown] = number;
      given.set(*unknown);
    }
  terms.evaluate(values);
  const auto isKnown = [&](TermId term) {
    const llvm::SmallBitVector parts = terms.partsOf(term);
    return llvm::all_of(parts.set_bits(), [&](TermId part) { return !terms[part].isOpen() || given[part]; });
  };
  std::erase_if(arguments, [&](const auto &argument) { return !isKnown(argument.first); });
  if (arguments.empty() ||
      llvm::any_of(arguments, [&](const auto &argument) { return values[argument.first] != argument.second; }))
    return false;
  return llvm::any_of(llvm::zip(written.grid, recorded.grid), [&](const auto &axis) {
    const int64_t now = values[std::get<0>(axis)], then = recorded.terms[std::get<1>(axis)].number;
    return isKnown(std::get<0>(axis)) && then > 0 && now > then && now % then == 0;
  });
}

/// How many of the launch's sizes the source gives alike; negative if it gives one that differs.
int likeness(const Launch &written, const RecordedLaunch &recorded) {
  int same = 0;
  for (const auto &[terms, sizes] : {std::pair{written.grid, recorded.grid}, std::pair{written.block, recorded.block}})
    for (const auto [term, size] : llvm::zip(terms, sizes))
      if (const std::optional<int64_t> known = written.terms.constantValue(term))
        same += *known == size ? 1 : -8;
  return same;
}

} // namespace

std::string symbolOf(const FunctionDecl &kernel) {
  const std::unique_ptr<MangleContext> mangler(kernel.getASTContext().createMangleContext());
  if (!mangler->shouldMangleDeclName(&kernel))
    return kernel.getName().str();
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  mangler->mangleName(GlobalDecl(&kernel, KernelReferenceKind::Kernel), stream);
  return symbol;
}

KernelName::KernelName(const std::string &symbol) : qualified(symbol) {
  llvm::ItaniumPartialDemangler demangler;
  // With relocatable code, nvcc puts a prefix on a static kernel.
  const size_t start = symbol.starts_with("__nv_static_") ? std::min(symbol.find("_Z"), symbol.size()) : 0;
  if (demangler.partialDemangle(symbol.c_str() + start) || !demangler.isFunction())
    return;
  const auto read = [&](char *(llvm::ItaniumPartialDemangler::*part)(char *, size_t *) const) {
    const std::unique_ptr<char, decltype(&std::free)> text((demangler.*part)(nullptr, nullptr), std::free);
    return withoutUnnamedScopes(text ? text.get() : "");
  };
  const std::string name = read(&llvm::ItaniumPartialDemangler::getFunctionName);
  const auto [head, list] = StringRef(name).split('<');
  qualified = head;
  arguments = splitArguments(list.drop_back(list.empty() ? 0 : 1).rtrim());
  // An instance's arguments tell it from the others, and compilers spell its dependent parameters differently.
  const std::string types = read(&llvm::ItaniumPartialDemangler::getFunctionParameters);
  parameters =
      arguments.empty() ? types : std::to_string(splitArguments(StringRef(types).drop_front().drop_back()).size());
}

llvm::Expected<Launch> launchOf(const RecordedLaunch &recorded, const KernelEntry &entry,
                                llvm::ArrayRef<const Launch *> written) {
  const ASTContext &ast = entry.function->getASTContext();
  if (recorded.parameters.size() != entry.inputs.size())
    return llvm::createStringError(llvm::formatv("it has {0} arguments, and the kernel takes {1}",
                                                 recorded.parameters.size(), entry.inputs.size()));
  const auto *likest = llvm::max_element(
      written, [&](const Launch *a, const Launch *b) { return likeness(*a, recorded) < likeness(*b, recorded); });
  Launch launch{.kernel = recorded.kernel,
                .place = placeOf(entry.function->getLocation(), ast),
                .sourceLine = sourceLineAt(entry.function->getLocation(), ast),
                .recorded = recorded.tally,
                .capture = recorded.capture,
                .argumentBytes = recorded.parameters};
  if (likest != written.end()) {
    launch.place = (*likest)->place;
    launch.sourceLine = (*likest)->sourceLine;
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.grid.push_back(launch.terms.constant(recorded.grid[axis]));
    launch.block.push_back(launch.terms.constant(recorded.block[axis]));
  }
  launch.sharedBytes = launch.terms.constant(recorded.shared);
  for (const auto [input, bytes] : llvm::zip(entry.inputs, recorded.parameters)) {
    const QualType type = input.variable->getType();
    if (const int64_t size = type->isReferenceType() ? sizeof(void *) : sizeOf(type, ast); size != std::ssize(bytes))
      return llvm::createStringError(
          llvm::formatv("it gives {0} bytes for `{1}`, which has {2}", bytes.size(), plainName(*input.variable), size));
    ByOffset<TermId> &scalars = launch.arguments.emplace_back();
    for (const Leaf &leaf : leavesOf(type, ast)) {
      const ScalarType scalar = scalarTypeOf(leaf.type, ast);
      scalars[leaf.offset] = launch.terms.constant(numberIn(StringRef(bytes).substr(leaf.offset), scalar), scalar);
    }
  }
  if (!written.empty() && llvm::all_of(written, [&](const Launch *own) { return outgrows(*own, launch); }))
    return llvm::createStringError("the source now launches a larger grid for these arguments; record again");
  return launch;
}

} // namespace warplint
