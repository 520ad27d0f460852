// Relates Clang's errors to the functions that they damage.
#pragma once

#include <clang/AST/Decl.h>

#include <optional>

namespace warplint {

class ParseErrors {
public:
  struct Error {
    /// Those that another parse may cure.
    enum class Kind : uint8_t {
      Other,
      UnknownType,
      UnknownTemplate,
      UnknownName,
      UnknownMember,
      SharedObject,
      DeviceLaunch,
      OmittedWord
    };

    clang::SourceLocation location;
    std::string message;
    Kind kind = Kind::Other;
    /// The first name that it quotes.
    std::string name;
    /// Whether it, or a note on it, points at a library's text.
    bool involvesLibrary = false;
  };

  struct Damage {
    std::string message;
    /// Clang kept every statement, with a placeholder for each expression that it could not read.
    bool recovered;
    /// False where the error is not of a kind that a declaration cures.
    bool mayLackLibrary = true;
  };

  void add(Error error) { errors.push_back(std::move(error)); }
  void noteLibrary() { errors.back().involvesLibrary = true; }
  void truncate(size_t count) { errors.resize(count); }
  llvm::ArrayRef<Error> all() const { return errors; }

  std::optional<Damage> damageTo(const clang::FunctionDecl &function) const;

private:
  std::vector<Error> errors;
};

} // namespace warplint
