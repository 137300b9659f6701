// The ode routines.
export {};
