namespace app::detail {
class Trace {
 public:
  Trace(long& log, int digit) : log_(log), digit_{digit} { note(); }
  explicit Trace(long& log) : Trace(log, 9) {}
  Trace(const Trace&) = delete;
  ~Trace();
 private:
  void note() const { log_ = log_ * 10 + digit_; }
  long& log_;
  int digit_;
};
inline Trace::~Trace() { note(); }
}
namespace detail = app::detail;
using detail::Trace;
struct Two { Trace first; Trace second; Two(long& log) : second(log, 2), first(log, 1) {} };
struct Counted {
  int copies = 0;
  int moves = 0;
  Counted() {}
  Counted(const Counted& other) : copies(other.copies + 1), moves(other.moves) {}
  Counted(Counted&& other) : copies(other.copies), moves(other.moves + 1) {}
  Counted& operator=(const Counted& other) { copies = other.copies + 100; return *this; }
  int code() const { return copies * 10 + moves; }
};
struct Movable { int copies = 0; Movable() = default; Movable(const Movable&) : copies(1) {} Movable(Movable&&) = default; };
struct Self { Self* self = this; int value = 3; Self() {} Self(const Self&) : value(0) {} };
struct Counter {
  static int made;
  static constexpr int kStart = 5;
  Counter() { ++made; }
  static int limit() { return kStart * 2; }
  auto step() -> Counter& { this->count++; return *this; }
  int count = kStart;
};
int Counter::made = 0;
struct Ordered { int digits; Ordered(int first, int second) : digits(first * 10 + second) {} };
struct Link { Link* next; int value; };
Link last = {nullptr, 8};
Counter counters[2];
Counted stored[2];
Counted& lend() { return stored[0]; }
Counted make() { return Counted(); }
Self make_self() { return Self{}; }
int by_value(Counted counted) { return counted.code(); }
long leave_early(long& log) {
  Trace outer(log, 1);
  for (int i = 0; i < 3; ++i) {
    Trace inner{log, 2};
    if (i == 0) continue;
    if (i == 1) return log;
  }
  return 0;
}
void run() {
  long log = 0;
  SHOW(leave_early(log));
  SHOW(log);
  log = 0;
  { Two two(log); auto third = Trace(log, 3); Trace fourth(log); goto out; }
out:
  SHOW(log);
  Counted first;
  Counted second = first;
  Counted third(std::move(second));
  SHOW(third.code() * 100 + by_value(third));
  Counted lent = lend();
  Counted made = make();
  SHOW(lent.code() * 100 + made.code() + by_value(make()));
  int total = 0;
  for (Counted each : stored) total += each.code();
  SHOW(total);
  made = lent;
  SHOW(made.code());
  Counted chosen = total ? first : second;
  SHOW(chosen.code());
  Movable movable;
  Movable moved = std::move(movable);
  Movable copied = movable;
  SHOW(moved.copies * 10 + copied.copies);
  Self self = make_self();
  SHOW((self.self == &self) * 10 + self.self->value);
  SHOW((Ordered{total++, total++}.digits));
  Link link = {&last, 1};
  link = *link.next;
  SHOW(link.value);
  Counter own;
  SHOW(own.step().step().count * 1000 + Counter::made * 100 + Counter::limit());
}
