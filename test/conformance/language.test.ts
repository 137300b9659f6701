// The kernel language: each of these functions means in a kernel what it means in JavaScript.
// biome-ignore-all lint: these are the forms that people and minifiers write
import { f64, i32, parallelFor, view, viewFrom } from "@granum/core";
import { expect, it, vi } from "vitest";
import { elementsOf, expectAsJavaScript, onEverySpace } from "../support/index.js";

const square = (v) => v * v;
const twice = (f, v) => f(f(v));
function clamp(v, { low = -1, high = 1 } = {}) {
  if (v < low) return low;
  return v > high ? high : v;
}
const primes = [2, 3, 5, 7, 11, 13, 17];
class Line {
  constructor(slope) {
    this.slope = slope;
  }
  get steep() {
    return this.slope > 1;
  }
  at(v) {
    return this.steep ? this.slope * v : v;
  }
}
const line = new Line(2.5);

const programs = {
  "a while loop that counts to 512": (a) => {
    let count = 0;
    while (count < 512) count++;
    return count + a;
  },
  "a return from inside a loop": (a, b) => {
    for (let k = 0; k < 20; k++) if (k * 0.5 > a + b) return k;
    return -1;
  },
  "a loop whose length differs between iterations": (a, b, i) => {
    let steps = 0;
    for (let n = i + 1; n !== 1; steps++) n = n % 2 === 0 ? n / 2 : 3 * n + 1;
    return steps;
  },
  "do-while, and loops that count down or in steps": (a, b, i) => {
    let sum = 0;
    do sum += 1.5;
    while (sum < a);
    for (let k = i; k >= 0; k -= 3) sum += k * b;
    for (let t = 0.25; t <= b; t += 0.75) sum -= t;
    return sum;
  },
  "labels, break and continue": (a, b, i) => {
    let sum = 0;
    rows: for (let r = 0; r < 6; r++) {
      for (let c = 0; c < 6; c++) {
        if (c > r + a) continue rows;
        if (r * c > i / 4) break rows;
        if ((r + c) % 2) continue;
        sum += r * 10 + c;
      }
    }
    done: {
      if (b > 0) break done;
      sum = -sum;
    }
    return sum;
  },
  "switch with fall-through and a default in the middle": (a, b, i) => {
    let v = 0;
    switch (i % 6) {
      case 0:
        v += a;
      case 1:
        v += b;
        break;
      default:
        v = 100;
      case 4:
        v *= 2;
        break;
      case 5:
        return -7;
    }
    return v;
  },
  "for-of over a literal and over a table": (a, b) => {
    let sum = 0;
    for (const v of [a, b, 3]) sum = sum * 2 + v;
    for (const p of primes) sum += a / p;
    return sum;
  },
  "v - -0.95": (v) => v - -0.95,
  "var in a for loop": (a) => {
    for (var s = 0, k = 0; k < 5; k++) s += a * k;
    return s + k;
  },
  "x > 0 && (y = 1), and commas": (x, b) => {
    let y = 0,
      z = 0;
    x > 0 && (y = 1);
    b > 0 || ((z = 2), (y += z));
    return (z++, y * 10 + z);
  },
  "the values of && and ||, truthiness, and booleans in arithmetic": (a, b, i) =>
    ((i % 3 && a) || (i % 2 && b) || 7) + (a > b) * 2 + +!(i & 4) - !!(0 / (i % 5)),
  "increments and compound assignments, in order": (a, b, i) => {
    let k = i;
    let v = k++ + ++k * k--;
    v += (v = a) * 2;
    k <<= 2;
    k ^= 5;
    k %= 7;
    k **= 2;
    k ||= 9;
    k &&= k + 1;
    return v / b + k;
  },
  "destructuring, defaults and swaps": (a, b) => {
    let [p, q, r = 4] = [a, b];
    if (p > q) [p, q] = [q, p];
    const {
      u,
      inner: { w },
      missing = 9,
    } = { u: p - q, inner: { w: q * r } };
    return u * w + missing + clamp(a) + clamp(b, { high: 3 });
  },
  "local objects that change": (a, b) => {
    const best = { value: -Infinity, at: -1 };
    let point = { x: a, y: b };
    for (let k = 0; k < 5; k++) {
      point = { x: point.y - k, y: point.x / 2 };
      if (point.x > best.value) {
        best.value = point.x;
        best.at = k;
      }
    }
    return best.value + 100 * best.at;
  },
  "local arrays, with computed indices": (a, b, i) => {
    const values = new Float64Array(6);
    const bytes = new Uint8Array(3);
    const pair = [a, b];
    for (let k = 0; k < values.length; k++) values[(k * 5 + i) % 6] += pair[k & 1] * k;
    bytes[i % 3] = i * 37;
    return values[i % 4] + values[5] + bytes[0] + bytes[2];
  },
  "an insertion sort": (a, b, i) => {
    const v = new Float64Array(5);
    for (let k = 0; k < 5; k++) {
      const next = (a * (k + 1) + b * k * k) % 3;
      let at = k;
      for (; at > 0 && v[at - 1] > next; at--) v[at] = v[at - 1];
      v[at] = next;
    }
    return v[i % 5];
  },
  "helpers, closures and functions as arguments": (a, b) => {
    let calls = 0;
    const shift = (v) => {
      calls++;
      return v + b;
    };
    function scale(v, by = 3) {
      return v * by;
    }
    return twice(square, a) + twice(shift, a) + scale(calls) + twice((v) => scale(v, a), 1);
  },
  "methods, getters and this": (a) => line.at(a) + line.slope,
  "a table with a computed index": (a, b, i) => primes[(i * 3) % primes.length] * a,
  "shadowed names": (a, b) => {
    const Math = { abs: (v) => v + 1 };
    {
      const a = b * 2;
      b = a + 1;
    }
    return Math.abs(a) + b;
  },
};

onEverySpace("the language", () => {
  it.each(Object.entries(programs))("runs %s", (_, program) => expectAsJavaScript(program));

  it("sees its own stores, in order", async () => {
    const A = viewFrom("A", f64, [1, 2, 3, 4, 5, 6, 7, 8], { extents: [2, 4] });
    parallelFor("prefix", 2, (i) => {
      for (let j = 1; j < 4; j++) A[i][j] += A[i][j - 1];
      A[i][0] = A[i][3]++;
    });
    expect(await elementsOf(A)).toEqual([10, 3, 6, 11, 26, 11, 18, 27]);
  });

  it("does not load or store on the side that is not taken", async () => {
    const x = viewFrom("x", i32, [4, 5, 6]);
    const y = view("y", i32, [9]);
    parallelFor("guarded", 40, (i) => {
      if (i >= 9) return;
      if (i < 3 && x[i] > 4) y[i] = x[i];
      else if (i & 1) y[i] = i > 100 ? x[i] : -1;
    });
    expect(await elementsOf(y)).toEqual([0, 5, 6, -1, 0, -1, 0, -1, 0]);
  });

  it("prints with console.log", async () => {
    const x = viewFrom("x", f64, [0.5, -2.25, 8]);
    const lines = [];
    const spy = vi.spyOn(console, "log").mockImplementation((...parts) => void lines.push(parts.join(" ")));
    try {
      parallelFor("print", 3, (i) => {
        if (i > 0) console.log("x at", i, "is", x[i], x[i] > 0);
      });
      await elementsOf(x);
    } finally {
      spy.mockRestore();
    }
    expect(lines.sort()).toEqual(["x at 1 is -2.25 false", "x at 2 is 8 true"]);
  });
});
