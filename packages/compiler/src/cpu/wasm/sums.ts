// Takes an index apart into a sum of multiples. All of it is modulo 2^32, so it is exact whatever wraps.
import { type Expr, isWide, operation } from "../../ir/index.js";

export interface Sum {
  readonly terms: Map<Expr, number>;
  constant: number;
}

/** Beyond this a sum stays whole, since taking shared operands apart would repeat their work. */
const deepest = 8;

const wholeIn = (expr: Expr): number | undefined => (expr.kind === "constant" ? Number(expr.value) | 0 : undefined);

function collect(expr: Expr, factor: number, depth: number, sum: Sum): void {
  if (expr.kind === "constant") {
    sum.constant = (sum.constant + Math.imul(factor, Number(expr.value))) | 0;
    return;
  }
  if (expr.kind === "operation" && depth < deepest) {
    const [a, b] = expr.args;
    const descend = (operand: Expr, times: number): void => collect(operand, Math.imul(factor, times), depth + 1, sum);
    const known = b && wholeIn(b);
    if (expr.op === "add" || expr.op === "sub") {
      descend(a, 1);
      descend(b, expr.op === "add" ? 1 : -1);
      return;
    }
    const sameBits = expr.op === "convert" && (a.type === "i32" || a.type === "u32") && !isWide(expr.type);
    const scale = expr.op === "mul" ? known : expr.op === "shl" && known !== undefined ? 1 << known : undefined;
    const times = sameBits ? 1 : expr.op === "neg" ? -1 : scale;
    if (times !== undefined) {
      descend(a, times);
      return;
    }
    // (k + 1) * stride shares its product with k * stride.
    const [newer, older] = expr.op === "mul" && b.newest > a.newest ? [b, a] : [a, b];
    const shift = expr.op === "mul" && newer.kind === "operation" && newer.op === "add" && wholeIn(newer.args[1]);
    if (shift) {
      descend(operation("mul", expr.type, 1, [newer.args[0], older]), 1);
      descend(older, shift);
      return;
    }
  }
  const total = ((sum.terms.get(expr) ?? 0) + factor) | 0;
  if (total === 0) sum.terms.delete(expr);
  else sum.terms.set(expr, total);
}

/** `index` is a scalar i32. The terms are i32 or u32. */
export function sumOf(index: Expr): Sum {
  const sum: Sum = { terms: new Map(), constant: 0 };
  collect(index, 1, 0, sum);
  return sum;
}
