#include "driver/buildfiles/PythonValues.h"

#include "driver/project/Paths.h"
#include "driver/project/PythonStrings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CheckedArithmetic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SaveAndRestore.h>

namespace warplint {
using llvm::StringRef;
namespace {

constexpr unsigned kDeepest = 32;

int nestingOf(const PythonToken &token) {
  return token.isString                          ? 0
         : StringRef("([{").contains(token.text) ? 1
         : StringRef(")]}").contains(token.text) ? -1
                                                 : 0;
}

bool consume(PythonTokens &rest, StringRef word) {
  const bool isNext = !rest.empty() && rest.front().is(word);
  rest = rest.drop_front(isNext ? 1 : 0);
  return isNext;
}

/// Takes the rest of an expression off. Returns whether there was any.
bool skipToEnd(PythonTokens &rest) {
  const size_t before = rest.size();
  for (int depth = 0;
       !rest.empty() && (depth > 0 || (nestingOf(rest[0]) >= 0 && !rest[0].is(",") && !rest[0].is(":")));)
    depth += nestingOf(rest.consume_front());
  return rest.size() < before;
}

size_t weightOf(const PythonValue &value) {
  return 1 + value.text.size() + llvm::sum_of(llvm::map_range(value.items, weightOf), size_t{0});
}

/// Of two whole numbers that are not negative.
PythonValue arithmetic(const PythonValue &a, const PythonValue &b,
                       llvm::function_ref<std::optional<int64_t>(int64_t, int64_t)> compute) {
  int64_t left = 0, right = 0;
  const std::optional<int64_t> result =
      a.isNumber && b.isNumber && llvm::to_integer(a.text, left) && llvm::to_integer(b.text, right)
          ? compute(left, right)
          : std::nullopt;
  return result ? PythonValue{.text = std::to_string(*result), .isNumber = true} : PythonValue{};
}

/// A list keeps what is known of it when something unknown is added.
PythonValue sumOf(PythonValue a, const PythonValue &b) {
  if (a.isNumber || b.isNumber)
    return arithmetic(a, b, llvm::checkedAdd<int64_t>);
  if (!a.isList && !b.isList)
    return {a.text.size() + b.text.size() > kLongestValue ? std::string{kOpenPart} : a.text + b.text};
  if (!std::exchange(a.isList, true))
    a.items.emplace_back();
  llvm::append_range(a.items, b.isList ? b.items : std::vector<PythonValue>(1));
  return a;
}

/// Puts the values in turn into the places that `opening` starts and one of `closings` ends.
PythonValue formatted(StringRef rest, llvm::ArrayRef<PythonValue> values, StringRef opening, StringRef closings) {
  std::string text;
  for (; rest.contains(opening); rest = rest.split(opening).second.drop_front()) {
    if (values.empty() || text.size() > kLongestValue || rest.split(opening).second.find_first_of(closings) != 0)
      return {};
    text += rest.split(opening).first.str() + values.consume_front().text;
  }
  return {text + rest.str()};
}

PythonValue formattedByPercent(const PythonValue &pattern, const PythonValue &values) {
  return StringRef(pattern.text).contains('%')
             ? formatted(pattern.text, values.isList ? llvm::ArrayRef(values.items) : llvm::ArrayRef(values), "%",
                         "dis")
             : PythonValue{};
}

/// `function` is the last name of a dotted one. A method's object is its first argument.
PythonValue resultOf(StringRef function, llvm::ArrayRef<PythonValue> arguments) {
  if (arguments.empty())
    return {};
  if (function == "dirname" || function == "parent")
    return {llvm::sys::path::parent_path(arguments[0].text).str()};
  if (function == "str" || function == "int")
    return {.text = arguments[0].text, .isNumber = function == "int"};
  if (llvm::is_contained({"abspath", "realpath", "resolve", "absolute", "Path", "list"}, function))
    return arguments[0];
  if (function == "format")
    return formatted(arguments[0].text, arguments.drop_front(), "{", "}");
  if (function != "join" || arguments[0].isList)
    return {};
  std::string path = arguments[0].text;
  for (const PythonValue &part : arguments.drop_front())
    path = joinPath(path, part.text);
  return {path};
}

} // namespace

std::vector<PythonToken> pythonTokensOf(StringRef code) {
  std::vector<PythonToken> tokens;
  int depth = 0;
  const auto add = [&](PythonToken token, const char *start) {
    const StringRef before = code.take_front(start - code.begin()), ahead = before.rtrim(" \t");
    if (depth <= 0 && (ahead.empty() || (ahead.ends_with("\n") && !ahead.rtrim().ends_with("\\"))))
      token.indent = before.size() - ahead.size();
    depth += nestingOf(token);
    tokens.push_back(token);
  };
  const auto addCode = [&](StringRef rest) {
    while (!(rest = rest.ltrim(" \t\r\n\\'\"")).empty()) {
      const StringRef name = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
      const bool isPair = StringRef("+=!<>").contains(rest.front()) && rest.substr(1).starts_with("=");
      add({name.empty() ? rest.take_front(isPair ? 2 : 1) : name}, rest.begin());
      rest = rest.drop_front(tokens.back().text.size());
    }
  };
  const std::vector<PythonLiteral> literals = literalsOf(code);
  for (const PythonLiteral &literal : literals) {
    addCode(literal.lead);
    add({literal.contents, true, literal.prefix.contains_insensitive('f')}, literal.lead.end());
  }
  addCode(literals.empty() ? code : code.substr(literals.back().contents.end() - code.begin()));
  return tokens;
}

std::string PythonScope::textOf(const PythonToken &string) const {
  std::string text;
  StringRef rest = string.text;
  for (; string.isFormatted && rest.contains('{') && text.size() < kLongestValue;
       rest = rest.split('{').second.split('}').second)
    text += rest.split('{').first.str() + variables.lookup(rest.split('{').second.split('}').first).text;
  return text + rest.str();
}

PythonValue PythonScope::named(PythonTokens &rest) {
  const PythonToken &token = rest.consume_front();
  const StringRef first = token.text;
  std::vector<PythonValue> arguments;
  if (token.isString)
    arguments = {{textOf(token)}};
  else if (const auto variable = variables.find(first); variable != variables.end())
    arguments = {variable->second};
  else if (llvm::isDigit(first.front()) || first == "None")
    return {.text = first.str(), .isNumber = first != "None"};
  for (StringRef name = first;; name = rest.consume_front().text) {
    const bool isCall = consume(rest, "(");
    if (isCall)
      llvm::append_range(arguments, llvm::make_second_range(argumentsOf(rest)));
    if (isCall || (name.data() != first.data() && !arguments.empty()))
      arguments = {resultOf(name, arguments)};
    if (!consume(rest, ".") || rest.empty())
      return arguments.empty() ? PythonValue{} : arguments.front();
  }
}

PythonValue PythonScope::operand(PythonTokens &rest) {
  if (rest.empty() || nestingOf(rest.front()) < 0 || rest[0].is(",") || rest[0].is(":"))
    return {};
  if (nestingOf(rest.front()) == 0)
    return named(rest);
  const StringRef bracket = rest.consume_front().text;
  PythonValue list{.isList = true};
  for (auto &[key, item] : argumentsOf(rest))
    if (bracket != "{")
      list.items.push_back(std::move(item));
    else if (key == "nvcc")
      list = std::move(item);
  return bracket == "(" && list.items.size() == 1 ? list.items.front() : list;
}

PythonValue PythonScope::product(PythonTokens &rest) {
  PythonValue value = operand(rest);
  while (weightOf(value) < kLongestValue)
    if (consume(rest, "%"))
      value = formattedByPercent(value, operand(rest));
    else if (consume(rest, "*"))
      value = arithmetic(value, operand(rest), llvm::checkedMul<int64_t>);
    else if (!consume(rest, "/"))
      break;
    else if (consume(rest, "/"))
      value = arithmetic(value, operand(rest),
                         [](int64_t a, int64_t b) { return b > 0 ? std::optional(a / b) : std::nullopt; });
    else
      value =
          StringRef(value.text).contains('/') ? PythonValue{joinPath(value.text, operand(rest).text)} : PythonValue{};
  return value;
}

PythonValue PythonScope::expression(PythonTokens &rest) {
  const llvm::SaveAndRestore deeper(depth, depth + 1);
  PythonValue value = depth < kDeepest ? product(rest) : PythonValue{};
  while (depth < kDeepest && weightOf(value) < kLongestValue && consume(rest, "+"))
    value = sumOf(std::move(value), product(rest));
  return skipToEnd(rest) || weightOf(value) >= kLongestValue ? PythonValue{} : value;
}

std::vector<std::pair<StringRef, PythonValue>> PythonScope::argumentsOf(PythonTokens &rest) {
  std::vector<std::pair<StringRef, PythonValue>> arguments;
  for (size_t weight = 0; !rest.empty() && nestingOf(rest.front()) >= 0;) {
    const bool isKeyed = rest.size() > 1 && (rest[1].is("=") || rest[1].is(":"));
    const StringRef key = isKeyed ? rest.front().text : "";
    rest = rest.drop_front(isKeyed ? 2 : 0);
    PythonValue value = expression(rest);
    weight += weightOf(value);
    arguments.emplace_back(key, weight < 2 * kLongestValue ? std::move(value) : PythonValue{});
    if (!consume(rest, ","))
      consume(rest, ":");
  }
  rest = rest.drop_front(rest.empty() ? 0 : 1);
  return arguments;
}

void PythonScope::run(PythonTokens statement) {
  const StringRef name = statement.consume_front().text;
  if (statement.size() > 3 && statement[0].is("[") && statement[1].text == "nvcc")
    statement = statement.drop_front(3);
  PythonValue value;
  if (consume(statement, "=")) {
    value = expression(statement);
  } else if (consume(statement, "+=")) {
    value = sumOf(variables.lookup(name), expression(statement));
  } else if (statement.size() > 3 && statement[0].is(".") && (statement[1].is("append") || statement[1].is("extend"))) {
    const bool isItem = statement[1].is("append");
    statement = statement.drop_front(3);
    const PythonValue added = expression(statement);
    value = sumOf(variables.lookup(name), isItem ? PythonValue{.isList = true, .items = {added}} : added);
  } else {
    return;
  }
  variables[name] = weightOf(value) < kLongestValue ? std::move(value) : PythonValue{};
}

} // namespace warplint
