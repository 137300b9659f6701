// A Julia set: the points that stay near under z -> z² + c.
// Drag to choose c.
import { mdRangePolicy, parallelFor, u32, view } from "@granum/core";
import { type Frame, gradient } from "./playground.js";

const [height, width] = [432, 768];
const limit = 120;
export const pixels = view("pixels", u32, [height, width]);

export function frame({ count, pointer }: Frame): void {
  const turn = count / 150;
  const c = pointer.down
    ? { re: (2 * pointer.x) / width - 1.4, im: 1 - (2 * pointer.y) / height }
    : { re: -0.77 + 0.03 * Math.cos(turn), im: 0.17 + 0.03 * Math.sin(turn) };

  const scale = 3.4 / width;
  const policy = mdRangePolicy([0, 0], [height, width], { precision: "f32" });
  parallelFor("escape", policy, (i, j) => {
    let re = (j - width / 2) * scale;
    let im = (height / 2 - i) * scale;
    let n = 0;
    for (; n < limit && re * re + im * im < 64; n++) {
      [re, im] = [re * re - im * im + c.re, 2 * re * im + c.im];
    }
    // How far a point overshot smooths the bands between counts.
    const overshoot = Math.log2(Math.log2(re * re + im * im + 2) / 6);
    const t = n < limit ? Math.max(n - overshoot, 0) / limit : 1;
    const colours = [0x04050a, 0x1a1454, 0x8a2f8f, 0xf0694d, 0xffd27a, 0xfffaf0];
    pixels[i][j] = gradient(t ** 0.7, colours);
  });
}
