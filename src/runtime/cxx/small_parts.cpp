// The library's functions and variables that are so simple that they need none of its headers, which saves
// the time to compile those.
//
// defines: _ZNSt6chrono3_V2 _ZSt15__once_callable _ZSt11__once_call __once_proxy _ZSt11_Hash_bytes
// defines: _ZNSt8ios_base4Init _ZSt21ios_base_library_init _ZNSt13random_device
// defines: _ZNSt8ios_base15sync_with_stdio

#include <sys/random.h>

#include "services.h"

namespace std {

/// `call_once` leaves its function here for `pthread_once`.
__thread void* __once_callable;
__thread void (*__once_call)();
extern "C" void __once_proxy() { __once_call(); }

/// FNV-1a. The standard leaves the values of `std::hash` open.
size_t _Hash_bytes(const void* bytes, size_t size, size_t seed) {
  size_t hash = 0xcbf29ce484222325 ^ seed;
  for (size_t at = 0; at < size; at++)
    hash = (hash ^ static_cast<const unsigned char*>(bytes)[at]) * 0x100000001b3;
  return hash;
}

// The standard streams set themselves up, and only in a program that uses one.
struct ios_base {
  struct Init {
    Init();
    ~Init();
  };
  static bool sync_with_stdio(bool is_wanted);
};
ios_base::Init::Init() {}
ios_base::Init::~Init() {}
void ios_base_library_init() {}

/// The streams have no buffers, so they stay in step with those of C whatever is asked.
bool ios_base::sync_with_stdio(bool) { return true; }

}  // namespace std

// A `time_point` is returned as its count of nanoseconds.
long system_clock_now() __asm__("_ZNSt6chrono3_V212system_clock3nowEv");
long steady_clock_now() __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");

long system_clock_now() { return fenceline_read_clock(); }
long steady_clock_now() { return fenceline_read_clock(); }

// `random_device` keeps no state of its own.
void open_device(void* device, const void* token) __asm__(
    "_ZNSt13random_device7_M_initERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE");
void close_device(void* device) __asm__("_ZNSt13random_device7_M_finiEv");
unsigned read_device(void* device) __asm__("_ZNSt13random_device9_M_getvalEv");

void open_device(void*, const void*) {}
void close_device(void*) {}

unsigned read_device(void*) {
  unsigned value;
  getrandom(&value, sizeof value, 0);
  return value;
}
