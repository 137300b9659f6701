// Each peer's own sort of u32 keys, from a copy of the input.
#include "runtime/data.h"

#if defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>

static auto sorter(Index n, const uint32_t *input, uint32_t *keys) {
  size_t bytes = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, input, keys, n));
  void *workspace = allocate(bytes);
  return [=]() mutable { cub::DeviceRadixSort::SortKeys(workspace, bytes, input, keys, n); };
}
#elif defined(WITH_KOKKOS)
#include <Kokkos_Sort.hpp>

static auto sorter(Index n, const uint32_t *input, uint32_t *keys) {
  return [=] {
    memcpy(keys, input, n * sizeof *keys);
    Kokkos::sort(Kokkos::View<uint32_t *>(keys, n));
  };
}
#else
#include <parallel/algorithm>

static auto sorter(Index n, const uint32_t *input, uint32_t *keys) {
  return [=] {
    parallel_for(n, BODY(Index i) { keys[i] = input[i]; });
    __gnu_parallel::sort(keys, keys + n);
  };
}
#endif

void sort_keys() {
  const Index n = parameter("n");
  uint32_t *input = zeros<uint32_t>(n), *keys = zeros<uint32_t>(n);
  parallel_for(n, BODY(Index i) { input[i] = scramble(i); });
  serve(sorter(n, input, keys), [=] { print_probes(keys, n); });
}

PROGRAM("sort", sort_keys);
