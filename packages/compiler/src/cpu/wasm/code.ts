// The instructions and locals of one function, as it is written.
import type { Type } from "../../ir/index.js";
import {
  type Bytes,
  list,
  littleEndian,
  signed,
  sized,
  unsigned,
  type ValueType,
  valueTypeOf,
  valueTypes,
} from "./bytes.js";
import { constants, control, prefixes } from "./opcodes.js";

/** Writes instructions that leave one value on the stack. A `cheap` one only names a local or a constant. */
export type Push = (() => void) & { cheap?: boolean };

export const cheap = (push: Push): Push => Object.assign(push, { cheap: true });

export class Code {
  #bytes: Bytes = [];
  readonly #prologue: Bytes = [];
  readonly #locals: ValueType[] = [];
  readonly #spare: Record<ValueType, number[]> = { i32: [], i64: [], f32: [], f64: [], v128: [] };
  readonly #borrowed: number[] = [];
  readonly #atStart = new Map<string, Push>();
  readonly #parameterCount: number;

  constructor(
    parameterCount: number,
    readonly relaxedSimd: boolean,
  ) {
    this.#parameterCount = parameterCount;
  }

  byte(...bytes: number[]): void {
    for (const byte of bytes) this.#bytes.push(byte);
  }

  /** An opcode and the number that follows it. */
  indexed(opcode: number, index: number): void {
    this.#bytes.push(opcode);
    unsigned(index, this.#bytes);
  }

  vector(opcode: number): void {
    this.indexed(prefixes.vector, opcode);
  }

  /** What follows the opcode of a load or a store. */
  memoryArgument(bytes: number, offset: number): void {
    this.indexed(Math.log2(bytes), offset);
  }

  constant(type: Type, value: number | bigint | boolean): void {
    const valueType = valueTypeOf(type);
    this.byte(constants[valueType]);
    if (valueType === "f32" || valueType === "f64") this.byte(...littleEndian(valueType, value));
    else signed(BigInt.asIntN(valueType === "i32" ? 32 : 64, BigInt(value)), this.#bytes);
  }

  /** A local that nothing else has used. */
  newLocal(type: ValueType): number {
    return this.#parameterCount + this.#locals.push(type) - 1;
  }

  get(local: number): Push {
    return cheap(() => this.indexed(control.get, local));
  }

  set(local: number, push: Push): void {
    push();
    this.indexed(control.set, local);
  }

  /** A local that is ours until the enclosing `scoped` ends. */
  borrow(type: ValueType): number {
    const local = this.#spare[type].pop() ?? this.newLocal(type);
    this.#borrowed.push(local);
    return local;
  }

  /** Evaluates now, into a borrowed local. */
  copy(type: ValueType, push: Push): Push {
    const local = this.borrow(type);
    this.set(local, push);
    return this.get(local);
  }

  /** Makes a value safe to push more than once. */
  keep(type: ValueType, push: Push): Push {
    return push.cheap ? push : this.copy(type, push);
  }

  scoped(write: () => void): void {
    const mark = this.#borrowed.length;
    write();
    for (const local of this.#borrowed.splice(mark))
      this.#spare[this.#locals[local - this.#parameterCount]].push(local);
  }

  /** Evaluates at the start of the function, once for each key. */
  once(key: string, type: ValueType, push: Push): Push {
    let kept = this.#atStart.get(key);
    if (!kept) {
      const local = this.newLocal(type);
      const body = this.#bytes;
      this.#bytes = [];
      this.set(local, push);
      this.#prologue.push(...this.#bytes);
      this.#bytes = body;
      kept = this.get(local);
      this.#atStart.set(key, kept);
    }
    return kept;
  }

  get localCount(): number {
    return this.#locals.length;
  }

  /** The function's entry in the code section. */
  finish(): Bytes {
    const locals = list(this.#locals.map((type) => [1, valueTypes[type]]));
    return sized(locals.concat(this.#prologue, this.#bytes, control.end));
  }
}
