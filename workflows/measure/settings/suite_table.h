#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

#include "support/failure.h"

// Typed values from a TOML file, with errors that give the line.
namespace whyslow::suite {

Failure failure_at(const toml::source_region& place, const std::string& message);

// " Did you mean 'build'?" where one of `known` is close; else a list of them.
std::string suggestion(std::string_view wrong, const std::vector<std::string>& known);

struct Field {
  const toml::key* key;
  const toml::node* value;

  std::string name() const { return std::string(key->str()); }
  Failure failure(const std::string& message) const;

  // A string, number or boolean.
  std::string text() const;
  // A list of those, or a single one.
  std::vector<std::string> list() const;
  // A table's fields, in the file's order.
  std::vector<Field> fields() const;

  // Adds the place to whatever `parse` throws.
  template <typename Parse>
  auto parsed(Parse parse) const {
    const std::string given = text();
    try {
      return parse(given);
    } catch (const Failure& wrong) {
      throw failure(wrong.what());
    }
  }
};

std::vector<Field> fields_of(const toml::table& table);

}  // namespace whyslow::suite
