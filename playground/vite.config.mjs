import granum from "@granum/plugin/vite";
import { defineConfig } from "vite";

// Threads needs shared memory, which only a cross-origin isolated page has.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default defineConfig({
  base: "./",
  worker: { format: "es", plugins: () => [granum()] },
  build: { chunkSizeWarningLimit: 2000, rolldownOptions: { checks: { bundlerTimings: false } } },
  server: { headers },
  preview: { headers },
});
