struct Pair { int first; int second; };
int global = 1;
void bump(int& value) { value += 10; }
int& larger(int& a, int& b) { if (a > b) return a; return b; }
int& pick(bool first, int& a, int& b) { return first ? a : b; }
int& stepped(int& a) { return ++a; }
Pair make(int a) { return {a, a + 1}; }
int same(const int& a, const int& b) { return &a == &b; }
void run() {
  int a = 1, b = 2;
  const int& chosen = global ? a : b;
  a = 5;
  SHOW(chosen);
  (global ? b : a) = 7;
  SHOW(b);
  const int& after = ++a;
  a += 10;
  SHOW(after);
  const int& before = a++;
  SHOW(before * 100 + a);
  const int& assigned = (b = 3);
  b = 4;
  SHOW(assigned);
  ++++a;
  (a += 2) *= 2;
  SHOW(a);
  bump(++b);
  bump((a, b));
  SHOW(b);
  const int& least = std::min(a, b);
  b = 0;
  SHOW(least);
  const int& tie = std::max(b, b = 0);
  SHOW(same(tie, b));
  const long& converted = a;
  a = 0;
  SHOW(converted);
  const int& mixed = global ? a : 5;
  a = 9;
  SHOW(mixed);
  larger(a, b) = 6;
  pick(false, a, b)++;
  stepped(a) += 100;
  SHOW(a * 10 + b);
  int&& moved = std::move(a);
  moved = 3;
  SHOW(a);
  const Pair& kept = make(4);
  const int& part = make(7).second;
  SHOW(kept.second * 10 + part);
  int list[3] = {1, 2, 3};
  decltype(list[0]) element = list[1];
  decltype(a) copy = a;
  decltype((a)) alias = a;
  decltype(moved) again = std::move(b);
  element = 8; copy = 20; alias += 1; again = 2;
  SHOW(list[1] * 100 + a * 10 + b);
  auto&& forwarded = list[2];
  auto plain = forwarded;
  forwarded = 0;
  SHOW(list[2] * 10 + plain);
  int* address = &++a;
  *address = 44;
  SHOW(a);
  int index = 0;
  SHOW(list[index] = list[0] + 1);
  list[index] = index++ + 50;
  SHOW(list[1]);
  std::swap(global ? a : b, list[0]);
  SHOW(std::exchange(a, 1) * 100 + list[0]);
}
