#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collectors/symbols/symbolizer.h"
#include "collectors/unwind/rule.h"
#include "support/descriptor.h"

namespace whyslow::unwind {

class Image;

// A body of code: an ELF file, the kernel, or what one process generated. Addresses are the module's own, which for
// an ELF file are its virtual addresses.
class Module {
 public:
  enum class Kind { file, kernel, generated };

  // Without a descriptor, or with one that is not ELF, addresses are offsets in the file and have no names.
  Module(std::string path, Descriptor file);
  static std::shared_ptr<Module> kernel();
  // The running kernel's vdso, which is the same in every process.
  static std::shared_ptr<Module> vdso();
  // JIT code, named by the perf map file if there is one.
  static std::shared_ptr<Module> generated(std::string perf_map_path);
  ~Module();

  Kind kind() const { return kind_; }
  const std::string& path() const { return path_; }
  // What to subtract from an address in a mapping of code that starts at `start`, from `file_offset`. Where that is
  // ambiguous, `earlier` decides: the bias of the module's mapping just below.
  std::uint64_t bias_of_mapping(std::uint64_t start, std::uint64_t file_offset,
                                std::optional<std::uint64_t> earlier) const;
  // Whether the address lies in a loaded segment, data included.
  bool holds(std::uint64_t address) const;

  // The reference lasts until the next call.
  const Rule& rule_at(std::uint64_t address);
  std::optional<std::uint64_t> start_of_function_at(std::uint64_t address) const;
  CallSite call_before(std::uint64_t return_address) const;
  // Whether a thread that was stopped at this address is at the hint with which a loop waits for another thread.
  bool pauses_at(std::uint64_t address);

  std::vector<symbols::InlineChain> resolve(std::span<const std::uint64_t> addresses);
  // Work for another thread, after which `resolve` is quick for these addresses.
  std::function<void()> preparation_for(std::vector<std::uint64_t> addresses);
  // Whether the file's content could change while it is being read.
  bool may_be_overwritten() const { return may_be_overwritten_; }
  // The functions that were called at this address and left their frames by tail calls, on the way to `reached`.
  std::vector<symbols::InlineChain> left_by_tail_calls(std::uint64_t address, std::string_view reached);
  // See Symbolizer::merged_callee.
  symbols::InlineChain merged_callee(std::uint64_t address, std::string_view reached);
  std::string variable_at(std::uint64_t address);
  // See Symbolizer::shortfall.
  std::string shortfall() { return symbolizer_ ? symbolizer_->shortfall() : ""; }

 private:
  bool image_is_intact();
  std::optional<std::uint64_t> target_of_users_call(std::uint64_t address) const;
  symbols::Symbolizer& symbolizer();

  Kind kind_ = Kind::file;
  std::string path_;
  bool may_be_overwritten_ = false;
  std::unique_ptr<Image> image_;
  absl::flat_hash_map<std::uint64_t, Rule> rules_;
  absl::flat_hash_map<std::uint64_t, bool> pauses_;
  std::optional<symbols::Symbolizer> symbolizer_;
};

struct Location {
  Module* module = nullptr;  // Null where nothing is mapped.
  std::uint64_t address = 0;
};

}  // namespace whyslow::unwind
