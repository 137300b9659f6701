// The last steps of a launch, once its kernel is compiled. They are on the hot path, and allocate nothing for a loop.
import { assembleResult, type Kernel, type Variant } from "@granum/compiler";
import type { CompiledKernel } from "../backend/interface.js";
import type { Space } from "../spaces/space.js";
import { checkReachable } from "../views/guards.js";
import type { LaunchState } from "./launch.js";

export function checkViews({ views }: LaunchState, count: number, space: Space): void {
  const { memory } = space.running;
  for (let place = 0; place < count; place++) {
    if (views[place].allocation.lease.ready !== memory) checkReachable(views[place], space);
  }
}

export function run(state: LaunchState, variant: Variant<CompiledKernel>, space: Space): unknown {
  const { kernel } = variant;
  if (state.empty && state.pattern === "for") {
    state.timed?.(0);
    return undefined;
  }
  state.kernel = kernel;
  if (space.running.queues) {
    const ticket = space.enqueue();
    for (let place = 0; place < kernel.viewCount; place++) state.views[place].allocation.lease.usedBy(space, ticket);
  }
  const wantsResult = state.pattern !== "for" && state.into === undefined;
  if (space.interpreter) {
    const result = space.interpreter(state, variant, space);
    return wantsResult ? space.after(Promise.resolve(result)) : undefined;
  }
  const words = variant.compiled.launch(state);
  if (!wantsResult) return undefined;
  if (words instanceof Promise) return resultOnceDone(space, kernel, words);
  return Promise.resolve(assembleResult(kernel, words ?? new Uint32Array(0)));
}

/** Apart from `run`, whose every call would otherwise allocate this closure's scope. */
function resultOnceDone(space: Space, kernel: Kernel, words: Promise<Uint32Array>): Promise<unknown> {
  return space.after(words.then((done) => assembleResult(kernel, done)));
}
