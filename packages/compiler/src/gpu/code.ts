// Appends statements to the block under construction, so that lowerings read like the code that they make.
import {
  type Block,
  type Buffer,
  convert,
  type Expr,
  i32,
  type Label,
  loadedType,
  op,
  type Statement,
  type Type,
  u32,
  type Value,
  type Variable,
  value,
} from "../ir/index.js";
import type { GpuEffect } from "./program.js";

export const variable = (type: Type, name: string): Variable => ({ type, lanes: 1, name });

/** Lowerings count in u32, where division by a power of two is a shift. */
export const count = (amount: Expr | number): Expr =>
  typeof amount === "number" ? u32(amount) : convert("u32", amount);

const isPowerOfTwo = (n: number): boolean => (n & (n - 1)) === 0;
export const powerOfTwoAbove = (n: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, n)));

export const quotient = (a: Expr, b: number): Expr =>
  isPowerOfTwo(b) ? op("shr", [a, u32(Math.log2(b))]) : op("div", [a, u32(b)]);
export const remainder = (a: Expr, b: number): Expr =>
  isPowerOfTwo(b) ? op("and", [a, u32(b - 1)]) : op("rem", [a, u32(b)]);

/** `a * b + c` on counts. */
export const scaled = (a: Expr | number, b: Expr | number, c: Expr | number = 0): Expr =>
  op("add", [op("mul", [count(a), count(b)]), count(c)]);

/** `a - b`, or 0 where that is negative. */
export const excess = (a: Expr, b: Expr): Expr => op("sub", [op("max", [a, b]), b]);

/** Rounds up, and is right for every u32. */
export function quotientUp(a: Expr, b: number): Expr {
  return op("add", [quotient(a, b), op("min", [remainder(a, b), u32(1)])]);
}

export class Code {
  #statements: Statement[] = [];

  /** Collects what `fill` appends. */
  nest(fill: () => void): Statement[] {
    const outer = this.#statements;
    const inner: Statement[] = [];
    this.#statements = inner;
    fill();
    this.#statements = outer;
    return inner;
  }

  push<S extends Statement>(statement: S): S {
    this.#statements.push(statement);
    return statement;
  }

  append(block: Block): void {
    for (const statement of block) this.push(statement);
  }

  read(source: Variable): Value {
    return this.push({ kind: "read", variable: source, result: value(source.type, source.name) }).result;
  }

  assign(target: Variable, to: Expr): void {
    this.push({ kind: "assign", variable: target, value: to });
  }

  load(buffer: Buffer, index: Expr, lanes = 1): Value {
    const result = value(loadedType(buffer.scalar), buffer.name, lanes);
    return this.push({ kind: "load", buffer, index: convert("i32", index), result }).result;
  }

  store(buffer: Buffer, index: Expr, stored: Expr): void {
    this.push({ kind: "store", buffer, index: convert("i32", index), value: stored });
  }

  effect(name: GpuEffect, args: readonly Expr[] = []): void {
    this.push({ kind: "target", name, args, results: [] });
  }

  /** An effect that gives a u32. */
  effectValue(name: GpuEffect, args: readonly Expr[], buffer?: Buffer): Value {
    const result = value("u32", name);
    this.push({ kind: "target", name, args, buffer, results: [result] });
    return result;
  }

  if(condition: Expr, ifTrue: () => void, ifFalse?: () => void): Statement {
    return this.push({
      kind: "if",
      condition,
      ifTrue: this.nest(ifTrue),
      ifFalse: ifFalse ? this.nest(ifFalse) : [],
    });
  }

  scope(name: string, fill: (label: Label) => void): Statement {
    const label = { name };
    return this.push({ kind: "scope", label, body: this.nest(() => fill(label)) });
  }

  loop(name: string, fill: (label: Label) => void): Statement {
    const label = { name };
    return this.push({ kind: "loop", label, body: this.nest(() => fill(label)) });
  }

  breakIf(condition: Expr, label: Label): Statement {
    return this.if(condition, () => this.push({ kind: "break", label }));
  }

  /** Counts from 0 to `times`, which is below 2^31. `fill` gets a u32. */
  repeat(name: string, times: Expr | number, fill: (round: Expr) => void, rolled?: boolean): Statement {
    const end = convert("i32", count(times));
    if (end.kind === "constant" && end.value === 1) return this.scope(name, () => fill(u32(0)));
    const index = value("i32", name);
    const body = this.nest(() => fill(count(index)));
    return this.push({ kind: "for", label: { name }, index, begin: i32(0), end, step: 1, rolled, body });
  }
}

/** Variables that hold one accumulator. */
export class Tuple {
  readonly #variables: readonly Variable[];

  constructor(
    private readonly code: Code,
    name: string,
    initial: readonly Expr[],
  ) {
    this.#variables = initial.map((expr) => variable(expr.type, name));
    this.set(initial);
  }

  get(): Value[] {
    return this.#variables.map((member) => this.code.read(member));
  }

  set(to: readonly Expr[]): void {
    for (const [k, member] of this.#variables.entries()) this.code.assign(member, to[k]);
  }
}
