// How code looks, in the editor and in the inspector.
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const frame = EditorView.theme(
  {
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.6" },
    ".cm-content": { padding: "10px 0" },
    ".cm-gutters": { background: "var(--card)", color: "#566078", border: "none", paddingLeft: "6px" },
    ".cm-activeLine, .cm-activeLineGutter": { background: "#ffffff08" },
    ".cm-cursor": { borderLeftColor: "var(--accent)" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "#2b3a5c" },
    ".cm-tooltip, .cm-panels": { background: "var(--raised)", border: "1px solid var(--line)" },
  },
  { dark: true },
);

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "#7b859c" },
  { tag: tags.keyword, color: "#c59bff" },
  { tag: tags.string, color: "#8fdcaa" },
  { tag: [tags.number, tags.bool], color: "#f2b84b" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "#7cc0ff" },
  { tag: tags.typeName, color: "#62d6d0" },
  { tag: [tags.operator, tags.punctuation], color: "#9aa4ba" },
]);

export const theme = [frame, syntaxHighlighting(colours)];
