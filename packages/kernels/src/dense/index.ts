// The dense routines.
export {};
