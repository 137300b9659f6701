// What core needs from its surroundings. `#host` resolves to node.ts or to browser.ts.
import type { BackendModule } from "../backend/interface.js";

export interface Host {
  /** The engine, for `printConfiguration`. */
  readonly description: string;
  /** Why threads cannot share memory here, if they cannot. */
  readonly withoutThreads: string | undefined;
  variable(name: string): string | undefined;
  loadBackend(name: string): Promise<BackendModule>;
  /** Calls `listener` whenever the program has run out of work. A rejection fails the process. */
  whenIdle(listener: () => Promise<void>): void;
  /** Calls `listener` as the process ends, when nothing can be awaited any more. */
  atExit(listener: () => void): void;
}
