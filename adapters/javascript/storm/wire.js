// Multilang's frames, on descriptors that the user's prints and subprocesses cannot reach.
"use strict";

const { closeSync, constants, fstatSync, openSync, readSync, writeSync } = require("node:fs");
const { StringDecoder } = require("node:string_decoder");

const END = "\nend\n";
const READ_BYTES = 1 << 16;
const READ_NAP_MS = 0.05;

/** @type {number | undefined} */
let output;

/** Whether this process was started as hosts start a child. */
function onPipes() {
  try {
    return fstatSync(0).isFIFO() && fstatSync(1).isFIFO();
  } catch {
    return false;
  }
}

/**
 * Node has no `dup2`. But a pipe can be opened again by name, and the next `open` takes a number that was just closed.
 * Returns the pipe's new descriptor, or undefined where this cannot be done.
 * @param {number} fd @param {number} flags @param {string} standIn @param {number} standInFlags
 */
function moveAside(fd, flags, standIn, standInFlags) {
  let moved;
  try {
    if (!fstatSync(fd).isFIFO()) return undefined;
    closeSync(openSync(standIn, standInFlags));
    moved = openSync(`/dev/fd/${fd}`, flags);
  } catch {
    return undefined;
  }
  closeSync(fd);
  openSync(standIn, standInFlags);
  return moved;
}

/** Sends what is printed to stderr from now on, and returns the protocol's descriptor. */
function claimOutput() {
  if (output !== undefined) return output;
  output = moveAside(1, constants.O_WRONLY, "/dev/fd/2", constants.O_WRONLY | constants.O_APPEND) ?? 1;
  if (output === 1) process.stdout.write = process.stderr.write.bind(process.stderr);
  return output;
}

/**
 * Returns a function that waits for more input without the event loop, for an answer that a script needs at once.
 * @param {(frames: string[]) => void} onFrames @param {() => void} onEnd
 */
function readFrames(onFrames, onEnd) {
  const fd = moveAside(0, constants.O_RDONLY | constants.O_NONBLOCK, "/dev/null", constants.O_RDONLY);
  const input = fd === undefined ? process.stdin : new (require("node:net").Socket)({ fd, writable: false });
  let [head, tail] = ["", ""];
  const decoder = new StringDecoder("utf8");
  const take = (/** @type {Buffer} */ bytes) => {
    // Only the tail of what came before is searched again, so a large frame takes linear time.
    const frames = (tail + decoder.write(bytes)).split(END);
    const rest = /** @type {string} */ (frames.pop());
    if (frames.length > 0) [frames[0], head] = [head + frames[0], ""];
    head += rest.slice(0, -END.length);
    tail = rest.slice(-END.length);
    onFrames(frames);
  };
  input.on("data", take);
  input.on("end", onEnd);
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  return () => take(buffer.subarray(0, readOrExit(fd ?? 0, buffer)));
}

/** @param {number} fd @param {Buffer} buffer */
function readOrExit(fd, buffer) {
  for (;;) {
    try {
      return readSync(fd, buffer) || process.exit();
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EAGAIN") throw error;
      nap(READ_NAP_MS);
    }
  }
}

/** @param {number} ms */
function nap(ms) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Blocks while the host is not reading, which is its back pressure. @param {number} fd @param {Uint8Array} bytes */
function writeAll(fd, bytes) {
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(fd, bytes, at);
    } catch (error) {
      const { code } = /** @type {NodeJS.ErrnoException} */ (error);
      if (code === "EPIPE") return; // The host has gone, and the end of input follows.
      if (code !== "EAGAIN") throw error;
      nap(1);
    }
  }
}

/** @param {string} text */
function writeFrame(text) {
  writeAll(claimOutput(), Buffer.from(text + END));
}

module.exports = { END, claimOutput, onPipes, readFrames, writeAll, writeFrame };
