extern int later;
int earlier = later;
int later = 5;
int source = 1;
int calls = 0;
const int doubled = later * 2;
constexpr int squares[] = {0, 1, 4, 9};
thread_local int own = 7;
int count() { return ++calls; }
int from_global() { static int kept = source; return kept; }
int from_argument(int given) { static int kept = given; return kept; }
int constant_from_argument(int given) { const int copy = given; static const int kept = copy; return kept; }
int from_call() { static int kept = count(); return kept++; }
int never_called() { static int kept = count(); return kept; }
int next_id() { static int id = 10; return id++; }
int per_thread() { thread_local int kept = source; return kept++; }
int zero() { static int kept; return kept++; }
struct Noisy { int value; Noisy() : value(count()) {} };
int object() { static Noisy noisy; return noisy.value; }
void run() {
  SHOW(earlier * 100 + doubled);
  source = 4;
  SHOW(from_global());
  source = 6;
  SHOW(from_global());
  if (source == 0) from_argument(1) + never_called();
  SHOW(from_argument(2));
  SHOW(from_argument(3));
  if (source == 0) constant_from_argument(1);
  SHOW(constant_from_argument(2));
  SHOW(calls);
  from_call();
  SHOW(from_call() * 10);
  object();
  SHOW(object());
  next_id();
  SHOW(next_id());
  per_thread();
  SHOW(per_thread() + own++);
  zero();
  SHOW(zero() + squares[source / 2]);
}
