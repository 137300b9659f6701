// Fibonacci numbers by recursion. A kernel cannot call itself, but a task can spawn two more and wait for them.
//   npx granum run examples/tasks/fibonacci.ts -- 25
import { i32, struct, Timer } from "@granum/core";
import { runTasks, taskScheduler } from "@granum/tasks";

const n = Number(process.argv[2] ?? 20);
if (!Number.isInteger(n) || n < 0 || n > 46) throw new RangeError("Give a whole number from 0 to 46.");

const scheduler = taskScheduler("fibonacci", {
  capacity: 500_000,
  state: struct({ n: i32, first: i32, second: i32 }),
  result: i32,
});
const root = await scheduler.spawn({ n, first: 0, second: 0 });

const timer = new Timer();
await runTasks(scheduler, (task) => {
  const { state } = task;
  if (state.n < 2) return state.n;
  if (task.runs > 0) return task.get(state.first) + task.get(state.second);

  const first = task.spawn({ ...state, n: state.n - 1 });
  const second = task.spawn({ ...state, n: state.n - 2 });
  // The second run only adds and finishes, which frees records, so it goes ahead of tasks that make more.
  return task.respawn({ n: state.n, first, second }, { after: task.whenAll([first, second]), priority: "high" });
});
console.log(`fib(${n}) = ${await scheduler.get(root)}, in ${timer.seconds().toFixed(3)} s on ${scheduler.space.name}`);
scheduler.dispose();
