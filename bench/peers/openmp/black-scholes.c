// Prices European call options.
#include "../harness.h"

static long n;
static double rate, volatility, *spot, *strike, *years, *price;

static double *scaled_noise(double offset, double scale, int seed) {
  double *values = zeros(n);
  for (long i = 0; i < n; i++) values[i] = offset + scale * noise(i, seed);
  return values;
}

static void set_up(void) {
  n = parameter("n");
  rate = parameter("rate");
  volatility = parameter("volatility");
  spot = scaled_noise(30, 40, 1);
  strike = scaled_noise(30, 40, 2);
  years = scaled_noise(2, 4, 3);
  price = zeros(n);
}

static double normal(double d) {
  double k = 1 / (1 + 0.2316419 * fabs(d));
  double series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

static void run(void) {
#pragma omp parallel for
  for (long i = 0; i < n; i++) {
    double spread = volatility * sqrt(years[i]);
    double d1 = (log(spot[i] / strike[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    price[i] = spot[i] * normal(d1) - strike[i] * exp(-rate * years[i]) * normal(d1 - spread);
  }
}

static void report(void) { print_probes(price, n); }
