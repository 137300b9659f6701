// The time, for the hot path. An engine boxes a fraction that passes between functions, but not one kept in a field.

export const clock = {
  /** In milliseconds, as of the last `tick`. */
  now: 0.5,
};

const timer = performance;

export function tick(): void {
  clock.now = timer.now();
}
