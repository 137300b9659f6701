// Workers in a browser.
import type { Platform, WorkerEvents, Workers } from "./platform.js";
import type { WorkerSetup } from "./worker/serve.js";

const notIsolated =
  "this page is not cross-origin isolated. Serve it with the headers " +
  '"Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp".';

function start(setups: readonly WorkerSetup[], events: WorkerEvents): Workers {
  const workers = setups.map((setup) => {
    // Bundlers look for exactly this form.
    const worker = new Worker(new URL("./worker/web.js", import.meta.url), { type: "module" });
    worker.onerror = (event): void =>
      events.failed(event.message || "the worker's script did not load. It needs the same two headers as the page");
    worker.postMessage(setup);
    return worker;
  });
  return {
    // Nothing but this code can end a Web Worker, and its loop catches what a kernel throws.
    hasStopped: (): boolean => false,
    async stop(): Promise<void> {
      for (const worker of workers) worker.terminate();
    },
  };
}

export function webPlatform(): Platform {
  return {
    cores: navigator.hardwareConcurrency,
    canSleep: typeof document === "undefined",
    obstacle: crossOriginIsolated ? undefined : notIsolated,
    start,
  };
}
