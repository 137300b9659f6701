// Shorthands for the statements that the CPU passes write. Each appends to `out`.
import {
  type Block,
  type Buffer,
  type Expr,
  i32,
  isWide,
  type Label,
  loadedType,
  op,
  type Statement,
  type Type,
  type Value,
  type Variable,
  value,
} from "../ir/index.js";

export const variable = (type: Type, name: string, lanes = 1): Variable => ({ type, name, lanes });

export function read(source: Variable, out: Statement[]): Value {
  const result = value(source.type, source.name, source.lanes);
  out.push({ kind: "read", result, variable: source });
  return result;
}

export function assign(target: Variable, expr: Expr, out: Statement[]): void {
  out.push({ kind: "assign", variable: target, value: expr });
}

export function load(buffer: Buffer, index: Expr, out: Statement[], lanes = 1): Value {
  const result = value(loadedType(buffer.scalar), buffer.name, lanes);
  out.push({ kind: "load", result, buffer, index });
  return result;
}

export function store(buffer: Buffer, index: Expr, expr: Expr, out: Statement[]): void {
  out.push({ kind: "store", buffer, index, value: expr });
}

export function when(condition: Expr, ifTrue: Block, out: Statement[], ifFalse: Block = []): void {
  if (condition.kind === "constant") {
    const taken = condition.value ? ifTrue : ifFalse;
    // A `break` must end its block, so the branch keeps a block of its own.
    if (taken.length > 0) out.push({ kind: "scope", label: { name: "always" }, body: taken });
  } else out.push({ kind: "if", condition, ifTrue, ifFalse });
}

export function breakIf(condition: Expr, label: Label, out: Statement[]): void {
  when(condition, [{ kind: "break", label }], out);
}

/** The block that `fill` writes. */
export function blockOf(fill: (out: Statement[]) => void): Statement[] {
  const out: Statement[] = [];
  fill(out);
  return out;
}

export function count(
  name: string,
  [begin, end, step = 1]: readonly [begin: Expr, end: Expr, step?: number],
  out: Statement[],
  fill: (index: Value, body: Statement[]) => void,
): void {
  const index = value("i32", name);
  const body = blockOf((inner) => fill(index, inner));
  out.push({ kind: "for", label: { name }, index, begin, end, step, body });
}

export const lane = (vector: Expr, k: number): Expr => op("lane", [vector, i32(k)]);

export const isThreadIndex = (expr: Expr): boolean =>
  expr.kind === "call" && (expr.callee === "threadIndex" || expr.callee === "teamThreadIndex");

export const byteWidth = (type: Type): 4 | 8 => (isWide(type) ? 8 : 4);

/** 0, 1, ..., length - 1. */
export const upTo = (length: number): number[] => Array.from({ length }, (_, k) => k);
