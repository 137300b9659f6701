// Joins the page's parts: a scene in the editor, a space to run it on, its picture and its kernels.
import type { SpaceChoice } from "../protocol.js";
import { SourceEditor } from "./editors.js";
import { byId, offerChoices } from "./elements.js";
import { Inspector } from "./inspector.js";
import { draftOf, type SceneName, saveDraft, scenes } from "./scenes.js";
import { Session } from "./session.js";
import { Stage } from "./stage.js";

const spaces = [
  { value: "serial", text: "Serial" },
  { value: "threads", text: "Threads", lacks: crossOriginIsolated ? "" : "Needs a cross-origin isolated page." },
  { value: "webgpu", text: "WebGPU", lacks: "gpu" in navigator ? "" : "This browser has no WebGPU." },
] as const;

const asked = new URLSearchParams(location.search);
const sceneNames = Object.keys(scenes) as SceneName[];
let scene = sceneNames.find((name) => name === asked.get("scene")) ?? sceneNames[0];
let space: SpaceChoice =
  spaces.find(({ value }) => value === asked.get("space"))?.value ?? (crossOriginIsolated ? "threads" : "serial");
let session: Session | undefined;
let typing: number | undefined;

const stage = new Stage();
const inspector = new Inspector();
const editor = new SourceEditor(draftOf(scene), restart, (text) => {
  saveDraft(scene, text);
  window.clearTimeout(typing);
  typing = window.setTimeout(restart, 700);
});

function restart(): void {
  window.clearTimeout(typing);
  history.replaceState(null, "", `?${new URLSearchParams({ scene, space })}`);
  session?.stop();
  stage.announce("starting", "Compiling…");
  session = new Session(editor.text, space, stage, {
    started({ device, kernels }) {
      editor.showProblem(undefined);
      stage.announce("running", device);
      inspector.showKernels(kernels, space);
    },
    measured(speed) {
      stage.showSpeed(speed);
      inspector.showSpeed(speed);
    },
    failed(problem) {
      editor.showProblem(problem);
      stage.announce("failed", "Stopped");
    },
  });
}

const sceneChoices = sceneNames.map((value) => ({ value, text: scenes[value].title }));
offerChoices("scenes", sceneChoices, scene, (chosen) => {
  scene = chosen;
  editor.open(draftOf(scene));
  restart();
});
offerChoices("spaces", spaces, space, (chosen) => {
  space = chosen;
  restart();
});
byId("run").addEventListener("click", restart);
byId("reset").addEventListener("click", () => {
  editor.replace(scenes[scene].source);
  restart();
});
restart();
