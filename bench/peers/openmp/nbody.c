// The pull on each body from all the others.
#include "../harness.h"

static long n;
static double softening, *x, *y, *z, *mass, *ax, *ay, *az;

static void set_up(void) {
  n = parameter("n");
  softening = parameter("softening");
  x = noisy(n, 1);
  y = noisy(n, 2);
  z = noisy(n, 3);
  mass = noisy(n, 4);
  ax = zeros(n);
  ay = zeros(n);
  az = zeros(n);
}

static void run(void) {
#pragma omp parallel for
  for (long i = 0; i < n; i++) {
    double sx = 0, sy = 0, sz = 0;
    for (long j = 0; j < n; j++) {
      double dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      double squared = dx * dx + dy * dy + dz * dz + softening;
      double pull = mass[j] / (squared * sqrt(squared));
      sx += pull * dx;
      sy += pull * dy;
      sz += pull * dz;
    }
    ax[i] = sx;
    ay[i] = sy;
    az[i] = sz;
  }
}

static void report(void) {
  double *mixed = zeros(n);
  for (long i = 0; i < n; i++) mixed[i] = ax[i] + 2 * ay[i] + 3 * az[i];
  print_probes(mixed, n);
}
