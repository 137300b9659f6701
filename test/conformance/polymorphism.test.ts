import { f32, i32, parallelFor, view, viewFrom } from "@granum/core";
import { expect, it } from "vitest";
import { elementsOf, expectError, onEverySpace, randomIntegers } from "../support/index.js";

class Scale {
  constructor(factor) {
    this.factor = factor;
  }
  apply(x) {
    return this.factor * x + this.offset();
  }
  offset() {
    return 0;
  }
}
class Shifted extends Scale {
  offset() {
    return this.factor + 1;
  }
}
class Clipped extends Shifted {
  apply(x) {
    return Math.max(0, super.apply(x));
  }
}

onEverySpace("virtual calls", (space) => {
  const data = randomIntegers(67, 1);

  it("follow the class that a capture has at each launch", async () => {
    const [x, y] = [viewFrom("x", f32, data), view("y", f32, [data.length])];
    for (const model of [new Scale(2), new Clipped(3), new Shifted(-2), new Scale(5)]) {
      parallelFor("one class", x.size, (i) => {
        y[i] = model.apply(x[i]);
      });
      expect(await elementsOf(y)).toEqual(data.map((value) => model.apply(value)));
    }
  });

  it("choose among captured objects by each element's tag", async () => {
    const models = [new Clipped(3), new Scale(2), new Shifted(-2), new Scale(7)];
    const kinds = randomIntegers(data.length, 2, 0, models.length);
    const [x, tags, y] = [viewFrom("x", f32, data), viewFrom("tags", i32, kinds), view("y", f32, [data.length])];
    const run = (shift) => {
      parallelFor("many classes", x.size, (i) => {
        y[i] = models[tags[i] + shift].apply(x[i]);
      });
      return elementsOf(y);
    };
    expect(await run(0)).toEqual(data.map((value, i) => models[kinds[i]].apply(value)));
    models[1] = new Clipped(-4);
    expect(await run(0)).toEqual(data.map((value, i) => models[kinds[i]].apply(value)));
    // Debug runs plain JavaScript, which finds undefined there.
    if (space.name === "debug") await expectError(() => run(1), "kernel", "undefined");
    else await expectError(() => run(1), "bounds", "no index 4");
  });
});
