// The pull on each body from all the others.
#include "runtime/data.h"

template <class Real> void nbody() {
  const Index n = parameter("n");
  const Real softening = parameter("softening");
  const Real *x = noisy<Real>(n, 1), *y = noisy<Real>(n, 2), *z = noisy<Real>(n, 3), *mass = noisy<Real>(n, 4);
  Real *ax = zeros<Real>(n), *ay = zeros<Real>(n), *az = zeros<Real>(n), *mixed = zeros<Real>(n);
  auto run = [=] {
    parallel_for(n, BODY(Index i) {
      Real sx = 0, sy = 0, sz = 0;
      for (Index j = 0; j < n; j++) {
        const Real dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        const Real squared = dx * dx + dy * dy + dz * dz + softening;
        const Real pull = mass[j] / (squared * sqrt(squared));
        sx += pull * dx;
        sy += pull * dy;
        sz += pull * dz;
      }
      ax[i] = sx;
      ay[i] = sy;
      az[i] = sz;
    });
  };
  serve(run, [=] {
    parallel_for(n, BODY(Index i) { mixed[i] = ax[i] + 2 * ay[i] + 3 * az[i]; });
    print_probes(mixed, n);
  });
}

REAL_PROGRAM("nbody", nbody);
