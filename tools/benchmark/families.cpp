#include "families.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace fenceline::bench {
namespace {

using Lines = std::vector<std::string>;
using fmt::format;

Lines operator+(Lines front, const Lines& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

/// `each(i)` for each i below `count`, with `separator` between them.
template <class Each>
std::string joined(int count, std::string_view separator, Each each) {
  std::string text;
  for (int i = 0; i < count; ++i) text += format("{}{}", i == 0 ? "" : separator, each(i));
  return text;
}

template <class Each>
std::string all_of(int count, Each each) {
  return joined(count, " /\\ ", each);
}

std::string c_thread(int id, const std::vector<int>& locations, const Lines& body) {
  return format("P{} (atomic_int* x{}) {{\n  {}\n}}\n", id, fmt::join(locations, ", atomic_int* x"),
                fmt::join(body, "\n  "));
}

template <class Thread>
std::string c_test(int threads, Thread thread, const std::string& outcome) {
  return format("{{}}\n\n{}\n~exists ({})\n", joined(threads, "\n", thread), outcome);
}

std::string c_load(int location, std::string_view order) {
  return format("int r0 = atomic_load_explicit(x{}, memory_order_{});", location, order);
}

template <class Value>
std::string c_store(int location, Value value, std::string_view order) {
  return format("atomic_store_explicit(x{}, {}, memory_order_{});", location, value, order);
}

/// Store buffering around a ring.
std::string c_ring(int n, bool broken) {
  const std::string_view order = broken ? "relaxed" : "seq_cst";
  const auto thread = [&](int i) {
    const int next = (i + 1) % n;
    return c_thread(i, {std::min(i, next), std::max(i, next)}, {c_store(i, 1, order), c_load(next, order)});
  };
  return c_test(n, thread, all_of(n, [](int i) { return format("{}:r0=0", i); }));
}

/// No increment is lost.
std::string c_counter(int n, bool broken) {
  const Lines body = broken ? Lines{c_load(0, "relaxed"), c_store(0, "r0 + 1", "relaxed")}
                            : Lines{"int r0 = atomic_fetch_add_explicit(x0, 1, memory_order_relaxed);"};
  return c_test(
      n, [&](int i) { return c_thread(i, {0}, body); }, format("~x0={}", n));
}

/// Threads cannot each see the next one's store as later than their own.
std::string c_coherence(int n, bool broken) {
  const auto thread = [](int i) {
    return c_thread(
        i, {0}, {c_store(0, 2 * i + 1, "relaxed"), c_store(0, 2 * i + 2, "relaxed"), c_load(0, "relaxed")});
  };
  return c_test(n, thread,
                all_of(n, [&](int i) { return format("{}:r0={}", i, 2 * (broken ? i : (i + 1) % n) + 2); }));
}

Lines ptx_thread(int id, int block, const Lines& body) {
  return Lines{format("P{}@cta {},gpu 0", id, block)} + body;
}

template <class Thread>
std::string ptx_test(int threads, const std::string& memory, Thread thread, const std::string& claim) {
  std::vector<Lines> columns;
  std::size_t rows = 0;
  for (int i = 0; i < threads; ++i) rows = std::max(rows, columns.emplace_back(thread(i)).size());
  std::string text = format("{{ {} }}\n", memory);
  for (Lines& column : columns) column.resize(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    text +=
        format(" {} ;\n", joined(threads, " | ", [&](int i) { return format("{:<30}", columns[i][row]); }));
  }
  return text + claim + '\n';
}

std::string zeroed(std::string_view name, int first, int count) {
  return joined(count, " ", [&](int i) { return format("{}{}=0;", name, first + i); });
}

std::string_view acquire(bool broken) { return broken ? "relaxed.gpu" : "acquire.gpu"; }

/// Loads `location` until the branch `leave` is taken.
Lines spin(const std::string& location, std::string_view leave, bool broken) {
  return {"LC00:", format("ld.{} r999, {}", acquire(broken), location), format("{}, LC01", leave),
          "goto LC00", "LC01:"};
}

Lines under_ticket_lock(const Lines& section, bool broken) {
  return Lines{"atom.acquire.gpu.add r1, in, 1"} + spin("out", "beq r1, r999", broken) + section +
         Lines{"atom.release.gpu.add r4, out, 1"};
}

Lines increment() { return {"ld.weak r3, x", "add r5, r3, 1", "st.weak x, r5"}; }

std::string ptx_ticket(int n, bool broken) {
  const auto thread = [&](int i) { return ptx_thread(i, i, under_ticket_lock(increment(), broken)); };
  return ptx_test(n, "x=0; in=0; out=0;", thread, format("forall (x == {})", n));
}

/// No two threads are alike, so symmetry cannot help.
std::string ptx_ticket_mixed(int n, bool broken) {
  const auto thread = [&](int i) {
    return ptx_thread(i, i, under_ticket_lock({"ld.weak r3, x", format("st.weak x, {}", i + 1)}, broken));
  };
  Lines both_first;
  for (int i = 0; i < n; ++i) {
    for (int j = i + 1; j < n; ++j) both_first.push_back(format("(P{}:r3 == 0 /\\ P{}:r3 == 0)", i, j));
  }
  return ptx_test(n, "x=0; in=0; out=0;", thread, format("~exists ({})", fmt::join(both_first, " \\/ ")));
}

std::string ptx_cas(int n, bool broken) {
  const Lines body = Lines{"LC00:", format("atom.{}.cas r1, m, 0, 1", acquire(broken)), "bne r1, 0, LC00"} +
                     increment() + Lines{"st.release.gpu m, 0"};
  return ptx_test(
      n, "x=0; m=0;", [&](int i) { return ptx_thread(i, i, body); }, format("forall (x == {})", n));
}

std::string ptx_ring(int n, bool broken) {
  const auto thread = [&](int i) {
    return ptx_thread(i, i,
                      Lines{format("st.weak x{}, 1", i)} + (broken ? Lines{} : Lines{"fence.sc.gpu"}) +
                          Lines{format("ld.weak r0, x{}", (i + 1) % n)});
  };
  return ptx_test(n, zeroed("x", 0, n), thread,
                  format("~exists ({})", all_of(n, [](int i) { return format("P{}:r0 == 0", i); })));
}

/// A barrier across blocks. Block 0 has a thread to watch each of the n/3 others, which have two threads.
std::string ptx_barrier(int n, bool broken) {
  const int watchers = n / 3;
  const int threads = 3 * watchers;
  const auto thread = [&](int i) {
    const int block = i < watchers ? 0 : 1 + (i - watchers) / 2;
    const std::string flag = format("f{}", block == 0 ? i + 1 : block);
    Lines body = {format("st.weak x{}, 1", i)};
    if (block == 0) {
      body = body + spin(flag, "bne r999, 0", broken) +
             Lines{"bar.cta.sync 0", format("st.release.gpu {}, 0", flag)};
    } else {
      const Lines signal = Lines{format("st.release.gpu {}, 1", flag)} + spin(flag, "bne r999, 1", broken);
      body = body + Lines{"bar.cta.sync 1"} + ((i - watchers) % 2 == 0 ? signal : Lines{}) +
             Lines{"bar.cta.sync 2"};
    }
    for (int j = 0; j < threads; ++j) body.push_back(format("ld.weak r{0}, x{0}", j));
    return ptx_thread(i, block, body);
  };
  const std::string all_seen =
      all_of(threads * threads, [&](int k) { return format("P{}:r{} == 1", k / threads, k % threads); });
  return ptx_test(threads, zeroed("x", 0, threads) + ' ' + zeroed("f", 1, watchers), thread,
                  format("forall ({})", all_seen));
}

std::vector<Family> with_structures(std::vector<Family> others) {
  for (const Structure& structure : structures) {
    others.push_back({.name = structure.name, .size = structure.genmc_size, .structure = &structure});
  }
  return others;
}

}  // namespace

std::string Family::text(int chosen_size, bool broken) const {
  if (structure != nullptr) return structure->litmus_test(chosen_size, broken);
  return format("{} {}-{}\n{}", is_c() ? "C" : "PTX", name, chosen_size, body(chosen_size, broken));
}

const std::vector<Family> families = with_structures({
    {"c-ring", c_ring, 16},
    {"c-counter", c_counter, 16},
    {"c-coherence", c_coherence, 5},
    {"ptx-ticket", ptx_ticket, 16},
    {"ptx-ticket-mixed", ptx_ticket_mixed, 10},
    {"ptx-cas", ptx_cas, 12},
    {"ptx-ring", ptx_ring, 256},
    {"ptx-barrier", ptx_barrier, 60, 3},
});

}  // namespace fenceline::bench
