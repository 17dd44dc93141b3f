import process from "node:process";
import { FLUX_CLASS } from "../../storm/jar/java-main.ts";
import { STORM_VERSION } from "../../storm/version.ts";
import { EXIT } from "../exit-status.ts";
import { runProgram } from "../program.ts";

/** What `sparse run` puts between its jar and its `--time`. */
const SPARSE_WORDS = [FLUX_CLASS, "--local", "--no-splash", "--sleep"];

/** Answers `storm version`, and leaves every other command to Shamal's of that name. Returns the exit status. */
export async function storm(words: readonly string[]): Promise<number> {
  if (words[0] !== "version") return runProgram(withSleepInMilliseconds(words));
  process.stdout.write(`Storm ${STORM_VERSION}\nThis is Shamal, standing in for Storm.\n`);
  return EXIT.clean;
}

/** sparse documents `--time` as seconds, but hands it to Flux's `--sleep` unconverted. */
function withSleepInMilliseconds(words: readonly string[]): string[] {
  const isFromSparse = words[0] === "jar" && SPARSE_WORDS.every((word, index) => words[2 + index] === word);
  return words.map((word, index) => (isFromSparse && index === 2 + SPARSE_WORDS.length ? `${word}000` : word));
}
