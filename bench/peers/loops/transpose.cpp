// Transposes a square matrix, tile by tile.
#include "runtime/data.h"

template <class Real> void transpose() {
  const Index n = parameter("n");
  const Real *A = noisy<Real>(n * n, 1);
  Real *B = zeros<Real>(n * n);
  auto run = [=] { tiled_for(n, BODY(Index i, Index j) { B[i * n + j] = A[j * n + i]; }); };
  serve(run, [=] { print_probes(B, n * n); });
}

REAL_PROGRAM("transpose", transpose);
