namespace shapes {
struct Square { int side; friend int area(const Square& square) { return square.side * square.side; } };
enum Kind { kRound, kFlat };
int pick(Square, int) { return 1; }
Kind min(Kind, Kind) { return kFlat; }
Kind operator~(Kind) { return kFlat; }
int depth = 2;
inline namespace current { int version = 3; }
int own_version() { return version; }
}
int version = 7;
int pick(shapes::Square, long) { return 2; }
namespace other {
int depth = 4;
int nearest() { using namespace shapes; return depth; }
}
namespace { int hidden = 5; }
struct Lazy { int value; Lazy() {} };
struct Holds { Lazy lazy; int count; };
void run() {
  shapes::Square square{3};
  SHOW(area(square) * 10 + pick(square, 1));
  using std::min;
  SHOW(min(shapes::kRound, shapes::kRound) * 10 + ~shapes::kRound);
  SHOW(shapes::own_version() * 10 + shapes::version + hidden);
  SHOW(other::nearest());
  int depth = 1;
  { int depth = 6; depth++; }
  SHOW(depth);
  Holds zeroed = Holds();
  SHOW(zeroed.lazy.value + zeroed.count);
  std::array<shapes::Square, 2> both = {{square, {4}}};
  SHOW(both[0].side * 10 + both[1].side);
}
