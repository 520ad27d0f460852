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
  return parts;
}

bool isLambda(StringRef argument) {
  return argument.contains("'lambda") || argument.contains("$_") || argument.contains("__nv_dl_wrapper") ||
         argument.contains("__nv_hdl_wrapper");
}

/// The `copy` of `copy(float*)::'lambda'(int)`; empty for a wrapper of nvcc's, which is not read.
StringRef functionAround(StringRef lambda) {
  const StringRef name =
      lambda.take_until([](char c) { return c == '(' || c == '<' || c == '\'' || c == '$'; }).rtrim(':');
  return name.contains("__nv_") ? "" : name.substr(name.rfind(' ') + 1);
}

} // namespace

bool KernelName::mayBe(const KernelName &other) const {
  return qualified == other.qualified && parameters == other.parameters &&
         llvm::equal(arguments, other.arguments, [](StringRef a, StringRef b) {
           const StringRef first = functionAround(a), second = functionAround(b);
           return a == b || (isLambda(a) && isLambda(b) && (first == second || first.empty() || second.empty()));
         });
}

bool KernelName::succeeds(const KernelName &other) const {
  unsigned count = 0;
  const auto longer = [&](const std::string &own) {
    return llvm::to_integer(own, count)
               ? std::to_string(count + 1)
               : StringRef(own).rsplit(')').first.str() + (own == "()" ? "" : ", ") + "unsigned int)";
  };
  return qualified == other.qualified && arguments == other.arguments &&
         (parameters == other.parameters || parameters == longer(other.parameters) ||
          parameters == longer(longer(other.parameters)));
}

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

} // namespace warplint
