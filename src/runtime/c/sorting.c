// `qsort` and `bsearch`.

#include <stdlib.h>
#include <string.h>

#include "services.h"

typedef int (*comparison)(const void*, const void*);

/// The comparison must get pointers into the array itself (C17 7.22.5), so this is an insertion sort in
/// place, with a binary search for each position.
void qsort(void* array, size_t count, size_t size, comparison compare) {
  if (count < 2) return;
  char* elements = array;
  char* spare = fenceline_allocate(size, 0);
  for (size_t next = 1; next < count; next++) {
    size_t low = 0;
    for (size_t high = next; low < high;) {
      const size_t middle = (low + high) / 2;
      if (compare(elements + middle * size, elements + next * size) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == next) continue;
    memcpy(spare, elements + next * size, size);
    memmove(elements + (low + 1) * size, elements + low * size, (next - low) * size);
    memcpy(elements + low * size, spare, size);
  }
  fenceline_free(spare);
}

void* bsearch(const void* key, const void* array, size_t count, size_t size, comparison compare) {
  for (size_t low = 0, high = count; low < high;) {
    const size_t middle = (low + high) / 2;
    char* element = (char*)array + middle * size;
    const int order = compare(key, element);
    if (order == 0) return element;
    if (order > 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return NULL;
}
