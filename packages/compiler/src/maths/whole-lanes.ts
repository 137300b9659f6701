// Restates work on the 32-bit halves of an f64 as work on all 64 bits. In a vector the halves would have to be
// shuffled into narrower lanes and back, whereas shifts and masks leave every value where it is.
import { and, constant, type Expr, isWide, type Op, op, or } from "../ir/index.js";

const lowHalf = 0xffffffffn;
/** Bounds the search, since operands may be shared. */
const deepest = 8;

const u64 = (value: bigint): Expr => constant("u64", BigInt.asUintN(64, value));
const bitsOf = (wide: Expr): Expr => op("bitcast", [wide], "u64");
const shifted = (name: "shl" | "shr", bits: Expr, count: number): Expr => op(name, [bits, u64(BigInt(count))]);
const isWord = ({ type }: Expr): boolean => type === "i32" || type === "u32";
const wordOf = (expr: Expr): bigint | undefined =>
  expr.kind === "constant" ? BigInt.asUintN(32, BigInt(expr.value)) : undefined;

/** The operation that makes a word, behind any changes of its sign. */
function originOf(word: Expr): { op?: Op; args: readonly Expr[]; unsigned: boolean } {
  if (word.kind !== "operation") return { args: [], unsigned: false };
  if ((word.op === "convert" || word.op === "bitcast") && isWord(word.args[0])) return originOf(word.args[0]);
  return { op: word.op, args: word.args, unsigned: word.type === "u32" };
}

/** 64 bits with `word` in one half. The other half is that of `rest`, or zero if there is no `rest`. */
interface Half {
  readonly bits: Expr;
  readonly rest?: Expr;
}

function alone(half: Half | undefined, mask: bigint): Expr | undefined {
  return half?.rest ? and(half.bits, u64(mask)) : half?.bits;
}

function inHighHalf(word: Expr, depth: number): Half | undefined {
  const known = wordOf(word);
  if (known !== undefined) return { bits: u64(known << 32n) };
  const { op: name, args } = originOf(word);
  if (name === "highWord") return { bits: bitsOf(args[0]), rest: args[0] };
  if (name === "lowWord") return { bits: shifted("shl", bitsOf(args[0]), 32) };
  if (depth === 0 || args.length !== 2) return undefined;
  if (name === "shl") {
    const count = wordOf(args[1]);
    if (count === undefined) return undefined;
    const low = inLowHalf(args[0], depth - 1);
    return low && { bits: shifted("shl", low.bits, 32 + Number(count & 31n)) };
  }
  return combined(name, args, (arg) => inHighHalf(arg, depth - 1), lowHalf << 32n);
}

function inLowHalf(word: Expr, depth: number): Half | undefined {
  const known = wordOf(word);
  if (known !== undefined) return { bits: u64(known) };
  const { op: name, args, unsigned } = originOf(word);
  if (name === "lowWord") return { bits: bitsOf(args[0]), rest: args[0] };
  if (name === "highWord") return { bits: shifted("shr", bitsOf(args[0]), 32) };
  if (depth === 0 || args.length !== 2) return undefined;
  if (name === "shr" && unsigned) {
    const count = wordOf(args[1]);
    const high = inHighHalf(args[0], depth - 1);
    return high && count !== undefined ? { bits: shifted("shr", high.bits, 32 + Number(count & 31n)) } : undefined;
  }
  const half = combined(name, args, (arg) => inLowHalf(arg, depth - 1), lowHalf);
  // A carry spoils the upper half, which then belongs to no value but this one.
  return half && (name === "add" || name === "sub") ? { bits: half.bits, rest: half.bits } : half;
}

function combined(
  name: Op | undefined,
  args: readonly Expr[],
  place: (word: Expr) => Half | undefined,
  mask: bigint,
): Half | undefined {
  if (name !== "and" && name !== "or" && name !== "xor" && name !== "add" && name !== "sub") return undefined;
  const left = place(args[0]);
  const right = left && alone(place(args[1]), mask);
  if (!left || !right) return undefined;
  const operand = name === "and" && left.rest ? or(right, u64(~mask)) : right;
  return { bits: op(name, [left.bits, operand]), rest: left.rest };
}

/** Whether a word is a half of this value, untouched. */
function isHalfOf(word: Expr, name: Op, source: Expr | undefined): boolean {
  const origin = originOf(word);
  return origin.op === name && origin.args[0] === source;
}

function joinedWhole(highWord: Expr, lowWord: Expr): Expr | undefined {
  const high = inHighHalf(highWord, deepest);
  const low = inLowHalf(lowWord, deepest);
  if (!high || !low) return undefined;
  if (isHalfOf(lowWord, "lowWord", high.rest)) return high.bits;
  if (isHalfOf(highWord, "highWord", low.rest)) return low.bits;
  return or(alone(high, lowHalf << 32n) as Expr, alone(low, lowHalf) as Expr);
}

/** A test of some bits of a half against zero. */
function testedWhole(name: "eq" | "ne", word: Expr): Expr | undefined {
  const bits = alone(inLowHalf(word, deepest), lowHalf);
  return bits && op(name, [bits, u64(0n)]);
}

/** An expression with the same value whose lanes stay whole, or else the same one. */
export function forWholeLanes(expr: Expr): Expr {
  if (expr.kind !== "operation" || expr.lanes > 1) return expr;
  const [a, b] = expr.args;
  if (expr.op === "fromWords" && isWide(expr.type)) {
    const bits = joinedWhole(a, b);
    return bits ? op("bitcast", [bits], expr.type) : expr;
  }
  if ((expr.op === "eq" || expr.op === "ne") && isWord(a) && wordOf(b) === 0n) return testedWhole(expr.op, a) ?? expr;
  return expr;
}
