// sin, cos and tan. Each has a form without branches for arguments of ordinary size, and another for the rest.
import { mulAdd } from "../../intrinsics.js";
import {
  byPrecision,
  flipSign,
  orderedSum,
  preciseQuotient,
  type Sum,
  settle,
  shifter,
  trailingBits,
} from "../floats.js";
import { halfPiPart1, halfPiPart2, halfPiPart3, halfPiPart4 } from "./constants.js";
import { negligible } from "./exponential.js";
import { type Angle, reduceFar } from "./far-angle.js";
import { cosTail, sinTail } from "./polynomials.js";

/** Whether the multiple of pi / 2 is too long for its products with the parts of pi / 2 to be exact. */
export function isFarAngle(x: number): boolean {
  "use kernel";
  return Math.abs(x) > byPrecision(6400, 1.6e6);
}

function reduceNear(x: number): Angle {
  "use kernel";
  const shifted = settle(mulAdd(x, 2 / Math.PI, shifter()));
  const k = settle(shifted - shifter());
  const second = orderedSum(mulAdd(k, -halfPiPart1(), x), k * -halfPiPart2());
  const third = orderedSum(second.high, k * -halfPiPart3());
  const low = settle(mulAdd(k, -halfPiPart4(), second.low + third.low));
  return { quarters: trailingBits(shifted), high: third.high, low };
}

function sineOfRest({ high, low }: Angle): Sum {
  "use kernel";
  const square = high * high;
  return { high, low: settle(mulAdd(square, mulAdd(high, sinTail(square), -0.5 * low), low)) };
}

function cosineOfRest({ high, low }: Angle): Sum {
  "use kernel";
  const square = high * high;
  const sum = orderedSum(1, -0.5 * square);
  return { high: sum.high, low: settle(mulAdd(square * square, cosTail(square), mulAdd(-high, low, sum.low))) };
}

/** The sine of an angle that is `ahead` quarter turns further on. */
function sineOf(angle: Angle, ahead: number): number {
  "use kernel";
  const quarters = (angle.quarters + ahead) >>> 0;
  const sine = sineOfRest(angle);
  const cosine = cosineOfRest(angle);
  return flipSign((quarters & 1) === 0 ? sine.high + sine.low : cosine.high + cosine.low, quarters << 30);
}

function tangentOf(angle: Angle): number {
  "use kernel";
  const even = (angle.quarters & 1) === 0;
  const sine = orderedSum(angle.high, sineOfRest(angle).low);
  const cosine = orderedSum(cosineOfRest(angle).high, cosineOfRest(angle).low);
  const top = { high: even ? sine.high : cosine.high, low: even ? sine.low : cosine.low };
  const bottom = { high: even ? cosine.high : sine.high, low: even ? cosine.low : sine.low };
  const { high, low } = preciseQuotient(top, bottom);
  return flipSign(high + low, angle.quarters << 31);
}

export function sin(x: number): number {
  "use kernel";
  return x === 0 ? x : sineOf(reduceNear(x), 0);
}

export function cos(x: number): number {
  "use kernel";
  return sineOf(reduceNear(x), 1);
}

export function tan(x: number): number {
  "use kernel";
  return Math.abs(x) < negligible() ? x : tangentOf(reduceNear(x));
}

export function sinFar(x: number): number {
  "use kernel";
  return Math.abs(x) < Infinity ? sineOf(reduceFar(x), 0) : NaN;
}

export function cosFar(x: number): number {
  "use kernel";
  return Math.abs(x) < Infinity ? sineOf(reduceFar(x), 1) : NaN;
}

export function tanFar(x: number): number {
  "use kernel";
  return Math.abs(x) < Infinity ? tangentOf(reduceFar(x)) : NaN;
}
