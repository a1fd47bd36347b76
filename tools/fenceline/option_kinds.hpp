#pragma once

#include <fenceline/error.hpp>
#include <fenceline/suggest.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/App.hpp>

#include <algorithm>

#include "values.hpp"

namespace fenceline::command {

/// An option whose value is one of `names`. `store` receives its index.
inline void add_choice(CLI::App& app, const std::string& option, const std::vector<std::string>& names,
                       const std::function<void(std::size_t)>& store, const std::string& help) {
  const auto choose = [=](const std::string& word) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) {
      throw Error(fmt::format("{} takes one of {}, not '{}'{}", option, fmt::join(names, ", "), word,
                              suggest(word, names)));
    }
    store(found - names.begin());
  };
  app.add_option_function<std::string>(option, choose, help)
      ->type_name(fmt::format("{}", fmt::join(names, "|")));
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
  app.add_option_function<std::string>(option, store, help)->type_name("N");
}

/// An option that may be repeated, and takes one word each time.
template <class Target>
CLI::Option* add_list(CLI::App& app, const std::string& option, Target& target, const std::string& value,
                      const std::string& help) {
  return app.add_option(option, target, help)->type_name(value)->allow_extra_args(false)->take_all();
}

}  // namespace fenceline::command
