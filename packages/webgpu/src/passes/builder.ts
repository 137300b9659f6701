// Writes IR statements in order, for the passes that turn one atomic into a small program.
import {
  type AtomicOp,
  type Buffer,
  type Expr,
  i32,
  type Label,
  literal,
  loadedType,
  op,
  type Statement,
  type Type,
  u32,
  value,
} from "@granum/compiler/ir";

/** A mutable scalar. */
export interface Cell {
  get(): Expr;
  set(to: Expr): void;
}

export class Builder {
  constructor(private out: Statement[] = []) {}

  get block(): Statement[] {
    return this.out;
  }

  cell(name: string, initial: Expr): Cell {
    const variable = { type: initial.type, lanes: 1, name };
    const set = (to: Expr): void => void this.out.push({ kind: "assign", variable, value: to });
    const get = (): Expr => {
      const result = value(variable.type, name);
      this.out.push({ kind: "read", result, variable });
      return result;
    };
    set(initial);
    return { get, set };
  }

  /** An atomic that gives the old value. */
  fetch(name: AtomicOp, buffer: Buffer, index: Expr, ...operands: Expr[]): Expr {
    const result = value(loadedType(buffer.scalar), "old");
    this.out.push({ kind: "atomic", op: name, result, buffer, index, operands });
    return result;
  }

  update(name: AtomicOp, buffer: Buffer, index: Expr, ...operands: Expr[]): void {
    this.out.push({ kind: "atomic", op: name, buffer, index, operands });
  }

  if(condition: Expr, ifTrue: () => void, ifFalse: () => void = () => {}): void {
    this.out.push({ kind: "if", condition, ifTrue: this.#nested(ifTrue), ifFalse: this.#nested(ifFalse) });
  }

  /** Repeats `body` until the condition that it returns holds. */
  until(body: () => Expr): void {
    const label: Label = { name: "retry" };
    const repeated = (): void => this.if(body(), () => void this.out.push({ kind: "break", label }));
    this.out.push({ kind: "loop", label, body: this.#nested(repeated) });
  }

  times(count: number, body: (index: Expr) => void): void {
    const index = value("i32", "k");
    const range = { index, begin: i32(0), end: i32(count), step: 1 };
    this.out.push({ kind: "for", label: { name: "each" }, ...range, body: this.#nested(() => body(index)) });
  }

  #nested(write: () => void): Statement[] {
    const outer = this.out;
    const inner: Statement[] = [];
    this.out = inner;
    write();
    this.out = outer;
    return inner;
  }
}

export const bitcast = (type: Type, bits: Expr): Expr => (bits.type === type ? bits : op("bitcast", [bits], type));
export const lowWord = (wide: Expr): Expr => op("lowWord", [wide], "u32");
export const highWord = (wide: Expr): Expr => op("highWord", [wide], "u32");
export const fromWords = (type: Type, high: Expr, low: Expr): Expr => op("fromWords", [high, low], type);
export const xor = (a: Expr, b: Expr): Expr => op("xor", [a, b]);

const asCount = (of: Expr, count: Expr | number): Expr => (typeof count === "number" ? literal(of.type, count) : count);
export const shl = (a: Expr, count: Expr | number): Expr => op("shl", [a, asCount(a, count)]);
export const shr = (a: Expr, count: Expr | number): Expr => op("shr", [a, asCount(a, count)]);

/** The bits of a u32 that a left shift by `count` pushes out. Two shifts, because one by 32 would be by 0. */
export const shiftedOut = (a: Expr, count: Expr): Expr => shr(shr(a, 1), op("sub", [u32(31), count]));
