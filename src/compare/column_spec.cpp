// Reads a column as the command line names it: `MODEL[:OPTION=VALUE]...`.

#include <fenceline/compare.hpp>
#include <fenceline/suggest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace fenceline {
namespace {

bool is_builtin(const std::string& name) { return std::ranges::count(Model::builtin_names(), name) > 0; }

bool is_file(const std::string& name) {
  std::error_code unreadable;
  return std::filesystem::exists(name, unreadable) && !std::filesystem::is_directory(name, unreadable);
}

/// The longest start of `text` that names a model, so that a path may have colons.
std::string model_part(const std::string& text) {
  for (std::size_t end = text.size(); end != std::string::npos && end > 0; end = text.rfind(':', end - 1)) {
    if (std::string name = text.substr(0, end); is_builtin(name) || is_file(name)) return name;
  }
  // There is no such model. This is the name for the error.
  if (text.ends_with(".cat")) return text;
  const std::size_t extension = text.find(".cat:");
  return text.substr(0, text.find(':', extension == std::string::npos ? 0 : extension));
}

Model named_model(const std::string& name, const ModelOptions& options) {
  const bool is_path = name.ends_with(".cat") || name.find('/') != std::string::npos || is_file(name);
  return is_path && !is_builtin(name) ? Model::load(name, options) : Model::builtin(name, options);
}

class ColumnReader {
 public:
  explicit ColumnReader(std::string_view text) : text_(text) {}

  ColumnSpec read(ModelOptions options) {
    const std::string name = model_part(text_);
    for (std::size_t colon = name.size(); colon < text_.size();) {
      const std::size_t end = std::min(text_.find(':', colon + 1), text_.size());
      read_option(text_.substr(colon + 1, end - colon - 1));
      colon = end;
    }
    options.variants.insert(options.variants.end(), variants_.begin(), variants_.end());
    const Model model = named_model(name, options);
    const std::vector<std::string> known = model.variants();
    for (const std::string& variant : variants_) {
      if (std::ranges::count(known, variant) == 0)
        refuse(fmt::format("{} has no variant '{}'{}", name, variant, suggest(variant, known)));
    }
    return {model, own_, text_};
  }

 private:
  void read_option(const std::string& option) {
    const std::size_t equals = option.find('=');
    key_ = option.substr(0, equals);
    value_ = equals == std::string::npos ? "" : option.substr(equals + 1);
    if (option == "lockstep" || option == "no-lockstep") {
      key_ = "lockstep";
      value_ = option == key_ ? "yes" : "no";
    }
    if (key_ == "variant") return variants_.push_back(value_);
    if (key_ == "scheduler") return set(own_.scheduler, scheduler());
    if (key_ == "subgroup-scheduler") return set(own_.subgroup_scheduler, scheduler());
    if (key_ == "lockstep") return set(own_.lockstep, choice({"yes", "no"}) == 0);
    if (key_ == "subgroup-size") return set(own_.subgroup_size, count(largest_subgroup_size));
    if (key_ == "bound") return set(own_.bound, count(1'000'000));
    const std::vector<std::string> keys = {"variant",  "scheduler",     "subgroup-scheduler",
                                           "lockstep", "subgroup-size", "bound"};
    refuse(
        fmt::format("'{}' is not one of the options {}{}", key_, fmt::join(keys, ", "), suggest(key_, keys)));
  }

  template <class Value>
  void set(std::optional<Value>& target, Value value) const {
    if (target) refuse(key_ + " is given twice");
    target = value;
  }

  [[nodiscard]] std::ptrdiff_t choice(const std::vector<std::string>& names) const {
    const auto found = std::ranges::find(names, value_);
    if (found == names.end()) {
      refuse(fmt::format("{} takes one of {}, not '{}'{}", key_, fmt::join(names, ", "), value_,
                         suggest(value_, names)));
    }
    return found - names.begin();
  }

  [[nodiscard]] Scheduler scheduler() const {
    return static_cast<Scheduler>(choice({scheduler_names.begin(), scheduler_names.end()}));
  }

  [[nodiscard]] int count(int most) const {
    int number = 0;
    const char* const last = value_.data() + value_.size();
    const auto [end, error] = std::from_chars(value_.data(), last, number);
    if (error != std::errc() || end != last || number < 1 || number > most)
      refuse(fmt::format("{} takes a whole number from 1 to {}, not '{}'", key_, most, value_));
    return number;
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw Error(fmt::format("in '{}': {}", text_, why));
  }

  std::string text_;
  /// Of the option that is being read.
  std::string key_;
  std::string value_;
  std::vector<std::string> variants_;
  ColumnOptions own_;
};

}  // namespace

Options ColumnOptions::applied_to(Options shared) const {
  if (scheduler) shared.scheduler = scheduler;
  if (subgroup_scheduler) shared.subgroup_scheduler = subgroup_scheduler;
  if (lockstep) shared.lockstep = lockstep;
  if (subgroup_size) shared.subgroup_size = subgroup_size;
  if (bound) shared.bound = bound;
  return shared;
}

ColumnSpec ColumnSpec::parse(std::string_view text, const ModelOptions& options) {
  return ColumnReader(text).read(options);
}

}  // namespace fenceline
