// Expectations that many tests share.
import { type DType, fence, GranumError, toArray, type View } from "@granum/core";
import { expect } from "vitest";

/** A view's elements as an ordinary row-major array. */
export async function elementsOf<D extends DType, R extends number>(source: View<D, R>): Promise<D["zero"][]> {
  return Array.from((await toArray(source)) as ArrayLike<D["zero"]>);
}

/** The GranumError that `work` raises, whether at the call, in its promise, or at the next fence. */
export async function errorOf(work: () => unknown): Promise<GranumError> {
  try {
    await work();
    await fence();
  } catch (error) {
    if (error instanceof GranumError) return error;
    throw error;
  }
  throw new Error("Expected a GranumError, but the work succeeded.");
}

/** `work` must fail with this code, and with a message that holds each of `texts`. */
export async function expectError(
  work: () => unknown,
  code: string,
  ...texts: (string | RegExp)[]
): Promise<GranumError> {
  const error = await errorOf(work);
  expect(error.code, error.message).toBe(code);
  for (const text of texts) expect(error.message).toMatch(text);
  return error;
}

/** Each element is within `tolerance` of the expected one, relative to it or to 1, whichever is larger. */
export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number): void {
  expect(actual.length).toBe(expected.length);
  for (let place = 0; place < expected.length; place++) {
    const allowed = tolerance * Math.max(1, Math.abs(expected[place]));
    const near = Number.isFinite(allowed) && Math.abs(actual[place] - expected[place]) <= allowed;
    if (!near) expect(actual[place], `element ${place}`).toBe(expected[place]);
  }
}
