// A tool of your own: counts the launches of some work by the innermost region, under "" where there is none.
import { addTool } from "@granum/core";
import { checkOwnTool } from "../checks.js";

async function launchesByRegion(work: () => Promise<void>): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  const remove = addTool({
    beginKernel({ region }) {
      const name = region?.name ?? "";
      counts[name] = (counts[name] ?? 0) + 1;
    },
  });
  await work().finally(remove);
  return counts;
}

await checkOwnTool(launchesByRegion);
