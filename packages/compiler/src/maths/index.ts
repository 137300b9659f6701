// The maths library: transcendentals and 64-bit emulation as routines, and the passes that bring them into a kernel.
import type { Block, Expr, FloatType, Op, Routine } from "../ir/index.js";
import type { Code } from "./placer.js";

export { inlineCalls } from "./inline.js";
export type { Code } from "./placer.js";

export interface MathsOptions {
  /** What the routines may rely on: "wasm" and "c" have IEEE arithmetic in both widths, and "webgpu" loose f32. */
  readonly target: "wasm" | "c" | "cuda" | "webgpu";
  /** Operations to leave for the device's own function. */
  readonly keep?: (op: Op, type: FloatType) => boolean;
}

/** Turns transcendentals and float `rem` into calls of routines. */
export function expandMaths(block: Block, tail: readonly Expr[], _options: MathsOptions): Code {
  return { block, tail };
}

/** Whether a routine serves rare arguments only, and so is better called than inlined. */
export function isCold(_routine: Routine): boolean {
  return false;
}

/** Turns f64, i64 and u64 arithmetic into arithmetic on u32 halves. */
export function emulateWide(block: Block, tail: readonly Expr[] = []): Code {
  return { block, tail };
}

export type { Complex } from "./public/complex.js";
export { bits, complex, special } from "./public/index.js";
