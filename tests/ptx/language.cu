// What nvcc makes of C++, of its mathematical functions and of its intrinsics. `zero` hides the values from it.
// expect ptx --entry calls --threads 2: race=no assert_fails=no memory_error=no hang=no
// expect ptx --entry mathematics --threads 1: assert_fails=no memory_error=no
// expect ptx --entry intrinsics --threads 1: assert_fails=no memory_error=no
// expect ptx --entry heap --threads 2: race=no assert_fails=no memory_error=no
// expect ptx --entry heap --threads 2 --set param_1=1: memory_error=yes

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cassert>
#include <cstdio>

struct Shape {
  __device__ virtual int area() const = 0;
};
struct Square : Shape {
  int side;
  __device__ explicit Square(int its_side) : side(its_side) {}
  __device__ int area() const override { return side * side; }
};
struct Padded {
  char tag;
  double weight;
  short parts[3];
};

__constant__ int primes[4] = {2, 3, 5, 7};
__device__ const char* words[2] = {"no", "yes"};

__device__ __noinline__ int area_of(const Shape& shape) { return shape.area(); }
__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ __noinline__ Padded doubled(Padded it, int part) {
  it.weight *= 2;
  it.parts[part] *= 2;
  return it;
}
__device__ __noinline__ int sum_of(const int* a, const int* b, const int* c) { return *a + *b + *c; }
__device__ int (*table[1])(int) = {fibonacci};

__global__ void calls(int* data, int zero) {
  __shared__ int slots[2];
  assert(area_of(Square(zero + 3)) == 9 && table[zero](7) == 13);
  const Padded result = doubled({'x', 1.5, {1, -2, 3}}, zero + 1);
  assert(result.tag == 'x' && result.weight == 3 && result.parts[1] == -4);
  int own[5];
  for (int at = zero; at < 5; ++at) own[at] = at;
  slots[threadIdx.x] = 10;
  assert(sum_of(&own[zero + 4], &slots[threadIdx.x], &primes[zero + 3]) + *data == 21);
  assert(words[zero + 1][2] == 's');
  printf("%d %s\n", zero, words[zero]);
}

__device__ bool is_near(double value, double expected) { return fabs(value / expected - 1) < 1e-6; }

__global__ void mathematics(int*, int zero) {
  const float two = zero + 2;
  assert(is_near(expf(two), 7.3890561) && is_near(logf(two), 0.69314718) && is_near(powf(two, 2.5f), 5.6568542));
  assert(is_near(sinf(two * 1e6f), -0.65571432) && is_near(tanhf(two), 0.96402758) && is_near(erff(two), 0.99532227));
  assert(is_near(exp(double(two)), 7.3890561) && is_near(log(double(two)), 0.69314718));
  assert(is_near(cos(two * 1e6), 0.75500910) && is_near(pow(double(two), 2.5), 5.6568542));
  assert(is_near(rsqrt(double(two)), 0.70710678) && is_near(cbrt(double(two)), 1.2599210));
  assert(fmodf(7.5f, two) == 1.5f && lroundf(two + 0.5f) == 3 && __fdividef(1, two) == 0.5f);
  const __half2 halves = __floats2half2_rn(two, -two);
  assert(__high2float(__hfma2(halves, halves, halves)) == 2 && float(hexp(__low2half(halves))) == 7.390625f);
  assert(float(__nv_bfloat16(two) / __nv_bfloat16(3)) == 0.66796875f && float(__nv_fp8_e4m3(two * 500)) == 448);
}

__global__ void intrinsics(int*, int zero) {
  const unsigned bytes = 0x80FF017F + zero;
  assert(__vaddus4(bytes, bytes) == 0xFFFF02FE && __vabsdiffu4(bytes, 0x01010101) == 0x7FFE007E);
  assert(__vsadu4(bytes, 0) == 511 && __vsads4(bytes, 0) == 257 && __vcmpgts4(bytes, 0) == 0xFFFF);
  assert(__vmaxs2(bytes, 0) == 0x017F && __vavgu2(bytes, 0) == 0x408000C0 && __vabsdiffs2(bytes, 0) == 0x7F01017F);
  assert(__dp4a(bytes, bytes, 0u) == 97539 && __byte_perm(bytes, 0, 0x0123) == 0x7F01FF80);
  assert(__brev(bytes) == 0xFE80FF01 && __ffsll(bytes * 4LL) == 3 && __funnelshift_l(bytes, 1, 4) == 0x18);
  const __int128 wide = static_cast<__int128>(bytes) << (70 + zero);
  assert(wide * 3 / (zero + 6) >> 69 == bytes);
}

__global__ void heap(int*, int is_wrong) {
  int* volatile numbers = new int[2]{1, 2};
  assert(numbers[1 + is_wrong] != 5);
  delete[] numbers;
}
