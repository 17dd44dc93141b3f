import { Buffer } from "node:buffer";
import { createReadStream, createWriteStream } from "node:fs";
import { type FileHandle, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, format as formatPath, parse } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { describe } from "../../topology/describe.ts";
import { beginningOf, lazily } from "./content.ts";
import { statOf } from "./paths.ts";

const SHOWN_BYTES = 200;

export interface Rolling {
  readonly bytes?: number | undefined;
  /** Milliseconds. */
  readonly every?: number | undefined;
  readonly gzip: boolean;
}

/** `out.jsonl` with `-1` is `out-1.jsonl`. */
export function withSuffix(path: string, suffix: string): string {
  const { dir, name, ext } = parse(path);
  return formatPath({ dir, name: name + suffix, ext });
}

/** A file that is appended to, and now and then renamed, so that another takes its place. Calls must not overlap. */
export class RollingFile {
  readonly #path: string;
  readonly #roll: Rolling | undefined;
  readonly #sync: boolean;
  #handle!: FileHandle;
  #isRegular = true;
  #size = 0;
  #writtenMs = 0;
  #isFirstWrite = true;

  constructor(path: string, roll: Rolling | undefined, sync: boolean) {
    this.#path = path;
    this.#roll = roll;
    this.#sync = sync;
  }

  async open(): Promise<void> {
    await mkdir(dirname(this.#path), { recursive: true });
    this.#handle = await open(this.#path, "a");
    const stats = await this.#handle.stat();
    [this.#isRegular, this.#size, this.#writtenMs] = [stats.isFile(), stats.size, stats.mtimeMs];
    if (!this.#isRegular) return;
    if (this.#sync) await using(dirname(this.#path), (folder) => folder.sync());
    // A writer that was killed may have left half a line, which must not spoil the next.
    if (this.#size > 0 && !(await endsLine(this.#path, this.#size))) await this.#append("\n");
  }

  async write(lines: readonly string[], header: string): Promise<void> {
    await this.rollIfDue();
    if (this.#isFirstWrite && this.#isRegular && this.#size > 0 && header !== "") await checkHeader(this.#path, header);
    this.#isFirstWrite = false;
    const limit = this.#roll?.bytes ?? Number.POSITIVE_INFINITY;
    for (let next = 0; next < lines.length; ) {
      let text = this.#size === 0 ? header : "";
      for (let size = this.#size + Buffer.byteLength(text); next < lines.length; ) {
        size += Buffer.byteLength(lines[next] as string);
        text += lines[next++];
        if (size >= limit) break;
      }
      await this.#append(text);
      this.#writtenMs = Date.now();
      await this.rollIfDue();
    }
  }

  async rollIfDue(): Promise<void> {
    if (!this.#roll || !this.#isRegular || this.#size === 0) return;
    const { bytes = Number.POSITIVE_INFINITY, every, gzip } = this.#roll;
    const isOld = every !== undefined && Math.floor(Date.now() / every) !== Math.floor(this.#writtenMs / every);
    if (!isOld && this.#size < bytes) return;
    const rolled = await this.#freeName();
    await this.#handle.close();
    await rename(this.#path, rolled);
    if (gzip) await compress(rolled);
    await this.open();
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  async #append(text: string): Promise<void> {
    await this.#handle.appendFile(text);
    if (this.#sync && this.#isRegular) await this.#handle.datasync();
    this.#size += Buffer.byteLength(text);
  }

  /** Named after its last write, so that names sort as the files were written. */
  async #freeName(): Promise<string> {
    for (let ms = this.#writtenMs; ; ms++) {
      const name = withSuffix(this.#path, `-${new Date(ms).toISOString().replace(/[-:.]/g, "")}`);
      if (!(await statOf(name)) && !(await statOf(`${name}.gz`))) return name;
    }
  }
}

async function using<T>(path: string, use: (handle: FileHandle) => Promise<T>): Promise<T> {
  const handle = await open(path);
  return use(handle).finally(() => handle.close());
}

async function endsLine(path: string, size: number): Promise<boolean> {
  const { buffer } = await using(path, (file) => file.read(Buffer.alloc(1), 0, 1, size - 1));
  return buffer.toString() === "\n";
}

/** Rows under another header would have their values in the wrong columns. */
async function checkHeader(path: string, header: string): Promise<void> {
  const start = await beginningOf(lazily(path), Buffer.byteLength(header) + SHOWN_BYTES);
  const [found = "", wanted = ""] = [start.toString(), header].map(
    (text) => text.replace(/^\uFEFF/, "").split(/\r?\n/)[0],
  );
  if (found === wanted) return;
  const fix = 'Move it away, or make "fields" and "delimiter" match it';
  throw new Error(`its header is ${describe(found)}, and these rows have ${describe(wanted)}. ${fix}`);
}

/** The plain file stays until the other is whole and on disk. */
async function compress(path: string): Promise<void> {
  const { dir, base } = parse(path);
  const partial = formatPath({ dir, base: `.${base}.gz` });
  await pipeline(createReadStream(path), createGzip(), createWriteStream(partial));
  await using(partial, (file) => file.sync());
  await rename(partial, `${path}.gz`);
  await rm(path);
}
