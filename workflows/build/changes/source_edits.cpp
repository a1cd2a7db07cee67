#include "workflows/build/changes/source_edits.h"

#include <algorithm>
#include <set>

#include "support/lists.h"
#include "support/text.h"
#include "workflows/build/source_diff.h"

namespace whyslow::changes {
namespace {

constexpr std::size_t kMostPlainEdits = 50;  // For each file that is not source code.
constexpr std::size_t kMostEdits = 5000;
constexpr std::size_t kMostIdentifiers = 200;

bool is_build_file(const fs::path& path) {
  return is_one_of(path.filename().native(),
                   "Makefile makefile GNUmakefile CMakeLists.txt CMakePresets.json meson.build meson_options.txt BUILD "
                   ".bazelrc configure Cargo.toml Cargo.lock go.mod pom.xml SConstruct build.sh conanfile.txt "
                   "vcpkg.json") ||
         is_one_of(path.extension().native(), ".mk .cmake .am .ac .ninja .bazel .bzl .gn .gni .gradle .kts .pro") ||
         path.stem() == "Makefile";
}

bool is_documentation(const fs::path& path) {
  return is_one_of(path.extension().native(), ".md .markdown .rst .adoc .1") ||
         is_one_of(path.stem().native(),
                   "README NEWS CHANGELOG ChangeLog changelog LICENSE COPYING AUTHORS .gitignore");
}

// The item's tokens that touch the lines.
std::span<const Token> tokens_on(const Item* item, const Lines& lines) {
  if (item == nullptr || lines.count == 0) return {};
  auto first = std::ranges::lower_bound(item->tokens, lines.first, {}, &Token::line);
  if (first != item->tokens.begin() && first[-1].line + std::ranges::count(first[-1].text, '\n') >= lines.first)
    --first;
  return {first, std::ranges::lower_bound(item->tokens, lines.first + lines.count, {}, &Token::line)};
}

// The part of a run's lines within an item.
Lines lines_within(const Lines& run, const Item* item, bool has_tokens) {
  if (!has_tokens) return {run.file, run.count == 0 ? run.first : run.first - 1, 0};
  const int first = std::max(run.first, item->first_line);
  return {run.file, first, std::max(std::min(run.first + run.count, item->last_line + 1) - first, 1)};
}

void set_identifiers(Edit& edit, const std::set<std::string_view>& words) {
  edit.identifiers.assign(words.begin(), std::next(words.begin(), std::min(words.size(), kMostIdentifiers)));
}

class EditFinder {
 public:
  explicit EditFinder(const Matching& matching) : matching_(matching) {}

  void add_file(const ChangedFile& file) {
    const SourceFile& latest = file.files.head != nullptr ? *file.files.head : *file.files.base;
    const std::size_t earlier = found_.edits.size();
    if (!file.is_profiled && earlier > kMostEdits) {
      ++found_.skipped_files;
      return;
    }
    for (ChangedRun run : file.runs) {
      run.base.file = file.files.base != nullptr ? file.files.base->path() : "";
      run.head.file = file.files.head != nullptr ? file.files.head->path() : "";
      if (latest.language() != Language::other) {
        add_code_run(run, file.files);
      } else if (found_.edits.size() - earlier < kMostPlainEdits) {
        add_plain_run(run, file.files, latest.path());
      }
    }
  }

  SourceEdits finish() { return std::move(found_); }

 private:
  void add_code_run(const ChangedRun& run, FilePair files) {
    std::vector<ItemPair> touched;
    std::set<ItemPair> seen;
    for (const auto& [file, lines] : {std::pair(files.head, &run.head), std::pair(files.base, &run.base)}) {
      for (int line = lines->first; file != nullptr && line < lines->first + lines->count; ++line) {
        for (const Item* item : file->items_on(line)) {
          if (seen.insert(matching_.pair_of(*item)).second) touched.push_back(matching_.pair_of(*item));
        }
      }
    }
    for (const ItemPair pair : touched) add_item_edit(run, files, pair);
    if (touched.empty()) add({.base = run.base, .head = run.head, .cosmetic = true}, files, "");
  }

  void add_item_edit(const ChangedRun& run, FilePair files, ItemPair pair) {
    const auto in = [](const Item* item, const SourceFile* file) {
      return item != nullptr && item->file == file ? item : nullptr;
    };
    const auto base = tokens_on(in(pair.base, files.base), run.base);
    const auto head = tokens_on(in(pair.head, files.head), run.head);
    const Item& item = pair.latest();
    Edit edit{lines_within(run.base, pair.base, !base.empty()), lines_within(run.head, pair.head, !head.empty())};
    const auto [whole, is_new] = is_wholly_cosmetic_.try_emplace(pair);
    if (is_new) whole->second = matching_.is_cosmetic(pair);
    const bool is_new_prototype = item.kind == Item::Kind::prototype && (pair.base == nullptr || pair.head == nullptr);
    edit.cosmetic = whole->second || is_new_prototype || matching_.is_cosmetic(pair, base, head);

    const auto shown = head.empty() ? base : head;
    const auto same = std::ranges::mismatch(shown, head.empty() ? head : base, {}, &Token::text, &Token::text).in1;
    if (!shown.empty()) edit.line = (same == shown.end() ? shown.front() : *same).line;
    std::set<std::string_view> words;
    for (const auto tokens : {base, head}) {
      for (const Token& token : tokens) {
        if (token.is_identifier()) words.insert(token.text);
      }
    }
    set_identifiers(edit, words);
    if (item.is_function()) {
      edit.function = item.name;
    } else if (!edit.cosmetic) {
      edit.declares = declared_by(pair);
    }
    found_.inside[pair].push_back(found_.edits.size());
    add(std::move(edit), files, item.name);
  }

  static std::vector<std::string> declared_by(ItemPair pair) {
    std::vector<std::string> names;
    std::set<std::string_view> seen;
    const auto add_all = [&](const std::vector<std::string_view>& more) {
      for (const std::string_view name : more) {
        if (seen.insert(name).second) names.emplace_back(name);
      }
    };
    for (const Item* item : {pair.head, pair.base}) {
      if (item != nullptr) add_all(item->names);
      if (item != nullptr && item->is_field) add_all(item->classes);
    }
    return names;
  }

  void add_plain_run(const ChangedRun& run, FilePair files, const fs::path& path) {
    Edit edit{.base = run.base, .head = run.head, .build_file = is_build_file(path)};
    BothSides<std::vector<std::string_view>> words;
    for (const Side side : kSides) {
      const SourceFile* file = side == kBase ? files.base : files.head;
      const Lines& lines = side == kBase ? run.base : run.head;
      for (int line = lines.first; edit.build_file && file != nullptr && line < lines.first + lines.count; ++line) {
        if (trim(file->line(line)).starts_with('#')) continue;
        for (const auto word : split(file->line(line), " \t()\"'")) words[side].push_back(word);
      }
    }
    edit.cosmetic =
        is_documentation(path) || revisions::is_suite_file(path) || (edit.build_file && words[kBase] == words[kHead]);
    std::set<std::string_view> changed;
    for (auto& side : words) std::ranges::sort(side);
    std::ranges::set_symmetric_difference(words[kBase], words[kHead], std::inserter(changed, changed.end()));
    set_identifiers(edit, changed);
    for (std::string_view word : changed) {
      word.remove_prefix(word.find("=-") == std::string_view::npos ? 0 : word.find("=-") + 1);  // CFLAGS=-DX
      if (word.starts_with("-D") || word.starts_with("-U")) word.remove_prefix(2);
      const std::string macro(word.substr(0, word.find('=')));
      const bool is_macro =
          is_upper_case(macro) && !parse_number<long>(macro) && std::ranges::all_of(macro, is_word_byte);
      if (is_macro) add_once(edit.declares, macro);
    }
    add(std::move(edit), files, "");
  }

  void add(Edit edit, FilePair files, std::string_view heading) {
    if (edit.line == 0) edit.line = edit.head.count > 0 ? edit.head.first : edit.base.first;
    edit.hunk = hunk_of(edit, files, heading);
    found_.edits.push_back(std::move(edit));
  }

  const Matching& matching_;
  SourceEdits found_;
  std::map<ItemPair, bool> is_wholly_cosmetic_;
};

}  // namespace

SourceEdits find_edits(const Sources& sources, const Matching& matching) {
  EditFinder finder(matching);
  // A function with samples needs all its edits. Of the other files, new and deleted ones matter least.
  const auto rank = [](const ChangedFile& file) {
    return file.is_profiled ? 0 : file.files.base != nullptr && file.files.head != nullptr ? 1 : 2;
  };
  for (const int turn : {0, 1, 2}) {
    for (const ChangedFile& file : sources.changed()) {
      if (rank(file) == turn) finder.add_file(file);
    }
  }
  return finder.finish();
}

}  // namespace whyslow::changes
