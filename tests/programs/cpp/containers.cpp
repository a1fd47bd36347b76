// Containers, strings and streams. The first scenario also passes natively.
//
// expect cpp20 -D RUN=results: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=printing_orders_nothing: race=yes
// expect cpp20 -D RUN=pop_after_a_stale_test: race=no assert_fails=no memory_error=yes
// refuse cpp20 -D RUN=read_a_fraction: facet

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <list>
#include <memory_resource>
#include <mutex>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

#include "scenario.hpp"

void sets() {
  std::set<int> set;
  unsigned members = 0;
  std::minstd_rand random;
  for (int step = 0; step < 120; step++) {
    const int key = static_cast<int>(random() % 12);
    if (set.erase(key) == 0) set.insert(key);
    members ^= 1U << key;
    unsigned seen = 0;
    for (const int member : set) seen |= 1U << member;
    assert(seen == members && std::is_sorted(set.rbegin(), set.rend(), std::greater()));
  }
  const std::set<int> copy = set;
  while (!set.empty()) set.erase(set.begin());
  assert(set.begin() == set.end() && std::distance(copy.rbegin(), copy.rend()) == std::ssize(copy));
}

void lists_and_tables() {
  std::list<int> first = {3, 1, 2};
  std::list<int> second;
  first.sort();
  first.reverse();
  first.swap(second);
  second.splice(second.begin(), second, std::prev(second.end()));
  assert(first.empty() && second == std::list({1, 3, 2}));
  std::unordered_map<std::string, int> table;
  for (int key = 0; key < 20; key++) table[std::to_string(key)] = key;
  assert(table.at("17") == 17 && table.load_factor() <= table.max_load_factor());
}

void string_streams() {
  std::ostringstream text;
  text << "a long line of text " << -1 << ' ' << 2.5 << std::string(" ") << std::setw(4) << std::setfill('0')
       << 7U;
  text << std::hex << std::showbase << ' ' << 255 << std::boolalpha << ' ' << true << std::fixed
       << std::setprecision(1) << ' ' << 0.25F << std::endl;
  assert(text.str() == "a long line of text -1 2.5 0007 0xff true 0.2\n");
  assert(std::to_string(1.5) == "1.500000" && std::stoi("42") == 42);
}

void input() {
  std::istringstream text(" -12 word,rest\n0x1f 70000 x");
  int number = 0;
  unsigned long wide = 0;
  short narrow = 0;
  std::string word;
  assert(text >> number >> std::setw(4) >> word && number == -12 && word == "word");
  assert(std::getline(text, word) && word == ",rest");
  assert(text >> std::hex >> wide >> std::dec && wide == 31);
  assert(!(text >> narrow) && narrow == 32767);
  text.clear();
  assert(!(text >> number) && number == 0);
  text.clear();
  assert(text >> word && word == "x" && text.eof() && !std::getline(text, word));
}

void memory_resources() {
  char buffer[8];
  std::pmr::monotonic_buffer_resource arena(buffer, sizeof buffer);
  std::pmr::vector<int> numbers(&arena);
  for (int number = 0; number < 9; number++) numbers.push_back(number);
  assert(numbers[8] == 8 && reinterpret_cast<std::size_t>(arena.allocate(100, 64)) % 64 == 0);
  assert(std::pmr::set_default_resource(std::pmr::null_memory_resource()) == std::pmr::new_delete_resource());
}

void print() { std::cout << "thread " << std::this_thread::get_id() << ' ' << 1.5 << 0.1L << std::endl; }

void results() {
  sets();
  lists_and_tables();
  string_streams();
  input();
  memory_resources();
  both(print, print);
}

void printing_orders_nothing() {
  in_turn(
      [] {
        data++;
        print();
      },
      [] {
        print();
        data++;
      });
}

void pop_after_a_stale_test() {
  std::mutex mutex;
  std::queue<int> queue({1});
  const auto pop = [&] {
    if (const std::scoped_lock lock(mutex); queue.empty()) return;
    const std::scoped_lock lock(mutex);
    queue.pop();
  };
  both(pop, pop);
}

void read_a_fraction() {
  double number = 0;
  std::stringstream("1.5") >> number;
}
