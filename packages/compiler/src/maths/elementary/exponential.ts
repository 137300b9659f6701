// exp, expm1 and the hyperbolic functions. Each takes out a multiple of ln 2 and has no branch.
import { mulAdd } from "../../intrinsics.js";
import { byPrecision, exponentShifter, orderedSum, type Sum, settle, shiftedPower, timesSign } from "../floats.js";
import { ln2High, ln2Low } from "./constants.js";
import { coshTail, expm1Tail, expTail, sinhTail, tanhTail } from "./polynomials.js";

/** x = k ln 2 + rest. `power` is 2^(k + offset), and `rest.high` is exact. */
export function reduce(x: number, offset: number): { k: number; power: number; rest: Sum } {
  "use kernel";
  const shifter = exponentShifter() + offset;
  const shifted = settle(mulAdd(x, Math.LOG2E, shifter));
  const k = settle(shifted - shifter);
  return { k, power: shiftedPower(shifted), rest: { high: settle(mulAdd(k, -ln2High(), x)), low: k * -ln2Low() } };
}

/** `significand * 2 ** k` for the `k` of exp(x), in two steps, so that it may be subnormal or overflow. */
export function scaleLikeExp(significand: number, k: number, x: number): number {
  "use kernel";
  const negative = x < 0;
  const power = shiftedPower(k + (negative ? exponentShifter() + 64 : exponentShifter() - 1));
  const scaled = settle(significand * power) * (negative ? 5.421010862427522e-20 : 2);
  return x > byPrecision(89, 710) ? Infinity : x < byPrecision(-104, -746) ? 0 : scaled;
}

export function exp(x: number): number {
  "use kernel";
  const { k, rest } = reduce(x, 0);
  const r = mulAdd(k, -ln2Low(), rest.high);
  return scaleLikeExp(1 + settle(mulAdd(r * r, expTail(r), r)), k, x);
}

/** Below this size, a function that starts as x + O(x^2) is x. */
export function negligible(): number {
  "use kernel";
  return byPrecision(2e-8, 5e-17);
}

export function expm1(x: number): number {
  "use kernel";
  // Half of everything, as 2^k may overflow where the result does not.
  const { power, rest } = reduce(x, -1);
  const r = orderedSum(rest.high, rest.low);
  const tail = mulAdd(r.high * r.high, expm1Tail(r.high), mulAdd(r.low, r.high, r.low));
  const base = orderedSum(power, -0.5);
  const sum = orderedSum(base.high, power * r.high);
  const result = 2 * settle(sum.high + settle(mulAdd(power, tail, sum.low + base.low)));
  return x > byPrecision(89, 710) ? Infinity : x < -40 ? -1 : Math.abs(x) < negligible() ? x : result;
}

/** (exp(a) + sign * exp(-a)) / 2, from the even and odd parts of exp(rest), which need no division. */
function hyperbolic(a: number, sign: number): number {
  "use kernel";
  const { k, power: rising, rest } = reduce(a, -3);
  const falling = k > 40 ? 0 : sign * shiftedPower(exponentShifter() - 3 - k);
  const r = orderedSum(rest.high, rest.low);
  const square = r.high * r.high;
  const odd = mulAdd(square * r.high, sinhTail(square), r.low);
  const base = orderedSum(rising, falling);
  const small = mulAdd(base.high, square * coshTail(square), mulAdd(rising - falling, odd, base.low));
  const sum = orderedSum(base.high, rising * r.high);
  const total = orderedSum(sum.high, -falling * r.high);
  const result = 4 * settle(total.high + settle(small + (sum.low + total.low)));
  return a > byPrecision(90, 711) ? Infinity : result;
}

export function sinh(x: number): number {
  "use kernel";
  return Math.abs(x) < negligible() ? x : timesSign(hyperbolic(Math.abs(x), -1), x);
}

export function cosh(x: number): number {
  "use kernel";
  return hyperbolic(Math.abs(x), 1);
}

export function tanh(x: number): number {
  "use kernel";
  const a = Math.abs(x);
  const near = mulAdd(a * (a * a), tanhTail(a * a), a);
  return timesSign(a < 0.75 ? near : a > 20 ? 1 : 1 - 2 / (exp(2 * a) + 1), x);
}
