#include <algorithm>
#include <cctype>
#include <map>

#include "support/text.h"
#include "tests/support/testing.h"

namespace whyslow {
namespace {

std::vector<fs::path> pages() {
  std::vector<fs::path> found{testing::source_path("README.md"), testing::source_path("CONTRIBUTING.md")};
  for (const auto& entry : fs::directory_iterator(testing::source_path("docs"))) {
    if (entry.path().extension() == ".md") found.push_back(entry.path());
  }
  return found;
}

// Every piece of the page that lies between `open` and `close`.
std::vector<std::string> pieces_between(const fs::path& page, std::string_view open, std::string_view close) {
  const std::string text = read_file(page);
  std::vector<std::string> pieces;
  for (size_t start = text.find(open); start != std::string::npos; start = text.find(open, start)) {
    start += open.size();
    pieces.push_back(text.substr(start, text.find(close, start) - start));
  }
  return pieces;
}

using Docs = testing::FolderTest;

TEST_F(Docs, TutorialRuns) {
  std::string script = "PATH=" + shell_line({{testing::whyslow_program().parent_path()}}) + ":$PATH\n";
  for (const std::string& block : pieces_between(testing::source_path("docs/tutorial.md"), "```sh\n", "```"))
    script += block;
  // The finding of diagnose, then the culprit and the finding of bisect.
  EXPECT_THAT(sh(script),
              ::testing::ContainsRegex("longest +bench.cpp.*culprit: [0-9a-f]+ Tidy the loop.*longest +bench.cpp"));
}

TEST_F(Docs, CommandsUseOptionsThatExist) {
  std::map<std::string, std::string> help;
  int checked = 0;
  for (const fs::path& page : pages()) {
    for (const std::string& line : pieces_between(page, "\nwhyslow ", "\n")) {
      std::string unquoted = line;
      for (size_t open = 0; (open = unquoted.find('\'')) != std::string::npos;) {
        unquoted.erase(open, std::min(unquoted.find('\'', open + 1), unquoted.size()) - open + 1);
      }
      const auto words = split(unquoted, " ;");
      if (!contains(line, " --")) continue;
      const std::string name(words.at(0));
      if (!help.contains(name)) help[name] = run_whyslow({name, "--help"}).output;
      if (help[name].empty()) continue;  // A sentence that starts with the program's name.
      for (const std::string_view word : std::span(words.begin(), std::ranges::find(words, "--"))) {
        if (!word.starts_with("--")) continue;
        EXPECT_TRUE(contains(help[name], word.substr(0, word.find('=')))) << page << ": " << name << ' ' << word;
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 30);
}

// As GitHub makes them: in lower case, with hyphens for spaces and without other punctuation.
std::vector<std::string> anchors_of(const fs::path& page) {
  std::vector<std::string> anchors;
  for (const std::string& heading : pieces_between(page, "## ", "\n")) {
    std::string& anchor = anchors.emplace_back();
    for (const unsigned char letter : heading) {
      if (letter == ' ' || letter == '-') anchor += '-';
      if (std::isalnum(letter) != 0) anchor += static_cast<char>(std::tolower(letter));
    }
  }
  return anchors;
}

TEST_F(Docs, LinksLeadToFilesAndHeadings) {
  for (const fs::path& page : pages()) {
    for (const std::string& link : pieces_between(page, "](", ")")) {
      if (link.starts_with("http")) continue;
      const size_t hash = link.find('#');
      const fs::path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      ASSERT_TRUE(fs::exists(target)) << page << ": " << link;
      if (hash == std::string::npos) continue;
      EXPECT_THAT(anchors_of(target), ::testing::Contains(link.substr(hash + 1))) << page << ": " << link;
    }
  }
}

TEST_F(Docs, TheReadmeLinksToEveryPage) {
  const std::string readme = read_file(testing::source_path("README.md"));
  for (const fs::path& page : pages()) {
    EXPECT_TRUE(page.filename() == "README.md" || contains(readme, page.filename().string() + ")")) << page;
  }
}

}  // namespace
}  // namespace whyslow
