// y^T A x, with each row's sum shared out.
#include "runtime/data.h"

template <class Real> void yax_teams() {
  const Index n = parameter("n"), m = parameter("m");
  const Real *y = noisy<Real>(n, 1), *A = noisy<Real>(n * m, 2), *x = noisy<Real>(m, 3);
  Real *total = zeros<Real>(1);
  auto run = [=] {
    team_sum(n, m, BODY(Index i) { return y[i]; }, BODY(Index i, Index j) { return A[i * m + j] * x[j]; }, total);
  };
  serve(run, [=] { print_value(fetch(total)); });
}

REAL_PROGRAM("yax-teams", yax_teams);
