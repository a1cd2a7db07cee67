#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "profilers/launch/process.h"

namespace whyslow::jvm {

// Finds the source file of a class, which a recording does not name, below the folder that the command runs in.
class SourceFinder {
 public:
  explicit SourceFinder(const launch::Command& command);
  // Of a method such as "org.example.Parser$State.next". Empty for a class of the JDK or of a library.
  const std::string& file_of(std::string_view method);

 private:
  struct Outline {
    std::string package;
    std::vector<std::string> types;
  };

  std::string search(std::string_view package, std::string_view simple_name);
  const Outline& outline_of(const fs::path& file);
  std::size_t nearness_to_command(const fs::path& file) const;

  std::vector<fs::path> command_paths_;
  std::multimap<std::string, fs::path, std::less<>> by_stem_;
  std::multimap<std::string, fs::path, std::less<>> by_folder_name_;
  std::map<fs::path, Outline> outlines_;
  std::map<std::string, std::string, std::less<>> file_of_class_;
};

}  // namespace whyslow::jvm
