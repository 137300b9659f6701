// Prices European call options.
#include "runtime/data.h"

template <class Real> DEVICE Real normal(Real d) {
  const Real a = 0.31938153, b = -0.356563782, c = 1.781477937, e = -1.821255978, f = 1.330274429;
  const Real k = 1 / (1 + Real(0.2316419) * fabs(d));
  const Real tail = Real(0.3989422804014327) * exp(Real(-0.5) * d * d) * (k * (a + k * (b + k * (c + k * (e + k * f)))));
  return d > 0 ? 1 - tail : tail;
}

template <class Real> void black_scholes() {
  const Index n = parameter("n");
  const Real rate = parameter("rate"), volatility = parameter("volatility");
  const Real *spot = noisy<Real>(n, 1, 30, 40), *strike = noisy<Real>(n, 2, 30, 40), *years = noisy<Real>(n, 3, 2, 4);
  Real *price = zeros<Real>(n);
  auto run = [=] {
    parallel_for(n, BODY(Index i) {
      const Real spread = volatility * sqrt(years[i]);
      const Real d1 = (log(spot[i] / strike[i]) + (rate + Real(0.5) * volatility * volatility) * years[i]) / spread;
      price[i] = spot[i] * normal(d1) - strike[i] * exp(-rate * years[i]) * normal(d1 - spread);
    });
  };
  serve(run, [=] { print_probes(price, n); });
}

REAL_PROGRAM("black-scholes", black_scholes);
