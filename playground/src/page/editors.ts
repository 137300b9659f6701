// The two CodeMirror views: the scene's source, and the read-only generated code.
import { javascript } from "@codemirror/lang-javascript";
import { ensureSyntaxTree } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { basicSetup } from "codemirror";
import type { Problem } from "../protocol.js";
import { byId } from "./elements.js";
import { theme } from "./theme.js";

/** The runner's parser backs out of an arrow function with a fault and blames its head. The editor's finds the place. */
function placeSyntaxError(problem: Problem, state: EditorState): Problem {
  const cursor = ensureSyntaxTree(state, state.doc.length)?.cursor();
  while (cursor?.next()) {
    if (!cursor.type.isError) continue;
    const line = state.doc.lineAt(cursor.from).number;
    return line > (problem.line ?? 0) ? { message: `scene.ts:${line} has a syntax error.`, line } : problem;
  }
  return problem;
}

export class SourceEditor {
  readonly #view = new EditorView({ parent: byId("editor") });
  readonly #extensions: Extension;

  constructor(text: string, run: () => void, edited: (text: string) => void) {
    const runNow = (): boolean => {
      run();
      return true;
    };
    this.#extensions = [
      keymap.of([{ key: "Mod-Enter", run: runNow }]),
      basicSetup,
      javascript({ typescript: true }),
      theme,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The scene's source" }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && edited(this.text)),
    ];
    this.open(text);
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  /** Starts a new document, with no history. */
  open(text: string): void {
    this.#view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
  }

  /** An edit, which can be undone. */
  replace(text: string): void {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert: text } });
  }

  showProblem(reported: Problem | undefined): void {
    const { state } = this.#view;
    const problem = reported?.syntax ? placeSyntaxError(reported, state) : reported;
    Object.assign(byId("error"), { hidden: !problem, textContent: problem?.message ?? "" });
    const line = problem?.line && problem.line <= state.doc.lines ? state.doc.line(problem.line) : undefined;
    const marks = [];
    if (problem && line) {
      const from = line.from + Math.max(line.text.search(/\S/), 0);
      marks.push({ from, to: line.to, severity: "error" as const, message: problem.message.split("\n")[0] });
    }
    this.#view.dispatch(setDiagnostics(state, marks));
  }
}

export class CodeViewer {
  readonly #view = new EditorView({ parent: byId("code") });

  show(text: string, language: Extension): void {
    const label = EditorView.contentAttributes.of({ "aria-label": "Generated code" });
    const extensions = [EditorState.readOnly.of(true), lineNumbers(), theme, label, language];
    this.#view.setState(EditorState.create({ doc: text, extensions }));
  }
}
