// How CUDA spells the IR's types and constants. The prelude defines the scalars under the IR's own names.
import type { Typed } from "@granum/compiler/c";
import type { Constant, Type } from "@granum/compiler/ir";

const vectorStems: Partial<Record<Type, string>> = {
  i32: "int",
  u32: "uint",
  f32: "float",
  i64: "longlong",
  u64: "ulonglong",
  f64: "double",
};

export const typeName = ({ type, lanes }: Typed): string => (lanes === 1 ? type : `${vectorStems[type]}${lanes}`);

function floatText(type: Type, value: number): string {
  if (Number.isNaN(value)) return `notANumber<${type}>()`;
  if (!Number.isFinite(value)) return value > 0 ? `infinity<${type}>()` : `(-infinity<${type}>())`;
  // The shortest decimal of a double reads back exactly, also as the float that the double holds.
  const digits = String(Math.abs(value));
  const text = (/[.e]/.test(digits) ? digits : `${digits}.0`) + (type === "f32" ? "f" : "");
  return value < 0 || Object.is(value, -0) ? `(-${text})` : text;
}

export function constantText({ type, value }: Pick<Constant, "type" | "value">): string {
  if (type === "bool") return String(value);
  if (type === "f32" || type === "f64") return floatText(type, Number(value));
  const suffix = { i32: "", u32: "u", i64: "ll", u64: "ull" }[type as string];
  const whole = BigInt(value);
  if (whole >= 0n) return `${whole}${suffix}`;
  // C has no negative literals, and the least integer has no positive counterpart.
  const isLeast = whole === (type === "i32" ? -(2n ** 31n) : -(2n ** 63n));
  return isLeast ? `(${whole + 1n}${suffix} - 1)` : `(${whole}${suffix})`;
}
