// Minimax polynomials of the elementary functions.
// Written by scripts/coefficients.py: change that, not this.
import { isSinglePrecision, mulAdd } from "../../intrinsics.js";
import { cubic, linear, quadratic, quartic } from "../polynomial.js";

/** (exp(x) - 1 - x) / x^2, for |x| <= ln(2) / 2. */
export function expTail(x: number): number {
  "use kernel";
  const single = cubic(x, 0.16666521, 0.041668314, 0.008368614, 0.0013817889);
  let double = 2.499754261302356e-8;
  double = quartic(
    x,
    0.0001984126950400184,
    2.4801495292294573e-5,
    2.7557591940365854e-6,
    2.762953962216892e-7,
    double,
  );
  double = quartic(x, 0.1666666666666642, 0.04166666666654058, 0.008333333333493252, 0.0013888888941253168, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.49999994) : mulAdd(double, x, 0.5000000000000009);
}

/** As `expTail`, with the error relative to x. */
export function expm1Tail(x: number): number {
  "use kernel";
  const single = cubic(x, 0.16666545, 0.041666288, 0.008366368, 0.0013946261);
  let double = linear(x, 2.510869615516655e-8, 2.0924327570055597e-9);
  double = quartic(
    x,
    0.00019841269884964094,
    2.4801587360263347e-5,
    2.7557245271373895e-6,
    2.7557243083062115e-7,
    double,
  );
  double = quartic(x, 0.16666666666666677, 0.0416666666666667, 0.008333333333322148, 0.001388888888886695, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.5) : mulAdd(double, x, 0.5);
}

/** (sinh(r) - r) / r^3 at x = r^2, for |r| <= 0.3467. */
export function sinhTail(x: number): number {
  "use kernel";
  const single = 0.008366608;
  const double = cubic(x, 0.008333333333321556, 0.0001984126988633289, 2.7557243996001803e-6, 2.510911162879848e-8);
  return isSinglePrecision() ? mulAdd(single, x, 0.16666543) : mulAdd(double, x, 0.16666666666666677);
}

/** (cosh(r) - 1) / r^2 at x = r^2, for |r| <= ln(2) / 2. */
export function coshTail(x: number): number {
  "use kernel";
  const single = linear(x, 0.041666266, 0.0013946265);
  const double = cubic(x, 0.041666666666513516, 0.0013888888947485795, 2.480148948324741e-5, 2.7631435821364246e-7);
  return isSinglePrecision() ? mulAdd(single, x, 0.5) : mulAdd(double, x, 0.5000000000000013);
}

/** (tanh(r) - r) / r^3 at x = r^2, for |r| <= 0.75. */
export function tanhTail(x: number): number {
  "use kernel";
  let single = 0.0017437609;
  single = quartic(x, 0.13332719, -0.053894684, 0.021459017, -0.00766857, single);
  let double = cubic(x, 9.347550806125804e-5, -3.3652004910930856e-5, 9.514236796684292e-6, -1.4916903564499147e-6);
  double = quartic(
    x,
    0.003592112527509034,
    -0.0014557333916769813,
    0.0005895673477814531,
    -0.00023763960388945075,
    double,
  );
  double = quartic(x, 0.13333333333324698, -0.05396825396394287, 0.021869488427586882, -0.008863233913704444, double);
  return isSinglePrecision() ? mulAdd(single, x, -0.33333316) : mulAdd(double, x, -0.3333333333333327);
}

/** 2 (atanh(s) - s) / s^3 at x = s^2, for |s| <= 0.1717. */
export function logTail(x: number): number {
  "use kernel";
  const single = linear(x, 0.39977467, 0.29873914);
  let double = linear(x, 0.153137284545813, 0.1479928838612311);
  double = quartic(x, 0.3999999999940757, 0.2857142874429913, 0.22222198356023476, 0.18183576357491907, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.66666776) : mulAdd(double, x, 0.6666666666666735);
}

/** (atanh(s) - s - s^3 / 3) / s^5 at x = s^2, for |s| <= 0.1717. */
export function preciseLogTail(x: number): number {
  "use kernel";
  const single = linear(x, 0.14273532, 0.117101595);
  let double = quadratic(x, 0.06668165021395153, 0.058372807354944566, 0.05995580008151305);
  double = quartic(x, 0.14285714285722637, 0.11111111108748813, 0.09090909437547014, 0.07692278271954534, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.20000076) : mulAdd(double, x, 0.1999999999999999);
}

/** (sin(r) - r) / r^3 at x = r^2, for |r| <= 0.7862. */
export function sinTail(x: number): number {
  "use kernel";
  const single = linear(x, 0.008332173, -0.00019516627);
  let double = 1.5896383380594895e-10;
  double = quartic(
    x,
    0.008333333333322267,
    -0.00019841269829682162,
    2.7557313647228507e-6,
    -2.5050751043326034e-8,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, -0.16666655) : mulAdd(double, x, -0.16666666666666632);
}

/** (cos(r) - 1 + r^2 / 2) / r^4 at x = r^2, for |r| <= pi / 4. */
export function cosTail(x: number): number {
  "use kernel";
  const single = linear(x, -0.0013887362, 2.4437759e-5);
  let double = -1.1359447023970204e-11;
  double = quartic(
    x,
    -0.001388888888887399,
    2.4801587289394723e-5,
    -2.7557314325908964e-7,
    2.0875719534111616e-9,
    double,
  );
  return isSinglePrecision() ? mulAdd(single, x, 0.041666646) : mulAdd(double, x, 0.0416666666666666);
}

/** (asin(r) - r) / r^3 at x = r^2, for |r| <= 0.5. */
export function asinTail(x: number): number {
  "use kernel";
  const single = cubic(x, 0.07495217, 0.045480605, 0.024129517, 0.04224951);
  let double = cubic(x, 0.003683890019500164, 0.021761355829806404, -0.021074154566502048, 0.03267486735752325);
  double = quartic(x, 0.017351600421298907, 0.01398095722692455, 0.011397812546323457, 0.01078631394753187, double);
  double = quartic(x, 0.07499999999970267, 0.0446428571751123, 0.03038194268414031, 0.022372215643497187, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.16666754) : mulAdd(double, x, 0.16666666666666763);
}

/** (atan(r) - r) / r^3 at x = r^2, for |r| <= 0.5. */
export function atanTail(x: number): number {
  "use kernel";
  const single = cubic(x, 0.19994314, -0.14176062, 0.10165002, -0.051407684);
  let double = quadratic(x, 0.04188454894606618, -0.0274648277557658, 0.010136853815852559);
  double = quartic(x, 0.07692076730073528, -0.06663837716934982, 0.058584722516830806, -0.05122736516048343, double);
  double = quartic(x, 0.19999999999905638, -0.14285714276590133, 0.11111110667851817, -0.09090896436620848, double);
  return isSinglePrecision() ? mulAdd(single, x, -0.33333236) : mulAdd(double, x, -0.33333333333332993);
}

/** cbrt(1 + x) to 10 bits in f32 and 17 in f64, for x in [-0.293, 0.415]. */
export function roughCbrt(x: number): number {
  "use kernel";
  const single = linear(x, 0.3387172, -0.107418366);
  let double = 0.026915049464287442;
  double = quartic(x, 0.33332008386632916, -0.11096406061709636, 0.06229438332868535, -0.04478216664629598, double);
  return isSinglePrecision() ? mulAdd(single, x, 0.99988735) : mulAdd(double, x, 0.9999990127436172);
}
