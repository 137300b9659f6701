// A matrix product. A CPU takes the loops in the order i, k, j, which gives the same sums and lets it use SIMD.
#include "runtime/data.h"

template <class Real> void matmul() {
  const Index n = parameter("n");
  const Real *A = noisy<Real>(n * n, 1), *B = noisy<Real>(n * n, 2);
  Real *C = zeros<Real>(n * n);
  auto run = [=] {
#ifdef __CUDACC__
    square_for(0, n, BODY(Index i, Index j) {
      Real total = 0;
      for (Index k = 0; k < n; k++) total += A[i * n + k] * B[k * n + j];
      C[i * n + j] = total;
    });
#else
    parallel_for(n, BODY(Index i) {
      Real *__restrict row = C + i * n;
      for (Index j = 0; j < n; j++) row[j] = 0;
      for (Index k = 0; k < n; k++) {
        const Real a = A[i * n + k];
        for (Index j = 0; j < n; j++) row[j] += a * B[k * n + j];
      }
    });
#endif
  };
  serve(run, [=] { print_probes(C, n * n); });
}

REAL_PROGRAM("matmul", matmul);
