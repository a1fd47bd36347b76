struct Both {
  int value;
  explicit operator bool() const { return value > 100; }
  operator int() const { return value; }
};
struct Two { operator int() const { return 1; } operator long() const { return 2; } };
struct Cell { int value; operator int&() { return value; } };
struct Built {
  int how;
  explicit Built(int) : how(1) {}
  Built(long) : how(2) {}
};
struct Handle { int* target; operator int*() const { return target; } };
int takes(Built built) { return built.how; }
void run() {
  Both both{5};
  int number = both;
  bool implicit = both;
  bool direct(both);
  SHOW(number * 100 + implicit * 10 + direct);
  SHOW((both ? 1 : 0) * 100 + !both * 10 + static_cast<bool>(both));
  SHOW((both + 1) * 10 + (both == 5));
  SHOW((both && true) * 10 + (long)both);
  Two two;
  int narrow = two;
  long wide = two;
  SHOW(narrow * 10 + wide);
  Cell cell{3};
  const int& inside = cell;
  cell.value = 4;
  SHOW(inside);
  Built copied = 1;
  Built called(1);
  SHOW(copied.how * 1000 + called.how * 100 + takes(1) * 10 + static_cast<Built>(1).how);
  copied = 7;
  SHOW(copied.how);
  Handle handle{&number};
  SHOW(*handle + (handle != nullptr));
}
