// The man page and bash completion, made from the option definitions.
#include <fmt/format.h>

#include <boost/program_options/cmdline.hpp>

#include "support/text.h"
#include "workflows/commands/help.h"

namespace whyslow::commands {
namespace {

// "\&" keeps a leading dot or quote from being read as a request.
std::string roff(std::string_view text) {
  std::string escaped = replace_all(replace_all(std::string(text), "\\", "\\e"), "-", "\\-");
  return "\\&" + replace_all(replace_all(replace_all(escaped, "'", "\\(aq"), "~", "\\(ti"), "\n", "\n\\&");
}

std::vector<std::string> spellings_of(const po::option_description& option) {
  std::vector<std::string> spellings{"--" + option.long_name()};
  const std::string letter = option.canonical_display_name(po::command_line_style::allow_dash_for_short);
  if (letter.starts_with('-')) spellings.insert(spellings.begin(), letter);
  return spellings;
}

std::string man_section(const Subcommand& subcommand) {
  std::string text = fmt::format(".SS {}\n{}\n.PP\n", subcommand.name, roff(subcommand.summary));
  for (const std::string_view usage : subcommand.usage) text += fmt::format("\\fBwhyslow\\fR {}\n.br\n", roff(usage));
  for (const po::options_description options = options_of(subcommand); const auto& option : options.options()) {
    if (option->long_name() == "help") continue;
    text += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(fmt::format("{}", fmt::join(spellings_of(*option), ", "))),
                        roff(option->format_parameter()), roff(option->description()));
  }
  text += ".PP\n.EX\n";
  for (const std::string_view example : subcommand.examples) text += roff(example) + '\n';
  return text + ".EE\n";
}

std::string man_page() {
  std::string text = ".TH WHYSLOW 1 \"\" \"whyslow " WHYSLOW_VERSION R"("
.nh
.ad l
.SH NAME
whyslow \- find out whether a benchmark changed between two revisions, and which code did it
.SH SYNOPSIS
\fBwhyslow\fR \fICOMMAND\fR [\fIOPTIONS\fR]
.SH COMMANDS
)";
  for (const Subcommand& subcommand : subcommands()) text += man_section(subcommand);
  return text + R"(.SH EXIT STATUS
.IP 0
Done, whatever the verdict.
.IP 1
\-\-fail\-on\-regression found a regression.
.IP 2
A wrong call or unreadable input.
.IP 3
The build, the benchmark or its check failed or timed out.
.SH FILES
.TP
whyslow.toml
The project's build and benchmarks.
.TP
$XDG_CACHE_HOME/whyslow
Cached builds, limited to WHYSLOW_CACHE_GB gigabytes. It may be removed while no whyslow runs.
)";
}

constexpr std::string_view kCompletion = R"bash(_whyslow() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD-1]}} choices=
  COMPREPLY=()
  [[ " ${{COMP_WORDS[*]:1:COMP_CWORD-1}} " == *" -- "* ]] && return
  if ((COMP_CWORD == 1)); then
    choices='{names}'
  elif [[ $previous == --base || $previous == --head || $previous == --revert ]]; then
    # Not through compgen, which would expand what a branch's name holds.
    mapfile -t COMPREPLY < <(git for-each-ref --format='%(refname:short)' refs/{{heads,tags,remotes}}/"$word"{{'*','*/**'}} 2>/dev/null)
    return
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{cases}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _whyslow whyslow
)bash";

std::string bash_completion() {
  std::string names = "--help --version";
  std::string cases;
  for (const Subcommand& subcommand : subcommands()) {
    names += fmt::format(" {}", subcommand.name);
    std::vector<std::string> words;
    for (const po::options_description options = options_of(subcommand); const auto& option : options.options()) {
      words.push_back(spellings_of(*option).back());
    }
    cases += fmt::format("      {}) choices='{}' ;;\n", subcommand.name, fmt::join(words, " "));
  }
  return fmt::format(kCompletion, fmt::arg("names", names), fmt::arg("cases", cases));
}

ExitStatus run_generate(const Arguments& arguments) {
  const std::string wanted = arguments.operands.size() == 1 ? arguments.operands.front() : "";
  if (wanted != "man" && wanted != "bash") throw Failure("generate takes 'man' or 'bash'.");
  print(wanted == "man" ? man_page() : bash_completion());
  return ExitStatus::done;
}

const Registration kGenerate({.name = "generate",
                              .position = 200,
                              .summary = "print the man page, or completion for bash",
                              .usage = {"generate man", "generate bash"},
                              .examples = {"whyslow generate man | man -l -", "source <(whyslow generate bash)"},
                              .declare = [](po::options_description&) {},
                              .run = run_generate});

}  // namespace
}  // namespace whyslow::commands
