// Measures a hillside, given as heights at equal steps, by a path with few corners. A stretch whose middle lies within
// `slack` of the line between its ends counts as straight. Any other is split at its middle.
import { f64, i32, struct, type View } from "@granum/core";
import { runTasks, taskScheduler } from "@granum/tasks";
import { checkTasks } from "../checks.js";

const stretch = struct({ from: i32, to: i32, left: i32, right: i32 });

async function pathLength(heights: View, slack: number): Promise<number> {
  using scheduler = taskScheduler("path", { capacity: 8 * heights.size, state: stretch, result: f64 });
  const whole = await scheduler.spawn({ from: 0, to: heights.size - 1, left: 0, right: 0 });
  await runTasks(scheduler, (task) => {
    const { from, to } = task.state;
    const middle = (from + to) >> 1;
    const rise = heights[to] - heights[from];
    const gap = heights[middle] - heights[from] - (rise * (middle - from)) / (to - from);
    if (Math.abs(gap) <= slack) return Math.hypot(to - from, rise);
    // TODO: spawn a task for each half. Respawn after both, with their futures as left and right, and on that second
    // run add their results.
    return 0;
  });
  return await scheduler.get(whole);
}

await checkTasks(pathLength);
