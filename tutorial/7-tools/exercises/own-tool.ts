// A tool of your own: counts the launches of some work by the innermost region, under "" where there is none.
import { addTool } from "@granum/core";
import { checkOwnTool } from "../checks.js";

async function launchesByRegion(work: () => Promise<void>): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  // TODO: add a tool with a beginKernel hook, whose event has a region. Remove it afterwards.
  await work();
  return counts;
}

await checkOwnTool(launchesByRegion);
