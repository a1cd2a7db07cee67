#include "workflows/build/changes/patch.h"

#include "support/text.h"

namespace whyslow::changes {
namespace {

// Git writes an unusual name as a C string, and puts a tab after a name with a space.
std::string unquoted_name(std::string_view written) {
  if (written.ends_with('\t')) written.remove_suffix(1);
  if (!written.starts_with('"')) return std::string(written);
  constexpr std::string_view kEscapes = "abtnvfr";
  std::string name;
  for (std::size_t at = 1; at + 1 < written.size(); ++at) {
    if (written[at] != '\\') {
      name += written[at];
    } else if (const auto octal = parse_number<unsigned char>(written.substr(++at, 3), 8)) {
      name += static_cast<char>(*octal);
      at += 2;
    } else {
      const std::size_t escape = kEscapes.find(written[at]);
      name += escape == std::string_view::npos ? written[at] : static_cast<char>('\a' + escape);
    }
  }
  return name;
}

std::string file_after_prefix(std::string_view written) {
  const std::string name = unquoted_name(written);
  return name == "/dev/null" ? "" : name.substr(name.find('/') + 1);
}

// "-12,3" or "+7"
Lines parse_line_range(std::string_view range) {
  const auto numbers = split(range.substr(1), ",");
  if (numbers.empty()) return {};
  return {.first = parse_number<int>(numbers[0]).value_or(0),
          .count = numbers.size() > 1 ? parse_number<int>(numbers[1]).value_or(0) : 1};
}

}  // namespace

std::vector<FilePatch> parse_patch(std::string_view diff) {
  std::vector<FilePatch> files;
  for (const std::string_view line : split(diff, "\n")) {
    if (line.starts_with("diff --git ")) files.emplace_back();
    if (files.empty()) continue;
    FilePatch& file = files.back();
    if (line.starts_with("@@ ")) {
      const auto words = split(line);
      if (words.size() > 2) file.runs.push_back({parse_line_range(words[1]), parse_line_range(words[2])});
    } else if (file.runs.empty()) {
      if (line.starts_with("--- ")) file.base_file = file_after_prefix(line.substr(4));
      if (line.starts_with("+++ ")) file.head_file = file_after_prefix(line.substr(4));
      if (line.starts_with("rename from ")) file.base_file = unquoted_name(line.substr(12));
      if (line.starts_with("rename to ")) file.head_file = unquoted_name(line.substr(10));
    }
  }
  std::erase_if(files, [](const FilePatch& file) { return file.base_file.empty() && file.head_file.empty(); });
  return files;
}

}  // namespace whyslow::changes
