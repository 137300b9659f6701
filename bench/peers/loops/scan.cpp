// An inclusive prefix sum. On a CPU the running sum is a double, as a float would stop growing.
#include "runtime/data.h"

#if defined(__CUDACC__)
#include <cub/device/device_scan.cuh>

template <class Real> auto scanner(Index n, const Real *x, Real *sums) {
  size_t bytes = 0;
  check(cub::DeviceScan::InclusiveSum(nullptr, bytes, x, sums, n));
  void *workspace = allocate(bytes);
  return [=]() mutable { cub::DeviceScan::InclusiveSum(workspace, bytes, x, sums, n); };
}
#elif defined(WITH_KOKKOS)
template <class Real> auto scanner(Index n, const Real *x, Real *sums) {
  return [=] {
    Kokkos::parallel_scan("scan", Range(0, n), BODY(Index i, double &through, bool writes) {
      through += x[i];
      if (writes) sums[i] = through;
    });
  };
}
#else
// Two passes over each thread's share. Nobody needs the last share's total.
template <class Real> auto scanner(Index n, const Real *x, Real *sums) {
  double *shares = zeros<double>(omp_get_max_threads());
  return [=] {
#pragma omp parallel
    {
      const int thread = omp_get_thread_num(), threads = omp_get_num_threads();
      const Index begin = n * thread / threads, end = n * (thread + 1) / threads;
      if (thread < threads - 1) shares[thread] = simd_sum<double>(begin, end, BODY(Index i) { return x[i]; });
#pragma omp barrier
      double through = 0;
      for (int k = 0; k < thread; k++) through += shares[k];
      for (Index i = begin; i < end; i++) sums[i] = through += x[i];
    }
  };
}
#endif

template <class Real> void scan() {
  const Index n = parameter("n");
  Real *sums = zeros<Real>(n);
  serve(scanner<Real>(n, noisy<Real>(n, 1), sums), [=] { print_probes(sums, n); });
}

REAL_PROGRAM("scan", scan);
