#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "collectors/formats/reader.h"
#include "collectors/unwind/module.h"

namespace whyslow::formats {

// Code in the profiled process, as its profile describes it.
struct MappedCode {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::string path;
  std::string build_id;  // In hexadecimal; empty where the format has none.
};

// Finds the files that name a profile's addresses. A file that has changed since would give wrong names, so it is
// passed over: by its build id, or else by its date and the size of its code.
class Binaries {
 public:
  explicit Binaries(Reading& reading);

  // Without a fitting file, the module has no names.
  std::shared_ptr<unwind::Module> module_for(const MappedCode& code);
  // Tells the user which of these modules had no file, and why.
  void note_missing(std::span<const unwind::Module* const> used);

 private:
  std::vector<std::filesystem::path> given_for(const MappedCode& code);

  Reading& reading_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<unwind::Module>> modules_;
  std::map<const unwind::Module*, std::string_view> why_missing_;
  bool seen_program_ = false;
};

// The frames at each address, outermost first. An address without a name becomes "[libfoo.so+0x1a2b]".
std::vector<std::vector<FrameId>> name_addresses(Reading& reading, std::span<const MappedCode> mappings,
                                                 std::span<const std::uint64_t> addresses);

std::string hexadecimal(std::string_view bytes);
// Also true of what is no file, such as "[vdso]".
bool is_library_name(std::string_view path);

}  // namespace whyslow::formats
