// Named stretches of a program, by which tools group what they see.
import { GranumError } from "@granum/compiler";
import { show } from "../text.js";
import { emit, tools } from "./hooks.js";
import type { Tool } from "./tool.js";

interface Region {
  readonly name: string;
  readonly audience: readonly Tool[];
}

/** Those that `pushRegion` opened. `region` closes its own, so `popRegion` can never take one of them. */
const pushed: Region[] = [];

function open(name: string): Region {
  if (typeof name !== "string") {
    throw new GranumError("argument", `A region's name must be a string, but is ${show(name)}. Pass the name first.`);
  }
  const audience = tools;
  emit("pushRegion", name, audience);
  return { name, audience };
}

function close({ name, audience }: Region): void {
  const remaining = audience.filter((tool) => tools.includes(tool));
  emit("popRegion", name, remaining);
}

/** Opens a region, which lasts until the matching `popRegion`. */
export function pushRegion(name: string): void {
  pushed.push(open(name));
}

/** Closes the region that the last `pushRegion` opened. */
export function popRegion(): void {
  const last = pushed.pop();
  if (!last) {
    const fix = "Match each popRegion with one pushRegion, or use region(name, work), which pops by itself.";
    throw new GranumError("argument", `popRegion was called with no region open. ${fix}`);
  }
  close(last);
}

export function closeRegions(): void {
  while (pushed.length > 0) popRegion();
}

/** Runs `work` inside a region. If it is async, the region lasts until it settles. */
export function region<R>(name: string, work: () => R): R {
  const opened = open(name);
  let result: R;
  try {
    result = work();
  } catch (error) {
    close(opened);
    throw error;
  }
  if (result instanceof Promise && opened.audience.length > 0) return result.finally(() => close(opened)) as R;
  close(opened);
  return result;
}
