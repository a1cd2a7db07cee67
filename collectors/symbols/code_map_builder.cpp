#include "collectors/symbols/code_map_builder.h"

#include <dwarf.h>

#include <algorithm>

namespace whyslow::symbols {

std::uint32_t CodeMapBuilder::intern(std::string_view text) {
  const auto [known, is_new] = text_offsets_.try_emplace(absl::string_view(text.data(), text.size()));
  if (is_new) known->second = map_.add_text(text);
  return known->second;
}

void CodeMapBuilder::add_function(const Declaration& declaration, std::uint32_t parent, std::uint32_t call_line) {
  map_.scopes.push_back(
      {parent, intern(symbols_.public_name(declaration.name)), intern(declaration.file), declaration.line, call_line});
}

void CodeMapBuilder::add_inlined_calls(Dwarf_Die entry, std::uint32_t scope, int depth) {
  if (depth > kDeepestEntry) return;
  for_each_child(entry, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_lexical_block) add_inlined_calls(child, scope, depth + 1);
    if (tag != DW_TAG_inlined_subroutine) return;
    const std::uint32_t inner = map_.scopes.size();
    const std::size_t earlier_pieces = pieces_.size();
    for_each_range(child, [&](std::uint64_t begin, std::uint64_t end) {
      if (begin >= map_.end || end <= map_.begin) return;
      pieces_.push_back({static_cast<std::uint32_t>(std::max(begin, map_.begin) - map_.begin),
                         static_cast<std::uint32_t>(std::min(end, map_.end) - map_.begin), inner});
    });
    const Declaration* callee = pieces_.size() > earlier_pieces ? &declarations_.of(child) : nullptr;
    const std::uint32_t call_line = number_attribute(child, DW_AT_call_line);
    // gcc describes a function that it split in two, and joined again, as inlined into itself at its first line.
    const CodeMap::Scope caller = map_.scopes[scope];
    if (callee == nullptr || callee->name.empty() ||
        ((call_line == 0 || call_line == caller.start_line) && callee->line == caller.start_line &&
         symbols_.public_name(callee->name) == map_.text(caller.name))) {
      pieces_.resize(earlier_pieces);
      if (callee != nullptr) add_inlined_calls(child, scope, depth + 1);
      return;
    }
    const std::uint32_t call_file = intern(declarations_.file_of(child, DW_AT_call_file));
    if (caller.file == 0) map_.scopes[scope].file = call_file;
    add_function(*callee, scope, call_file == map_.scopes[scope].file ? call_line : 0);
    add_inlined_calls(child, inner, depth + 1);
  });
}

std::vector<CodeMapBuilder::Line> CodeMapBuilder::read_lines(Dwarf_Die unit) {
  Dwarf_Lines* table = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrclines(&unit, &table, &count) != 0) return {};
  const auto address_of = [&](std::size_t row) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(table, row), &address);
    return address;
  };
  std::size_t first = 0;
  for (std::size_t last = count; first < last;) {
    const std::size_t middle = (first + last) / 2;
    address_of(middle) < map_.begin ? first = middle + 1 : last = middle;
  }
  std::vector<Line> lines;
  absl::flat_hash_map<const char*, std::uint32_t> files;
  for (std::size_t row = first; row < count && address_of(row) < map_.end; ++row) {
    Dwarf_Line* line = dwarf_onesrcline(table, row);
    bool ends_sequence = false;
    int number = 0;
    if (dwarf_lineendsequence(line, &ends_sequence) != 0 || ends_sequence || dwarf_lineno(line, &number) != 0) continue;
    const auto [file, is_new] = files.try_emplace(dwarf_linesrc(line, nullptr, nullptr));
    if (is_new) file->second = intern(declarations_.path_in(unit, file->first));
    lines.push_back(
        {static_cast<std::uint32_t>(address_of(row) - map_.begin), file->second, static_cast<std::uint32_t>(number)});
  }
  return lines;
}

// A row wherever the line or the scope changes.
std::vector<CodeMap::Row> CodeMapBuilder::rows_with_scopes(const std::vector<Line>& lines) const {
  std::vector<CodeMap::Row> rows(1);
  for (const Line& line : lines) rows.push_back({line.offset});
  for (const Piece& piece : pieces_) rows.insert(rows.end(), {{piece.begin}, {piece.end}});
  std::ranges::sort(rows, {}, &CodeMap::Row::offset);
  const auto same_offset = [](const CodeMap::Row& a, const CodeMap::Row& b) { return a.offset == b.offset; };
  rows.erase(std::unique(rows.begin(), rows.end(), same_offset), rows.end());
  for (const Piece& piece : pieces_) {
    auto row = std::ranges::lower_bound(rows, piece.begin, {}, &CodeMap::Row::offset);
    for (; row->offset < piece.end; ++row) row->scope = piece.scope;
  }
  return rows;
}

CodeMap CodeMapBuilder::finish(Dwarf_Die unit, std::uint64_t discarded_end) {
  const std::vector<Line> lines = map_.begin < discarded_end ? std::vector<Line>() : read_lines(unit);
  for (CodeMap::Row row : rows_with_scopes(lines)) {
    // An address may have several lines, some of them left by calls that were optimised away. The last one in the
    // function's own file counts, so that a frame's file is always where its function is defined.
    CodeMap::Scope& scope = map_.scopes[row.scope];
    const auto after = std::ranges::upper_bound(lines, row.offset, {}, &Line::offset);
    for (auto line = std::make_reverse_iterator(after); line != lines.rend(); ++line) {
      if (line->offset != std::prev(after)->offset) break;
      if (scope.file == 0) scope.file = line->file;
      if (line->file != scope.file) continue;
      row.line = line->number;
      break;
    }
    if (map_.rows.empty() || map_.rows.back().scope != row.scope || map_.rows.back().line != row.line) {
      map_.rows.push_back(row);
    }
  }
  return std::move(map_);
}

}  // namespace whyslow::symbols
