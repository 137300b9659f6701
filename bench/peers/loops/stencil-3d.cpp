// A 7-point stencil.
#include "runtime/data.h"

template <class Real> void stencil_3d() {
  const Index n = parameter("n"), plane = n * n;
  const Real alpha = parameter("alpha"), *u = noisy<Real>(n * plane, 1);
  Real *next = zeros<Real>(n * plane);
  auto run = [=] {
    cube_for(1, n - 1, BODY(Index i, Index j, Index k) {
      const Index at = i * plane + j * n + k;
      const Real around = u[at - plane] + u[at + plane] + u[at - n] + u[at + n] + u[at - 1] + u[at + 1];
      next[at] = u[at] + alpha * (around - 6 * u[at]);
    });
  };
  serve(run, [=] { print_probes(next, n * plane); });
}

REAL_PROGRAM("stencil-3d", stencil_3d);
