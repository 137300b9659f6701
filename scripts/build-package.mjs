// Compiles each named package folder (default: the current one) from src/ to dist/, file by file.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

for (const folder of process.argv.length > 2 ? process.argv.slice(2) : ["."]) {
  const source = join(folder, "src");
  const files = readdirSync(source, { recursive: true }).filter((file) => /(?<!\.d)\.ts$/.test(file));
  await build({
    entryPoints: files.map((file) => join(source, file)),
    outdir: join(folder, "dist"),
    outbase: source,
    format: "esm",
    target: "node20",
    sourcemap: true,
  });
}
