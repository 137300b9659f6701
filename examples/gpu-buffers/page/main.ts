// Kernels move particles, and the page draws them from the same buffer. No position ever reaches the host.
//   npx vite examples/gpu-buffers/page
import { f32, initialize, parallelFor, view } from "@granum/core";
import { bufferOf, deviceOf } from "@granum/webgpu";
import { pointPainter } from "./points.js";

const status = document.querySelector("p") as HTMLElement;
const n = 20_000;

async function animate(): Promise<void> {
  await initialize({ space: "webgpu" });
  // Row-major, so that a particle's x and y lie together, as a vertex's must.
  const points = view("points", f32, [n, 2], { layout: "right" });
  parallelFor("two arms", n, (i) => {
    const radius = 0.2 + (0.7 * i) / n;
    const angle = Math.PI * (i % 2) + 0.3 * Math.sin(i);
    points[i][0] = radius * Math.cos(angle);
    points[i][1] = radius * Math.sin(angle);
  });
  const paint = pointPainter(deviceOf(), document.querySelector("canvas") as HTMLCanvasElement, bufferOf(points));

  for (let frame = 1; ; frame++) {
    parallelFor("orbit", n, (i) => {
      const [x, y] = [points[i][0], points[i][1]];
      const turn = 0.005 / Math.sqrt(x * x + y * y);
      points[i][0] = x * Math.cos(turn) - y * Math.sin(turn);
      points[i][1] = x * Math.sin(turn) + y * Math.cos(turn);
    });
    paint(n);
    status.textContent = `${n} particles, frame ${frame}`;
    await new Promise(requestAnimationFrame);
  }
}

animate().catch((error: Error) => {
  status.textContent = error.message;
});
