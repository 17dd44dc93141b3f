// What the tests of the queues share.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer as createSecureServer } from "node:tls";
import { expect, onTestFinished, vi } from "vitest";
import { startShamal } from "../../../cli/shamal.ts";
import { feeding } from "../../../connectors/support.ts";
import { asOnStorm, feedLauncher, packaged } from "../../../deploy/jar-support.ts";
import { scratchFolder } from "../../../support/scratch-folder.ts";
import { certificate } from "../servers.ts";

export const ODD = ` "a" 'b' $c \${d} {e}\nf:g C:\\new\\c \r\n\r\nSEND\nété `;

export const numbers = (count: number) => Array.from({ length: count }, (_, n) => String(n));

/** For a server that a whole file of tests shares, with a certificate for 127.0.0.1 that is its own authority. */
export function serverFolder() {
  const folder = mkdtempSync(join(tmpdir(), "shamal-broker-"));
  return {
    folder,
    ...certificate(folder),
    remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }),
  };
}

/** Passes connections on to a port. After `silence`, those that exist carry nothing more, and stay open. */
export async function proxyTo(port: number, tls?: object) {
  const sockets = [];
  const relay = (near) => {
    const far = connect(port, "127.0.0.1");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.push(from);
      from
        .on("error", () => {})
        .on("close", () => to.destroy())
        .pipe(to);
    }
  };
  const server = (tls ? createSecureServer(tls, relay) : createServer(relay)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  const silence = () => {
    for (const socket of sockets) socket.unpipe().resume();
    // The client must be the one to notice, though the server may hang up first.
    for (const far of sockets.filter((socket) => socket.remotePort === port)) far.removeAllListeners("close");
  };
  return { port: server.address().port, silence };
}

/** Feeds a sink rows of `key` and `text` to their end, and gives the errors in the dead-letter file. */
export async function write(sink, rows): Promise<string[]> {
  const file = join(scratchFolder({ "dead.jsonl": "" }), "dead.jsonl");
  const run = feeding(sink, ["key", "text"], rows, { config: { "shamal.dead.letter.file": file } });
  expect(await run.ended, run.logs.join("\n")).toMatchObject({ clean: true });
  const lines = readFileSync(file, "utf8").split("\n").slice(0, -1);
  return lines.map((line) => JSON.parse(line).error);
}

/** Kills the server under a sink that is part-way through `numbers(count)`, and starts it again. */
export async function writeAcrossRestart(sink, count: number, server): Promise<void> {
  async function* source() {
    for (const [index, text] of numbers(count).entries()) {
      if (index === count / 2) await server.kill();
      // The sink writes meanwhile, so some messages are confirmed and some on their way.
      else if (index % 10 === 0) await new Promise(setImmediate);
      yield ["", text];
    }
  }
  const run = feeding(sink, ["key", "text"], source(), { config: { "topology.message.timeout.secs": 120 } });
  await run.hasLogged("Trying again");
  await server.start();
  expect(await run.ended, run.logs.join("\n")).toMatchObject({ clean: true });
}

/** Passwords in these tests end in "word". */
export async function expectRefusal(run, message: RegExp): Promise<void> {
  const error = await run.ended.catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect([error.message, ...run.logs].join()).not.toMatch(/[-:]word/);
}

/** Runs the topology of a page of the docs until `isDone` stops throwing. */
export async function runExample(yaml: string, setting: string, isDone: (stdout: string) => unknown): Promise<void> {
  const run = startShamal(`run t.yaml -c ${setting}`, { "t.yaml": yaml });
  await vi.waitFor(() => isDone(run.output.stdout), { timeout: 60_000, interval: 100 });
  run.child.kill("SIGINT");
  expect(await run.ended).toMatchObject({ status: 0 });
}

/** Gives a line to a sink as Apache Storm would run it: from a jar, with no node_modules. */
export async function writeFromJar(builtin: string, options: object, line: string): Promise<void> {
  const topology = {
    spouts: [{ id: "in", command: "true", lines: "text", outputs: ["line"] }],
    bolts: [{ id: "out", builtin, options: { ...options, value: "line" } }],
    streams: [{ from: "in", to: "out" }],
  };
  const { jar } = await packaged({ "t.yaml": JSON.stringify(topology) }, "t.yaml");
  const { status, stderr } = await feedLauncher(asOnStorm(jar), "2-out", `${line}\n`);
  expect(status, stderr).toBe(0);
}
