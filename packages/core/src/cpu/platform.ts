// What the pool needs from Node or from a browser.
import type { WorkerSetup } from "./worker/serve.js";

export interface WorkerEvents {
  /** A worker never got as far as the mailbox. */
  failed(reason: string): void;
  /** A worker that had started is gone. */
  died(): void;
}

export interface Workers {
  /** Whether a worker that once reached the mailbox is gone. It works while the event loop is blocked. */
  hasStopped(id: number): boolean;
  stop(): Promise<void>;
}

export interface Platform {
  readonly cores: number;
  /** A page's own thread may not. */
  readonly canSleep: boolean;
  /** Why there can be no workers, and the fix. */
  readonly obstacle?: string;
  /** Returns at once. The workers join in when they are ready. */
  start(setups: readonly WorkerSetup[], events: WorkerEvents): Workers;
}
