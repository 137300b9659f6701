import granum from "@granum/plugin/vite";
import { defineConfig } from "vite";

export default defineConfig({ plugins: [granum()], build: { chunkSizeWarningLimit: 2000 } });
