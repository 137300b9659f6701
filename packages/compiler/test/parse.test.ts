// The parser gives acorn's tree, for awkward syntax and for whole libraries, plain and minified.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { parseExpressionAt } from "acorn";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { parseExpression } from "../src/parse/index.js";

/** The path of the first difference. */
function difference(ours, theirs) {
  if (typeof theirs !== "object" || !theirs || !ours)
    return Object.is(ours, theirs) ? undefined : `: ${ours} ≠ ${theirs}`;
  if (theirs.type === "TaggedTemplateExpression") for (const { value } of theirs.quasi.quasis) value.cooked = null;
  for (const key of new Set([...Object.keys(ours), ...Object.keys(theirs)])) {
    const found = difference(ours[key], theirs[key]);
    if (found) return `.${key}${theirs.type ? `@${theirs.start}` : ""}${found}`;
  }
}

function compare(body) {
  const text = `function () {${body}\n}`;
  const options = { ecmaVersion: "latest", checkPrivateFields: false, allowImportExportEverywhere: true };
  expect(difference(parseExpression(text), parseExpressionAt(text, 0, options))).toBeUndefined();
}

test.each([
  "'use kernel'; \"two\"\n('no'); 'late'",
  "a = [0, .5, 5., 1e3, 1.5E-3, 1_0.0_1, 0xFe, 0xe+1, 0b11, 0o17, 017, 089, 0n, 0xffn, 1_0n, 1..x, a?.5:1, 0.e1]",
  String.raw`a = ['\n\t\b\f\v\r\0\x41\u0041\u{1F600}\101\8\q\\\'', "\"'", '']; \u0061b = é + 𝒙 + a\u{62}c`,
  "a = 'b\\\nc' + 'd\\\r\ne'",
  "a = b / c / d; a /= /[/\\]]\\//gi.test(b) / 2; if (a) /=/.exec(b); {} /x/; a++ / 2; (a) / b /c",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the text of a template
  "a = `x${b}$y\\`${`in${{ c }.c}`}\r\n` + tag`\\unicode${1}` + ``",
  "a = b ** c ** -d * e % f + g - h << i >>> j < k in l == m & n ^ o | p && q || r; a = b ?? c ?? d; a = (-b) ** 2",
  "a ||= b &&= c ??= d **= e >>>= f <<= g %= h; a = b ? c = d : e ? f : g; a = b <= c >= d != e !== f",
  "a\n++\nb\nc--\nreturn\nd\nx: for (;;) { break\nx; continue x }\ndo a; while (b) c",
  "a /* \n */ b // c\u2028d /**/ + e",
  "a = (b, c), ((d), (e)); (a) = (b).c; (a?.b).c; a?.[b]?.(c).d; new a.b[c](d).e; new new a()(); new a; new.target",
  "f = (a, [b, , ...c] = [], { d, e: { f = 1 }, [g]: h = 2, ...i }, ...j) => a => ({ a }); f = () => {}\n(a)",
  "f = () => {}\n-a; f = (() => {})(); f = a ? (b) => c : d => e; f = (a,) => 1; f(a, ...b,)",
  "[a, b.c, [d] = e, ...f] = g; ({ a = 1, b: c[0], ...d } = e); for ([a, b] of c); for (a.b in c, d);",
  "for (a = 0, b; a < b; a++); for (let a = 0, b = (c in d); ; ); for (const { a } of b); for (var a in b);",
  "async(a); async\nfunction f() {} async in a; f = async => 1; f = async a => await a; f = async (a) => { await a }",
  "var await, yield, let, of, using; await(a); yield * 2; let = 1; let in a; using(a); for (of of of);",
  "async function* f() { yield; yield* a; yield a, b; (yield)\nfor await (a of b) await c }",
  "async function f() { using a = b; await using c = d; for (using e of f); await using }",
  "a = { get, set: 1, async() {}, get get() {}, set [a](b) {}, async *b() {}, *'c'() {}, 1: 2, if: 3, true() {} }",
  "class A extends (b, c).d { ; static; static a = 1\n#b; get\n*c() {} static {} constructor() { super(#b in this.#b) } }",
  "a = class { static async *[a]() {} async\nb() {} static get c() { super.c } 'constructor'() {} }",
  "switch (a) { case b ? c : d: case 1: e; break; default: } try {} catch ({ a }) {} finally {} try {} catch {}",
  "if (a) if (b) c; else d; else ; with (a) debugger; while (a) throw b; a = typeof void delete !~-+ ++b",
  "import('a'); import(a, b); a.class.new.true; a = null ?? this",
])("%j", compare);

test.each(["acorn", "commander", "esbuild", "magic-string", "markdown-it"])("all of %s, plain and minified", (name) => {
  const source = readFileSync(createRequire(import.meta.url).resolve(name), "utf8");
  compare(source);
  compare(transformSync(source, { minify: true }).code);
});

test.each([
  "",
  "a b",
  "(a",
  "() => { a",
  "`a${b",
  "`a",
  "f(/a",
  "() => <a/>",
  "class { (",
  "function () { [native code] }",
])("%j is a syntax error", (text) => expect(() => parseExpression(text)).toThrow(SyntaxError));
