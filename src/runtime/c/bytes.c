// The mem* functions of <string.h>.

#include <string.h>
#include <strings.h>

#include "services.h"

/// The widest word, up to `size`, that is aligned at each address whose bits are in `addresses`.
static size_t widest_word(size_t addresses, size_t size) {
  size_t width = 8;
  while (width > size || addresses % width != 0) width /= 2;
  return width;
}

/// Unset bits are copied as they are, and nothing here uses them.
static void copy_word(char* target, const char* source, size_t width) {
  if (width == 8) {
    *(unsigned long*)target = *(const unsigned long*)source;
  } else if (width == 4) {
    *(unsigned*)target = *(const unsigned*)source;
  } else if (width == 2) {
    *(unsigned short*)target = *(const unsigned short*)source;
  } else {
    *target = *source;
  }
}

static void copy_by_words(char* target, const char* source, size_t size) {
  const int goes_backwards = (size_t)target - (size_t)source < size;
  while (size > 0) {
    if (goes_backwards) {
      const size_t width = widest_word((size_t)(target + size) | (size_t)(source + size), size);
      size -= width;
      copy_word(target + size, source + size, width);
    } else {
      const size_t width = widest_word((size_t)target | (size_t)source, size);
      copy_word(target, source, width);
      target += width;
      source += width;
      size -= width;
    }
  }
}

void* memmove(void* target, const void* source, size_t size) {
  if (size != 0 && !fenceline_try_copy(target, source, size)) copy_by_words(target, source, size);
  return target;
}

/// Compilers call it to assign a structure to itself, so an overlap is not taken for an error.
void* memcpy(void* target, const void* source, size_t size) {
  if (size != 0 && !fenceline_try_copy(target, source, size)) copy_by_words(target, source, size);
  return target;
}

void* memset(void* target, int byte, size_t size) {
  if (size == 0 || fenceline_try_fill(target, byte, size)) return target;
  const unsigned long pattern = (unsigned char)byte * 0x0101010101010101UL;
  for (char* at = target; size > 0;) {
    const size_t width = widest_word((size_t)at, size);
    copy_word(at, (const char*)&pattern, width);
    at += width;
    size -= width;
  }
  return target;
}

void* mempcpy(void* target, const void* source, size_t size) {
  return (char*)memcpy(target, source, size) + size;
}
void bzero(void* target, size_t size) { memset(target, 0, size); }
void explicit_bzero(void* target, size_t size) { memset(target, 0, size); }

int memcmp(const void* first, const void* second, size_t size) {
  const unsigned char* left = first;
  const unsigned char* right = second;
  for (size_t at = 0; at < size; at++) {
    const int difference = left[at] - right[at];
    if (difference != 0) return difference;
  }
  return 0;
}

int bcmp(const void* first, const void* second, size_t size) { return memcmp(first, second, size); }

void* memchr(const void* bytes, int byte, size_t size) {
  for (const char* at = bytes; size > 0; at++, size--) {
    if (*at == (char)byte) return (void*)at;
  }
  return NULL;
}

void* memrchr(const void* bytes, int byte, size_t size) {
  while (size-- > 0) {
    if (((const char*)bytes)[size] == (char)byte) return (char*)bytes + size;
  }
  return NULL;
}

void* memmem(const void* bytes, size_t size, const void* part, size_t part_size) {
  for (const char* at = bytes; size >= part_size; at++, size--) {
    if (memcmp(at, part, part_size) == 0) return (void*)at;
  }
  return NULL;
}
