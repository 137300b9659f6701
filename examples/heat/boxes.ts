// Half-open boxes of cells.

export type Triple = [number, number, number];

export interface Box {
  readonly begin: Triple;
  readonly end: Triple;
}

export const triple = (each: (axis: number) => number): Triple => [each(0), each(1), each(2)];

export const isEmpty = ({ begin, end }: Box): boolean => begin.some((start, axis) => start >= end[axis]);

/** Boxes that cover each cell of `outer` once, but for those of `inner`, which lies within it. */
export function shellOf(outer: Box, inner: Box): Box[] {
  if (isEmpty(inner)) return [outer];
  const slabs = [0, 1, 2].flatMap((axis): Box[] => {
    // The slabs of earlier axes have taken the edges.
    const begin = triple((d) => (d < axis ? inner : outer).begin[d]);
    const end = triple((d) => (d < axis ? inner : outer).end[d]);
    return [
      { begin, end: triple((d) => (d === axis ? inner.begin[d] : end[d])) },
      { begin: triple((d) => (d === axis ? inner.end[d] : begin[d])), end },
    ];
  });
  return slabs.filter((slab) => !isEmpty(slab));
}
