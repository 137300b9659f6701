// WebAssembly's binary encoding of numbers, lists and instructions.
import type { Type } from "../../ir/index.js";

export type Bytes = number[];

export const valueTypes = { i32: 0x7f, i64: 0x7e, f32: 0x7d, f64: 0x7c, v128: 0x7b } as const;
export type ValueType = keyof typeof valueTypes;

export function valueTypeOf(type: Type): Exclude<ValueType, "v128"> {
  if (type === "f32" || type === "f64") return type;
  if (type === "number" || type === "bigint") throw new Error("The CPU compiler takes machine types only.");
  return type === "i64" || type === "u64" ? "i64" : "i32";
}

export function unsigned(value: number, out: Bytes = []): Bytes {
  let rest = value;
  while (rest >= 0x80) {
    out.push((rest % 0x80) | 0x80);
    rest = Math.floor(rest / 0x80);
  }
  out.push(rest);
  return out;
}

export function signed(value: bigint, out: Bytes): void {
  let rest = value;
  while (rest < -64n || rest > 63n) {
    out.push(Number(rest & 0x7fn) | 0x80);
    rest >>= 7n;
  }
  out.push(Number(rest & 0x7fn));
}

const scratch = new DataView(new ArrayBuffer(8));

/** A value as it lies in memory. */
export function littleEndian(type: Exclude<ValueType, "v128">, value: number | bigint | boolean): Bytes {
  if (type === "f32") scratch.setFloat32(0, Number(value), true);
  else if (type === "f64") scratch.setFloat64(0, Number(value), true);
  else scratch.setBigInt64(0, BigInt(value), true);
  return [...new Uint8Array(scratch.buffer, 0, type === "f32" || type === "i32" ? 4 : 8)];
}

export const sized = (bytes: Bytes): Bytes => unsigned(bytes.length).concat(bytes);

export const list = (items: readonly Bytes[]): Bytes => unsigned(items.length).concat(...items);

/** For ASCII. */
export const name = (text: string): Bytes => sized([...text].map((character) => character.charCodeAt(0)));
