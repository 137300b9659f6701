// Puts a module's named constants in their uses. esbuild leaves them, which costs core's browser bundle over 1 KB.

const compress = {
  defaults: false,
  evaluate: true,
  reduce_vars: true,
  hoist_props: true,
  collapse_vars: true,
  unused: true,
  passes: 2,
};

/** Names and layout stay readable. */
export async function foldConstants({ code, map }) {
  const { minify } = await import("terser");
  const format = {
    beautify: true,
    indent_level: 2,
    preserve_annotations: true,
    comments: /@vite-ignore|webpackIgnore/,
  };
  const folded = await minify(code, { module: true, mangle: false, compress, format, sourceMap: { content: map } });
  // Terser may move an annotation to before `return`, where Rollup warns of it.
  return { code: `${folded.code.replace(/\/\* @__PURE__ \*\/(?=\s*return\b)/g, "")}\n`, map: folded.map };
}
