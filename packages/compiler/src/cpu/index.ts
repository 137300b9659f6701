export { planBlocks } from "./blocks.js";
export * from "./program.js";
