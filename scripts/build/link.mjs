// Joins a package's modules into a few files, for the exports that have a "node" condition.
// Node takes about a millisecond to load each module. Bundlers for browsers keep the small ones, which shake out better.
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { builtNote, filesUnder, mapNote, modified, write } from "./files.mjs";

export const linkedFolder = "linked";

/** Not every built file names its map. */
const withMaps = {
  name: "maps",
  setup: ({ onLoad }) => onLoad({ filter: /\.js$/ }, ({ path }) => ({ contents: readFileSync(path) + mapNote(path) })),
};

/** Does nothing if the linked files are newer than `inputsModified`. */
export async function link(folder, { exports = {} }, target, inputsModified) {
  const entries = Object.values(exports).filter((conditions) => conditions.node);
  if (entries.every(({ node }) => modified(join(folder, node)) >= inputsModified)) return;
  const { build } = await import("esbuild");
  const outdir = join(folder, "dist", linkedFolder);
  const { outputFiles } = await build({
    entryPoints: entries.map((entry) => ({ in: join(folder, entry.default), out: basename(entry.node, ".js") })),
    outdir,
    target,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [withMaps],
    footer: { js: builtNote },
    sourcemap: true,
    sourcesContent: false,
    absWorkingDir: folder,
    write: false,
  });
  for (const { path, contents } of outputFiles) write(path, contents);
  for (const path of filesUnder(outdir).map((name) => join(outdir, name))) {
    if (!path.endsWith(".partial") && !outputFiles.some((file) => file.path === path)) rmSync(path, { force: true });
  }
}
