// An object must be freed in the way that matches how it was made, unless the program has its own allocator.
//
// expect cpp20 -D RUN=matched: memory_error=no
// expect cpp20 -D RUN=matched -D OWN_NEW=1: memory_error=no
// expect cpp20 -D RUN=free_after_new: memory_error=yes
// expect cpp20 -D RUN=delete_after_malloc: memory_error=yes
// expect cpp20 -D RUN=delete_one_of_an_array: memory_error=yes

#include <cstdlib>
#include <new>

#include "scenario.hpp"

#ifdef OWN_NEW
void* operator new(std::size_t size) { return std::malloc(size); }
#endif

void matched() {
  delete new int;
  delete[] new (std::nothrow) int[2];
  std::free(new (std::malloc(sizeof(int))) int);
}

void free_after_new() { std::free(new int); }

void delete_after_malloc() { delete new (std::malloc(sizeof(int))) int; }

void delete_one_of_an_array() {
  const int* const array = new int[2];
  delete array;
}
