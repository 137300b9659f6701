// Keeps calls into MPI in the order in which the program made them, although some must first wait for a device.

let waiting = 0;
let last: Promise<unknown> = Promise.resolve();

/** Whether an earlier call has not started yet, so that the next cannot start at once either. */
export const isBacklogged = (): boolean => waiting > 0;

/** Runs `start` once `ready` has settled and all earlier calls have started: before it returns, if it can. */
export function inOrder<T>(start: () => T | Promise<T>, ready?: Promise<unknown>): Promise<T> {
  if (!ready && waiting === 0) {
    try {
      return Promise.resolve(start());
    } catch (error) {
      return Promise.reject(error);
    }
  }
  waiting++;
  // In a box, so that the next call waits for this one's start and not for its end.
  const started = Promise.allSettled([last, ready]).then(([, staging]) => {
    waiting--;
    if (staging.status === "rejected") throw staging.reason;
    return { outcome: start() };
  });
  last = started;
  return started.then(({ outcome }) => outcome);
}

/** Resolves once every call so far has started, or at once gives nothing if they all have. */
export function backlog(): Promise<unknown> | undefined {
  return waiting > 0 ? last.catch(() => {}) : undefined;
}
