// The script of each Web Worker.
import { serve, type WorkerSetup } from "./serve.js";

addEventListener("message", (event: MessageEvent<WorkerSetup>) => serve(event.data), { once: true });
