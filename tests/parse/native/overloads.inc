enum Colour { kRed };
enum Byte : unsigned char { kByte };
enum class Mode { kUp };
struct Box { int value; Box(int given) : value(given) {} };
int number(int) { return 1; }
int number(long) { return 2; }
int number(unsigned) { return 3; }
int number(char) { return 4; }
int number(bool) { return 5; }
int number(Mode) { return 6; }
int number(unsigned char) { return 7; }
int colour(int) { return 1; }
int colour(Colour) { return 2; }
int pointer(void*) { return 1; }
int pointer(bool) { return 2; }
int pointer(const int*) { return 3; }
int null(int) { return 1; }
int null(int*) { return 2; }
int refers(int&) { return 1; }
int refers(const int&) { return 2; }
int refers(int&&) { return 3; }
int boxed(Box) { return 1; }
int boxed(long) { return 2; }
int only_boxed(const Box& box) { return box.value; }
int generic(auto) { return 1; }
int generic(int) { return 2; }
int with_default(int a, int b = 3);
int with_default(bool a, long b = 4) { return 100 + b; }
int with_default(int a, int b) { return a * 10 + b; }
int early(long) { return 1; }
int calls_early() { return early(0); }
int early(int) { return 2; }
int shadowed = 1;
namespace inner {
int reads() { return shadowed; }
int shadowed = 2;
}
int variable = 0;
int& named() { return variable; }
struct Object {
  int which() { return 1; }
  int which() const { return 2; }
  int through_const() const { return which(); }
};
struct Holder { Object held; mutable Object loose; };
void run() {
  short small = 0;
  signed char tiny = 0;
  SHOW(number(0) * 1000 + number(0L) * 100 + number(0u) * 10 + number('a'));
  SHOW(number(small) * 1000 + number(tiny) * 100 + number(true) * 10 + number(Mode::kUp));
  SHOW(number('a' + 0) * 100 + number(small < 1) * 10 + number(kByte));
  SHOW(colour(kRed) * 100 + colour(kRed + 0) * 10 + colour(kByte));
  long wide = 0;
  int plain = 0;
  const int fixed = 0;
  SHOW(pointer(&wide) * 100 + pointer(&plain) * 10 + pointer(&fixed));
  SHOW(null(0) * 10 + null(nullptr));
  SHOW(refers(plain) * 100 + refers(fixed) * 10 + refers(3));
  SHOW(refers(named()) * 100 + refers(std::move(plain)) * 10 + refers(-plain));
  SHOW(refers(++plain));
  SHOW(refers(plain++));
  SHOW(refers(small) * 100 + refers(plain ? plain : variable) * 10 + refers(std::as_const(plain)));
  SHOW(boxed(1) * 100 + boxed(Box(1)) * 10 + only_boxed(7));
  SHOW(generic(1L) * 10 + generic(1));
  SHOW(with_default(1) * 1000 + with_default(true));
  SHOW(calls_early() * 10 + early(0));
  SHOW(inner::reads() * 10 + inner::shadowed);
  Holder holder;
  const Holder& view = holder;
  SHOW(holder.held.which() * 1000 + view.held.which() * 100 + view.loose.which() * 10 + holder.held.through_const());
}
