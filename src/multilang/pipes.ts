import { Buffer } from "node:buffer";
import { type ChildProcess, execFile, type SpawnOptions, spawn } from "node:child_process";
import { closeSync, constants, openSync, unlinkSync, writeSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { join } from "node:path";
import process from "node:process";
import type { Readable, Writable } from "node:stream";
import { promisify } from "node:util";

export interface Piped {
  readonly process: ChildProcess;
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Writes to `stdin`, by the shortest way. */
  write(data: string | Uint8Array): void;
}

/** Each chunk is valid only during the call. */
export interface OutputListener {
  stdout(chunk: Buffer): void;
  stderr(chunk: Buffer): void;
}

/** Starts a process on the prepared pipes. Call it exactly once. */
export type SpawnOnPipes = (
  file: string,
  args: readonly string[],
  options: SpawnOptions,
  listener: OutputListener,
) => Piped;

/**
 * Scripts may open `/dev/stdin` and its kin, which works only on real pipes. Deno gives a child those.
 * Node gives it sockets, so there we make FIFOs in `folder`, which Deno in turn cannot wrap in a stream.
 */
export async function preparePipes(folder: string): Promise<SpawnOnPipes> {
  if (process.versions.deno) return spawnOnRuntimePipes;
  const paths = ["stdin", "stdout", "stderr"].map((name) => join(folder, name));
  await promisify(execFile)("mkfifo", paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
  return (file, args, options, listener) => {
    const [input, output, errors] = paths.map(openFifo) as [Fifo, Fifo, Fifo];
    const childEnds = [input.read, output.write, errors.write];
    const stdin = new Socket({ fd: input.write, readable: false });
    const write = (data: string | Uint8Array) => writeThrough(stdin, input.write, data);
    const stdout = readerOf(output.read, listener.stdout);
    const stderr = readerOf(errors.read, listener.stderr);
    try {
      return { process: spawn(file, args, { ...options, stdio: childEnds }), stdin, stdout, stderr, write };
    } catch (error) {
      for (const stream of [stdin, stdout, stderr]) stream.destroy();
      throw error;
    } finally {
      for (const fd of childEnds) closeSync(fd);
    }
  };
}

const spawnOnRuntimePipes: SpawnOnPipes = (file, args, options, listener) => {
  const child = spawn(file, args, { ...options, stdio: "pipe" });
  child.stdout?.on("data", listener.stdout);
  child.stderr?.on("data", listener.stderr);
  const { stdin, stdout, stderr } = child;
  return { process: child, stdin, stdout, stderr, write: (data) => void stdin.write(data) };
};

interface Fifo {
  readonly read: number;
  readonly write: number;
}

function openFifo(path: string): Fifo {
  // Opening would otherwise wait for a writer. Node makes a child's standard descriptors blocking again.
  const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const write = openSync(path, constants.O_WRONLY);
  unlinkSync(path);
  return { read, write };
}

/** The system writes this many bytes to a pipe whole or not at all. A UTF-16 unit takes up to three. */
const ATOMIC_LENGTH = Math.floor(512 / 3);

/** A child waits for each short reply, and the stream machinery would be a good part of that wait. */
function writeThrough(stdin: Socket, fd: number, data: string | Uint8Array): void {
  if (typeof data === "string" && data.length <= ATOMIC_LENGTH && stdin.writableLength === 0) {
    try {
      writeSync(fd, data);
      return;
    } catch {
      // The pipe is full or broken, and the stream deals with both.
    }
  }
  stdin.write(data);
}

const READ_BUFFER = Buffer.allocUnsafe(64 * 1024);

/** Reads into one shared buffer, past the stream machinery, which costs more than a small frame does. */
function readerOf(fd: number, onChunk: (chunk: Buffer) => void): Socket {
  const onread = { buffer: READ_BUFFER, callback: (length: number) => onChunk(READ_BUFFER.subarray(0, length)) };
  return new Socket({ fd, writable: false, onread } as SocketConstructorOpts).resume();
}
