// A partition's queue as it lies in the heap: a head, and a chain of orders that the program adds to and a leader runs.

/** Indices of 32-bit words in the head. The counts wrap. */
export const Count = { posted: 8, begun: 9, done: 10 } as const;
/** Indices of f64 in the head, which also stands for the order before the first: its `Order.next` leads to that. */
export const Head = { lastDone: 1, heapBytes: 2 } as const;
export const headBytes = 64;

export const OrderKind = { for: 0, reduce: 1, scan: 2, copy: 3, follow: 4 } as const;

/** Indices of f64 in an order. A kernel's is followed by its arguments, and then by room for its results. */
export const Order = {
  next: 0,
  kind: 1,
  /** A copy. */
  target: 2,
  source: 3,
  bytes: 4,
  /** A wait until the queue with this head has done so many orders. */
  head: 2,
  count: 3,
  /** A kernel. From `code` on stand the first fields of a job, as far as `Job.seatBytes`. */
  blocks: 2,
  blockPoints: 3,
  blockTime: 4,
  blocksPerChunk: 5,
  dynamic: 6,
  logs: 7,
  code: 8,
  resultsFrom: 16,
  resultsTo: 17,
  resultBytes: 18,
  /** What the leader leaves. */
  outcome: 19,
  milliseconds: 20,
  logged: 21,
} as const;

export const Outcome = { passed: 0, fault: 1, failure: 2 } as const;

/** In bytes. The report is a fault's record, or the text of a failure with a zero after it. */
export const orderLayout = { fields: 192, report: 192, arguments: 384 } as const;
export const reportBytes = orderLayout.arguments - orderLayout.report;

export const hasReached = (count: number, wanted: number): boolean => ((count - wanted) | 0) >= 0;
