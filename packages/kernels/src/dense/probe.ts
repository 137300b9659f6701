// Finds a singular matrix whose pivots rounding has kept well away from 0, as it does in most beyond ten rows.
// Solving for any right side gives nearly a null vector of such a matrix, which no factors can get back from its product.
import { ALL, type Element, Max, parallelReduce } from "@granum/core";
import { multiply } from "../blas/level3/gemm.js";
import { type Operand, operandOf } from "../blas/operands.js";
import { arithmeticOf, type Call, type Field } from "../common/index.js";
import { assign, largestPart, type Matrix, workspace } from "./working.js";

/** One vector comes back by luck about once in twenty. */
const probes = 4;
const largestLoss = 1 / 4;

/**
 * Whether solving with the square or tall `A` leaves no digit right. `solve` overwrites the top of its argument with
 * the solution, and `largest` is the largest part of `A`. It costs two solves.
 */
export function losesEveryDigit<D extends Field>(
  outer: Call,
  A: Operand<D>,
  largest: number,
  solve: (B: Matrix<D>) => void,
): Promise<boolean> {
  const { dtype, extents } = A.matrix;
  const [rows, columns] = extents;
  const math = arithmeticOf(dtype);
  // Half way between the sizes of A and of 1, so that neither the solution nor its product leaves the range.
  const unit = Math.sqrt(largest);
  return outer.step(async (call) => {
    const [first, second] = ["probes", "images"].map((name) => workspace(call, name, dtype, rows, probes));
    assign(call, first, (i: number, j: number): Element<D> => {
      "use kernel";
      const mixed = Math.imul(i + 1, 0x2c1b3c6d) ^ Math.imul(j + 1, 0x297a2d39);
      return math.of(unit * (Math.imul(mixed ^ (mixed >> 15), 0x45d9f3b) / 2 ** 31), 0);
    });
    const [sent, recovered] = [first, second].map((each) => each.subview([0, columns], ALL));
    solve(first);
    multiply(call, 1, A, operandOf(sent), 0, second);
    solve(second);
    const gap = (i: number, j: number): number => math.abs1(math.sub(recovered[i][j], sent[i][j]));
    const [loss, size] = await Promise.all([
      parallelReduce(call.label, call.grid(columns, probes), gap, Max),
      largestPart(call, sent),
    ]);
    // A probe that overflowed proves nothing.
    return Number.isFinite(loss) && loss > largestLoss * size;
  });
}
