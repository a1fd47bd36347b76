#pragma once

#include <gmock/gmock.h>

#include "shell.hpp"

namespace fenceline {

/// Runs the command on real programs. One that includes "two.h" defines `send` and `receive`, which run at
/// the same time: `send` as thread 1, and `receive` in main.
class ProgramTest : public testing::Test {
 protected:
  ProgramTest() {
    shell.write("two.h", R"(#include <assert.h>
#include <pthread.h>
static void send(void);
static void receive(void);
static void* run(void* unused) { send(); return unused; }
int main(void) {
  pthread_t other;
  pthread_create(&other, 0, run, 0);
  receive();
  pthread_join(other, 0);
}
)");
  }

  /// The output of a script that must end with that status, and with no complaint.
  [[nodiscard]] std::string output_of(const std::string& script, int status = 0) const {
    const Shell::Outcome outcome = shell.run(script);
    EXPECT_EQ(outcome.status, status) << script << '\n' << outcome.out;
    EXPECT_EQ(outcome.err, "") << script;
    return outcome.out;
  }

  Shell shell;
};

/// Message passing with a store that does not release, on line 4.
inline constexpr const char* weak_message = R"(#include <stdatomic.h>
#include "two.h"
struct { atomic_int ready; int data; } box;
static void send(void) { box.data = 1; atomic_store_explicit(&box.ready, 1, memory_order_relaxed); }
static void receive(void) { if (atomic_load_explicit(&box.ready, memory_order_acquire)) assert(box.data == 1); }
)";

}  // namespace fenceline
