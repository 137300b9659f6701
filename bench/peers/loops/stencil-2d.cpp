// A 5-point stencil.
#include "runtime/data.h"

template <class Real> void stencil_2d() {
  const Index n = parameter("n");
  const Real alpha = parameter("alpha"), *u = noisy<Real>(n * n, 1);
  Real *next = zeros<Real>(n * n);
  auto run = [=] {
    square_for(1, n - 1, BODY(Index i, Index j) {
      const Index at = i * n + j;
      next[at] = u[at] + alpha * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1] - 4 * u[at]);
    });
  };
  serve(run, [=] { print_probes(next, n * n); });
}

REAL_PROGRAM("stencil-2d", stencil_2d);
