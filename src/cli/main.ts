#!/usr/bin/env node
import process from "node:process";
import { runProgram } from "./program.ts";

// Not awaited: Deno reports a stalled top-level await with our stack, before we can blame the user's module.
void runProgram(process.argv.slice(2)).then((status) => {
  // Explicit, because a user's code may have left timers or sockets behind. What it printed goes out first.
  process.stdout.write("", () => process.exit(status));
});
