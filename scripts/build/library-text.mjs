// Turns an entry of the maths library into one minified text of the functions that it reaches.
import { parse } from "acorn";
import { build } from "esbuild";
import { analyze } from "eslint-scope";

/** In the order in which minifiers hand out names, so that the text compresses along with the code around it. */
const localLetters = "etnrsioaculfhdpmgbwyvkxzjq";
const sharedLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

function nameAt(letters, place) {
  const rest = Math.floor(place / letters.length);
  return (rest > 0 ? nameAt(letters, rest - 1) : "") + letters[place % letters.length];
}

/** The entry and all that it imports but the intrinsics, which the compiler knows by value. */
async function linked(file, read) {
  const setup = ({ onLoad }) => onLoad({ filter: /\.ts$/ }, ({ path }) => ({ contents: read(path), loader: "ts" }));
  const { outputFiles } = await build({
    entryPoints: [file],
    external: ["*/intrinsics.js"],
    plugins: [{ name: "library", setup }],
    bundle: true,
    format: "esm",
    minifySyntax: true,
    minifyWhitespace: true,
    write: false,
  });
  return outputFiles[0].text;
}

const variablesIn = (scope) => [...scope.variables, ...scope.childScopes.flatMap(variablesIn)];

/** The keys of the shorthand properties under a node, which a renaming must spell out. */
function shorthandsIn(node) {
  if (typeof node !== "object" || node === null) return [];
  return [...(node.shorthand ? [node.key.start] : []), ...Object.values(node).flatMap(shorthandsIn)];
}

/** A function's text with short names. `sharedName` gives those of what it takes from its module. */
function shortened(code, node, scopes, sharedName) {
  const scope = scopes.acquire(node);
  const renamed = new Map([[node.id, sharedName(node.id.name)]]);
  for (const { identifier, resolved } of scope.through) {
    if (resolved) renamed.set(identifier, sharedName(identifier.name));
  }
  const locals = variablesIn(scope).filter(({ identifiers }) => identifiers.length > 0);
  for (const [place, { identifiers, references }] of locals.entries()) {
    const uses = [...identifiers, ...references.map(({ identifier }) => identifier)];
    for (const use of uses) renamed.set(use, nameAt(localLetters, place));
  }
  const shorthands = shorthandsIn(node);
  let [text, copied] = ["", node.start];
  for (const [{ start, end, name }, short] of [...renamed].sort(([a], [b]) => a.start - b.start)) {
    text += code.slice(copied, start) + (shorthands.includes(start) ? `${name}:${short}` : short);
    copied = end;
  }
  text += code.slice(copied, node.end);
  if (text.lastIndexOf("function ") > 0)
    throw new Error(`Move the function inside "${node.id.name}" to the top level.`);
  return text;
}

/**
 * `text` starts with the `exported` functions, in that order. `scope` is the members of an object literal with all else
 * that it names; they need `constants` and a namespace called `intrinsics`. `read` gives a module's TypeScript.
 */
export async function libraryText(file, read) {
  const code = await linked(file, read);
  const program = parse(code, { ecmaVersion: "latest", sourceType: "module", ranges: true });
  const scopes = analyze(program, { ecmaVersion: 2022, sourceType: "module" });
  const ofType = (wanted) => program.body.filter(({ type }) => type === wanted);
  const specifiersOf = (type) => ofType(type).flatMap(({ specifiers }) => specifiers);
  const imports = new Map(
    specifiersOf("ImportDeclaration").map((s) => [s.local.name, `intrinsics.${s.imported.name}`]),
  );
  const exports = new Map(specifiersOf("ExportNamedDeclaration").map((s) => [s.local.name, s.exported.name]));
  const isExported = ({ id }) => exports.has(id.name);
  const functions = ofType("FunctionDeclaration").sort((a, b) => isExported(b) - isExported(a));

  const shared = new Map();
  function sharedName(name) {
    const value = imports.get(name) ?? name;
    if (!shared.has(value)) shared.set(value, nameAt(sharedLetters, shared.size));
    return shared.get(value);
  }
  const text = functions.map((node) => shortened(code, node, scopes, sharedName)).join("");
  for (const { id } of functions) shared.delete(id.name);
  const globals = new Set(scopes.globalScope.through.map(({ identifier }) => identifier.name));
  return {
    text,
    exported: functions.filter(isExported).map(({ id }) => exports.get(id.name)),
    constants: ofType("VariableDeclaration").map(({ start, end }) => code.slice(start, end)),
    scope: [...globals, ...[...shared].map(([value, name]) => `${name}: ${value}`)],
  };
}
