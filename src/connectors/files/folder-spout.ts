import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { HostContext } from "../../engine/hosting.ts";
import { LOCAL_INPUT } from "../../topology/checks/local-input.ts";
import { duration } from "../../topology/options.ts";
import { Bookmarks } from "./bookmarks.ts";
import { checkFields, READ_OPTIONS } from "./format-options.ts";
import { type Found, findFiles, isOwn, pathOption, statOf, warnOfAbsent } from "./paths.ts";
import { readerBuiltin } from "./reader-builtin.ts";
import { editionOf, type FileMark, type Supply, WholeFiles } from "./whole-files.ts";

/** @documented */
export const folderOptions = z.strictObject({
  path: pathOption,
  poll: duration.prefault("500ms").describe("How often it looks for files."),
  settle: duration.prefault("1s").describe("How long a file must stay unchanged before it is taken as complete."),
});

const options = folderOptions.extend(READ_OPTIONS).superRefine(checkFields);

type Options = z.output<typeof options>;

/** Reads each file that appears in a folder, once. */
export const folderSpout = readerBuiltin(
  { name: "folder", summary: "Reads each file that appears in a folder, once.", options },
  (options) => ({
    config: { [LOCAL_INPUT]: "files", "shamal.state": true },
    async open(context) {
      await warnOfAbsent(options.path, context);
      const memory = await Bookmarks.open<FileMark>(context);
      return new WholeFiles(new Watch(options, context, [...memory[1].keys()]), options, context, memory);
    },
  }),
);

/** It polls, since notifications miss network file systems, and what happened while it was not running. */
class Watch implements Supply {
  readonly isStrict = false;
  readonly #options: Options;
  readonly #context: HostContext;
  readonly #seen = new Map<string, { edition: string; sinceMs: number; isTaken: boolean }>();
  #remembered: readonly string[];
  #gone: string[] = [];

  constructor(options: Options, context: HostContext, remembered: readonly string[]) {
    this.#options = options;
    this.#context = context;
    this.#remembered = remembered;
  }

  async next(): Promise<Found[]> {
    const files = (await findFiles(this.#options.path)).filter(({ path }) => isOwn(path, this.#context));
    await this.#forgetAllBut(new Set(files.map(({ path }) => path)));
    const settled = files.filter((file) => this.#takeIfSettled(file));
    if (settled.length === 0) await sleep(this.#options.poll, undefined, { signal: this.#context.signal });
    return settled;
  }

  takeGone(): string[] {
    return this.#gone.splice(0);
  }

  async #forgetAllBut(present: ReadonlySet<string>): Promise<void> {
    for (const path of [...this.#remembered, ...this.#seen.keys()]) {
      if (present.has(path) || (await statOf(path))) continue;
      this.#seen.delete(path);
      this.#gone.push(path);
    }
    this.#remembered = [];
  }

  #takeIfSettled(file: Found): boolean {
    const [edition, nowMs] = [editionOf(file), this.#context.now()];
    let seen = this.#seen.get(file.path);
    if (seen?.edition !== edition) {
      seen = { edition, sinceMs: nowMs, isTaken: false };
      this.#seen.set(file.path, seen);
    }
    if (seen.isTaken || nowMs - seen.sinceMs < this.#options.settle) return false;
    seen.isTaken = true;
    return true;
  }
}
