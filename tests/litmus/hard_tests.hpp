#pragma once

#include <set>
#include <string>

/// The test files that not every engine can be given. They are named here, so that no file is passed over
/// without anyone having decided so.
namespace fenceline::hard_tests {

/// The direct engine, or a listing of the states, takes a second or more for each of these.
inline const std::set<std::string> slow = {
    "litmus/cpp/compare-exchange-retry.litmus",
    "litmus/locks/sleeping-mutex.litmus",
    "litmus/structures/chase-lev-deque-no-fence.litmus",
    "litmus/structures/chase-lev-deque.litmus",
    "litmus/structures/treiber-stack-aba.litmus",
    "litmus/structures/treiber-stack-relaxed-push.litmus",
    "litmus/structures/treiber-stack.litmus",
    "tests/cases/cuda/warp-operations.litmus",
    "tests/cases/loops/look-back-with-fallback.litmus",
    "tests/cases/loops/onlooker-counts-the-retries.litmus",
    "tests/cases/loops/poll-under-a-mutex.litmus",
    "tests/cases/loops/the-spin-count-is-tested.litmus",
    "tests/cases/loops/two-readers-back-out.litmus",
    "tests/cases/loops/two-threads-poll-under-a-mutex.litmus",
    "tests/cases/loops/waiter-needs-several-retries.litmus",
    "tests/cases/mutexes/scoped-lock-in-either-order.litmus",
    "tests/cases/sequential/five-calls-in-any-order.litmus",
    "tests/cases/sequential/tagged-free-list.litmus",
    "tests/cases/undefined/spin-count-is-no-overflow.litmus",
};

/// The direct engine may refuse these, since they have undefined values or dependencies that only Z3 can
/// judge.
inline const std::set<std::string> need_z3 = {
    "litmus/c/lb-data.litmus",
    "litmus/cpp/false-dependency-loop.litmus",
    "litmus/cpp/false-dependency-private.litmus",
    "litmus/gpu/shuffle-from-missing-lane.litmus",
    "litmus/gpu/wait-inside-workgroup.litmus",
    "tests/cases/cuda/broadcast-from-a-lane-with-no-value.litmus",
    "tests/cases/cuda/exit-with-a-false-dependency.litmus",
    "tests/cases/cuda/shuffle-from-an-absent-lane.litmus",
    "tests/cases/cuda/shuffle-gives-any-value.litmus",
    "tests/cases/glsl/control-barrier-scopes.litmus",
    "tests/cases/glsl/subgroup-undefined-results.litmus",
    "tests/cases/models/loads-that-differ-are-not-merged.litmus",
    "tests/cases/models/thin-air-with-few-states.litmus",
    "tests/cases/models/undefined-value-is-compared.litmus",
    "tests/cases/models/undefined-value-is-listed.litmus",
    "tests/cases/models/values-out-of-thin-air.litmus",
    "tests/cases/mutexes/addresses-in-any-order.litmus",
    "tests/cases/mutexes/least-address-is-either.litmus",
    "tests/cases/mutexes/locks-in-the-order-of-addresses.litmus",
    "tests/cases/mutexes/one-thread-ignores-the-addresses.litmus",
    "tests/cases/mutexes/pointers-sorted-before-locking.litmus",
    "tests/cases/ranges/racing-sums-stay-small.litmus",
    "tests/cases/shaders/push-constant-is-any-value.litmus",
    "tests/cases/undefined/shared-starts-undefined.litmus",
};

/// The explorer leaves something of these unknown. docs/engines.md says what it passes to Z3.
inline const std::set<std::string> beyond_the_explorer = {
    "litmus/cpp/false-dependency-arithmetic.litmus",
    "litmus/cpp/false-dependency-branch.litmus",
    "litmus/cpp/false-dependency-loop.litmus",
    "litmus/cpp/false-dependency-private.litmus",
    "litmus/cpp/lock-class-with-back-off.litmus",
    "litmus/deadlock/wait-and-notify-one.litmus",
    "litmus/gpu/barrier-publishes-for-workgroup.litmus",
    "litmus/locks/reader-writer-relaxed-exit.litmus",
    "litmus/locks/sleeping-mutex.litmus",
    "litmus/locks/test-and-set-relaxed-unlock.litmus",
    "litmus/locks/ticket-acquire-misplaced.litmus",
    "litmus/structures/chase-lev-deque.litmus",
    "litmus/structures/ring-buffer-relaxed-tail.litmus",
    "tests/cases/cuda/exit-decided-by-another-load.litmus",
    "tests/cases/cuda/exit-holds-up-only-its-barrier.litmus",
    "tests/cases/cuda/exit-holds-up-two-barriers.litmus",
    "tests/cases/cuda/exit-with-a-false-dependency.litmus",
    "tests/cases/cuda/vote-causes-itself.litmus",
    "tests/cases/cuda/votes-pass-the-wait-on.litmus",
    "tests/cases/loops/the-spin-count-is-tested.litmus",
    "tests/cases/loops/two-readers-back-out.litmus",
    "tests/cases/loops/two-threads-poll-under-a-mutex.litmus",
    "tests/cases/models/adjacent-loads-may-be-merged.litmus",
    "tests/cases/models/computed-address-hides-the-cycle.litmus",
    "tests/cases/models/conditional-store-is-not-forwarded.litmus",
    "tests/cases/models/fence-only-for-the-old-value.litmus",
    "tests/cases/models/load-of-own-store-may-be-forwarded.litmus",
    "tests/cases/models/loads-around-a-fence-are-not-merged.litmus",
    "tests/cases/models/loop-with-two-exits-hides-the-cycle.litmus",
    "tests/cases/models/old-address-hides-the-cycle.litmus",
    "tests/cases/models/old-value-hides-the-cycle.litmus",
    "tests/cases/models/only-some-loads-are-merged.litmus",
    "tests/cases/models/update-reads-the-second-of-two.litmus",
    "tests/cases/mutexes/addresses-in-any-order.litmus",
    "tests/cases/mutexes/least-address-is-either.litmus",
    "tests/cases/mutexes/locks-in-the-order-of-addresses.litmus",
    "tests/cases/mutexes/one-thread-ignores-the-addresses.litmus",
    "tests/cases/mutexes/pointers-sorted-before-locking.litmus",
    "tests/cases/mutexes/scoped-lock-in-either-order.litmus",
    "tests/cases/ranges/racing-sums-stay-small.litmus",
    "tests/cases/reordering/lock-that-stores-while-it-waits.litmus",
    "tests/cases/reordering/sleeping-lock-acq-rel.litmus",
    "tests/cases/reordering/sleeping-lock-unlock-then-lock.litmus",
    "tests/cases/reordering/update-in-an-iteration-that-cannot-wait.litmus",
    "tests/cases/sequential/static-local-starts-once.litmus",
    "tests/cases/sleepers/first-notification-is-not-lost.litmus",
    "tests/cases/sleepers/five-wasted-notifications.litmus",
    "tests/cases/sleepers/notify-one-in-a-loop.litmus",
    "tests/cases/sleepers/woken-after-a-later-store.litmus",
    "tests/cases/sleepers/woken-before-the-notification.litmus",
};

}  // namespace fenceline::hard_tests
