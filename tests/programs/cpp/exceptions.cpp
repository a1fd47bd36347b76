// The first scenario also passes natively.
//
// expect cpp20 -D RUN=correct: race=no assert_fails=no memory_error=no hang=no
// expect cpp20 -D RUN=uncaught: assert_fails=yes
// expect cpp20 -D RUN=not_joined: assert_fails=yes
// expect cpp20 -D RUN=keep_the_caught_object: memory_error=yes

#include <pthread.h>

#include <functional>
#include <stdexcept>
#include <system_error>
#include <typeinfo>
#include <vector>

#include "scenario.hpp"

struct Root {
  virtual ~Root() = default;
  int root = 1;
};
struct Left : virtual Root {
  int left = 2;
};
struct Right : virtual Root {
  int right = 3;
};
struct Diamond : Left, Right {};
struct Hidden : Left, private Right {
  Right* as_right() { return this; }
};
struct First : Left {};
struct Second : Left {};
struct Twice : First, Second {};

template <typename Handler, typename Action>
bool throws(Action action) {
  try {
    action();
  } catch (Handler) {
    return true;
  } catch (...) {
  }
  return false;
}

void handlers() {
  Diamond diamond;
  assert(throws<const Root&>([] { throw Diamond(); }) && !throws<Right&>([] { throw Hidden(); }));
  assert(!throws<Left&>([] { throw Twice(); }) && throws<Root&>([] { throw Twice(); }));
  assert(!throws<long>([] { throw 1; }) && throws<const char*>([] { throw "text"; }));
  assert(!throws<char*>([] { throw "text"; }) && throws<int*>([] { throw nullptr; }));
  assert(throws<const void*>([&] { throw &diamond; }));
  try {
    throw &diamond;
  } catch (const Right* right) {
    assert(right == &diamond);
  }
  try {
    throw diamond;
  } catch (Right copy) {
    assert(copy.right == 3 && copy.root == 1);
  }
}

void casts() {
  Diamond diamond;
  Left* left = &diamond;
  assert(dynamic_cast<Right*>(left) == &diamond &&
         dynamic_cast<Diamond*>(static_cast<Root*>(left)) == &diamond);
  assert(typeid(*left) == typeid(Diamond) &&
         throws<std::bad_cast&>([&] { (void)dynamic_cast<Twice&>(*left); }));
  Hidden hidden;
  assert(!dynamic_cast<Right*>(static_cast<Left*>(&hidden)) && !dynamic_cast<Left*>(hidden.as_right()));
  Twice twice;
  left = static_cast<First*>(&twice);
  assert(dynamic_cast<Second*>(left) == &twice && !dynamic_cast<Left*>(static_cast<Root*>(left)));
}

struct Counted {
  ~Counted() { data += 1 + 10 * std::uncaught_exceptions(); }
};

void lives() {
  std::exception_ptr kept;
  try {
    try {
      const Counted local;
      throw Counted();
    } catch (...) {
      assert(throws<int>([] { throw 1; }) && throws<Counted&>([] { throw; }));
      throw;
    }
  } catch (const Counted&) {
    kept = std::current_exception();
  }
  assert(data == 11 && !std::current_exception());
  std::thread([kept] { assert(throws<Counted&>([&] { std::rethrow_exception(kept); })); }).join();
  kept = nullptr;
  assert(data == 12);
  std::thread([] {
    const Counted local;
    pthread_exit(nullptr);
  }).join();
  assert(data == 13);
}

void from_the_library() {
  assert(throws<std::out_of_range&>([] { std::vector<int>().at(1); }));
  assert(throws<std::bad_function_call&>([] { std::function<void()>()(); }));
  assert(throws<std::nested_exception&>([] { std::throw_with_nested(std::logic_error("outer")); }));
  try {
    std::thread().join();
    assert(false);
  } catch (const std::system_error& error) {
    assert(error.code() == std::errc::invalid_argument && error.what() == std::string("Invalid argument"));
  }
}

void correct() {
  handlers();
  casts();
  lives();
  from_the_library();
}

void uncaught() {
  std::thread([] { throw std::runtime_error("lost"); }).join();
}

void not_joined() {
  std::thread([] {});
}

void keep_the_caught_object() {
  const Left* kept = nullptr;
  try {
    throw Left();
  } catch (const Left& caught) {
    kept = &caught;
  }
  data = kept->left;
}
