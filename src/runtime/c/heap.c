// The heap. No address is used twice, so a free is not ordered with any later allocation, and an allocation
// never fails unless its size overflows.

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "services.h"

void* malloc(size_t size) { return fenceline_allocate(size, 0); }

void free(void* pointer) {
  if (pointer) fenceline_free(pointer);
}

static void* out_of_memory(void) {
  errno = ENOMEM;
  return NULL;
}

void* calloc(size_t count, size_t size) {
  return size != 0 && count > (size_t)-1 / size ? out_of_memory() : fenceline_allocate(count * size, 1);
}

/// It always moves the object, which shows any use of the old pointer.
void* realloc(void* pointer, size_t size) {
  if (!pointer) return fenceline_allocate(size, 0);
  void* moved = NULL;
  if (size != 0) {
    const size_t old_size = fenceline_size_of(pointer);
    moved = fenceline_allocate(size, 0);
    memcpy(moved, pointer, size < old_size ? size : old_size);
  }
  fenceline_free(pointer);
  return moved;
}

void* reallocarray(void* pointer, size_t count, size_t size) {
  return size != 0 && count > (size_t)-1 / size ? out_of_memory() : realloc(pointer, count * size);
}

static int is_power_of_two(size_t number) { return number != 0 && (number & (number - 1)) == 0; }

void* aligned_alloc(size_t alignment, size_t size) {
  if (!is_power_of_two(alignment)) {
    errno = EINVAL;
    return NULL;
  }
  void* pointer = fenceline_allocate(size, 0);
  if ((size_t)pointer % alignment != 0)
    fenceline_refuse("an allocation asks for too large an alignment", NULL);
  return pointer;
}

void* memalign(size_t alignment, size_t size) { return aligned_alloc(alignment, size); }
void* valloc(size_t size) { return fenceline_allocate(size, 0); }

int posix_memalign(void** pointer, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void*)) return EINVAL;
  *pointer = aligned_alloc(alignment, size);
  return 0;
}

size_t malloc_usable_size(void* pointer) { return pointer ? fenceline_size_of(pointer) : 0; }

static size_t in_whole_pages(size_t size) { return (size + 4095) / 4096 * 4096; }

void* mmap(void* hint, size_t size, int protection, int flags, int file, off_t offset) {
  if (!(flags & MAP_ANONYMOUS) || (flags & MAP_FIXED) || protection != (PROT_READ | PROT_WRITE))
    fenceline_refuse("mmap is supported only for anonymous memory that can be read and written", NULL);
  if (size != 0) return fenceline_allocate(in_whole_pages(size), 1);
  errno = EINVAL;
  return MAP_FAILED;
}

void* mmap64(void* hint, size_t size, int protection, int flags, int file, off64_t offset) {
  return mmap(hint, size, protection, flags, file, offset);
}

int munmap(void* pointer, size_t size) {
  if (fenceline_size_of(pointer) != in_whole_pages(size))
    fenceline_refuse("munmap is supported only for a whole mapping", NULL);
  fenceline_free(pointer);
  return 0;
}
