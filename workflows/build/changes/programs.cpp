#include "workflows/build/changes/programs.h"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "collectors/symbols/names.h"
#include "support/text.h"

namespace whyslow::changes {
namespace {

constexpr std::size_t kMostDemangledBlindly = 20'000;
constexpr std::size_t kMostPieces = 64;

// The last plain identifier of a name. The function's mangled symbol spells it out.
std::string_view last_identifier(std::string_view name) {
  std::string_view last;
  for (const std::string_view part : split(name.substr(0, name.find_first_of("<{")), ":~ ")) {
    if (part.starts_with("operator")) break;
    last = part;
  }
  return last;
}

// A quick test that spares demangling most symbols of a big program. Identifiers are mangled as length, then text.
bool may_spell_any(std::string_view symbol, const std::unordered_set<std::string_view>& identifiers) {
  if (!symbols::is_mangled(symbol)) return true;
  for (std::size_t at = 0; at < symbol.size(); ++at) {
    std::size_t length = 0;
    const auto [text, error] = std::from_chars(symbol.data() + at, symbol.data() + symbol.size(), length);
    if (error == std::errc() && identifiers.contains(symbol.substr(text - symbol.data(), length))) return true;
  }
  return false;
}

bool is_defined_elsewhere(const CodePiece& piece, const Definition& definition) {
  const symbols::CodeMap& map = piece.binary->map_at(piece.symbol->address);
  if (map.scopes.empty() || map.scopes[0].start_line == 0) return false;
  const int line = map.scopes[0].start_line;
  return !map.text(map.scopes[0].file).ends_with(definition.file) || line < definition.first_line ||
         line > definition.last_line;
}

}  // namespace

Programs::Programs(const std::set<std::string>& paths, const std::set<std::string>& names) {
  std::unordered_set<std::string> wanted;
  std::unordered_set<std::string_view> identifiers;
  for (const std::string& name : names) {
    identifiers.insert(last_identifier(*wanted.insert(symbols::without_template_arguments(name)).first));
  }
  for (const std::string& path : paths) {
    auto file = symbols::ElfFile::open(path);
    if (!file) continue;
    symbols::Binary& binary = binaries_.emplace_back(std::move(*file), path);
    const auto& functions = binary.symbols().functions();
    for (const symbols::Symbol& symbol : functions) {
      if (symbol.is_stub || (functions.size() > kMostDemangledBlindly && !may_spell_any(symbol.text, identifiers)))
        continue;
      std::string name = binary.symbols().name_of(symbol);
      std::string plain = symbols::without_template_arguments(name);
      if (wanted.contains(plain))
        pieces_.emplace(std::move(plain), std::pair(std::move(name), CodePiece{&binary, &symbol}));
    }
  }
}

std::vector<CodePiece> Programs::pieces_of(const Definition& definition) {
  const std::string plain = symbols::without_template_arguments(definition.name);
  std::vector<CodePiece> pieces;
  for (auto [same, end] = pieces_.equal_range(plain); same != end; ++same) {
    if (definition.name == plain || definition.name == same->second.first) pieces.push_back(same->second.second);
  }
  std::ranges::sort(pieces, {},
                    [](const CodePiece& piece) { return std::pair(~piece.symbol->size, piece.symbol->text); });
  pieces.resize(std::min(pieces.size(), kMostPieces));
  if (definition.first_line != 0) {
    std::erase_if(pieces, [&](const CodePiece& piece) { return is_defined_elsewhere(piece, definition); });
  }
  return pieces;
}

}  // namespace whyslow::changes
