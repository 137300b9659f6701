// The graph routines.
export {};
