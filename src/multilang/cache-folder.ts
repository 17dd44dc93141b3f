import { homedir } from "node:os";
import { join } from "node:path";
import process from "node:process";

/** What is cached gets run, so it stays out of the temporary folder, which every user can write to. */
export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "shamal");
}
