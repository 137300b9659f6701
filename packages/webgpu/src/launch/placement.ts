// Brings a launch's allocations into the buffers that its bindings need.
import { GranumError } from "@granum/compiler";
import type { Launch } from "@granum/core/backend";
import { type DeviceBlock, type DeviceMemory, packedBytes } from "../memory/memory.js";
import { type Arena, inMiB } from "../memory/pool.js";
import type { ViewRegion } from "../passes/regions.js";

function gather(memory: DeviceMemory, region: ViewRegion, { views, label }: Launch<DeviceBlock>): Arena {
  const blocks = region.views.map((view) => views[view].allocation.block);
  const bytes = packedBytes(blocks);
  if (bytes <= memory.largestBlock) return memory.gather(blocks, region.writable);
  const labels = region.views.map((view) => JSON.stringify(views[view].label)).join(", ");
  throw new GranumError(
    "space",
    `Kernel ${JSON.stringify(label)} uses more views than WebGPU has bindings, so ${labels} must share one. They take ` +
      `${inMiB(bytes)}, and a binding holds ${inMiB(memory.largestBlock)}. Split the kernel into some that use fewer views.`,
    { kernel: label, view: views[region.views[0]].label },
  );
}

/**
 * The arena for each region. A region's blocks must be in one arena, and an arena that is bound for writing may not
 * be bound again; blocks that break either rule are moved. Writable regions come first.
 */
export function placeViews(memory: DeviceMemory, regions: readonly ViewRegion[], launch: Launch<DeviceBlock>): Arena[] {
  const arenas: Arena[] = [];
  for (const region of regions) {
    let { arena } = launch.views[region.views[0]].allocation.block;
    const earlier = arenas.indexOf(arena);
    let fits = earlier < 0 || !regions[earlier].writable;
    for (const view of region.views) {
      const own = launch.views[view].allocation.block.arena;
      if (own.failure) throw own.failure;
      fits &&= own === arena;
    }
    if (!fits) arena = gather(memory, region, launch);
    arenas.push(arena);
  }
  return arenas;
}
