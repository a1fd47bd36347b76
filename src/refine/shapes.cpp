// Lists the shapes of contexts: which thread does what to which variable, and where it runs.

#include <set>

#include "refine/context.hpp"

namespace fenceline::refine {
namespace {

/// An access that a context may make. A new value is chosen once the whole shape is known.
struct Letter {
  Action action;
  bool writes_a_new_value = false;
};

void add_letters(const SharedVariable& variable, std::size_t index, std::vector<Letter>& letters) {
  using enum Action::Kind;
  if (variable.is_mutex) {
    letters.push_back({{.kind = Lock, .variable = index, .order = Order::Acquire, .value = 1, .guard = 0}});
    letters.push_back({{.kind = Unlock, .variable = index, .order = Order::Release}});
    return;
  }
  const auto add_writes = [&](Action::Kind kind, Order order) {
    if (variable.fresh) letters.push_back({{kind, index, order}, true});
    if (variable.fresh && !variable.is_tested) return;
    for (const Value value : variable.values) letters.push_back({{kind, index, order, Scope::System, value}});
  };
  for (const Order order : {Order::Relaxed, Order::Plain}) {
    if (!(order == Order::Plain ? variable.is_plain : variable.is_atomic)) continue;
    letters.push_back({{Load, index, order}});
    add_writes(Store, order);
    if (order != Order::Plain) add_writes(Exchange, order);
  }
}

class Shapes {
 public:
  Shapes(const Alphabet& alphabet, const std::function<bool(Context)>& visit)
      : alphabet_(alphabet), visit_(visit) {
    for (std::size_t i = 0; i < alphabet.variables.size(); ++i)
      add_letters(alphabet.variables[i], i, letters_);
  }

  void run(std::size_t accesses) {
    for (std::size_t threads = 1; threads <= accesses && add_threads(threads, accesses); ++threads) {
    }
  }

 private:
  struct Word {
    std::size_t place = 0;
    std::vector<std::size_t> letters;

    friend auto operator<=>(const Word&, const Word&) = default;
  };

  // Each of these returns whether to go on.

  /// Longer threads come first, and those of one length in rising order.
  bool add_threads(std::size_t threads, std::size_t accesses) {
    if (threads == 0) return accesses > 0 || finish();
    const std::size_t longest = words_.empty() ? accesses : std::min(accesses, words_.back().letters.size());
    for (std::size_t length = longest; length > 0 && length * threads >= accesses; --length) {
      if (accesses - length < threads - 1) continue;
      for (std::size_t place = 0; place < alphabet_.places.size(); ++place) {
        words_.push_back({place});
        const bool goes_on = add_accesses(length, threads - 1, accesses - length);
        words_.pop_back();
        if (!goes_on) return false;
      }
    }
    return true;
  }

  bool add_accesses(std::size_t length, std::size_t threads_left, std::size_t accesses_left) {
    if (words_.back().letters.size() == length) {
      const Word* const previous = words_.size() > 1 ? &words_[words_.size() - 2] : nullptr;
      if (previous != nullptr && previous->letters.size() == length && words_.back() < *previous) return true;
      return !uses_mutexes_well(words_.back()) || add_threads(threads_left, accesses_left);
    }
    for (std::size_t letter = 0; letter < letters_.size(); ++letter) {
      words_.back().letters.push_back(letter);
      const bool goes_on = add_accesses(length, threads_left, accesses_left);
      words_.back().letters.pop_back();
      if (!goes_on) return false;
    }
    return true;
  }

  [[nodiscard]] bool uses_mutexes_well(const Word& word) const {
    std::set<std::size_t> held;
    for (const std::size_t letter : word.letters) {
      const Action& action = letters_[letter].action;
      if (action.kind == Action::Kind::Lock && !held.insert(action.variable).second) return false;
      if (action.kind == Action::Kind::Unlock && held.erase(action.variable) == 0) return false;
    }
    return held.empty();
  }

  bool finish() {
    Context context;
    std::vector<Value> new_values(alphabet_.variables.size());
    for (const Word& word : words_) {
      std::vector<Action>& actions = context.emplace_back(OtherThread{{}, word.place}).actions;
      for (const std::size_t letter : word.letters) {
        if (!actions.empty()) actions.push_back({Action::Kind::Fence});
        Action& action = actions.emplace_back(letters_[letter].action);
        if (letters_[letter].writes_a_new_value)
          action.value = alphabet_.variables[action.variable].fresh.value() + new_values[action.variable]++;
      }
    }
    return add_guards(context, 0, 0);
  }

  /// Without a guard, a context could hardly touch plain data and not race with BEFORE.
  bool add_guards(Context& context, std::size_t thread, std::size_t at) {
    if (thread == context.size()) return visit_(context);
    std::vector<Action>& actions = context[thread].actions;
    if (at == actions.size()) return add_guards(context, thread + 1, 0);
    if (!add_guards(context, thread, at + 1)) return false;
    Action& action = actions[at];
    const auto is_on_plain_data = [&](const Action& later) {
      return later.kind <= Action::Kind::Exchange && alphabet_.variables[later.variable].is_plain;
    };
    if (!action.reads() || action.guard || action.order == Order::Plain ||
        std::ranges::none_of(std::span(actions).subspan(at + 1), is_on_plain_data))
      return true;
    const bool goes_on = std::ranges::all_of(values_for(context, action), [&](Value value) {
      action.guard = value;
      return add_guards(context, thread, at + 1);
    });
    action.guard.reset();
    return goes_on;
  }

  [[nodiscard]] std::set<Value> values_for(const Context& context, const Action& read) const {
    const std::vector<Value>& known = alphabet_.variables[read.variable].values;
    std::set<Value> values(known.begin(), known.end());
    for (const OtherThread& thread : context) {
      for (const Action& action : thread.actions) {
        if (action.writes() && action.variable == read.variable && &action != &read)
          values.insert(action.value);
      }
    }
    return values;
  }

  const Alphabet& alphabet_;
  const std::function<bool(Context)>& visit_;
  std::vector<Letter> letters_;
  std::vector<Word> words_;
};

}  // namespace

void for_each_shape(const Alphabet& alphabet, int accesses, const std::function<bool(Context)>& visit) {
  Shapes(alphabet, visit).run(static_cast<std::size_t>(accesses));
}

}  // namespace fenceline::refine
