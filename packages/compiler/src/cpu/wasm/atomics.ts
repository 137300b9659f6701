// Reduces atomic operations to those that WebAssembly has: integer ones, without min and max.
import { type Atomic, type Expr, eq, isFloat, isWide, op, type Statement, type Value, value } from "../../ir/index.js";
import { loadedType } from "../../ir/types.js";
import { bitsOf, updated } from "../place.js";
import { assign, blockOf, breakIf, read, variable } from "../statements.js";

/** Appends the operation, and gives the old value where that is wanted. */
export function lowerAtomic(atomic: Atomic, out: Statement[]): Expr | undefined {
  const type = loadedType(atomic.buffer.scalar);
  const bitsType = isFloat(type) ? (isWide(type) ? "u64" : "u32") : type;
  const buffer = { ...atomic.buffer, scalar: bitsType };
  const fromBits = (bits: Expr): Expr => op("bitcast", [bits], type);
  const onBits = (name: Atomic["op"], operands: readonly Expr[], block: Statement[]): Value => {
    const result = value(bitsType, "old");
    block.push({ ...atomic, op: name, buffer, operands, result: name === "store" ? undefined : result });
    return result;
  };

  const name = atomic.op;
  const isArithmetic = name === "add" || name === "sub";
  if (name !== "min" && name !== "max" && !(isArithmetic && isFloat(type))) {
    const old = onBits(name, atomic.operands.map(bitsOf), out);
    return name === "store" ? undefined : fromBits(old);
  }

  const seen = variable(bitsType, "seen");
  const label = { name: "retry" };
  assign(seen, onBits("load", [], out), out);
  const body = blockOf((block) => {
    const expected = read(seen, block);
    const desired = bitsOf(updated(name, fromBits(expected), atomic.operands));
    if (!isArithmetic) breakIf(eq(desired, expected), label, block);
    const found = onBits("compareExchange", [expected, desired], block);
    breakIf(eq(found, expected), label, block);
    assign(seen, found, block);
  });
  out.push({ kind: "loop", label, body });
  return atomic.result && fromBits(read(seen, out));
}
