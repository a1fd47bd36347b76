#pragma once

#include <functional>

#include "refine/alphabet.hpp"

namespace fenceline::refine {

/// One statement of a context.
struct Action {
  enum class Kind : std::uint8_t { Load, Store, Exchange, Lock, Unlock, Fence };

  Kind kind = Kind::Load;
  /// An index into `Alphabet::variables`.
  std::size_t variable = 0;
  /// A relaxed fence is no fence.
  Order order = Order::Relaxed;
  Scope scope = Scope::System;
  /// What it writes.
  Value value = 0;
  /// The thread goes on only if this is what it has read.
  std::optional<Value> guard;

  [[nodiscard]] bool reads() const {
    return kind == Kind::Load || kind == Kind::Exchange || kind == Kind::Lock;
  }
  [[nodiscard]] bool writes() const { return kind == Kind::Store || kind == Kind::Exchange; }
  [[nodiscard]] bool is_absent() const { return kind == Kind::Fence && order == Order::Relaxed; }
};

struct OtherThread {
  std::vector<Action> actions;
  /// An index into `Alphabet::places`.
  std::size_t place = 0;
};

/// Threads that run beside those of a test.
using Context = std::vector<OtherThread>;

/// Visits each shape of context with so many accesses, until `visit` returns false. A shape has its atomic
/// accesses relaxed, and an absent fence between each two accesses. Threads come in one order only.
void for_each_shape(const Alphabet& alphabet, int accesses, const std::function<bool(Context)>& visit);

/// A context as code.
struct Listing {
  std::string text;
  /// Where in it each action of each thread is.
  std::vector<std::vector<Span>> spans;
};

/// In the language of AFTER.
Listing write_context(const Pair& pair, const Alphabet& alphabet, const Context& context);

/// The number of a context's first thread. It is the same in both tests.
inline std::size_t first_number(const Pair& pair) {
  return std::max(pair.before.program.threads.size(), pair.after.program.threads.size());
}

/// The test with the context's threads, whose registers its states list last. With a listing, its source ends
/// with that.
Program with_context(const Pair& pair, const Subject& subject, const Alphabet& alphabet,
                     const Context& context, const Listing* listing = nullptr);

/// Where a thread at `place` runs, if it is the next to be added to `program`.
Placement placement_in(const Program& program, Place place);

}  // namespace fenceline::refine
