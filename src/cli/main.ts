#!/usr/bin/env node
import process from "node:process";
import { runProgram } from "./program.ts";

const status = await runProgram(process.argv.slice(2));
// Explicit, because a user's code may have left timers or sockets behind. What it printed goes out first.
process.stdout.write("", () => process.exit(status));
