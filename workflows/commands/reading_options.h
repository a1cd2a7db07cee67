#pragma once

#include "collectors/formats/formats.h"
#include "workflows/commands/command.h"

// What the commands that read profile files share.
namespace whyslow::commands {

// --sample-type, --event, --thread, --focus, --ignore and --binary.
void declare_reading_options(po::options_description& options);
formats::ReadOptions reading_options(const Arguments& arguments);

// Tells the user what was skipped or left out.
formats::ProfileFile with_notes_shown(formats::ProfileFile file);

// The sum of the files that the operands name, or standard input. Fails when no sample is left.
formats::ProfileFile read_operands(const Arguments& arguments, const formats::ReadOptions& options);

// The value of -o; empty for standard output. Fails when it names an input.
std::string output_path(const Arguments& arguments);
void write_output(const std::string& path, std::string_view content);

}  // namespace whyslow::commands
