// Constants in parts short enough that their products are exact.
// Written by scripts/coefficients/derive.py: change that, not this.
import { isSinglePrecision } from "../../intrinsics.js";

/** Part 1 of ln 2: 15 bits in f32, 41 in f64. */
export function ln2High(): number {
  "use kernel";
  return isSinglePrecision() ? 0.69314575 : 0.6931471805601177;
}

/** Part 2 of ln 2: 24 bits in f32, 53 in f64. */
export function ln2Low(): number {
  "use kernel";
  return isSinglePrecision() ? 1.4286068e-6 : -1.7239444525614835e-13;
}

/** Part 1 of 1 / ln 2: 12 bits in f32, 26 in f64. */
export function log2EHigh(): number {
  "use kernel";
  return isSinglePrecision() ? 1.4428711 : 1.4426950514316559;
}

/** Part 2 of 1 / ln 2: 24 bits in f32, 53 in f64. */
export function log2ELow(): number {
  "use kernel";
  return isSinglePrecision() ? -0.00017605285 : -1.0542692476429138e-8;
}

/** Part 1 of 1 / ln 10: 12 bits in f32, 26 in f64. */
export function log10EHigh(): number {
  "use kernel";
  return isSinglePrecision() ? 0.43432617 : 0.4342944845557213;
}

/** Part 2 of 1 / ln 10: 24 bits in f32, 53 in f64. */
export function log10ELow(): number {
  "use kernel";
  return isSinglePrecision() ? -3.168997e-5 : -2.6524694553078553e-9;
}

/** Part 1 of log10(2): 15 bits in f32, 41 in f64. */
export function log10Of2High(): number {
  "use kernel";
  return isSinglePrecision() ? 0.3010254 : 0.3010299956640665;
}

/** Part 2 of log10(2): 24 bits in f32, 53 in f64. */
export function log10Of2Low(): number {
  "use kernel";
  return isSinglePrecision() ? 4.605039e-6 : -8.532344317057107e-14;
}

/** Part 1 of 1 / 3: 12 bits in f32, 26 in f64. */
export function thirdHigh(): number {
  "use kernel";
  return isSinglePrecision() ? 0.33337402 : 0.3333333358168602;
}

/** Part 2 of 1 / 3: 24 bits in f32, 53 in f64. */
export function thirdLow(): number {
  "use kernel";
  return isSinglePrecision() ? -4.0690105e-5 : -2.483526865641276e-9;
}

/** Part 1 of pi / 4: 21 bits in f32, 50 in f64. */
export function quarterPiHigh(): number {
  "use kernel";
  return isSinglePrecision() ? 0.785398 : 0.7853981633974483;
}

/** Part 2 of pi / 4: 24 bits in f32, 53 in f64. */
export function quarterPiLow(): number {
  "use kernel";
  return isSinglePrecision() ? 1.5695824e-7 : 3.061616997868383e-17;
}

/** Part 1 of pi / 2: 12 bits in f32, 33 in f64. */
export function halfPiPart1(): number {
  "use kernel";
  return isSinglePrecision() ? 1.5708008 : 1.5707963267341256;
}

/** Part 2 of pi / 2: 12 bits in f32, 33 in f64. */
export function halfPiPart2(): number {
  "use kernel";
  return isSinglePrecision() ? -4.4535846e-6 : 6.077100506303966e-11;
}

/** Part 3 of pi / 2: 12 bits in f32, 33 in f64. */
export function halfPiPart3(): number {
  "use kernel";
  return isSinglePrecision() ? -8.706138e-10 : 2.0222662487111665e-21;
}

/** Part 4 of pi / 2: 24 bits in f32, 53 in f64. */
export function halfPiPart4(): number {
  "use kernel";
  return isSinglePrecision() ? 6.223372e-14 : 8.4784276603689e-32;
}

/** The binary digits of 2 / pi, after 64 zeros. */
export const twoOverPi: readonly number[] = [
  0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
  0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
  0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b,
  0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea,
  0x6bfb5fb1, 0x1f8d5d08, 0x56033046,
];
