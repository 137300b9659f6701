// The code that opens a marked module, so that it needs no import. The record is `Closure` in @granum/compiler.

export const markFunction = "__granumMark";
export const markNamed = "__granumMarkNamed";
export const markMember = "__granumMarkMember";
export const makeSite = "__granumSite";

// `places` lists steps of (offset, line, column), each relative to the step before; see places.ts.
const helpers = `
var __granumKey = /* @__PURE__ */ Symbol.for("granum.closure.1");
function ${markFunction}(fn, site, read) {
  fn[__granumKey] = { site, read, fn };
  return fn;
}
function ${markNamed}(holder, name, site, read) {
  return ${markFunction}(holder[name], site, read);
}
function ${markMember}(owner, key, kind, site, read) {
  ${markFunction}(Object.getOwnPropertyDescriptor(owner, key)[kind], site, read);
  return owner;
}
function ${makeSite}(source, names, file, places) {
  return {
    source,
    names,
    locate(offset) {
      const steps = places.split(",").map(Number);
      let at = 0, line = 0, column = 0;
      for (let i = 0; i + 2 < steps.length && at + steps[i] <= offset; i += 3) {
        at += steps[i];
        line += steps[i + 1];
        column += steps[i + 2];
      }
      return line ? { file, line, column: column + offset - at } : undefined;
    },
  };
}`;

/** On one line, so that the module's own lines keep their numbers even where nothing reads source maps. */
export const prelude: string = helpers.replace(/\n\s*/g, " ");
