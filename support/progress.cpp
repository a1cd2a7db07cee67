#include "support/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <string>

#include "support/columns.h"
#include "support/environment.h"
#include "support/text.h"

namespace whyslow::progress {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::seconds kLogInterval{10};

std::string current_stage;
Clock::time_point last_logged;
bool line_is_shown = false;

bool on_terminal() {
  const std::string terminal = environment_value("TERM");
  return isatty(STDERR_FILENO) != 0 && !terminal.empty() && terminal != "dumb";
}

void show(const std::string& text) {
  if (!on_terminal()) {
    last_logged = Clock::now();
    return note(text);
  }
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const int columns = size.ws_col > 1 ? size.ws_col - 1 : 79;
  std::fputs(("\r\x1b[K" + shorten_to(printable(text), columns)).c_str(), stderr);
  line_is_shown = true;
}

}  // namespace

void stage(std::string_view name) {
  current_stage = name;
  show(current_stage);
}

void update(std::string_view detail, std::optional<std::chrono::duration<double>> time_left) {
  if (!on_terminal() && Clock::now() - last_logged < kLogInterval) return;
  const std::string left = time_left ? fmt::format(", up to {} s left", std::ceil(time_left->count())) : "";
  show(fmt::format("{}{}{}{}", current_stage, detail.empty() ? "" : ": ", detail, left));
}

void note(std::string_view message) {
  clear();
  std::fputs((printable(message) + '\n').c_str(), stderr);
}

void clear() {
  if (line_is_shown) std::fputs("\r\x1b[K", stderr);
  line_is_shown = false;
}

}  // namespace whyslow::progress
