// The public surface of @granum/simd.
export { simd } from "./simd.js";
export type * from "./types.js";
