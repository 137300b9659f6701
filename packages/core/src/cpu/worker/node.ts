// The file that piscina loads into each worker.
import { createRequire } from "node:module";
import { threadId } from "node:worker_threads";
import { Mailbox } from "./mailbox.js";
import { serve, type WorkerSetup } from "./serve.js";

/** Returns before it parks, because an unfinished task would keep the process alive. */
export default function park(setup: WorkerSetup): void {
  const mailbox = new Mailbox(setup.mailbox, setup.threads);
  const require = createRequire(import.meta.url);
  mailbox.sign(setup.thread, threadId);
  process.on("exit", () => mailbox.markDead(setup.thread));
  setImmediate(() => serve(setup, (path) => require(path).createExecutor));
}
