int classify(int n) {
  int score = 0;
  switch (n) {
    case 0:
    case 1: score += 1; [[fallthrough]];
    case 2: { score += 10; break; }
    default: score = -1; break;
    case 4: return 99;
  }
  return score;
}
int grade(int n) {
  if (n < 0) return -1;
  else if (n == 0) return 0;
  else if (int half = n / 2; half == 1) return 10;
  else if (half == 2) return 20 + half;
  else return 30;
}
int into_a_loop(int n) {
  int count = 0;
  switch (n % 2) {
    case 0: do { count += 1; [[fallthrough]];
    case 1: count += 10; } while (--n > 0);
  }
  return count;
}
int table[] = {3, 1, 2};
void run() {
  SHOW(classify(0) * 1000 + classify(2));
  SHOW(classify(3) + classify(4));
  SHOW(grade(-3) + grade(0) + grade(3));
  SHOW(grade(4) * 100 + grade(9));
  SHOW(into_a_loop(3));
  int total = 0;
  for (int i = 0, j = 5; i < j; ++i, --j) {
    if (i == 1) continue;
    for (;;) { total += i + 1; break; }
  }
  SHOW(total);
  do { if (++total < 6) continue; total += 10; } while (total < 6);
  SHOW(total);
  int tries = 0;
again:
  if (++tries < 3) goto again;
  goto done;
  tries = 0;
done:
  SHOW(tries);
  while (int left = 18 - total) total += left > 0;
  SHOW(total);
  for (int i = 0; i < 3; i++) switch (i) { case 1: continue; default: total++; }
  for (auto& entry : table) entry *= 2;
  for (int entry : table) { entry++; total += entry; }
  SHOW(total * 100 + table[0]);
  if (total) if (!total) total = 0; else total++;
  SHOW(total);
  if constexpr (sizeof(long) == 8) total = 1; else total = 2;
  SHOW(total);
  switch (int twice = total * 2; twice) { case 2: total = 7; }
  SHOW(total);
  int set_later;
  if (total > 0) set_later = 4; else set_later = 5;
  SHOW(set_later);
  // This comment goes on \
  total = 0;
  SHOW(total);
}
