// Compiles the compiler's maths library, which every browser bundle holds. The plugin's marks would double its size.
// Instead, each entry below gets one minified text of all the functions that it reaches.
import { readFileSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { filesUnder, modified, withSlashes } from "./files.mjs";

const directive = /^ *"use kernel";$/gm;
const libraryFolder = join("compiler", "src", "maths") + sep;

/** Whether the host calls an entry's functions too. If not, only their text is kept. */
const entries = {
  "elementary/index.ts": { runsOnHost: false },
  "wide/index.ts": { runsOnHost: false },
  "public/bits.ts": { runsOnHost: true },
  "public/complex.ts": { runsOnHost: true },
  "public/special.ts": { runsOnHost: true },
};

const rootOf = (file) => file.slice(0, file.lastIndexOf(libraryFolder) + libraryFolder.length);
const entryOf = (file) => file.includes(libraryFolder) && entries[withSlashes(relative(rootOf(file), file))];

export const isMathsLibrary = (file, code) =>
  Boolean(entryOf(file)) || (file.includes(libraryFolder) && code.search(directive) >= 0);

/** When the file, or for an entry anything that its text may hold, last changed. */
export function modifiedWithText(file) {
  const inputs = entryOf(file) ? filesUnder(rootOf(file)).map((name) => join(rootOf(file), name)) : [file];
  return Math.max(...inputs.map(modified));
}

const readPlain = (file) => readFileSync(file, "utf8").replace(directive, "");
const specifierOf = (file, path) => withSlashes(relative(dirname(file), join(rootOf(file), "..", path)));

export async function compileMathsLibrary(file, target) {
  // Loaded here, as every `npm start` asks this module what is stale, and mostly nothing is.
  const { transform } = await import("esbuild");
  const { libraryText } = await import("./library-text.mjs");
  const options = { loader: "ts", target, sourcefile: file, sourcemap: "external" };
  const plain = await transform(readPlain(file), options);
  const entry = entryOf(file);
  if (!entry) return plain;

  const { text, exported, constants, scope } = await libraryText(file, readPlain);
  const head = [
    `import { markLibrary } from "${specifierOf(file, "capture/library.js")}";`,
    `import * as intrinsics from "${specifierOf(file, "intrinsics.js")}";`,
    ...constants,
  ].join("\n");
  const library = `${JSON.stringify(text)}, { ${scope.join(", ")} }`;
  if (!entry.runsOnHost) {
    const code = `${head}\nexport const [${exported.join(", ")}] = markLibrary(${library});\n`;
    return { code, map: JSON.stringify({ ...JSON.parse(plain.map), mappings: "" }) };
  }
  const own = `import * as own from "./${basename(file, ".ts")}.js";`;
  const marks = `markLibrary(${library}, [${exported.map((name) => `own.${name}`).join(", ")}]);`;
  return { code: `${plain.code}${own}\n${head}\n${marks}\n`, map: plain.map };
}
