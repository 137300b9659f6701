// Compiles a module of the compiler's maths library, which every browser bundle holds.
// The plugin's marks would double its size: these have one scope for the module, no spaces and no table of places.
import { dirname, join, relative, sep } from "node:path";
import { parse } from "acorn";
import { transformSync } from "esbuild";
import { analyze } from "eslint-scope";
import { withSlashes } from "./files.mjs";

const directive = /^ *"use kernel";$/gm;

export const isMathsLibrary = (file, code) =>
  file.includes(join("compiler", "src", "maths")) && code.search(directive) >= 0;

/** The module's functions as text, and the names that they take from around them. */
function functionsOf(code) {
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module", ranges: true });
  const scopes = analyze(program, { ecmaVersion: 2022, sourceType: "module" });
  return program.body
    .map((statement) => statement.declaration ?? statement)
    .filter(({ type }) => type === "FunctionDeclaration")
    .map((node) => ({
      name: node.id.name,
      source: code.slice(node.start, node.end),
      captures: scopes.acquire(node).through.map(({ identifier }) => identifier.name),
    }));
}

export function compileMathsLibrary(typescript, file, target) {
  const { code, map } = transformSync(typescript.replace(directive, ""), {
    loader: "ts",
    target,
    sourcefile: file,
    sourcemap: "external",
  });
  // A user who misuses a public function is shown its text, so those keep their names.
  const minifyIdentifiers = !file.includes(join("maths", "public"));
  const compact = (source) => transformSync(source, { minifyWhitespace: true, minifyIdentifiers }).code.trim();
  const functions = functionsOf(code);
  const entries = functions.map(({ name, source }) => `  [${name}, ${JSON.stringify(compact(source))}],\n`);
  const scope = [...new Set(functions.flatMap(({ captures }) => captures))];
  const marker = join(
    relative(dirname(file), file.slice(0, file.lastIndexOf(`${sep}maths${sep}`))),
    "capture/library.js",
  );
  const marks = `import { markLibrary, textOnly } from "${withSlashes(marker)}";
markLibrary([\n${entries.join("")}], () => ({ ${scope.join(", ")} }));\n`;
  if (!file.includes(join("maths", "elementary"))) return { code: code + marks, map };
  // On the host these are `Math`'s own, so only their text is needed.
  const stub = (text, { name, source }) => text.replace(source, () => `function ${name}() { textOnly(); }`);
  return { code: functions.reduce(stub, code) + marks, map: JSON.stringify({ ...JSON.parse(map), mappings: "" }) };
}
