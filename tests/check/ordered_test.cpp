// A model's `ordered` claims that other threads can rely on the order of two accesses. Each probe has one
// thread make the two, and a fully fenced thread look for them the other way round.

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <fenceline/fenceline.hpp>

#include <algorithm>
#include <set>

namespace fenceline {
namespace {

struct End {
  /// `@` is the location. A read leaves its value in `@_seen`.
  std::string code;
  /// Which half of it the probe is about.
  bool is_write;
};

std::vector<End> ends() {
  std::vector<End> all;
  const auto add = [&](std::string_view call, std::initializer_list<const char*> orders, bool is_write) {
    for (const char* order : orders)
      all.push_back({fmt::format("{}std::memory_order_{});", call, order), is_write});
  };
  add("@.store(1, ", {"relaxed", "release", "seq_cst"}, true);
  add("@_seen = @.load(", {"relaxed", "acquire", "seq_cst"}, false);
  add("@.exchange(1, ", {"acquire", "acq_rel"}, true);
  add("@_seen = @.fetch_or(0, ", {"release", "acq_rel"}, false);
  return all;
}

std::string at(std::string code, char location) {
  std::ranges::replace(code, '@', location);
  return code;
}

/// The outcome that needs P0's access to y to take effect before that to x.
std::string reversal(const End& first, const End& second) {
  return fmt::format("exists ({} /\\ {})", first.is_write ? "1:x_seen=0" : "0:x_seen=1",
                     second.is_write ? "1:y_seen=1" : "0:y_seen=0");
}

Test probe(const End& first, const std::string& fence, const End& second) {
  const auto counterpart = [](const End& end) { return end.is_write ? "@_seen = @;" : "@ = 1;"; };
  return Test::parse(fmt::format(
      "C++ probe\n{{ std::atomic<int> x, y; }}\n"
      "P0 {{ int x_seen = 0, y_seen = 0; {} {} {} }}\n"
      "P1 {{ int x_seen = 0, y_seen = 0; {} std::atomic_thread_fence(std::memory_order_seq_cst); {} }}\n{}",
      at(first.code, 'x'), fence, at(second.code, 'y'), at(counterpart(second), 'y'),
      at(counterpart(first), 'x'), reversal(first, second)));
}

Test kernel_probe(const End& first, const std::string& fence, const End& second) {
  const auto counterpart = [](const End& end) {
    return end.is_write ? "@_seen = READ_ONCE(*@);" : "WRITE_ONCE(*@, 1);";
  };
  return Test::parse(
      fmt::format("C probe\n{{}}\n"
                  "P0(int* x, int* y) {{ int x_seen = 0, y_seen = 0; {} {} {} }}\n"
                  "P1(int* x, int* y) {{ int x_seen = 0, y_seen = 0; {} smp_mb(); {} }}\n{}",
                  at(first.code, 'x'), fence, at(second.code, 'y'), at(counterpart(second), 'y'),
                  at(counterpart(first), 'x'), reversal(first, second)));
}

/// Whether a chain of the relation leads from the first access to the second.
bool leads(const std::string& relation, const Test& test, const Model& model, const End& first,
           const End& second) {
  bool is_reached = false;
  for_each_execution(test, model, [&](const ExecutionView& view) {
    const auto is = [&](std::size_t id, const char* location, const End& end) {
      const Witness::Event& event = view.witness().events[id];
      return event.thread == 0 && event.location == location &&
             (event.kind == Witness::Kind::Write) == end.is_write;
    };
    // The pairs come sorted, and lead forwards.
    std::set<std::size_t> reached;
    for (const auto& [from, to] : view.relation(relation)) {
      if (!is(from, "x", first) && !reached.contains(from)) continue;
      reached.insert(to);
      is_reached = is_reached || is(to, "y", second);
    }
    return false;
  });
  return is_reached;
}

bool is_forbidden(const Test& test, const Model& model) {
  const std::optional<Verdict> is_seen = check(test, model, {.ask = {"holds"}}).holds;
  EXPECT_NE(is_seen, Verdict::Unknown);
  return is_seen == Verdict::No;
}

std::vector<std::string> models_with_atomics() {
  std::vector<std::string> names = Model::builtin_names();
  std::erase(names, "linux");
  return names;
}

class Ordered : public testing::TestWithParam<std::string> {};

TEST_P(Ordered, IsWhatTheAxiomsLetOtherThreadsRelyOn) {
  const Model model = Model::builtin(GetParam());
  for (const End& first : ends()) {
    for (const End& second : ends()) {
      for (const std::string order : {"relaxed", "acquire", "release", "acq_rel", "seq_cst"}) {
        const auto test =
            probe(first, fmt::format("std::atomic_thread_fence(std::memory_order_{});", order), second);
        bool is_relied_on = leads("ordered", test, model, first, second);
        // RC11 forbids all load buffering, which C++ does not promise.
        if (GetParam() == "rc11" && !first.is_write && !is_relied_on) continue;
        // An exclusive load may be early, but then its store shows that to every other thread.
        if (GetParam() == "arm" && second.code.find("fetch_or") != std::string::npos)
          is_relied_on =
              is_relied_on || leads("ordered", test, model, first, {second.code, /*is_write=*/true});
        EXPECT_EQ(is_forbidden(test, model), is_relied_on) << test.text();
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Ordered, testing::ValuesIn(models_with_atomics()));

// The kernel's `ordered` claims more than its axioms do: that no CPU holds a marked store back while it
// spins.
TEST(OrderedInTheKernel, HasAllThatTheAxiomsLetOtherThreadsRelyOn) {
  const Model model = Model::builtin("linux");
  const std::vector<End> accesses = {{"WRITE_ONCE(*@, 1);", true},
                                     {"smp_store_release(@, 1);", true},
                                     {"xchg(@, 1);", true},
                                     {"@_seen = READ_ONCE(*@);", false},
                                     {"@_seen = smp_load_acquire(@);", false}};
  for (const End& first : accesses) {
    for (const End& second : accesses) {
      for (const std::string fence : {"barrier();", "smp_rmb();", "smp_wmb();", "smp_mb();"}) {
        const auto test = kernel_probe(first, fence, second);
        EXPECT_EQ(is_forbidden(test, model), leads("ppo", test, model, first, second)) << test.text();
        EXPECT_TRUE(leads("ordered", test, model, first, second)) << test.text();
      }
    }
  }
}

}  // namespace
}  // namespace fenceline
