// Lennard-Jones forces from full neighbour lists.
#include "runtime/data.h"

DEVICE double coordinate(Index atom, int axis, Index side) {
  const Index cell = axis == 0 ? atom / side / side : axis == 1 ? atom / side % side : atom % side;
  return 1.125 * cell + floor(32 * noise(atom, axis + 1)) / 256;
}

template <class Real> void lennard_jones() {
  const Index side = parameter("side"), n = side * side * side;
  const Real cutoff = parameter("cutoff"), reach = parameter("reach");
  const auto x = zero_matrix<Real>(n, 3), force = zero_matrix<Real>(n, 3);
  const auto neighbours = zero_matrix<int>(n, parameter("most"));
  int *counts = zeros<int>(n);
  Real *mixed = zeros<Real>(n);
  parallel_for(n, BODY(Index i) {
    for (int axis = 0; axis < 3; axis++) x(i, axis) = coordinate(i, axis, side);
  });
  parallel_for(n, BODY(Index i) {
    for (int near = 0; near < 125; near++) {
      const Index j = i + ((near / 25 - 2) * side + near / 5 % 5 - 2) * side + near % 5 - 2;
      if (j < 0 || j >= n || j == i) continue;
      const Real dx = x(i, 0) - x(j, 0), dy = x(i, 1) - x(j, 1), dz = x(i, 2) - x(j, 2);
      if (dx * dx + dy * dy + dz * dz < reach * reach) neighbours(i, counts[i]++) = j;
    }
  });
  auto run = [=] {
    parallel_for(n, BODY(Index i) {
      Real fx = 0, fy = 0, fz = 0;
      for (int k = 0; k < counts[i]; k++) {
        const int j = neighbours(i, k);
        const Real dx = x(i, 0) - x(j, 0), dy = x(i, 1) - x(j, 1), dz = x(i, 2) - x(j, 2);
        const Real squared = dx * dx + dy * dy + dz * dz;
        if (squared < cutoff * cutoff) {
          const Real inverse = 1 / squared, sixth = inverse * inverse * inverse;
          const Real push = 48 * sixth * (sixth - Real(0.5)) * inverse;
          fx += push * dx;
          fy += push * dy;
          fz += push * dz;
        }
      }
      force(i, 0) = fx;
      force(i, 1) = fy;
      force(i, 2) = fz;
    });
  };
  serve(run, [=] {
    parallel_for(n, BODY(Index i) { mixed[i] = force(i, 0) + 2 * force(i, 1) + 3 * force(i, 2); });
    print_probes(mixed, n);
  });
}

REAL_PROGRAM("lennard-jones", lennard_jones);
