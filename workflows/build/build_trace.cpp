#include "workflows/build/build_trace.h"

#include <fstream>

#include "collectors/symbols/elf_file.h"
#include "support/text.h"
#include "support/words.h"

namespace whyslow::revisions {
namespace {

template <typename Visit>
void visit_trace(const fs::path& file, Visit visit) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line, '\0');) {
    const std::string_view record = line;
    const size_t tab = record.find('\t');
    if (tab != std::string::npos) visit(AccessKind(record[0]), record.substr(1, tab - 1), record.substr(tab + 1));
  }
}

}  // namespace

std::vector<Access> read_accesses(const fs::path& trace_file) {
  std::vector<Access> accesses;
  visit_trace(trace_file, [&](AccessKind kind, std::string_view, std::string_view path) {
    accesses.push_back({kind, std::string(path)});
  });
  return accesses;
}

void Trace::add(AccessKind kind, std::string_view job, std::string_view path) {
  if (kind == kFound) return;
  Jobs& jobs = paths_[kind][absl::string_view(path.data(), path.size())];
  if (kind != kMissed && path.starts_with(root_)) jobs.emplace(job);
}

void Trace::add_file(const fs::path& trace_file) {
  visit_trace(trace_file, [&](AccessKind kind, std::string_view job, std::string_view path) { add(kind, job, path); });
}

bool is_untraceable(const fs::path& program) {
  if (program.filename() == "ldconfig") return false;  // Static, but it only lists libraries.
  const auto file = symbols::ElfFile::open(program);
  if (!file) return false;
  const auto loader = file->segments(PT_INTERP);
  std::error_code gone;
  const bool changes_user = (fs::status(program, gone).permissions() & fs::perms::set_uid) != fs::perms::none;
  return loader.empty() || contains(symbols::text_at(file->image(), loader[0].p_offset), "musl") ||
         file->header().e_ident[EI_CLASS] != ELFCLASS64 || changes_user || file->is_go();
}

bool is_volatile(std::string_view path) {
  return starts_with_any(path, {"/proc/", "/sys/", "/dev/", "/run/"}) && !path.starts_with("/dev/shm/");
}

}  // namespace whyslow::revisions
