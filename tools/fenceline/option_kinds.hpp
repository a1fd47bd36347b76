#pragma once

#include <fenceline/error.hpp>
#include <fenceline/suggest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>

#include <algorithm>

#include "values.hpp"

/// In each of these, `value` is what the help calls the option's value.
namespace fenceline::command {

using Store = std::function<void(const std::string&)>;

/// An option with one value. If it is repeated, the last one counts.
inline CLI::Option* add_word(CLI::App& app, const std::string& option, const std::string& value,
                             const Store& store, const std::string& help) {
  return app.add_option_function<std::string>(option, store, help)->type_name(value);
}

/// An option that may be repeated. `store` receives each value.
inline CLI::Option* add_list(CLI::App& app, const std::string& option, const std::string& value,
                             const Store& store, const std::string& help) {
  const auto store_all = [store](const std::vector<std::string>& words) {
    std::ranges::for_each(words, store);
  };
  return app.add_option_function<std::vector<std::string>>(option, store_all, help)
      ->type_name(value)
      ->allow_extra_args(false)
      ->take_all();
}

template <class Target>
Store assign_to(Target& target) {
  return [&target](const std::string& word) { target = word; };
}

template <class Target>
Store append_to(std::vector<Target>& target) {
  return [&target](const std::string& word) { target.emplace_back(word); };
}

/// A word that the command requires, by its position.
inline void add_operand(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                        const std::string& help) {
  add_word(app, name, name, append_to(target), help)->required();
}

/// An option whose value is one of `names`. `store` receives its index.
inline CLI::Option* add_choice(CLI::App& app, const std::string& option,
                               const std::vector<std::string>& names,
                               const std::function<void(std::size_t)>& store, const std::string& help) {
  const auto choose = [=](const std::string& word) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) {
      throw Error(fmt::format("{} takes one of {}, not '{}'{}", option, fmt::join(names, ", "), word,
                              suggest(word, names)));
    }
    store(found - names.begin());
  };
  return add_word(app, option, fmt::format("{}", fmt::join(names, "|")), choose, help);
}

/// An option whose value is a whole number from `least` to `most`.
template <class Target>
void add_count(CLI::App& app, const std::string& option, Target& target, int least, int most,
               const std::string& help) {
  const auto store = [=, &target](const std::string& word) {
    int number = 0;
    if (!read_number(word, number) || number < least || number > most) {
      throw Error(fmt::format("{} takes a whole number from {} to {}, not '{}'",
                              option.substr(0, option.find(',')), least, most, word));
    }
    target = number;
  };
  add_word(app, option, "N", store, help);
}

}  // namespace fenceline::command
