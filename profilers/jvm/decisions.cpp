#include "profilers/jvm/decisions.h"

#include <fmt/core.h>

#include <optional>

#include "support/phrases.h"
#include "support/text.h"

namespace whyslow::jvm {
namespace {

constexpr std::size_t kMostDecisionsShown = 8;
// Runs are grouped by their time, so a disturbed one can be in the wrong group.
constexpr double kLeastAgreement = 0.75;

struct Consensus {
  std::string_view decision;
  std::string_view reason;
  std::size_t votes = 0;
};

// Unset unless most runs made the same decision, and few made another.
std::optional<Consensus> consensus_on(const std::string& subject, std::span<const Decisions> runs) {
  std::map<std::string_view, Consensus> tally;
  Consensus best;
  double voters = 0;
  for (const Decisions& run : runs) {
    const auto found = run.find(subject);
    if (found == run.end()) continue;
    const std::string_view text = found->second;
    const std::string_view decision = text.substr(0, text.find(':'));
    Consensus& one = tally[decision];
    one = {decision, trim(text.substr(decision.size()), ": "), one.votes + 1};
    if (one.votes > best.votes) best = one;
    ++voters;
  }
  const bool is_agreed = 2 * best.votes > runs.size() && static_cast<double>(best.votes) >= kLeastAgreement * voters;
  return is_agreed ? std::optional(best) : std::nullopt;
}

std::string in_words(const Consensus& agreed, std::string_view group, std::size_t runs) {
  return fmt::format("{}{} in {} ({} of {})", agreed.decision,
                     agreed.reason.empty() ? "" : fmt::format(" ({})", agreed.reason), group, agreed.votes, runs);
}

}  // namespace

std::vector<std::string> differing_decisions(std::span<const Decisions> first, std::string_view first_name,
                                             std::span<const Decisions> second, std::string_view second_name) {
  Decisions subjects;
  for (const Decisions& run : first) subjects.insert(run.begin(), run.end());
  std::vector<std::string> sentences;
  for (const auto& [subject, unused] : subjects) {
    const auto one = consensus_on(subject, first);
    const auto other = consensus_on(subject, second);
    if (!one || !other || one->decision == other->decision) continue;
    sentences.push_back(fmt::format("JIT: {} was {}, and {}.", subject, in_words(*one, first_name, first.size()),
                                    in_words(*other, second_name, second.size())));
  }
  if (const std::size_t count = sentences.size(); count > kMostDecisionsShown + 1) {
    sentences.resize(kMostDecisionsShown);
    sentences.push_back(fmt::format("JIT: and {}.", count_of(count - kMostDecisionsShown, "more difference")));
  }
  return sentences;
}

}  // namespace whyslow::jvm
