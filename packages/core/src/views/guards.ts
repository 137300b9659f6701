// Who may touch a view just now, and the error that says why not.
import type { Space } from "../spaces/space.js";
import { boxesOverlap } from "./overlap.js";
import { viewError, type Window } from "./record.js";

export function checkAlive(window: Window): void {
  const { freedBy } = window.allocation.lease;
  if (freedBy === "dispose") {
    throw viewError("disposed", window, "was used after dispose. Dispose of a view only after its last use.");
  }
  if (freedBy === "finalize") {
    throw viewError("disposed", window, "was used after finalize, which frees every view. Call finalize last.");
  }
}

/** Alive, and no copy is still on its way into it. */
export function checkSettled(window: Window): void {
  checkAlive(window);
  if (window.allocation.lease.incoming.some((part) => boxesOverlap(part, window))) {
    throw viewError("space", window, "has an unfinished copy into it. Await the deepCopy or the receive first.");
  }
}

export function checkReachable(window: Window, space: Space): void {
  checkSettled(window);
  const { arena, busyOn } = window.allocation.lease;
  if (!space.reaches(arena)) {
    const whose = arena.name === space.memory.name ? `the ${arena.name} of another space` : arena.name;
    const fix = `Make the view in that space and deepCopy into it, or give the policy { space: view.space }.`;
    throw viewError("space", window, `is in ${whose}, which ${space.name} cannot reach. ${fix}`);
  }
  if (busyOn && busyOn !== space) throw unfinishedWork(window, busyOn);
}

function unfinishedWork(window: Window, space: Space): Error {
  return viewError("space", window, `has unfinished work on ${space.name}. Await fence() first.`);
}

/** The whole allocation's bytes, if the host may touch this view. */
export function hostBytes(window: Window): DataView {
  const { lease } = window.allocation;
  if (lease.open) return lease.open;
  checkSettled(window);
  const { memory, name } = lease.arena;
  if (!memory.map) {
    const fix = "Use await toArray(view), or deepCopy to and from createMirrorView(view).";
    throw viewError("space", window, `is in ${name}, which the host cannot reach. ${fix}`);
  }
  if (lease.busyOn) throw unfinishedWork(window, lease.busyOn);
  const { buffer, byteOffset, byteLength } = memory.map(lease.block);
  const bytes = new DataView(buffer, byteOffset, byteLength);
  if (lease.incoming.length === 0) lease.open = bytes;
  return bytes;
}
