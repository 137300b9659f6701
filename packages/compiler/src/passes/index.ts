export { alwaysBreaks, mapBlocks } from "./blocks.js";
export { regionOf } from "./effects.js";
export { optimise, optimiseBlock } from "./optimise.js";
export { schedule } from "./schedule.js";
