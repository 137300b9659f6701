// Hosts the programs of one JavaScript peer. PEER_THREADS is empty beside a GPU, where a library runs on WebGPU.
import { createRequire } from "node:module";
import { serve } from "../serve.mjs";

const file = `./${process.env.PEER_FILE}`;
const threads = Number(process.env.PEER_THREADS);

/** Gives the libraries the `navigator` that a browser would. */
async function imitateBrowser() {
  // Granum's own Dawn, not the older one that gpu.js installs here.
  const dawn = threads
    ? undefined
    : await import(createRequire(new URL("../serve.mjs", import.meta.url)).resolve("webgpu"));
  Object.assign(globalThis, dawn?.globals);
  const navigator = { hardwareConcurrency: threads || 1, gpu: dawn?.create([]), userAgent: "Node.js", platform: "" };
  Object.defineProperty(globalThis, "navigator", { value: navigator });
}

let library;
try {
  await imitateBrowser();
  library = await (await import(file)).load?.(threads);
} catch (error) {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  console.log("it is not installed (npm install --prefix bench/peers/javascript)");
  process.exit();
}

let copies = 0;
await serve(async (name, parameters) => {
  // A fresh copy of the code, so that V8 has seen no other array types or closures in it.
  const { programs, contender } = await import(`${file}?copy=${copies++}`);
  return contender(programs[name], parameters, library);
});
process.exit();
