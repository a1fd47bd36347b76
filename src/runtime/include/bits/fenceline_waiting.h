// What the headers in this folder need of the runtime.

#ifndef FENCELINE_WAITING_H
#define FENCELINE_WAITING_H

extern "C" {
[[noreturn]] void fenceline_fail(const char* __reason, const char* __detail) noexcept;
[[noreturn]] void fenceline_discard() noexcept;
int fenceline_choose() noexcept;
int fenceline_by_chance() noexcept;
void fenceline_enlist(const volatile void* __address) noexcept;
void fenceline_sleep(const volatile void* __address) noexcept;
int fenceline_notify(const volatile void* __address, int __most) noexcept;
int fenceline_take_count(int* __count, int __waits) noexcept;
void fenceline_pass_time(long __nanoseconds) noexcept;
}

#endif
