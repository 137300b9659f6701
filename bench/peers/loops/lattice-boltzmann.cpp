// One step of D2Q9 lattice Boltzmann.
#include "runtime/data.h"

#ifdef __CUDACC__
#define UNROLL _Pragma("unroll")
#else
#define UNROLL _Pragma("GCC unroll 9")
#endif

template <class Real> DEVICE void update_cell(const Real *from, Real *to, Index n, Index at, Real omega) {
  constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  Real f[9], density = 0, ux = 0, uy = 0;
  UNROLL for (int q = 0; q < 9; q++) {
    f[q] = from[q * n * n + at - cy[q] * n - cx[q]];
    density += f[q];
    ux += cx[q] * f[q];
    uy += cy[q] * f[q];
  }
  ux /= density;
  uy /= density;
  UNROLL for (int q = 0; q < 9; q++) {
    const Real weight = q == 0 ? 4.0 / 9 : q < 5 ? 1.0 / 9 : 1.0 / 36, along = 3 * (cx[q] * ux + cy[q] * uy);
    const Real balance = weight * density * (1 + along + Real(0.5) * along * along - Real(1.5) * (ux * ux + uy * uy));
    to[q * n * n + at] = f[q] + omega * (balance - f[q]);
  }
}

template <class Real> void lattice_boltzmann() {
  const Index n = parameter("n");
  const Real omega = parameter("omega"), *from = noisy<Real>(9 * n * n, 1, 1);
  Real *to = zeros<Real>(9 * n * n);
  auto run = [=] { square_for(1, n - 1, BODY(Index y, Index x) { update_cell(from, to, n, y * n + x, omega); }); };
  serve(run, [=] { print_probes(to, 9 * n * n); });
}

REAL_PROGRAM("lattice-boltzmann", lattice_boltzmann);
