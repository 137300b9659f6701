export { lowerForGpu } from "./lower.js";
export type * from "./program.js";
