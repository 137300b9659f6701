// asin, acos, atan and atan2, without branches.
import { mulAdd } from "../../intrinsics.js";
import {
  byPrecision,
  greater,
  hasSign,
  lesser,
  orderedSum,
  preciseQuotient,
  preciseSqrt,
  settle,
  timesSign,
} from "../floats.js";
import { quarterPiHigh, quarterPiLow } from "./constants.js";
import { asinTail, atanTail } from "./polynomials.js";

/** `base + main + small`, where `base` is a multiple of `quarterPiHigh` that stands for that multiple of pi / 4. */
function fromBase(base: number, main: number, small: number): number {
  "use kernel";
  const sum = orderedSum(base, main);
  return sum.high + settle(mulAdd(base, quarterPiLow() / quarterPiHigh(), sum.low + small));
}

/** asin(a) up to one half, and acos(a) beyond, as `main + small`. */
function arc(a: number): { main: number; small: number } {
  "use kernel";
  const square = a > 0.5 ? settle(0.5 - 0.5 * a) : a * a;
  const main = a > 0.5 ? 2 * preciseSqrt(square) : a;
  return { main, small: main * square * asinTail(square) };
}

export function asin(x: number): number {
  "use kernel";
  const a = Math.abs(x);
  const { main, small } = arc(a);
  return a <= 1 ? timesSign(a > 0.5 ? fromBase(2 * quarterPiHigh(), -main, -small) : main + small, x) : NaN;
}

export function acos(x: number): number {
  "use kernel";
  const { main, small } = arc(Math.abs(x));
  const base = x > 0.5 ? 0 : x < -0.5 ? 4 * quarterPiHigh() : 2 * quarterPiHigh();
  const adds = x > 0.5 || (x < 0 && x >= -0.5);
  return Math.abs(x) <= 1 ? fromBase(base, adds ? main : -main, adds ? small : -small) : NaN;
}

/** The angle of a point above the axis, `across` to the right or `leftwards`. Its larger coordinate is moderate. */
function angleOf(up: number, across: number, leftwards: boolean): number {
  "use kernel";
  const steep = up > across;
  const larger = steep ? up : across;
  const smaller = steep ? across : up;
  // Near the diagonal, measure from it. The difference is then exact.
  const diagonal = 2 * smaller > larger;
  const top = diagonal ? settle(smaller - larger) : smaller;
  const bottom = orderedSum(larger, diagonal ? smaller : 0);
  const { high, low } = preciseQuotient({ high: top, low: 0 }, bottom);
  const t = top / bottom.high;
  // A tiny quotient is its own arctangent, and its correction might underflow.
  const tiny = Math.abs(t) < 1e-9;
  const main = tiny ? t : high;
  const ratio = high + low;
  const small = tiny ? 0 : mulAdd(ratio * (ratio * ratio), atanTail(ratio * ratio), low);

  const nearBase = diagonal ? quarterPiHigh() : steep ? 2 * quarterPiHigh() : 0;
  const base = leftwards ? 4 * quarterPiHigh() - nearBase : nearBase;
  return fromBase(base, steep === leftwards ? main : -main, steep === leftwards ? small : -small);
}

export function atan(x: number): number {
  "use kernel";
  const a = Math.abs(x);
  return timesSign(angleOf(lesser(a, 1e18), 1, false), x);
}

export function atan2(y: number, x: number): number {
  "use kernel";
  const up = Math.abs(y);
  const across = Math.abs(x);
  const larger = greater(up, across);
  // 2^-64 and 2^90 in f32; 2^-64 and 2^600 in f64.
  const huge = larger > byPrecision(2e19, 1e300);
  const tiny = larger < byPrecision(1e-9, 1e-150);
  const scale = huge ? 5.421010862427522e-20 : tiny ? byPrecision(1.2379400392853803e27, 4.149515568880993e180) : 1;
  // Only a direction is left of a point at infinity, and the origin lies along the axis.
  const infinite = larger === Infinity;
  const height = up === Infinity ? 1 : infinite ? 0 : settle(up * scale);
  const width = across === Infinity || larger === 0 ? 1 : infinite ? 0 : settle(across * scale);
  const angle = angleOf(height, width, hasSign(x));
  return x === x && y === y ? timesSign(angle, y) : NaN;
}
