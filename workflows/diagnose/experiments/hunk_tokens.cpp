#include "workflows/diagnose/experiments/hunk_tokens.h"

#include <re2/re2.h>

#include <algorithm>

#include "support/text.h"
#include "support/words.h"

namespace whyslow::diagnose {
namespace {

using changes::Token;

constexpr std::size_t kLargestReadText = 2 << 20;  // Larger files are data.
constexpr std::size_t kFewestWordsInALine = 2;     // "break" or "++i" is the same line everywhere.
constexpr std::size_t kMostErrors = 40;            // Later ones mostly follow from these.
constexpr std::size_t kMostLinesOfError = 8;

// "int x", "Node* x", "Node *x", "def x", "#define X", "x:"; not "a * x" or "return x".
bool looks_declared(const changes::Tokens& tokens, std::size_t at) {
  if (at == 0) return false;
  const Token& before = tokens[at - 1];
  const bool is_label = at + 1 < tokens.size() && tokens[at + 1].is(":") && is_one_of(before.text, "; { }");
  if (is_label) return true;
  if (before.line != tokens[at].line)
    return *(tokens[at].text.data() - 1) == '\n' && (before.is_word() || before.is("*"));
  if (before.is_word())
    return !is_one_of(before.text, "return new else case throw delete do in not and or if await yield sizeof");
  const bool is_operator = *(before.text.data() + 1) == ' ' && at > 1 && *(before.text.data() - 1) == ' ';
  return is_one_of(before.text, "* & > ]") && at > 1 && !is_operator &&
         !is_one_of(tokens[at - 2].text, "( = , ; { return &");
}

int bracket_step(const changes::Tokens& tokens, std::size_t at) {
  if (at == 1 && tokens[0].is("#")) return tokens[1].text.starts_with("if") ? 1 : tokens[1].is("endif") ? -1 : 0;
  return tokens[at].is("{") || tokens[at].is("(") ? 1 : tokens[at].is("}") || tokens[at].is(")") ? -1 : 0;
}

// `at` is the opening bracket.
int count_arguments(const changes::Tokens& tokens, std::size_t at) {
  int count = 0;
  for (int depth = 1; depth > 0 && ++at < tokens.size(); depth += bracket_step(tokens, at)) {
    if (depth == 1 && !tokens[at].is(")") && (count == 0 || tokens[at].is(","))) ++count;
  }
  return count;
}

std::string_view stem_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path.substr(0, path.find('.'));
}

// Each error of a build with the lines after it, which hold its notes and quote its source.
std::vector<std::vector<std::string_view>> errors_in(std::string_view log) {
  static const RE2 error(R"((?i)\berror\b|undefined|multiple definition|no rule to make|^\S+:\d+:\d+: )");
  static const RE2 note(R"(: note: |required from|^(g?make|ninja|collect2)\S*: .*(Error \d|stopped|ld returned))");
  std::vector<std::vector<std::string_view>> errors;
  bool is_open = false;
  for (const std::string_view line : split(log, "\n")) {
    const re2::StringPiece text(line.data(), line.size());
    if (contains(line, "warning:") || contains(line, "included from") || contains(line, " -o ")) {
      is_open = false;
    } else if (RE2::PartialMatch(text, error) && !RE2::PartialMatch(text, note)) {
      is_open = errors.size() < kMostErrors;
      if (is_open) errors.push_back({line});
    } else if (is_open && errors.back().size() < kMostLinesOfError) {
      errors.back().push_back(line);
    }
  }
  return errors;
}

// "src/a.c:12:3" and Maven's "A.java:[12,3]".
changes::Lines place_in(std::string_view line) {
  static const RE2 place(R"(([^\s:/]+):\[?(\d+))");
  changes::Lines found;
  return RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), place, &found.file, &found.first)
             ? found
             : changes::Lines{};
}

bool is_in_file(const changes::Lines& hunk, const changes::Lines& place) {
  return !place.file.empty() && ('/' + hunk.file).ends_with('/' + place.file);
}

}  // namespace

HunkTokens::HunkTokens(const Diff& diff) : diff_(diff), texts_(diff.hunks().size()) {
  const auto& hunks = diff.hunks();
  for (std::size_t hunk = 0; hunk < hunks.size(); ++hunk) {
    for (const std::size_t side : {0, 1}) {
      if (hunk == 0 || hunks[hunk - 1].file != hunks[hunk].file) read_file(hunk, side);
      const Diff::Version& version = diff.version(hunks[hunk], side);
      // A file that comes or goes is named where it is built or included.
      if (hunks[hunk].is_whole_file && version.mode.starts_with('1')) {
        for (Words* words : {&texts_[hunk][side].words, &texts_[hunk][side].declared, &in_files_[side]})
          words->insert(stem_of(version.path));
      }
      for (const std::string_view word : texts_[hunk][side].words) holders_[word].insert(hunk);
    }
  }
}

void HunkTokens::read_file(std::size_t first_hunk, std::size_t side) {
  const auto& hunks = diff_.hunks();
  const changes::SourceFile* file = diff_.version(hunks[first_hunk], side).source.get();
  if (file == nullptr || file->text().size() > kLargestReadText) return;
  std::map<int, std::size_t> hunk_at;
  for (std::size_t hunk = first_hunk; hunk < hunks.size() && hunks[hunk].file == hunks[first_hunk].file; ++hunk) {
    for (int line = 0; line < hunks[hunk].lines[side].count; ++line)
      hunk_at[hunks[hunk].lines[side].first + line] = hunk;
  }
  changes::TokenizedSource source = tokenize(file->text(), file->language());
  source.directives.push_back(std::move(source.code));
  std::map<int, Words> lines;
  for (const changes::Tokens& tokens : source.directives) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      const bool is_included = at == 2 && tokens[1].is("include") && token.text.starts_with('"');
      const std::string_view word = is_included             ? stem_of(token.text.substr(1))
                                    : token.is_identifier() ? token.text
                                                            : "";
      if (!word.empty()) in_files_[side].insert(word);
      const auto hunk = hunk_at.find(token.line);
      if (hunk == hunk_at.end()) continue;
      Text& text = texts_[hunk->second][side];
      text.open_brackets += bracket_step(tokens, at);
      if (token.kind != Token::Kind::sign) lines[token.line].insert(token.text);
      if (!word.empty()) text.words.insert(word);
      if (token.is_identifier() && at + 1 < tokens.size() && tokens[at + 1].is("("))
        text.arguments[word] = count_arguments(tokens, at + 1);
      if (token.is_identifier() && looks_declared(tokens, at)) text.declared.insert(word);
    }
  }
  for (auto& [line, words] : lines) {
    if (words.size() >= kFewestWordsInALine) texts_[hunk_at[line]][side].lines.push_back(std::move(words));
  }
}

void HunkTokens::tie_names(std::size_t side, std::vector<Tie>& ties) const {
  std::map<std::size_t, HunkSet> users;  // By the hunk that declares what they use.
  for (const auto& [word, holders] : holders_) {
    if (in_files_[1 - side].contains(word)) continue;
    HunkSet declarers = holders;
    std::erase_if(declarers,
                  [&, &name = word](std::size_t hunk) { return !texts_[hunk][side].declared.contains(name); });
    for (const std::size_t user : declarers.empty() ? HunkSet() : without(holders, declarers)) {
      // The nearest one above it, as for a local variable.
      const auto next = declarers.lower_bound(user);
      users[*(next == declarers.begin() ? next : std::prev(next))].insert(user);
    }
  }
  for (const auto& [declarer, its_users] : users) {
    // A helper that came or went for one use is part of that edit.
    const bool is_helper = its_users.size() == 1 && diff_.hunks()[declarer].lines[1 - side].count == 0;
    for (const std::size_t user : its_users) {
      if (side == 1 || is_helper) ties.emplace_back(declarer, user);
      if (side == 0 || is_helper) ties.emplace_back(user, declarer);
    }
  }
}

void HunkTokens::tie_signatures(std::vector<Tie>& ties) const {
  for (const auto& [word, holders] : holders_) {
    HunkSet changed = holders;
    std::erase_if(changed, [&, &name = word](std::size_t hunk) {
      const auto& [base, head] = texts_[hunk];
      return !base.arguments.contains(name) || !head.arguments.contains(name) ||
             base.arguments.at(name) == head.arguments.at(name);
    });
    const auto declarer = std::ranges::find_if(
        changed, [&, &name = word](std::size_t hunk) { return texts_[hunk][1].declared.contains(name); });
    for (const std::size_t user : declarer == changed.end() ? HunkSet() : changed)
      ties.insert(ties.end(), {{*declarer, user}, {user, *declarer}});
  }
}

void HunkTokens::tie_moves(std::vector<Tie>& ties) const {
  std::map<Words, std::array<std::vector<std::size_t>, 2>> holders;
  for (std::size_t hunk = 0; hunk < texts_.size(); ++hunk) {
    for (const std::size_t side : {0, 1}) {
      for (const Words& line : texts_[hunk][side].lines) holders[line][side].push_back(hunk);
    }
  }
  std::map<Tie, std::size_t> moved_lines;
  for (const auto& [line, hunks] : holders) {
    if (hunks[0].size() == 1 && hunks[1].size() == 1) ++moved_lines[{hunks[0][0], hunks[1][0]}];
  }
  for (const auto& [halves, count] : moved_lines) {
    const auto& [from, to] = halves;
    const auto grows = [&](std::size_t hunk) {
      return diff_.hunks()[hunk].lines[1].count - diff_.hunks()[hunk].lines[0].count;
    };
    // Two hunks that each only replace a line can have a line in common by chance.
    const bool is_most = 2 * count > std::min(texts_[from][0].lines.size(), texts_[to][1].lines.size());
    if (is_most && (grows(from) < 0 || grows(to) > 0)) ties.insert(ties.end(), {{from, to}, {to, from}});
  }
}

std::vector<Tie> HunkTokens::evident_ties() const {
  std::vector<Tie> ties;
  for (const std::size_t side : {0, 1}) tie_names(side, ties);
  tie_signatures(ties);
  tie_moves(ties);
  std::size_t opener = 0;
  int open = 0;
  for (std::size_t hunk = 0; hunk < texts_.size(); ++hunk) {
    if (diff_.hunks()[hunk].file != diff_.hunks()[opener].file) open = 0;
    const int step = texts_[hunk][1].open_brackets - texts_[hunk][0].open_brackets;
    if (open == 0) opener = hunk;
    if (open != 0 && step != 0) ties.insert(ties.end(), {{opener, hunk}, {hunk, opener}});
    open += step;
  }
  return ties;
}

std::vector<std::size_t> HunkTokens::nearest(const Words& words, const changes::Lines& place, const HunkSet& undone,
                                             bool among_undone) const {
  std::map<std::size_t, double> closeness;
  for (const std::string_view word : words) {
    const auto holders = holders_.find(word);
    for (const std::size_t hunk : holders == holders_.end() ? HunkSet() : holders->second) {
      const bool declares = texts_[hunk][0].declared.contains(word) || texts_[hunk][1].declared.contains(word);
      closeness[hunk] += declares ? 1 : 1 / static_cast<double>(holders->second.size());
    }
  }
  const std::vector<changes::Lines> places = diff_.places_without(undone);
  for (std::size_t hunk = 0; hunk < places.size(); ++hunk) {
    if (is_in_file(places[hunk], place)) closeness[hunk] += 1.0 / (1 + std::abs(places[hunk].first - place.first));
  }
  std::vector<std::size_t> hunks;
  for (const auto& [hunk, value] : closeness) {
    if (undone.contains(hunk) == among_undone) hunks.push_back(hunk);
  }
  std::ranges::stable_sort(hunks, std::greater(), [&](std::size_t hunk) { return closeness[hunk]; });
  return hunks;
}

std::vector<Tie> HunkTokens::ties_from_errors(const HunkSet& undone, std::string_view build_log) const {
  const std::vector<changes::Lines> places = diff_.places_without(undone);
  std::vector<Tie> ties;
  for (const std::vector<std::string_view>& error : errors_in(build_log)) {
    // An error lies between a hunk that was kept and one that was undone. It points at some, and names the others.
    std::array<std::vector<std::size_t>, 2> ends;
    Words words;
    changes::Lines first_place;
    for (const std::string_view line : error) {
      const changes::Lines place = place_in(line);
      if (first_place.file.empty()) first_place = place;
      for (std::size_t hunk = 0; hunk < places.size(); ++hunk) {
        const int offset = place.first - places[hunk].first;
        if (offset >= 0 && offset < places[hunk].count && is_in_file(places[hunk], place))
          ends[undone.contains(hunk) ? 1 : 0].push_back(hunk);
      }
      const std::string_view message = line.substr(std::min(line.find(' '), line.size()));
      for (auto at = message.begin(); at != message.end();) {
        const auto is_in_word = [](char byte) { return byte > 0 && changes::is_word_byte(byte); };
        const auto start = std::find_if(at, message.end(), is_in_word);
        words.emplace(start, at = std::find_if_not(start, message.end(), is_in_word));
      }
    }
    for (const std::size_t end : {0, 1}) {
      if (ends[end].empty()) ends[end] = nearest(words, first_place, undone, end == 1);
    }
    if (!ends[0].empty() && !ends[1].empty()) ties.emplace_back(ends[1].front(), ends[0].front());
  }
  return ties;
}

std::vector<std::size_t> HunkTokens::related(const HunkSet& hunks, const HunkSet& undone) const {
  Words words;
  for (const std::size_t hunk : hunks) {
    for (const Text& text : texts_[hunk]) words.insert(text.words.begin(), text.words.end());
  }
  return nearest(words, diff_.places_without(undone)[*hunks.begin()], undone, false);
}

}  // namespace whyslow::diagnose
