// Compiles the compiler's maths library, which every browser bundle holds. The plugin's marks would double its size.
// Instead, each entry below gets one minified text of all the functions that it reaches.
import { readFileSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { parse } from "acorn";
import { build, transform } from "esbuild";
import { analyze } from "eslint-scope";
import { filesUnder, modified, withSlashes } from "./files.mjs";

const libraryFolder = join("compiler", "src", "maths") + sep;
const directive = /^ *"use kernel";$/gm;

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

const specifierOf = (file, path) => withSlashes(relative(dirname(file), join(rootOf(file), "..", path)));

/** The entry and all that it imports but the intrinsics, which the compiler knows by value. */
async function linked(file) {
  const intrinsics = readFileSync(join(rootOf(file), "../intrinsics.ts"), "utf8");
  const names = [...intrinsics.matchAll(/^export function (\w+)/gm)].map(([, name]) => name).join();
  // Through one module, as esbuild would give each importer of an external one a name of its own.
  const shared = `import { ${names} } from "${specifierOf(file, "intrinsics.js")}"; export { ${names} };`;
  const setup = ({ onResolve, onLoad }) => {
    onResolve({ filter: /intrinsics\.js$/ }, ({ path, namespace }) =>
      namespace === "shared" ? { path, external: true } : { path: "intrinsics", namespace: "shared" },
    );
    onLoad({ filter: /^/, namespace: "shared" }, () => ({ contents: shared }));
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(directive, ""),
      loader: "ts",
    }));
  };
  const options = { bundle: true, format: "esm", write: false, minify: true, plugins: [{ name: "library", setup }] };
  const { outputFiles } = await build({ ...options, entryPoints: [file] });
  return outputFiles[0].text;
}

/** Splits linked code into its functions' text, exported ones first, and the code that they capture. */
function takeApart(code) {
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module", ranges: true });
  const scopes = analyze(program, { ecmaVersion: 2022, sourceType: "module" });
  const textOf = ({ start, end }) => code.slice(start, end);
  const ofType = (...types) => program.body.filter(({ type }) => types.includes(type));
  const functions = new Map(ofType("FunctionDeclaration").map((node) => [node.id.name, node]));
  const names = new Map(
    ofType("ExportNamedDeclaration")[0].specifiers.map(({ local, exported }) => [local.name, exported.name]),
  );
  const exported = [...functions.keys()].filter((name) => names.has(name));
  const sources = [...new Set([...exported, ...functions.keys()])].map((name) => textOf(functions.get(name)));
  if (sources.some((source) => source.lastIndexOf("function ") > 0)) {
    throw new Error("A function of the maths library declares another. Move that to the top of its module.");
  }
  const captures = [...functions.values()].flatMap((node) => scopes.acquire(node).through);
  return {
    text: sources.join(""),
    exported: exported.map((name) => names.get(name)),
    around: ofType("ImportDeclaration", "VariableDeclaration").map(textOf),
    scope: [...new Set(captures.map(({ identifier }) => identifier.name))].filter((name) => !functions.has(name)),
  };
}

export async function compileMathsLibrary(typescript, file, target) {
  const options = { loader: "ts", target, sourcefile: file, sourcemap: "external" };
  const plain = await transform(typescript.replace(directive, ""), options);
  const entry = entryOf(file);
  if (!entry) return plain;

  const { text, exported, around, scope } = takeApart(await linked(file));
  const head = [`import { markLibrary } from "${specifierOf(file, "capture/library.js")}";`, ...around].join("\n");
  const library = `${JSON.stringify(text)}, { ${scope.join(", ")} }`;
  if (!entry.runsOnHost) {
    const code = `${head}\nexport const [${exported.join(", ")}] = markLibrary(${library});\n`;
    return { code, map: JSON.stringify({ ...JSON.parse(plain.map), mappings: "" }) };
  }
  const own = `import * as own from "./${basename(file, ".ts")}.js";`;
  const marks = `markLibrary(${library}, [${exported.map((name) => `own.${name}`).join(", ")}]);`;
  return { code: `${plain.code}${own}\n${head}\n${marks}\n`, map: plain.map };
}
