// Compiles each named package folder (default: the current one) from src/ to dist/, file by file, with the plugin.
// A file whose output is newer than both it and the build tools is left alone.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const pluginFolder = fileURLToPath(new URL("../packages/plugin", import.meta.url));
const target = "node20";

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesUnder = (folder) => (existsSync(folder) ? readdirSync(folder, { recursive: true }) : []);
const sourcesOf = (folder) => filesUnder(join(folder, "src")).filter((file) => /(?<!\.d)\.ts$/.test(file));
const withSlashes = (path) => path.replaceAll(sep, "/");

/** The plugin cannot be built with itself. */
async function compilePlain(code, file) {
  const { transform } = await import("esbuild");
  return transform(code, { loader: "ts", target, sourcefile: file, sourcemap: "external" });
}

async function compileMarked(code, file, folder) {
  const { transform } = await import("../packages/plugin/dist/transform.js");
  const nameFile = (path) => `@granum/${basename(folder)}/${withSlashes(relative(folder, path))}`;
  return transform(code, { file, target, nameFile });
}

/** Whole or not at all, as another build may be loading the file. */
function write(path, text) {
  const partial = `${path}.${process.pid}.partial`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(partial, text);
  renameSync(partial, path);
}

function removeStaleOutputs(folder, sources) {
  for (const output of filesUnder(join(folder, "dist"))) {
    const source = output.replace(/\.(js|js\.map|d\.ts)$/, ".ts");
    if (source !== output && !sources.includes(source)) rmSync(join(folder, "dist", output), { force: true });
  }
}

async function buildPackage(folder, compile, toolsModified) {
  const sources = sourcesOf(folder);
  removeStaleOutputs(folder, sources);
  for (const source of sources) {
    const input = join(folder, "src", source);
    const output = join(folder, "dist", source.replace(/\.ts$/, ".js"));
    if (modified(output) > Math.max(modified(input), toolsModified)) continue;
    try {
      const { code, map } = await compile(readFileSync(input, "utf8"), input, folder);
      const sources = [withSlashes(relative(dirname(output), input))];
      write(`${output}.map`, JSON.stringify({ ...JSON.parse(map), sources }));
      write(output, `${code}//# sourceMappingURL=${basename(output)}.map\n`);
    } catch (error) {
      console.error(`${relative(".", input)}: ${error.message}`);
      process.exitCode = 1;
    }
  }
}

const scriptModified = modified(fileURLToPath(import.meta.url));
await buildPackage(pluginFolder, compilePlain, scriptModified);

const pluginModified = sourcesOf(pluginFolder).map((source) => modified(join(pluginFolder, "src", source)));
const folders = process.argv.length > 2 ? process.argv.slice(2) : ["."];
for (const folder of folders.map((name) => resolve(name))) {
  if (folder !== pluginFolder) await buildPackage(folder, compileMarked, Math.max(scriptModified, ...pluginModified));
}
