// The compilers' built-in functions for vector instructions that C has no operator for. <immintrin.h> would do the
// same, but reading it takes several times as long as building a kernel.
import type { Typed } from "@granum/compiler/c";
import type { Op } from "@granum/compiler/ir";
import type { Machine } from "./machine.js";
import { laneBytes } from "./prelude.js";

/** The rounding modes of `roundpd`, with its exceptions off. */
const roundings: Partial<Record<Op, number>> = { floor: 9, ceil: 10, trunc: 11 };

const fillsRegister = (machine: Machine, bytes: number): boolean => bytes >= 16 && bytes <= machine.vectorBytes;

/**
 * GCC's x86 built-in on the floats `a`, `b` and `c`, if there is one. Its "min" is `a < b ? a : b`, and its "max"
 * is `a > b ? a : b`.
 */
export function x86Builtin(machine: Machine, op: Op, { type, lanes }: Typed, args: string): string | undefined {
  const bytes = lanes * laneBytes(type);
  if (machine.builtins !== "gcc-x86" || !fillsRegister(machine, bytes)) return undefined;
  const rounding = roundings[op];
  if ((rounding && !machine.hasRound) || (op === "mulAdd" && !machine.hasFma)) return undefined;
  const kind = type === "f64" ? "pd" : "ps";
  if (bytes === 64) {
    // These take a vector for the lanes that are masked off, a mask, and the current rounding mode.
    if (rounding) return `__builtin_ia32_rndscale${kind}_mask(${args}, ${rounding}, a, -1, 4)`;
    if (op === "mulAdd") return `__builtin_ia32_vfmadd${kind}512_mask(${args}, -1, 4)`;
    return `__builtin_ia32_${op}${kind}512_mask(${args}, a, -1, 4)`;
  }
  const name = `__builtin_ia32_${rounding ? "round" : op === "mulAdd" ? "vfmadd" : op}${kind}${bytes === 32 ? 256 : ""}`;
  return rounding ? `${name}(${args}, ${rounding})` : `${name}(${args})`;
}

/** A test that some lane of the mask `a` is set. `view` names the vector type of the same size with the given lanes. */
export function x86Any(machine: Machine, mask: Typed, view: (of: Typed) => string): string | undefined {
  const bytes = mask.lanes * laneBytes(mask.type);
  if (machine.builtins !== "gcc-x86" || !fillsRegister(machine, bytes)) return undefined;
  const words = `(${view({ type: bytes === 64 ? "i32" : "f32", lanes: bytes / 4 })})a`;
  if (bytes === 64) return `__builtin_ia32_ptestmd512(${words}, ${words}, -1) != 0`;
  return `__builtin_ia32_movmskps${bytes === 32 ? 256 : ""}(${words}) != 0`;
}
