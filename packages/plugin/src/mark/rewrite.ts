// Edits a module so that each chosen function carries its source text and a reader of its captures.
import type * as ES from "estree";
import MagicString from "magic-string";
import { makeSite, markFunction, markMember, markNamed, prelude } from "./helpers.js";
import { directivesOf, type FunctionNode, isMember, keyOf, type ParsedModule, rangeOf } from "./module.js";
import type { PlaceFinder } from "./places.js";

const pure = "/* @__PURE__ */";
const quote = JSON.stringify;

export class Rewriter {
  readonly #text: MagicString;
  /** Statements for the top of the module. */
  readonly #opening: string[] = [];
  #sites = 0;

  constructor(
    readonly module: ParsedModule,
    readonly places: PlaceFinder,
    readonly nameFile: (source: string | undefined) => string,
  ) {
    this.#text = new MagicString(module.code);
  }

  /** Call it on a function before those inside it. */
  mark(fn: FunctionNode): void {
    const parent = this.module.parentOf(fn);
    if (fn.type === "FunctionDeclaration") this.#markDeclaration(fn, parent);
    else if (parent.type === "MethodDefinition") this.#markClassMethod(fn, parent);
    else if (parent.type === "Property" && parent.method) this.#markObjectMethod(fn, parent);
    else if (parent.type === "Property" && parent.kind !== "init") this.#markObjectGetter(fn, parent);
    else this.#markExpression(fn, parent);
  }

  finish(): MagicString {
    const { code, program } = this.module;
    const afterHashbang = code.startsWith("#!") ? code.indexOf("\n") + 1 : 0;
    this.#text.prependLeft(afterDirectives(program.body, afterHashbang), `;${prelude} ${this.#opening.join(" ")} `);
    return this.#text;
  }

  /** Declares the function's site, and gives the last two arguments of a marking call. */
  #describe(fn: FunctionNode, [start, end] = rangeOf(fn)): string {
    const names = [...new Set(this.module.freeIdentifiers(fn).map(({ name }) => name))];
    if (fn.type === "ArrowFunctionExpression" && this.module.uses(fn, "ThisExpression")) names.push("this");
    const { source, steps } = this.places.placesOf(start, end);
    const site = `${makeSite}${this.#sites++}`;
    const parts = [this.module.code.slice(start, end), names, this.nameFile(source), steps].map((part) => quote(part));
    this.#opening.push(`var ${site} = ${pure} ${makeSite}(${parts.join(", ")});`);
    const cases = names.map((name, index) => `case ${index}: return ${name};`);
    return `${site}, (__granumIndex) => { switch (__granumIndex) { ${cases.join(" ")} } }`;
  }

  #wrap(node: ES.Node, before: string, after: string): void {
    const [start, end] = rangeOf(node);
    this.#text.appendRight(start, before);
    this.#text.prependLeft(end, after);
  }

  #markExpression(fn: FunctionNode, parent: ES.Node): void {
    const name = fn.type === "FunctionExpression" && fn.id ? undefined : inferredName(parent);
    // An anonymous function takes its name from where it stands, which a call around it would hide.
    const open = name === undefined ? `${markFunction}(` : `${markNamed}({ ${quote(name)}: `;
    const close = `${name === undefined ? "" : ` }, ${quote(name)}`}, ${this.#describe(fn)})`;
    // An arrow's closing brace can end a statement where a closing bracket would run on into the next line.
    const endsStatement = fn.type === "ArrowFunctionExpression" && /[([`+\-/]/.test(this.#after(fn));
    if (parent.type === "NewExpression") this.#wrap(fn, `(${pure} ${open}`, `${close})`);
    else this.#wrap(fn, `${pure} ${open}`, endsStatement ? `${close};` : close);
  }

  /** The code that follows a node, past any comments. */
  #after(node: ES.Node): string {
    const gap = /(?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*(.?)/y;
    gap.lastIndex = rangeOf(node)[1];
    return gap.exec(this.module.code)?.[1] ?? "";
  }

  #markDeclaration(fn: ES.FunctionDeclaration, parent: ES.Node): void {
    // Only `export default function () {}` has no name, and nothing in the module can call that before it stands.
    if (!fn.id) {
      this.#wrap(fn, `${pure} ${markNamed}({ default: `, ` }, "default", ${this.#describe(fn)});`);
      return;
    }
    const call = (): string => `${markFunction}(${fn.id.name}, ${this.#describe(fn)})`;
    if (parent.type === "BlockStatement" || parent.type === "StaticBlock") {
      const first = parent.body[directivesOf(parent.body).length];
      this.#text.appendLeft(rangeOf(first)[0], `;${call()}; `);
    } else if (parent.type === "SwitchCase") {
      this.#text.appendLeft(rangeOf(parent.consequent[0])[0], `${call()}; `);
    } else if (parent.type === "Program" || parent.type.startsWith("Export")) {
      // The mark is pure, so a bundler drops it with the function. The test, never true, keeps it while the function lives.
      const marked = `__granumMarked${this.#sites}`;
      this.#opening.push(`var ${marked} = ${pure} ${call()};`);
      this.#text.prependLeft(afterDirectives(fn.body.body, rangeOf(fn.body)[0] + 1), `;if (${marked} === 0) return;`);
    }
  }

  #markClassMethod(fn: FunctionNode, method: ES.MethodDefinition): void {
    const body = this.module.parentOf(method) as ES.ClassBody;
    const key = keyOf(method);
    if (key === undefined || method.kind === "constructor" || method.kind === "set") return;
    const rivals = body.body.filter((other) => other.type === "MethodDefinition" && other.static === method.static);
    if (isReplaced(method, rivals)) return;
    const [start, end] = rangeOf(method);
    const keyword = method.static ? (/^static\s*/.exec(this.module.code.slice(start, end))?.[0] ?? "") : "";
    const owner = method.static ? "this" : "this.prototype";
    const kind = method.kind === "get" ? "get" : "value";
    const call = `${markMember}(${owner}, ${quote(key)}, "${kind}", ${this.#describe(fn, [start + keyword.length, end])})`;
    this.#text.appendLeft(rangeOf(body)[0] + 1, ` static { ${call}; }`);
  }

  #markObjectMethod(fn: FunctionNode, property: ES.Property): void {
    const key = keyOf(property);
    if (key === undefined || key === "__proto__" || this.module.uses(fn, "Super")) return;
    const description = this.#describe(fn, rangeOf(property));
    this.#wrap(property, `${quote(key)}: ${pure} ${markNamed}({ `, ` }, ${quote(key)}, ${description})`);
  }

  #markObjectGetter(fn: FunctionNode, property: ES.Property): void {
    const object = this.module.parentOf(property) as ES.ObjectExpression;
    const key = keyOf(property);
    if (key === undefined || property.kind !== "get" || isReplaced(property, object.properties)) return;
    const description = this.#describe(fn, rangeOf(property));
    this.#wrap(object, `${pure} ${markMember}(`, `, ${quote(key)}, "get", ${description})`);
  }
}

function afterDirectives(body: readonly ES.Node[], otherwise: number): number {
  const last = directivesOf(body).at(-1);
  return last ? rangeOf(last)[1] : otherwise;
}

/** Whether a later member may take this one's place, and so get a mark that is not its own. */
function isReplaced(member: ES.Property | ES.MethodDefinition, siblings: readonly ES.Node[]): boolean {
  return siblings.slice(siblings.indexOf(member) + 1).some((later) => {
    if (!isMember(later)) return true;
    const completesGetter = "kind" in later && later.kind === "set" && member.kind === "get";
    if (later.computed && keyOf(later) === undefined) return !isWellKnownSymbol(later.key);
    return keyOf(later) === keyOf(member) && !completesGetter;
  });
}

function isWellKnownSymbol(key: ES.Node): boolean {
  return key.type === "MemberExpression" && key.object.type === "Identifier" && key.object.name === "Symbol";
}

function inferredName(parent: ES.Node): string | undefined {
  if (isMember(parent)) return keyOf(parent) === "__proto__" ? undefined : keyOf(parent);
  if (parent.type === "ExportDefaultDeclaration") return "default";
  if (parent.type === "VariableDeclarator" && parent.id.type === "Identifier") return parent.id.name;
  const assigns = parent.type === "AssignmentExpression" || parent.type === "AssignmentPattern";
  return assigns && parent.left.type === "Identifier" ? parent.left.name : undefined;
}
