// Multilang's frames, on descriptors that the user's prints and subprocesses cannot reach.
"use strict";

const { closeSync, constants, fstatSync, openSync, writeSync } = require("node:fs");

const END = "\nend\n";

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

/** @param {(frame: string) => void} onFrame @param {() => void} onEnd */
function readFrames(onFrame, onEnd) {
  const fd = moveAside(0, constants.O_RDONLY | constants.O_NONBLOCK, "/dev/null", constants.O_RDONLY);
  const input = fd === undefined ? process.stdin : new (require("node:net").Socket)({ fd, writable: false });
  let [head, tail] = ["", ""];
  input.setEncoding("utf8");
  input.on("data", (chunk) => {
    // Only the tail of what came before is searched again, so a large frame takes linear time.
    const frames = (tail + chunk).split(END);
    const rest = /** @type {string} */ (frames.pop());
    for (const frame of frames) {
      onFrame(head + frame);
      head = "";
    }
    head += rest.slice(0, -END.length);
    tail = rest.slice(-END.length);
  });
  input.on("end", onEnd);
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
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** @param {string} text */
function writeFrame(text) {
  writeAll(claimOutput(), Buffer.from(text + END));
}

module.exports = { END, claimOutput, onPipes, readFrames, writeAll, writeFrame };
