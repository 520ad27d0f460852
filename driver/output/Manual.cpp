#include "driver/output/Manual.h"

#include "checks/finding/Names.h"
#include "driver/options/Options.h"
#include "driver/project/Installation.h"
#include "driver/project/Paths.h"
#include "driver/project/Settings.h"

#include <llvm/ADT/StringExtras.h>

namespace warplint {

std::string pathOfPage(llvm::StringRef check) { return resourcePath("checks/" + check + ".md"); }

llvm::Error explain(llvm::ArrayRef<std::string> checks, llvm::raw_ostream &out) {
  if (checks.empty())
    out << llvm::join(checkNames(), "\n") << '\n';
  for (llvm::StringRef check : checks) {
    check.consume_front("warplint-");
    if (!llvm::is_contained(checkNames(), check))
      return unknownName("check", check, checkNames());
    llvm::Expected<std::string> page = readText(pathOfPage(check));
    if (!page)
      return page.takeError();
    out << *page;
  }
  return llvm::Error::success();
}

llvm::Error writeCompletion(llvm::StringRef shell, llvm::raw_ostream &out) {
  constexpr const char *kCommands = "explain compare report validate record calibrate tune trace merge completion";
  const std::string checks = llvm::join(checkNames(), " ");
  const std::map<std::string, std::string> values{
      {"arch",
       llvm::join(llvm::map_range(allTargets(), [](const Target &target) -> llvm::StringRef { return target.name; }),
                  " ")},
      {"gpu", llvm::join(llvm::map_range(knownGpus(), [](const Gpu &gpu) { return gpu.key(); }), " ")},
      {"checks", "all " + checks},
      {"format", "text json sarif github gitlab rdjson markdown html"}};
  if (shell == "fish") {
    out << "complete -c warplint -n __fish_is_first_arg -a '" << kCommands << "'\n";
    out << "complete -c warplint -n '__fish_seen_subcommand_from explain' -x -a '" << checks << "'\n";
    for (const std::string &name : optionNames())
      out << "complete -c warplint -l " << name
          << (values.contains(name) ? " -x -a '" + values.at(name) + "'\n" : "\n");
    return llvm::Error::success();
  }
  if (shell != "bash" && shell != "zsh")
    return unknownName("shell", shell, {"bash", "zsh", "fish"});
  out << (shell == "zsh" ? "autoload -U bashcompinit && bashcompinit\n" : "")
      << "_warplint() {\n  local words=\n  case ${COMP_WORDS[COMP_CWORD-1]} in\n";
  for (const auto &[name, words] : values)
    out << "    --" << name << ") words='" << words << "' ;;\n";
  out << "    explain) words='" << checks << "' ;;\n    *warplint) words='" << kCommands << "' ;;\n  esac\n"
      << "  [[ ${COMP_WORDS[COMP_CWORD]} == -* ]] && words='--" << llvm::join(optionNames(), " --") << "'\n"
      << "  COMPREPLY=($(compgen -W \"$words\" -- \"${COMP_WORDS[COMP_CWORD]}\"))\n}\ncomplete -o default -F _warplint "
         "warplint\n";
  return llvm::Error::success();
}

} // namespace warplint
