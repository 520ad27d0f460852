// Files, processes and JSON text with the standard library alone, which is all that a GPU host is sure to have.
#pragma once

#include <chrono>
#include <csignal>
#include <cstring>
#include <cxxabi.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <string>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace warplint::runner {

using Words = std::vector<std::string>;

inline std::string readFile(const std::filesystem::path &path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// Atomic, so that an interrupted run leaves whole files.
inline void writeFile(const std::filesystem::path &path, const std::string &text) {
  const std::string draft = path.string() + ".part";
  if (!(std::ofstream(draft) << text << std::flush))
    throw std::runtime_error("cannot write " + draft);
  std::filesystem::rename(draft, path);
}

inline Words split(const std::string &text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

/// The first line that holds `needle`; empty if there is none.
inline std::string lineWith(const std::string &text, const std::string &needle) {
  for (const std::string &line : split(text, '\n'))
    if (line.find(needle) != std::string::npos)
      return line;
  return "";
}

inline std::string demangle(const std::string &symbol) {
  const std::unique_ptr<char, void (*)(void *)> name(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                     free);
  return name ? name.get() : symbol;
}

inline std::string jsonString(const std::string &text) {
  std::string json = "\"";
  for (const unsigned char c : text)
    if (c < ' ' || c == '"' || c == '\\')
      json += {'\\', 'u', '0', '0', "0123456789abcdef"[c / 16], "0123456789abcdef"[c % 16]};
    else
      json += static_cast<char>(c);
  return json + '"';
}

struct Outcome {
  /// Empty on success.
  std::string failure;
  std::string output;
};

/// Runs a command with both of its streams in `log`. Past `seconds`, unless that is 0, it ends with all that it
/// started.
inline Outcome spawn(Words command, const std::string &log, unsigned seconds = 0, const std::string &directory = ".") {
  std::vector<char *> arguments;
  for (std::string &word : command)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);
  constexpr int kNotFound = 127;
  const pid_t child = fork();
  if (child == 0) {
    const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (seconds != 0) {
      setpgid(0, 0);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    if (dup2(file, STDOUT_FILENO) >= 0 && dup2(file, STDERR_FILENO) >= 0 && chdir(directory.c_str()) == 0)
      execvp(arguments.front(), arguments.data());
    _exit(kNotFound);
  }
  if (child < 0)
    throw std::runtime_error("cannot start " + command.front() + ": " + std::strerror(errno));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  int status = 0;
  bool isLate = false;
  while (waitpid(child, &status, seconds == 0 || isLate ? 0 : WNOHANG) == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    isLate = std::chrono::steady_clock::now() > deadline;
    if (isLate)
      kill(-child, SIGKILL);
  }
  Outcome outcome{"", readFile(log)};
  if (WIFSIGNALED(status))
    outcome.failure =
        isLate ? "it did not finish in " + std::to_string(seconds) + " seconds" : strsignal(WTERMSIG(status));
  else if (WEXITSTATUS(status) == kNotFound)
    outcome.failure = command.front() + " could not be started";
  else if (WEXITSTATUS(status) != 0)
    outcome.failure = "exit status " + std::to_string(WEXITSTATUS(status));
  return outcome;
}

} // namespace warplint::runner
