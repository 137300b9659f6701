export * from "./capture/protocol.js";
export * from "./capture/request.js";
export * from "./errors.js";
export { freeVariables } from "./front/syntax.js";
export * from "./intrinsics.js";
export type { Kernel } from "./ir/kernel.js";
export * from "./source.js";
