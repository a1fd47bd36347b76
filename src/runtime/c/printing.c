// Output to the standard streams goes nowhere, takes no lock, and orders nothing. The text is still read, so
// that printing freed or racy memory is found. No other stream can be opened.

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "services.h"

static FILE standard_streams[3];
FILE* stdin = &standard_streams[STDIN_FILENO];
FILE* stdout = &standard_streams[STDOUT_FILENO];
FILE* stderr = &standard_streams[STDERR_FILENO];

void fenceline_skim(const void* bytes, size_t size) {
  char copy[256];
  for (size_t at = 0; at < size; at += sizeof copy)
    memcpy(copy, (const char*)bytes + at, size - at < sizeof copy ? size - at : sizeof copy);
}

int vprintf(const char* format, va_list arguments) { return fenceline_skim_format(format, arguments); }

int vfprintf(FILE* stream, const char* format, va_list arguments) {
  return fenceline_skim_format(format, arguments);
}

int printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = fenceline_skim_format(format, arguments);
  va_end(arguments);
  return length;
}

int fprintf(FILE* stream, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = fenceline_skim_format(format, arguments);
  va_end(arguments);
  return length;
}

int puts(const char* text) { return (int)strlen(text) + 1; }
int fputs(const char* text, FILE* stream) { return (int)strlen(text); }
int putchar(int byte) { return (unsigned char)byte; }
int fputc(int byte, FILE* stream) { return (unsigned char)byte; }
int putc(int byte, FILE* stream) { return (unsigned char)byte; }

size_t fwrite(const void* bytes, size_t size, size_t count, FILE* stream) {
  fenceline_skim(bytes, size * count);
  return size == 0 ? 0 : count;
}

void perror(const char* text) {
  if (text) puts(text);
}

int fflush(FILE* stream) { return 0; }
int ferror(FILE* stream) { return 0; }
void setbuf(FILE* stream, char* buffer) {}
int setvbuf(FILE* stream, char* buffer, int mode, size_t size) { return 0; }
int fileno(FILE* stream) { return (int)(stream - standard_streams); }
int isatty(int file) { return 0; }
void setlinebuf(FILE* stream) {}

// Only those who ask for a stream's lock take it.
static pthread_mutex_t stream_locks[3] = {PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                                          PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                                          PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
void flockfile(FILE* stream) { pthread_mutex_lock(&stream_locks[fileno(stream)]); }
int ftrylockfile(FILE* stream) { return pthread_mutex_trylock(&stream_locks[fileno(stream)]); }
void funlockfile(FILE* stream) { pthread_mutex_unlock(&stream_locks[fileno(stream)]); }

/// Rust reports a panic in one write, "\nthread 'NAME' panicked at PLACE:\nMESSAGE\n", and then aborts. To
/// fail here keeps the message. One that is too long for a single write ends in `abort`.
static void fail_if_rust_panics(const char* text, size_t size) {
  static const char opening[] = "\nthread '";
  static const char middle[] = " panicked at ";
  if (size < sizeof opening || memcmp(text, opening, sizeof opening - 1) != 0) return;
  const char* end = text + size - 1;
  const char* place = memmem(text, size, middle, sizeof middle - 1);
  const char* line_break = place ? memchr(place, '\n', end - place) : NULL;
  if (!line_break) return;
  char message[512];
  size_t length = 0;
  for (const char* at = line_break + 1; at < end && length < sizeof message - 1; at++) {
    if (*at == '\n') {
      message[length++] = ';';
      while (at + 1 < end && at[1] == ' ') at++;
      if (length < sizeof message - 1) message[length++] = ' ';
    } else {
      message[length++] = *at;
    }
  }
  message[length] = 0;
  fenceline_fail("panics: ", message);
}

ssize_t write(int file, const void* bytes, size_t size) {
  if (file != STDOUT_FILENO && file != STDERR_FILENO)
    fenceline_refuse("write is supported only for standard output and standard error", NULL);
  fenceline_skim(bytes, size);
  if (file == STDERR_FILENO) fail_if_rust_panics(bytes, size);
  return (ssize_t)size;
}

ssize_t writev(int file, const struct iovec* parts, int count) {
  ssize_t size = 0;
  for (int at = 0; at < count; at++) size += write(file, parts[at].iov_base, parts[at].iov_len);
  return size;
}
