// y^T A x, with one iteration for each row.
#include "runtime/data.h"

template <class Real> void yax_flat() {
  const Index n = parameter("n"), m = parameter("m");
  const Real *y = noisy<Real>(n, 1), *x = noisy<Real>(m, 3);
  const auto A = zero_matrix<Real>(n, m);
  parallel_for(n, BODY(Index i) {
    for (Index j = 0; j < m; j++) A(i, j) = noise(i * m + j, 2);
  });
  Real *total = zeros<Real>(1);
  auto run = [=] {
    parallel_sum(n, BODY(Index i) {
      Real row = 0;
      for (Index j = 0; j < m; j++) row += A(i, j) * x[j];
      return y[i] * row;
    }, total);
  };
  serve(run, [=] { print_value(fetch(total)); });
}

REAL_PROGRAM("yax-flat", yax_flat);
