// Chooses the width of packs for a space.
import { defaultSpace, GranumError } from "@granum/core";
import { LaneOperations } from "./lanes.js";
import type { Simd, SimdOptions } from "./types.js";

const widths = [1, 2, 4, 8, 16, 32];
/** For a CPU space without vectors, such as Debug: more than one lane, so that a missing tail mask shows there too. */
const usualVectorBytes = 16;

/** The operations on packs as wide as the space's vectors. Call it on the host, and capture the result in kernels. */
export function simd(options: SimdOptions = {}): Simd {
  if (typeof options !== "object" || options === null) {
    throw new GranumError(
      "argument",
      `simd needs an object of options, but got ${String(options)}. Write simd({ space, width }).`,
    );
  }
  const { space = defaultSpace(), width, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw new GranumError("argument", `simd has no option "${unknown}". Write simd({ space, width }).`);
  }
  if (typeof space?.capabilities !== "object") {
    throw new GranumError("argument", 'The option "space" of simd must be an execution space, such as view.space.');
  }
  if (width !== undefined && !widths.includes(width)) {
    throw new GranumError("argument", `The simd width is ${String(width)}. Give one of ${widths.join(", ")}.`);
  }
  const { gpu, vectorBytes } = space.capabilities;
  const operations: Record<keyof Simd, unknown> = new LaneOperations(
    gpu ? 1 : (width ?? (vectorBytes || usualVectorBytes) / 4),
  );
  return operations as Simd;
}
