// pow, cbrt and hypot, without branches.
import { f32Bits, f32FromBits, fromWords, highWord, isSinglePrecision, mulAdd } from "../../intrinsics.js";
import {
  byPrecision,
  decompose,
  exponentShifter,
  hasSign,
  highPart,
  nearest,
  orderedSum,
  preciseSqrt,
  type Sum,
  settle,
  shiftedPower,
  timesSign,
} from "../floats.js";
import { cubic } from "../polynomial.js";
import { ln2High, ln2Low, thirdHigh, thirdLow } from "./constants.js";
import { reduce, scaleLikeExp } from "./exponential.js";
import { withLogCases } from "./logarithm.js";
import { expm1Tail, preciseLogTail, roughCbrt } from "./polynomials.js";

/** ln x to 11 bits more than the precision, as exp magnifies its error. `high` is a `highPart`. */
function preciseLog(x: number): Sum {
  "use kernel";
  // ln(fraction) = 2 atanh(f / d) = 2 atanh(s) + 2 atanh(step), where s is short and step is tiny.
  const { fraction, exponent } = decompose(x);
  const f = settle(fraction - 1);
  const d = settle(fraction + 1);
  const dHigh = highPart(d);
  const dLow = settle(fraction - settle(dHigh - 1));
  const s = highPart(f / d);
  const step = settle(mulAdd(-s, dLow, settle(mulAdd(-s, dHigh, f)))) / mulAdd(-s, f, d);

  const square = settle(s * s);
  const cube = settle(s * highPart(square));
  const cubeHigh = highPart(cube);
  const cubeLow = mulAdd(s, settle(square - highPart(square)), settle(cube - cubeHigh));
  const tail = mulAdd(s * square * square, preciseLogTail(square), mulAdd(cubeLow, 1 / 3, cubeHigh * thirdLow()));

  const first = orderedSum(exponent * ln2High(), 2 * s);
  const second = orderedSum(first.high, cubeHigh * (2 * thirdHigh()));
  const low = settle(mulAdd(2, tail + step, mulAdd(exponent, ln2Low(), first.low + second.low)));
  const high = highPart(second.high + low);
  return { high, low: settle(settle(second.high - high) + low) };
}

/** For a number that is not negative. Infinity counts. */
function isInteger(a: number): boolean {
  "use kernel";
  const limit = byPrecision(8388608, 4503599627370496);
  return a >= limit || settle(settle(a + limit) - limit) === a;
}

export function pow(x: number, y: number): number {
  "use kernel";
  const a = Math.abs(x);
  const logarithm = preciseLog(a);
  const high = settle(highPart(y) * logarithm.high);
  const low = settle(mulAdd(settle(y - highPart(y)), logarithm.high, y * logarithm.low));
  // The special cases follow from this estimate: 1 ** Infinity is NaN because Infinity * 0 is.
  const estimate = y * withLogCases(a, logarithm.high + logarithm.low);

  const { k } = reduce(estimate, 0);
  const r = orderedSum(mulAdd(k, -ln2High(), high), mulAdd(k, -ln2Low(), low));
  const sum = orderedSum(1, r.high);
  const small = mulAdd(r.high * r.high, expm1Tail(r.high), mulAdd(r.low, sum.high, sum.low));
  const size = scaleLikeExp(sum.high + settle(small), k, estimate);

  const whole = isInteger(Math.abs(y));
  const odd = whole && Math.abs(y) >= 1 && !isInteger(0.5 * Math.abs(y));
  const signed = odd && hasSign(x) ? -size : size;
  return y === 0 ? 1 : x < 0 && x > -Infinity && !whole ? NaN : signed;
}

/** The leading third of the digits, so that the cube is exact. */
function leadingThird(x: number): number {
  "use kernel";
  return isSinglePrecision() ? f32FromBits(f32Bits(x) & 0xffff0000) : fromWords(highWord(x) & 0xfffffff0, 0);
}

export function cbrt(x: number): number {
  "use kernel";
  const a = Math.abs(x);
  const { fraction, exponent } = decompose(a);
  const thirds = nearest(exponent * (1 / 3));
  const left = mulAdd(thirds, -3, exponent);
  const reduced = left < 0 ? 0.5 * fraction : left > 0 ? 2 * fraction : fraction;
  const rough = roughCbrt(fraction - 1);
  const guess = leadingThird(left < 0 ? rough * 0.7937005259840998 : left > 0 ? rough * 1.2599210498948732 : rough);
  const cube = settle(guess * guess * guess);
  const excess = (reduced - cube) / cube;
  const root = mulAdd(guess * excess, cubic(excess, 1 / 3, -1 / 9, 5 / 81, -10 / 243), guess);
  return a > 0 && a < Infinity ? timesSign(settle(root) * shiftedPower(thirds + exponentShifter()), x) : x;
}

export function hypot(x: number, y: number): number {
  "use kernel";
  const a = Math.abs(x);
  const b = Math.abs(y);
  const huge = a + b > byPrecision(1e15, 1e150);
  const tiny = a + b < byPrecision(1e-9, 1e-140);
  // 2^70 and 2^90 in f32, and 2^600 in f64.
  const down = byPrecision(8.470329472543003e-22, 2.409919865102884e-181);
  const up = byPrecision(1.2379400392853803e27, 4.149515568880993e180);
  const scale = huge ? down : tiny ? up : 1;
  const p = settle(a * scale);
  const q = settle(b * scale);
  const result = settle(preciseSqrt(mulAdd(p, p, q * q))) * (huge ? 1 / down : tiny ? 1 / up : 1);
  return a === Infinity || b === Infinity ? Infinity : result;
}
