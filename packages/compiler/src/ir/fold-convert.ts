// Simplifies conversions, casts, and the splitting and joining of 64-bit values.
import { convert, op } from "./build.js";
import { type Expr, type Op, same } from "./expr.js";
import { argsIf, constantIn } from "./fold-lanes.js";
import { isInteger, isWide, type Type } from "./types.js";

/** The low half of these depends only on the low halves of their operands. */
const ringOps: ReadonlySet<Op> = new Set<Op>(["add", "sub", "mul", "neg", "and", "or", "xor", "not", "select"]);
const narrowingDepth = 3;

export function foldConversion(name: Op, type: Type, args: readonly Expr[]): Expr | undefined {
  const [a, b] = args;
  switch (name) {
    case "convert":
      return a.type === type ? a : (shortenChain(type, a) ?? narrow(type, a));
    case "bitcast": {
      if (a.type === "number") return undefined;
      if (a.type === type) return a;
      const inner = argsIf(a, "bitcast")?.[0];
      return inner && op("bitcast", [inner], type);
    }
    case "lowWord":
    case "highWord":
      return a.type === "number" ? undefined : argsIf(a, "fromWords")?.[name === "highWord" ? 0 : 1];
    case "fromWords": {
      const [high, low] = [argsIf(a, "highWord")?.[0], argsIf(b, "lowWord")?.[0]];
      return type !== "number" && high && low && same(high, low) && high.type === type ? high : undefined;
    }
    default:
      return undefined;
  }
}

/** Whether `to` holds every value of `from`. */
function holdsAll(to: Type, from: Type): boolean {
  if (from === "bool") return true;
  if (from === "f32") return to === "f64";
  return (from === "i32" || from === "u32") && (to === "i64" || to === "f64" || (to === "u64" && from === "u32"));
}

function shortenChain(type: Type, middle: Expr): Expr | undefined {
  const source = argsIf(middle, "convert")?.[0];
  if (!source || type === "bool") return undefined;
  if (middle.type === "number") return source.type === "i32" && type === "i32" ? source : undefined;
  if (type === "number" || type === "bigint" || middle.type === "bigint" || source.type === "number") return undefined;
  const allIntegers = isInteger(type) && isInteger(middle.type) && isInteger(source.type);
  const keepsLowBits = allIntegers && (isWide(middle.type) || !isWide(type));
  return keepsLowBits || holdsAll(middle.type, source.type) ? convert(type, source) : undefined;
}

/** Whether 64-bit arithmetic starts from 32-bit values close by. The depth keeps shared operands from multiplying the work. */
function startsNarrow(expr: Expr, depth: number): boolean {
  if (expr.type === "bool" || constantIn(expr)) return true;
  if (expr.kind !== "operation") return false;
  if (expr.op === "convert") return isInteger(expr.args[0].type) && !isWide(expr.args[0].type);
  return depth > 0 && ringOps.has(expr.op) && expr.args.every((arg) => startsNarrow(arg, depth - 1));
}

function narrow(type: Type, wide: Expr): Expr | undefined {
  if (!isInteger(type) || isWide(type) || !isInteger(wide.type) || !isWide(wide.type)) return undefined;
  if (wide.kind !== "operation" || !ringOps.has(wide.op) || !startsNarrow(wide, narrowingDepth)) return undefined;
  return op(
    wide.op,
    wide.args.map((arg) => (arg.type === "bool" ? arg : convert(type, arg))),
  );
}
