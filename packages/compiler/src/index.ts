export * from "./capture/protocol.js";
export * from "./capture/request.js";
export * from "./errors.js";
export { assembleResult } from "./front/results.js";
export { freeVariables } from "./front/syntax.js";
export * from "./intrinsics.js";
export type { Kernel } from "./ir/kernel.js";
export { type CacheHost, KernelCache } from "./kernel-cache.js";
export * from "./source.js";
