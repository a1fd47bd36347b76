struct Node { int key; Node* next; };
struct Queue { int slot[3]; int head; int* mark; };
struct Grid { int cell[2][3]; };
Node nodes[3] = {{1, &nodes[1]}, {2, nodes + 2}, {.key = 3}};
Queue queue = {{4, 5, 6}, 7};
Grid grid = {1, 2, 3, 4};
int sum(const int* first, const int* last) { int total = 0; while (first != last) total += *first++; return total; }
int* find(int* first, int count, int wanted) {
  for (int i = 0; i < count; i++) if (first[i] == wanted) return first + i;
  return first + count;
}
void run() {
  int keys = 0;
  for (Node* node = nodes; node != nullptr; node = node->next) keys = keys * 10 + node->key;
  SHOW(keys);
  SHOW(nodes[1].next - nodes);
  SHOW(sum(queue.slot, queue.slot + 3));
  SHOW(sum(&queue.slot[1], &queue.slot[3]));
  SHOW(find(queue.slot, 3, 9)[-1]);
  SHOW(*(&queue.head + 1 - 1));
  queue.mark = queue.slot + 1;
  SHOW(queue.mark[1] * 10 + queue.mark[-1]);
  SHOW(sum(grid.cell[1], grid.cell[1] + 3) * 10 + grid.cell[0][2]);
  int local[4] = {10, 20, 30};
  int* walker = local + 4;
  while (walker != local) *--walker += 1;
  SHOW(sum(local, local + 4));
  int a = 1, b = 2;
  int* either = keys ? &a : &b;
  int** twice = &either;
  **twice = 3;
  *twice = &b;
  SHOW(a * 10 + *either);
  void* opaque = &nodes[2];
  SHOW(static_cast<Node*>(opaque)->key);
  SHOW(*(unsigned*)&(local[0] = -1));
  const int* view = &a;
  const_cast<int&>(std::as_const(queue.head)) = 9;
  SHOW(*view + queue.head);
}
