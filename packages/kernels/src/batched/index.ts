// The batched routines.
export {};
