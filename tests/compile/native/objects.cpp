#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "digest.h"

namespace {

struct Noisy {
  explicit Noisy(int id) : id(id) { mix(id); }
  ~Noisy() { mix(-id); }
  int id;
};
const Noisy global(1);
thread_local Noisy own(2);

struct Base {
  virtual ~Base() = default;
  virtual int value() const { return 1; }
  int base = 10;
};
struct Left : virtual Base {
  int value() const override { return 2; }
};
struct Right : virtual Base {
  int right = 30;
};
struct Both : Left, Right {
  int value() const override { return right + base; }
};

void throws(int kind) {
  const Noisy guard(kind + 100);
  if (kind == 0) throw 5;
  if (kind == 1) throw std::out_of_range("far");
  if (kind == 2) throw Both();
  if (kind == 3) throw "text";
}

void passes_on(int kind) {
  try {
    throws(kind);
  } catch (int number) {
    mix(number);
    throw;
  }
}

void catches(int kind) {
  try {
    const Noisy guard(kind + 200);
    passes_on(kind);
    mix(0);
  } catch (const std::exception& error) {
    mix(error.what()[0]);
  } catch (const Right& right) {
    mix(right.right);
  } catch (...) {
    mix(99);
  }
}

}  // namespace

int main() {
  static const Noisy local(own.id + 1);
  const std::unique_ptr<Base> object = std::make_unique<Both>();
  int (Base::*const method)() const = &Base::value;
  mix(((*object).*method)()), mix(dynamic_cast<Right&>(*object).right);
  compare();

  for (int kind = 0; kind < 5; ++kind) catches(opaque(kind));
  compare();

  std::vector<std::string> words = {"pear", "a word that is too long to be kept inline", "fig"};
  std::sort(words.begin(), words.end());
  std::map<std::string, std::function<int(int)>> actions;
  for (const std::string& word : words) actions[word + "s"] = [word](int n) { return word[n]; };
  for (const auto& [name, action] : actions) mix(name.size()), mix(action(1));
  compare();
}
