#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <fenceline/check.hpp>
#include <fenceline/fix.hpp>

#include <string>

namespace fenceline {

inline Model model_of(const Test& test) { return Model::builtin(test.default_model()); }

inline bool has_finding(const std::string& text, const Model& model) {
  const Result result = check(Test::parse(text), model, {.survey_progress = false});
  EXPECT_FALSE(result.has_unknown()) << text;
  return result.has_violation() || result.deadlock_prone == Verdict::Yes;
}

/// A test with its differences marked: `«old→new»`. It stands for the text before and the text after.
class Marked {
 public:
  explicit Marked(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] std::string before() const {
    return with([](std::size_t) { return false; });
  }
  [[nodiscard]] std::string after() const {
    return with([](std::size_t) { return true; });
  }
  /// The text after, but for one difference.
  [[nodiscard]] std::string undoing(std::size_t undone) const {
    return with([&](std::size_t index) { return index != undone; });
  }

 private:
  template <typename IsNew>
  [[nodiscard]] std::string with(const IsNew& is_new) const {
    std::string result;
    std::string_view rest = text_;
    const auto take_until = [&](std::string_view mark) {
      const std::string_view taken = rest.substr(0, rest.find(mark));
      rest.remove_prefix(std::min(taken.size() + mark.size(), rest.size()));
      return taken;
    };
    for (std::size_t index = 0; !rest.empty(); ++index) {
      result += take_until("«");
      const std::string_view old_text = take_until("→");
      const std::string_view new_text = take_until("»");
      result += is_new(index) ? new_text : old_text;
    }
    return result;
  }

  std::string text_;
};

inline std::string reasons_of(const Fix& result) {
  return fmt::format("{}", fmt::join(result.reasons, "\n"));
}

}  // namespace fenceline
