// What core needs from its surroundings. `#host` resolves to node.ts or to browser.ts.
import type { BackendModule } from "../backend/interface.js";
import type { Inspector } from "../capture/inspector.js";
import type { Platform } from "../cpu/platform.js";
import type { Tool } from "../tools/tool.js";

/** Ctrl-C, held back until tools have reported. */
export interface Interrupts {
  /** If it has come, reports and ends the process. */
  poll(): void;
  /** Whether there is anything to report. If not, it ends the process without waiting for a poll. */
  want(isWanted: boolean): void;
}

export interface Host {
  /** The engine, for `printConfiguration`. */
  readonly description: string;
  /** Why threads cannot share memory here, if they cannot. */
  readonly withoutThreads: string | undefined;
  /** What reads a plain closure, where the engine has such a thing. */
  readonly inspector: Inspector | undefined;
  /** The cores, and how to start workers on them. */
  platform(): Platform;
  variable(name: string): string | undefined;
  loadBackend(name: string): Promise<BackendModule>;
  /** The tools of a list like GRANUM_TOOLS. */
  loadTools(names: string): Tool[];
  /** A value that follows code across `await`, where the engine has such a thing. */
  asyncContext<T>(): { getStore(): T | undefined; run<R>(value: T, work: () => R): R } | undefined;
  watchInterrupts(report: () => void): Interrupts | undefined;
  /** Calls `listener` whenever the program has run out of work. A rejection fails the process. */
  whenIdle(listener: () => Promise<void>): void;
  /** Calls `listener` as the process ends, when nothing can be awaited any more. */
  atExit(listener: () => void): void;
}
