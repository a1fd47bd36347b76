#pragma once

#include <fenceline/fenceline.hpp>

#include <map>
#include <set>
#include <string>

namespace fenceline {

using NamedStates = std::set<std::map<std::string, std::int64_t>>;

/// The final states, in a form that a translation keeps.
inline NamedStates named_states(const Result& result,
                                const std::map<std::string, std::string>& renamed = {}) {
  NamedStates states;
  for (const State& state : result.states) {
    std::map<std::string, std::int64_t> values;
    for (std::size_t i = 0; i < state.size(); ++i) {
      const std::string& name = result.variables[i].name;
      values[renamed.contains(name) ? renamed.at(name) : name] = state[i];
    }
    states.insert(values);
  }
  return states;
}

}  // namespace fenceline
