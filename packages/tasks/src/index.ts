// The public surface of @granum/tasks.
export { runTasks } from "./run.js";
export { type TaskScheduler, taskScheduler } from "./scheduler.js";
export type * from "./types.js";
export { type CrsGraph, type WorkGraphPolicy, workGraphPolicy } from "./work-graph.js";
