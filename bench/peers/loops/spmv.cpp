// A CSR matrix times a vector.
#include "runtime/csr.h"

template <class Real> void spmv() {
  const Graph A = cube_graph(parameter("side"), 3);
  const Real *values = noisy<Real>(A.count, 1), *x = noisy<Real>(A.rows, 2);
  Real *y = zeros<Real>(A.rows);
  auto run = [=] { parallel_for(A.rows, BODY(Index row) { y[row] = row_times(A, values, row, x); }); };
  serve(run, [=] { print_probes(y, A.rows); });
}

REAL_PROGRAM("spmv", spmv);
