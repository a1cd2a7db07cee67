#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "support/failure.h"
#include "workflows/build/changes/changes.h"

namespace nlohmann {
template <>
struct adl_serializer<std::optional<whyslow::changes::Definition>> {
  using Optional = std::optional<whyslow::changes::Definition>;
  static void to_json(json& written, const Optional& definition);
  static void from_json(const json& written, Optional& definition);
};
}  // namespace nlohmann

namespace whyslow::changes {

// A file without "schema" is of the first. A field that a file lacks keeps its default, so fields may come and go.
constexpr int kChangesSchema = 1;

NLOHMANN_JSON_SERIALIZE_ENUM(SourceChange, {{SourceChange::unknown, "unknown"},
                                            {SourceChange::none, "none"},
                                            {SourceChange::cosmetic, "cosmetic"},
                                            {SourceChange::edited, "edited"},
                                            {SourceChange::added, "added"},
                                            {SourceChange::removed, "removed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(CodeChange, {{CodeChange::unknown, "unknown"},
                                          {CodeChange::identical, "identical"},
                                          {CodeChange::moved, "moved"},
                                          {CodeChange::differs, "differs"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Lines, file, first, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Edit, base, head, line, hunk, commit, subject, function, cosmetic,
                                                build_file, identifiers, declares)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Definition, name, file, first_line, last_line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Function, base, head, source, code, edits, uses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FlagChange, removed, added, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Changes, knows_source, edits, functions, flags, base_lines, head_lines,
                                                base_root, head_root, remarks)

std::string to_json(const Changes& changes) {
  nlohmann::json written(changes);
  written["schema"] = kChangesSchema;
  return written.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

Changes parse_changes(std::string_view json, const std::string& file) {
  const auto damaged = [&](std::string_view reason) {
    return Failure(fmt::format("cannot read {}: {}. Remove it to compare the profiles alone.", file, reason));
  };
  Changes changes;
  try {
    const auto stored = nlohmann::json::parse(json);
    if (stored.value("schema", 1) > kChangesSchema) throw damaged("a newer whyslow wrote it");
    stored.get_to(changes);
  } catch (const nlohmann::json::exception& error) {
    throw damaged(error.what());
  }
  for (const Function& function : changes.functions) {
    if (!function.base && !function.head) throw damaged("a function is on neither side");
    for (const auto* indices : {&function.edits, &function.uses}) {
      for (const std::size_t edit : *indices) {
        if (edit >= changes.edits.size()) throw damaged(fmt::format("there is no edit {}", edit));
      }
    }
  }
  return changes;
}

}  // namespace whyslow::changes

void nlohmann::adl_serializer<std::optional<whyslow::changes::Definition>>::to_json(json& written,
                                                                                    const Optional& definition) {
  if (definition) written = *definition;
}

void nlohmann::adl_serializer<std::optional<whyslow::changes::Definition>>::from_json(const json& written,
                                                                                      Optional& definition) {
  if (!written.is_null()) definition = written.get<whyslow::changes::Definition>();
}
