// Guesses how an index changes from one iteration to the next where nothing can be proved: `(i + 1) % n`,
// `Math.min(i + 1, last)` and `row * stride + i % width` nearly always go up by one. The code tests the guess.
import { type Expr, wholeConstant } from "../../ir/index.js";

const deepest = 10;

/** `strideOf` gives the stride where it is certain. */
export function likelyStride(expr: Expr, strideOf: (expr: Expr) => Expr | undefined, depth = 0): number | undefined {
  const certain = strideOf(expr);
  if (certain) return wholeConstant(certain);
  if (expr.kind !== "operation" || depth === deepest) return undefined;
  const [a, b] = (expr.op === "select" ? expr.args.slice(1) : expr.args).map((arg) =>
    likelyStride(arg, strideOf, depth + 1),
  );
  if (expr.op === "convert" || a === undefined) return a;
  if (b === undefined) return undefined;
  // A short period is broken too often.
  const period = wholeConstant(expr.args[1]) ?? Infinity;
  switch (expr.op) {
    case "add":
      return a + b;
    case "sub":
      return a - b;
    case "min":
    case "max":
    case "select":
      return a === 0 ? b : a;
    case "rem":
    case "and":
      return b === 0 && period >= 31 ? a : undefined;
    case "div":
    case "shr":
      return b === 0 && Math.abs(a) <= 1 && period >= (expr.op === "div" ? 32 : 5) ? 0 : undefined;
    case "mul":
    case "shl":
      return a === 0 && b === 0 ? 0 : undefined;
    default:
      return undefined;
  }
}
