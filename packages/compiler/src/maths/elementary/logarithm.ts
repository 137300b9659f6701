// Logarithms and the inverse hyperbolic functions, without branches.
import { mulAdd } from "../../intrinsics.js";
import {
  decompose,
  greater,
  highPart,
  lesser,
  orderedSum,
  preciseSqrt,
  type Sum,
  settle,
  timesSign,
} from "../floats.js";
import { ln2High, ln2Low, log2EHigh, log2ELow, log10EHigh, log10ELow, log10Of2High, log10Of2Low } from "./constants.js";
import { negligible } from "./exponential.js";
import { logTail } from "./polynomials.js";

/** f - ln(1 + f), which is small, so its errors are too. With s = f / (2 + f), ln(1 + f) is 2 atanh(s). */
function shortfall(f: number): number {
  "use kernel";
  const s = f / (2 + f);
  const square = s * s;
  return s * mulAdd(-square, logTail(square), f);
}

/** `result` if `x` is positive and finite, and otherwise what every logarithm of `x` is. */
export function withLogCases(x: number, result: number): number {
  "use kernel";
  return x > 0 ? (x < Infinity ? result : x) : x === 0 ? -Infinity : NaN;
}

export function log(x: number): number {
  "use kernel";
  const { fraction, exponent } = decompose(x);
  const f = settle(fraction - 1);
  const small = settle(f - settle(mulAdd(exponent, -ln2Low(), shortfall(f))));
  return withLogCases(x, mulAdd(exponent, ln2High(), small));
}

/** The logarithm in the base whose logarithms of 2 and e are given. */
function logInBase(x: number, ofTwo: Sum, ofE: Sum): number {
  "use kernel";
  const { fraction, exponent } = decompose(x);
  const f = settle(fraction - 1);
  const high = highPart(f - shortfall(f));
  const low = settle(f - high) - shortfall(f);
  const sum = orderedSum(exponent * ofTwo.high, high * ofE.high);
  const small = mulAdd(low, ofE.high + ofE.low, mulAdd(high, ofE.low, mulAdd(exponent, ofTwo.low, sum.low)));
  return withLogCases(x, sum.high + settle(small));
}

export function log2(x: number): number {
  "use kernel";
  return logInBase(x, { high: 1, low: 0 }, { high: log2EHigh(), low: log2ELow() });
}

export function log10(x: number): number {
  "use kernel";
  return logInBase(x, { high: log10Of2High(), low: log10Of2Low() }, { high: log10EHigh(), low: log10ELow() });
}

/** ln(1 + y), plus ln 2 if `doubled`. */
function logOfOnePlus(y: Sum, doubled: boolean): number {
  "use kernel";
  const whole = settle(1 + y.high);
  const { fraction, exponent } = decompose(whole);
  const f = exponent === 0 ? y.high : settle(fraction - 1);
  const lost = exponent === 0 ? y.low : settle(y.high - settle(whole - 1)) + y.low;
  const k = doubled ? exponent + 1 : exponent;
  const sum = orderedSum(k * ln2High(), f);
  const small = mulAdd(k, ln2Low(), sum.low + lost / whole) - shortfall(f);
  return withLogCases(whole, sum.high + settle(small));
}

/** The exact sum of two numbers that are not negative. */
function positiveSum(a: number, b: number): Sum {
  "use kernel";
  return orderedSum(greater(a, b), lesser(a, b));
}

export function log1p(x: number): number {
  "use kernel";
  return Math.abs(x) < negligible() ? x : logOfOnePlus({ high: x, low: 0 }, false);
}

export function asinh(x: number): number {
  "use kernel";
  const a = Math.abs(x);
  // Far out the result is ln(2a), and the square would overflow.
  const far = a > 1e9;
  const y = orderedSum(a, far ? -1 : (a * a) / (1 + preciseSqrt(mulAdd(a, a, 1))));
  return timesSign(logOfOnePlus(y, far), x);
}

export function acosh(x: number): number {
  "use kernel";
  const t = settle(x - 1);
  const far = x > 1e9;
  const y = positiveSum(t, far ? 0 : preciseSqrt(mulAdd(t, t, 2 * t)));
  return x >= 1 ? logOfOnePlus(y, far) : NaN;
}

export function atanh(x: number): number {
  "use kernel";
  const a = Math.abs(x);
  const result = 0.5 * logOfOnePlus(positiveSum(2 * a, (2 * a * a) / (1 - a)), false);
  return a < negligible() ? x : timesSign(a < 1 ? result : a === 1 ? Infinity : NaN, x);
}
