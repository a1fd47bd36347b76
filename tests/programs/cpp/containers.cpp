// Containers, strings and streams. The first scenario also passes natively.
//
// expect cpp20 -D RUN=results: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=printing_orders_nothing: race=yes
// refuse cpp20 -D RUN=read_a_number: facet

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <list>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <unordered_map>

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

void print() { std::cout << "thread " << std::this_thread::get_id() << ' ' << 1.5 << std::endl; }

void results() {
  sets();
  lists_and_tables();
  string_streams();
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

void read_a_number() { std::stringstream("12") >> data; }
