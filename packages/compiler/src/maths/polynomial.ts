// The steps from which the generated polynomials are built. Coefficients go from the constant upwards.
import { mulAdd } from "../intrinsics.js";

export function linear(x: number, c0: number, c1: number): number {
  "use kernel";
  return mulAdd(c1, x, c0);
}

export function quadratic(x: number, c0: number, c1: number, c2: number): number {
  "use kernel";
  return mulAdd(c2, x * x, mulAdd(c1, x, c0));
}

export function cubic(x: number, c0: number, c1: number, c2: number, c3: number): number {
  "use kernel";
  return mulAdd(mulAdd(c3, x, c2), x * x, mulAdd(c1, x, c0));
}

export function quartic(x: number, c0: number, c1: number, c2: number, c3: number, c4: number): number {
  "use kernel";
  const square = x * x;
  return mulAdd(c4, square * square, mulAdd(mulAdd(c3, x, c2), square, mulAdd(c1, x, c0)));
}
