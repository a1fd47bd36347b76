struct Point { int x; int y = 5; bool operator==(const Point&) const = default; };
struct Partly { int set; int unset; };
std::array<int, 2> first = {1, 2};
std::array<int, 2> second = {{1, 2}};
int total(std::array<int, 2> values) { values[0] += 100; return values[0] + values[1]; }
std::array<int, 2> reversed(const std::array<int, 2>& values) { return {values[1], values[0]}; }
Partly half() { Partly made; made.set = 3; return made; }
void run() {
  SHOW((first == second) * 10 + (first != second));
  second[1] = 3;
  SHOW((first == second) * 10 + (first != second));
  auto copy = first;
  copy[0] = 9;
  first = second;
  SHOW(first[0] * 100 + first[1] * 10 + copy[0]);
  SHOW(total(first) + first[0] + first.size());
  first = reversed(first);
  SHOW(first[0] * 10 + first[1]);
  Point points[3] = {{1}, {.x = 2, .y = 3}};
  for (Point point : points) point.x = 50;
  for (auto& point : points) point.y++;
  SHOW(points[0].x + points[0].y * 10 + points[1].y * 100 + points[2].y * 1000);
  SHOW((points[0] == Point{1, 6}) * 10 + (points[0] != points[1]));
  points[0] = {points[0].y, points[0].x};
  SHOW(points[0].x * 10 + points[0].y);
  int grid[][2] = {{1, 2}, {3}};
  SHOW(sizeof grid + grid[1][0] + grid[1][1]);
  int sum = 0;
  for (auto& row : grid) for (int cell : row) sum = sum * 10 + cell;
  SHOW(sum);
  Partly other = half();
  SHOW(other.set);
}
