// The compiler's parser against acorn: on awkward syntax, and on real code, both as written and minified.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseExpressionAt } from "acorn";
import { transformSync } from "esbuild";
import { expect, test } from "vitest";
import { parseExpression } from "../../packages/compiler/dist/parse/index.js";
import { root } from "../routes/programs.js";

/** The compiler reads none of these. */
const unused = new Set(["raw", "regex", "bigint", "directive"]);

function difference(ours, theirs, place = ""): string | undefined {
  if (theirs instanceof RegExp) return difference(String(ours), String(theirs), place);
  if (!ours || !theirs || typeof theirs !== "object") return Object.is(ours, theirs) ? undefined : place;
  for (const key of Object.keys({ ...ours, ...theirs }).filter((name) => !unused.has(name))) {
    const found = difference(
      ours[key],
      theirs[key],
      `${theirs.type ? `${theirs.type} at ${theirs.start}` : place}.${key}`,
    );
    if (found) return found;
  }
  return undefined;
}

function expectSameTree(body: string): void {
  const text = `(async function* () { ${body}\n})`;
  expect(difference(parseExpression(text), parseExpressionAt(text, 0, { ecmaVersion: "latest" }))).toBeUndefined();
}

test.each([
  "a ** b ** -c, a - b - c * d % e << 1 >>> 2 < f == g & h ^ i | j && k || l, a ?? b ?? c, (-a) ** 2",
  "a ? b ? c : d : e ? (f) : (g) => h; a?.5:1; a ||= b &&= c ??= d **= e >>>= 1",
  "(a + b) * (c), ((a), (b)), (a).b, (a)++, (a) = 1, !(a), typeof a + void b, a+++b, a- -b, delete a[b]",
  "a?.b.c?.[d]?.(e), (a?.b).c, new A, new A.b(c).d, new new A()(), new (a())(), new.target, import('a')",
  "0, .5, 5., 1e3, 1.E-3, 1_000.0_1, 0xFe, 0b11, 0o17, 017, 019, 12n, 0xfn, 1..a, 0xe+1, null, true, false",
  String.raw`f('a\'b', "\n\t\0\x41\u0041\u{1F600}\101\q\\", "a${"\\\n"}b", '+', "in")`,
  "f(`a$b`, `$`, `\\``, t`\\n`, `a\r\nb`)".concat(", `x$", "{a + `y$", "{{ b }.b}`}'z$", "{c}`"),
  "a / b / c, /=/.test(a), a /= 2; if (a) /[/'\\]]\\//gi.exec(b); {} /a/; a++ / 2, (a) / /b/",
  "π = é + aé + \\u0061b + a\\u{62} + $ + _ + 𝑥 + a.class + a.new",
  "a\n++b\nc\n(d)\nreturn\ne /* \n */ f // g\ndo h; while (i) j",
  "x: for (;;) { y: while (a) { continue x\n break y; break\n z } } ; debugger; with (a) b",
  "for (let a = ('b' in c), d; ; ) ; for (a in b) ; for (const [a, b] of c) ; for ({ a } of b) ; for await (a of b) ;",
  "switch (a) { case b ? c : d: case 1: e; default: { f } } try {} catch {} try {} catch ({ a = 1 }) {} finally {}",
  "let [a, , b = 1, ...c] = d, { e, f: { g } = {}, [h]: i, j = 2, ...k } = l; [a.b, [c]] = [, , d, ,]; ({ a = 1 } = b)",
  "() => {}, a => b => c, (a, { b } = {}, ...c) => ({}), (a,) => a, async a => await a, async (a, b) => {}, async(a)",
  "({ a, get, set: 1, async() {}, get b() {}, set b(c) {}, async *d() {}, *[e]() {}, 1: 2, 'f'() {}, if: 1, ...g })",
  "class A extends b.C { static d = 1; #e; get; static {} constructor() { super() } static async *f() { #e in this.#e } }",
  "yield; yield a, yield* b; await a + b; function f(await, yield) { await(a); yield * 2 }",
  "var let, using, of, async; let = using + of; let.a; using[a]; async\nfunction f() {}",
  "{ using a = b, c = d; await using e = f; for (using g of h) ; }",
])("%s", expectSameTree);

test.each(["acorn/dist/acorn.js", "commander/lib/command.js"])("%s", (file) => {
  const text = readFileSync(join(root, "node_modules", file), "utf8");
  expectSameTree(text);
  expectSameTree(transformSync(text, { minify: true }).code);
});

test.each([String(Math.sin), "name(a) { return a; }", "get a() { return 1; }", "() => {", "() => `a", "() => 'a"])(
  "%s is no expression",
  (text) => expect(() => parseExpression(`(${text}\n)`)).toThrow(SyntaxError),
);
