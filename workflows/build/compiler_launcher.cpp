#include "workflows/build/compiler_launcher.h"

#include <algorithm>

#include "support/environment.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::revisions {
namespace {

bool is_ccache(const fs::path& program) { return program.filename() == "ccache"; }

// Whether the compiler reads or writes no file on account of this option, but for those of the preprocessor.
bool is_plain_option(std::string_view option) {
  if (option.starts_with("-f")) {
    return std::ranges::none_of(split("profile coverage branch-prob plugin module list= dump info usage trace record"),
                                [&](std::string_view part) { return contains(option, part); });
  }
  if (option.starts_with("-Wp,")) return starts_with_any(option, {"-Wp,-D", "-Wp,-U"});
  if (starts_with_any(option, {"-Wa,", "-mllvm", "-include-pch"})) return false;
  return starts_with_any(option, {"-D", "-U", "-I", "-i", "-O", "-g", "-m", "-W", "-std=", "-stdlib=", "-pedantic",
                                  "-nostdinc", "--sysroot=", "--target=", "--param="}) ||
         is_one_of(option, "-pthread -pipe -ansi -w");
}

bool is_compiled_source(const fs::path& file) {
  return is_one_of(file.extension().native(), ".c .cc .cpp .cxx .c++ .C");
}

}  // namespace

std::optional<LaunchedCompilation> LaunchedCompilation::of(const Compilation& compilation, const fs::path& trace_file) {
  LaunchedCompilation launched;
  // Under a compiler's name, ccache is the program itself.
  launched.launcher_ =
      is_ccache(compilation.program) ? compilation.program : compilation.variable(WHYSLOW_LAUNCHER_VARIABLE);
  if (launched.launcher_.empty()) return std::nullopt;

  const std::vector<std::string>& words = compilation.arguments;
  std::vector<std::string>& kept = launched.preprocessor_arguments_ = {words.front()};
  fs::path source, object, dependencies;
  bool lists_dependencies = false;
  for (size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (is_one_of(word, "-o -MF -MT -MQ") && index + 1 < words.size()) {
      const std::string& value = words[++index];
      if (word == "-o") object = value;
      if (word == "-MF") dependencies = value;
    } else if (is_one_of(word, "-c -MD -MMD -MP")) {
      lists_dependencies |= word.ends_with('D');
    } else if (is_one_of(word, "-D -U -I -include -imacros -isystem -iquote -idirafter -isysroot --param") &&
               index + 1 < words.size()) {
      kept.insert(kept.end(), {word, words[++index]});
    } else if (is_plain_option(word)) {
      kept.push_back(word);
    } else if (source.empty() && !word.starts_with('-') && is_compiled_source(word)) {
      source = kept.emplace_back(word);
    } else {
      return std::nullopt;
    }
  }
  if (source.empty()) return std::nullopt;
  if (object.empty()) object = source.filename().replace_extension(".o");
  if (dependencies.empty()) dependencies = fs::path(object).replace_extension(".d");
  launched.untraced_ = {{kWrote, compilation.folder / object}};
  if (lists_dependencies) launched.untraced_.push_back({kWrote, compilation.folder / dependencies});
  launched.compilation_ = compilation;
  launched.trace_file_ = trace_file;
  return launched;
}

std::vector<Access> LaunchedCompilation::accesses() const {
  std::vector<Access> all = read_accesses(trace_file_);
  const std::string folders = compilation_.variable("COMPILER_PATH") + ':' + compilation_.variable("PATH");
  for (const std::string_view folder : split(folders, ":")) {
    const fs::path assembler = fs::path(compilation_.folder) / folder / "as";
    const bool is_there = access(assembler.c_str(), X_OK) == 0;
    all.push_back({is_there ? kRan : kMissed, assembler});
    if (is_there) break;
  }
  all.insert(all.end(), untraced_.begin(), untraced_.end());
  return all;
}

Compilation LaunchedCompilation::preprocessor() const {
  Compilation run = compilation_;
  run.arguments = preprocessor_arguments_;
  // With -fpch-preprocess, gcc looks for precompiled headers as it would when compiling.
  run.arguments.insert(run.arguments.end(), {"-E", "-fpch-preprocess", "-o", preprocessed_file()});
  run.set_variable(WHYSLOW_TRACE_VARIABLE, trace_file_.native());
  return run;
}

std::optional<std::string> LaunchedCompilation::take_preprocessed(const std::vector<Access>& accesses) const {
  std::optional<std::string> text = try_read_file(preprocessed_file());
  unlink(preprocessed_file().c_str());
  const auto hides_inputs = [](const Access& access) {
    return access.kind == kUntraced || (access.kind == kRead && is_precompiled_header(access.path));
  };
  // Inline assembly may name files.
  if (!text || contains(*text, ".incbin") || contains(*text, ".include ")) return std::nullopt;
  return std::ranges::any_of(accesses, hides_inputs) ? std::nullopt : std::move(text);
}

Compilation LaunchedCompilation::launcher(const std::string& digest) const {
  Compilation run = compilation_;
  run.program = launcher_;
  // ccache looks along PATH for the compiler whose name it goes by.
  if (is_ccache(compilation_.program)) run.arguments.front() = fs::path(run.arguments.front()).filename();
  run.arguments.insert(run.arguments.begin(), launcher_);
  run.set_variable("LD_PRELOAD", environment_value("LD_PRELOAD"));
  if (!is_ccache(launcher_)) {
    // It matches no path, and every version of sccache hashes it.
    run.arguments.push_back("-fdebug-prefix-map=/whyslow-" + digest + "=/");
    // A hit of its direct mode may leave out the file of dependencies.
    run.set_variable("SCCACHE_DIRECT", "false");
    return run;
  }
  if (run.variable("CCACHE_DISABLE") == kCcacheHeldBack) run.set_variable("CCACHE_DISABLE", std::nullopt);
  run.set_variable("CCACHE_NOSTATS", std::nullopt);
  run.set_variable("CCACHE_COMPILERCHECK", "string:" + digest);
  // base_dir would change __FILE__, and a hard link would let the cache change a built file's stamp.
  run.set_variable("CCACHE_BASEDIR", "");
  run.set_variable("CCACHE_HARDLINK", std::nullopt);
  run.set_variable("CCACHE_NOHARDLINK", "1");
  return run;
}

}  // namespace whyslow::revisions
