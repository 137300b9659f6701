// WGSL's names for the IR's types, and its literals. A 64-bit value is an opaque pair of words, the low one first.
import type { Typed } from "@granum/compiler/c";
import { type Constant, isWide, type Type } from "@granum/compiler/ir";

export const components = ["x", "y", "z", "w"] as const;

/** A uniform word that is always 0. What passes through it is unknown to the shader compiler. */
export const runtimeZero = "launch[0].x";

export const scalarName = (type: Type): string => (isWide(type) ? "vec2<u32>" : type);

export const typeName = ({ type, lanes }: Typed): string => (lanes === 1 ? scalarName(type) : `vec${lanes}<${type}>`);

/** Reinterprets u32 words, or a pair of them, as a type. */
export const fromBits = (of: Typed, bits: string): string =>
  of.type === "u32" || isWide(of.type) ? bits : `bitcast<${typeName(of)}>(${bits})`;

export const toBits = (of: Typed, text: string): string =>
  of.type === "u32" || isWide(of.type) ? text : `bitcast<${typeName({ type: "u32", lanes: of.lanes })}>(${text})`;

/** Writes a value as the device holds it. */
export function writeScalar(target: DataView, offset: number, type: Type, value: number | bigint): void {
  if (type === "f32") target.setFloat32(offset, value as number, true);
  else if (type === "f64") target.setFloat64(offset, value as number, true);
  else if (!isWide(type)) target.setUint32(offset, value as number, true);
  // A launch may hold anything in a slot that this run of the kernel never reads.
  else target.setBigUint64(offset, typeof value === "bigint" || Number.isInteger(value) ? BigInt(value) : 0n, true);
}

const cast = new DataView(new ArrayBuffer(8));
const hexWord = (offset: number): string => `0x${cast.getUint32(offset, true).toString(16)}u`;
const smallestNormal = 2 ** -126;

export function literalOf({ type, value }: Constant): string {
  if (typeof value === "boolean") return String(value);
  writeScalar(cast, 0, type, value);
  if (isWide(type)) return `vec2(${hexWord(0)}, ${hexWord(4)})`;
  if (type === "u32") return value > 0xffff ? hexWord(0) : `${value}u`;
  if (type === "i32") return value < 0 ? `i32(${value})` : `${value}i`;
  const number = cast.getFloat32(0, true);
  const ordinary = Object.is(number, 0) || (Number.isFinite(number) && Math.abs(number) >= smallestNormal);
  // A constant NaN or infinity does not compile, and -0 and subnormals may not survive.
  if (!ordinary) return `bitcast<f32>(${hexWord(0)} | ${runtimeZero})`;
  return number < 0 ? `(${number}f)` : `${number}f`;
}
