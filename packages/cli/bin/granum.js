#!/usr/bin/env node
// npm links a command only if its file is there at install time, which dist/ is not in a fresh clone.
import "../dist/main.js";
