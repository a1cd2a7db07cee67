#include "collectors/formats/jfr_metadata.h"

#include <fmt/core.h>

#include <algorithm>

#include "collectors/formats/limits.h"
#include "support/text.h"

namespace whyslow::formats::jfr {
namespace {

constexpr std::size_t kLongestTypeName = 1024;  // Names only select known events and fields.

Type::Layout layout_of(std::string_view name) {
  using Layout = Type::Layout;
  if (name == "long" || name == "int" || name == "short" || name == "char") return Layout::number;
  if (name == "boolean" || name == "byte") return Layout::one_byte;
  if (name == "float") return Layout::four_bytes;
  if (name == "double") return Layout::eight_bytes;
  return name == "java.lang.String" ? Layout::text : Layout::fields;
}

}  // namespace

Metadata::Metadata(Cursor event) {
  if (event.number() != 0) event.fail("the chunk's header does not point to its metadata");
  if (event.remaining() > limit::kRecordBytes) {
    event.fail(fmt::format("the metadata is larger than the limit of {} MiB", limit::kRecordBytes >> 20));
  }
  for (int unused = 0; unused < 3; ++unused) event.number();  // Time, duration and version.
  for (std::uint64_t left = event.count(); left > 0; --left) strings_.push_back(event.text());
  read_element(event, nullptr, 0);
  const auto is_one_number = [](const Field& field) { return !field.array && field.holds_numbers(); };
  for (Type& type : types_) {
    if (type.name.empty()) event.fail("the metadata uses a type that it does not declare");
    type.is_row_of_numbers =
        type.layout == Type::Layout::fields && !type.fields.empty() && std::ranges::all_of(type.fields, is_one_number);
  }
}

void Metadata::read_element(Cursor& cursor, Type* within, int depth) {
  if (depth > kMostNesting) cursor.fail(fmt::format("the metadata nests past the limit of {} levels", kMostNesting));
  const std::string_view element = string_at(cursor);
  Field field;
  std::string_view id;
  for (std::uint64_t left = cursor.count(); left > 0; --left) {
    const std::string_view key = string_at(cursor);
    const std::string_view value = string_at(cursor);
    if (key == "name") field.name = value.substr(0, kLongestTypeName);
    if (key == (element == "class" ? "id" : "class")) id = value;
    if (key == "constantPool") field.pooled = value == "true";
    if (key == "dimension") field.array = value != "0";
  }
  Type* declared = nullptr;
  if (element == "class") {
    declared = &type_with_id(id, cursor);
    declared->name = field.name;
    declared->layout = layout_of(field.name);
  } else if (element == "field" && within != nullptr) {
    field.type = &type_with_id(id, cursor);
    within->fields.push_back(field);
  }
  for (std::uint64_t left = cursor.count(); left > 0; --left) read_element(cursor, declared, depth + 1);
}

std::string_view Metadata::string_at(Cursor& cursor) const {
  const std::uint64_t number = cursor.number();
  if (number >= strings_.size()) cursor.fail("the metadata uses a string that it does not have");
  return strings_[number];
}

Type& Metadata::type_with_id(std::string_view id, const Cursor& place) {
  const auto number = parse_number<std::uint64_t>(id.substr(0, 21));
  if (!number) place.fail("a type's id is not a number");
  Type*& type = by_id_[*number];
  if (type == nullptr) type = &types_.emplace_back(Type{.index = types_.size()});
  return *type;
}

}  // namespace whyslow::formats::jfr
