#include "support/utc.h"

#include <cstring>

namespace whyslow {

std::string format_utc(std::time_t time) {
  std::tm parts{};
  char text[64];
  return {text, std::strftime(text, sizeof text, "%FT%TZ", gmtime_r(&time, &parts))};
}

std::optional<std::string> to_utc(std::string_view iso_time) {
  const std::string text(iso_time);
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%F", &parts);
  if (rest != nullptr && (*rest == 'T' || *rest == ' ')) rest = strptime(rest + 1, "%T", &parts);
  if (rest != nullptr && *rest == '.') rest += std::strspn(rest, ".0123456789");
  if (rest != nullptr && *rest != '\0') rest = strptime(rest, "%z", &parts);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  const long offset = parts.tm_gmtoff;
  return format_utc(timegm(&parts) - offset);
}

}  // namespace whyslow
