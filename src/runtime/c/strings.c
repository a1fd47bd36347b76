// The str* functions of <string.h>, in the "C" locale.

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "services.h"

size_t strlen(const char* text) {
  const char* end = text;
  while (*end) end++;
  return end - text;
}

size_t strnlen(const char* text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

size_t wcslen(const wchar_t* text) {
  const wchar_t* end = text;
  while (*end) end++;
  return end - text;
}

int strncmp(const char* first, const char* second, size_t most) {
  for (size_t at = 0; at < most; at++) {
    const unsigned char left = first[at];
    const unsigned char right = second[at];
    if (left != right || left == 0) return left - right;
  }
  return 0;
}

int strcmp(const char* first, const char* second) { return strncmp(first, second, (size_t)-1); }
int strcoll(const char* first, const char* second) { return strcmp(first, second); }

int strncasecmp(const char* first, const char* second, size_t most) {
  for (size_t at = 0; at < most; at++) {
    const int left = (tolower)((unsigned char)first[at]);
    const int right = (tolower)((unsigned char)second[at]);
    if (left != right || left == 0) return left - right;
  }
  return 0;
}

int strcasecmp(const char* first, const char* second) { return strncasecmp(first, second, (size_t)-1); }

char* stpcpy(char* target, const char* source) {
  return (char*)mempcpy(target, source, strlen(source) + 1) - 1;
}
char* strcpy(char* target, const char* source) { return memcpy(target, source, strlen(source) + 1); }

char* strncpy(char* target, const char* source, size_t size) {
  const size_t length = strnlen(source, size);
  memset(mempcpy(target, source, length), 0, size - length);
  return target;
}

char* strncat(char* target, const char* source, size_t most) {
  *(char*)mempcpy(target + strlen(target), source, strnlen(source, most)) = 0;
  return target;
}

char* strcat(char* target, const char* source) { return strncat(target, source, (size_t)-1); }

char* strndup(const char* text, size_t most) {
  const size_t length = strnlen(text, most);
  char* copy = malloc(length + 1);
  *(char*)mempcpy(copy, text, length) = 0;
  return copy;
}

char* strdup(const char* text) { return strndup(text, (size_t)-1); }

char* strchr(const char* text, int byte) {
  for (; *text != (char)byte; text++) {
    if (!*text) return NULL;
  }
  return (char*)text;
}

char* strrchr(const char* text, int byte) { return memrchr(text, byte, strlen(text) + 1); }
char* strstr(const char* text, const char* part) { return memmem(text, strlen(text), part, strlen(part)); }

size_t strspn(const char* text, const char* set) {
  size_t length = 0;
  while (text[length] && strchr(set, text[length])) length++;
  return length;
}

size_t strcspn(const char* text, const char* set) {
  size_t length = 0;
  while (!strchr(set, text[length])) length++;
  return length;
}

char* strpbrk(const char* text, const char* set) {
  text += strcspn(text, set);
  return *text ? (char*)text : NULL;
}

char* strtok_r(char* text, const char* separators, char** rest) {
  if (!text) text = *rest;
  text += strspn(text, separators);
  char* end = text + strcspn(text, separators);
  const int is_empty = end == text;
  if (*end) *end++ = 0;
  *rest = end;
  return is_empty ? NULL : text;
}

/// Its state is shared, so two threads that use it race (C17 7.24.5.8).
char* strtok(char* text, const char* separators) {
  static char* rest;
  return strtok_r(text, separators, &rest);
}

/// The errors that the runtime itself gives.
char* strerror(int error) {
  switch (error) {
    case 0:
      return "Success";
    case EPERM:
      return "Operation not permitted";
    case EINTR:
      return "Interrupted system call";
    case EAGAIN:
      return "Resource temporarily unavailable";
    case ENOMEM:
      return "Cannot allocate memory";
    case EBUSY:
      return "Device or resource busy";
    case EINVAL:
      return "Invalid argument";
    case ERANGE:
      return "Numerical result out of range";
    case EDEADLK:
      return "Resource deadlock avoided";
    case ETIMEDOUT:
      return "Connection timed out";
    default:
      return "Unknown error";
  }
}

char* strerror_r(int error, char* room, size_t size) { return strerror(error); }

int __xpg_strerror_r(int error, char* room, size_t size) {
  const char* text = strerror(error);
  if (strlen(text) >= size) return ERANGE;
  strcpy(room, text);
  return 0;
}
