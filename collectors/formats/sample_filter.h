#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "collectors/formats/formats.h"

namespace re2 {
class RE2;
}

namespace whyslow::formats {

// A user's pattern for names. A whole name pasted as it stands, such as "sync.(*Mutex).Lock", matches too.
class NamePattern {
 public:
  // `option` names it in messages.
  NamePattern(std::string text, std::string_view option);

  bool empty() const { return text_.empty(); }
  const std::string& text() const { return text_; }
  bool matches(std::string_view name) const;
  // Says why the text is no regular expression; empty when it is one.
  const std::string& problem() const { return problem_; }

 private:
  std::string text_;
  std::string problem_;
  std::shared_ptr<const re2::RE2> expression_;
};

// The thread, focus and ignore options.
class SampleFilter {
 public:
  explicit SampleFilter(const ReadOptions& options);
  void apply(ProfileFile& file) const;

 private:
  NamePattern thread_;
  NamePattern focus_;
  NamePattern ignore_;
};

}  // namespace whyslow::formats
