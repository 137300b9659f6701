export { alwaysBreaks, mapBlocks } from "./blocks.js";
export { tripCount } from "./constants.js";
export { effectsOf, regionOf } from "./effects.js";
export { optimise, optimiseBlock } from "./optimise.js";
export { schedule } from "./schedule.js";
