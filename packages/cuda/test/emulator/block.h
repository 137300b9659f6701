// What a kernel and the emulated driver share while one block runs.
#pragma once

struct Block {
  struct Index { unsigned x; } thread, block;
  /** Waits until the aligned group of `width` threads has arrived. A width of 0 means the whole block. */
  void (*meet)(unsigned width);
  /** Lets other threads run. */
  void (*pause)();
  unsigned shuffled[1024];
};

/** What each compiled kernel exports as `emulated`. */
struct Emulated {
  bool threadsWait;
  void* (*copyArguments)(void** arguments);
  void (*freeArguments)(void* copy);
  void (*startBlock)(Block* block);
  void (*runThread)(void* copy);
};
