// Evaluates the generated polynomials.
import { mulAdd } from "@granum/core";

/** Coefficients go from the constant upwards. Pairs halve the dependency chain; the constant goes in last, for accuracy. */
export function series(x: number, coefficients: readonly number[]): number {
  "use kernel";
  const last = coefficients.length - 1;
  let sum = last % 2 === 1 ? coefficients[last] : mulAdd(coefficients[last], x, coefficients[last - 1]);
  for (let pair = ((last - 1) >> 1) - 1; pair >= 0; pair--) {
    sum = mulAdd(sum, x * x, mulAdd(coefficients[2 * pair + 2], x, coefficients[2 * pair + 1]));
  }
  return mulAdd(sum, x, coefficients[0]);
}
