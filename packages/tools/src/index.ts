// The public surface of @granum/tools. What needs Node is in @granum/tools/node.
export { type AdvisorOptions, type AdvisorReport, advisor } from "./advice/advisor.js";
export { type Ceilings, measureCeilings } from "./advice/ceilings.js";
export { estimateWork, type WorkEstimate } from "./advice/estimate.js";
export type { CopyTotal, KernelWork } from "./advice/observe.js";
export type { Advice, KernelRates } from "./advice/rules.js";
export type { MemoryPeak, MemoryUsage, UsagePoint, ViewTotal } from "./memory/ledger.js";
export * from "./memory/memory-tools.js";
export type { OutputOptions, ReportHeader, ReportingTool } from "./support/output.js";
export * from "./time/kernel-logger.js";
export { type KernelTime, type KernelTimerReport, kernelTimer, type LabelTime } from "./time/kernel-timer.js";
export { type SpaceTimeStackReport, type StackNode, spaceTimeStack } from "./time/space-time-stack.js";
export * from "./trace/chrome-trace.js";
export * from "./trace/user-timing.js";
export type { TuningResult } from "./tuner/store.js";
export * from "./tuner/tuner.js";
export * from "./wrappers.js";
