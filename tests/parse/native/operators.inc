enum Flags : int { kNone, kRead, kWrite };
Flags operator|(Flags a, Flags b) { return Flags(int(a) + int(b) + 4); }
Flags& operator++(Flags& flags) { return flags = kWrite; }
struct Money {
  int cents;
  operator int() const { return -1; }
  Money& operator+=(int more) { cents += more; return *this; }
  Money operator-() const { return {-cents}; }
  Money& operator++() { cents += 10; return *this; }
  Money operator++(int) { cents += 100; return {0}; }
  int operator()(int times) const { return cents * times; }
  int& operator[](int) { return cents; }
  friend bool operator<(const Money& a, const Money& b) { return a.cents < b.cents; }
};
Money operator+(const Money& a, const Money& b) { return {a.cents + b.cents}; }
struct Near { int value; bool operator==(int other) const { return value / 10 == other; } };
struct Target { int value; };
struct Smart {
  Target* star; Target* arrow;
  Target& operator*() const { return *star; }
  Target* operator->() const { return arrow; }
};
struct Slot { int value; Slot& operator=(int given) { value = given + 1; return *this; } };
int order = 0;
Slot slots[1];
Slot& left() { order = order * 10 + 1; return slots[0]; }
int right() { order = order * 10 + 2; return 0; }
void run() {
  Flags flags = kNone;
  SHOW((kRead | kWrite) * 10 + (kRead | 2));
  SHOW(++flags);
  Money a{1}, b{2};
  SHOW((a + b).cents * 10 + (a < b));
  a += 4;
  ++a;
  a++;
  SHOW((-a).cents);
  b[0] = 3;
  SHOW(b(2));
  Near near{42};
  SHOW((near == 4) * 100 + (near != 4) * 10 + (4 == near));
  Target one{1}, other{2};
  Smart smart{&one, &other};
  SHOW((*smart).value * 10 + smart->value);
  Slot slot{0}, source{7};
  slot = 1;
  SHOW(slot.value);
  slot = source;
  SHOW(slot.value);
  left() = right();
  SHOW(order);
}
