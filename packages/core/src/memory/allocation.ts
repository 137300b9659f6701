// The life of a view's memory: who holds it, what is still working on it, and when it goes back.
import { GranumError } from "@granum/compiler";
import type { Block } from "../backend/interface.js";
import type { Space } from "../spaces/space.js";
import { formatBytes, show } from "../text.js";
import { emit, nextEventId, tools } from "../tools/hooks.js";
import type { Box } from "../views/box.js";
import type { Arena } from "./arena.js";

/** What views hold. Once none does, the garbage collector releases the lease. */
export interface Allocation {
  readonly block: Block;
  readonly lease: Lease;
}

/** The leases of all views that have not been freed. */
export const liveLeases = new Set<Lease>();
const collected = new FinalizationRegistry<Lease>((lease) => lease.release("collected"));
const mostListed = 5;

export class Lease {
  readonly id = nextEventId();
  /** The arena while kernels may use the memory without a closer look, so that a launch makes one comparison. */
  ready: Arena | undefined;
  /** Likewise for the host: its bytes, while it may touch them. */
  open: DataView | undefined = undefined;
  freedBy: "dispose" | "finalize" | undefined = undefined;
  /** Keeps the allocation from the garbage collector, once `data` has let its bytes out. */
  pinned: Allocation | undefined = undefined;
  /** The parts that unfinished copies will write. */
  incoming: readonly Box[] = [];
  #lastUser: Space | undefined;
  #lastTicket = 0;

  /** `shape` is the owning view's, by which messages name an element. */
  constructor(
    readonly label: string,
    readonly arena: Arena,
    readonly block: Block,
    readonly bytes: number,
    readonly shape: Box,
  ) {
    this.ready = arena;
  }

  /** The space whose queued work may still use this memory, if the host could otherwise reach it. */
  get busyOn(): Space | undefined {
    return this.#lastUser && this.#lastUser.finished < this.#lastTicket ? this.#lastUser : undefined;
  }

  usedBy(space: Space, ticket: number): void {
    if (!this.arena.hostAccessible) return;
    this.#lastUser = space;
    this.#lastTicket = ticket;
    this.open = undefined;
  }

  /** Marks `part` as unfinished, until the function that it returns is called. The block is kept until then. */
  expect(part: Box): () => void {
    const entry = { ...part };
    this.incoming = [...this.incoming, entry];
    this.ready = undefined;
    this.open = undefined;
    return () => {
      this.incoming = this.incoming.filter((other) => other !== entry);
      if (this.incoming.length > 0) return;
      if (this.freedBy) this.arena.memory.free(this.block);
      else this.ready = this.arena;
    };
  }

  release(cause: "dispose" | "collected" | "finalize"): void {
    if (this.freedBy) return;
    this.freedBy = cause === "collected" ? "dispose" : cause;
    this.ready = undefined;
    this.open = undefined;
    this.pinned = undefined;
    if (this.incoming.length === 0) this.arena.memory.free(this.block);
    if (!liveLeases.delete(this)) return;
    collected.unregister(this);
    if (tools.length > 0)
      emit("deallocate", { id: this.id, label: this.label, bytes: this.bytes, memory: this.arena.name, cause });
  }
}

/** The largest live views, of one memory space or of all. */
export function describeLiveViews(arena?: Arena): string {
  const leases = [...liveLeases].filter((lease) => !arena || lease.arena === arena).sort((a, b) => b.bytes - a.bytes);
  if (leases.length === 0) return "No other view is live there.";
  const total = formatBytes(leases.reduce((sum, lease) => sum + lease.bytes, 0));
  const lines = leases.slice(0, mostListed).map((lease) => `  ${show(lease.label)}: ${formatBytes(lease.bytes)}`);
  return [`The largest live views (of ${leases.length}, holding ${total}):`, ...lines].join("\n");
}

/** Memory that core uses for a moment and releases itself. Tools do not hear of it. */
export function allocateUnlisted(label: string, arena: Arena, shape: Box, bytes: number, zeroed: boolean): Allocation {
  try {
    const block = arena.memory.allocate(bytes, zeroed);
    return { block, lease: new Lease(label, arena, block, bytes, shape) };
  } catch (cause) {
    if (!(cause instanceof GranumError) || cause.code !== "memory") throw cause;
    const problem = `View ${show(label)} needs ${formatBytes(bytes)}, which ${arena.name} cannot give. ${cause.message}`;
    const fix = 'Dispose of views that are no longer needed, or declare them with "using".';
    throw new GranumError("memory", `${problem}\n${fix}\n${describeLiveViews(arena)}`, { view: label, cause });
  }
}

export function allocate(label: string, arena: Arena, shape: Box, bytes: number, zeroed: boolean): Allocation {
  const allocation = allocateUnlisted(label, arena, shape, bytes, zeroed);
  liveLeases.add(allocation.lease);
  collected.register(allocation, allocation.lease, allocation.lease);
  if (tools.length > 0) emit("allocate", { id: allocation.lease.id, label, bytes, memory: arena.name });
  return allocation;
}
