// PostgreSQL and MongoDB, which end with the test that started them.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MongoClient } from "mongodb";
import { expect, onTestFinished } from "vitest";
import { askPostgres, startMongoIn, startPostgresIn } from "../../../scripts/database-servers.ts";
import { parseJson } from "../../../src/values/json-parse.ts";
import { feeding } from "../../connectors/support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { installTools } from "../support/tools.ts";

export async function startPostgres(...extra: string[]) {
  const server = await startPostgresIn(scratchFolder(), extra);
  onTestFinished(server.kill);
  return { ...server, sql: (text: string, ...values: unknown[]) => askPostgres(server.url, text, ...values) };
}

export async function startMongo(...extra: string[]) {
  // It is large, so only the tests that need it install it.
  installTools("mongodb");
  const server = await startMongoIn(scratchFolder(), extra);
  onTestFinished(server.kill);
  const client = new MongoClient(server.url, { useBigInt64: true, heartbeatFrequencyMS: 500 });
  onTestFinished(() => client.close());
  return { ...server, db: client.db() };
}

/** Values that would do harm if they were ever read as code. */
export const AWKWARD = [
  "Robert'); DROP TABLE t; --",
  '"double", \\ back\\"slash',
  "$1 $$ ? $set $where",
  "two\r\nlines\t",
  "{a,b}",
  "NULL",
  "",
  "\\x41",
  "é😀",
];

/** Feeds a bolt to the end. Gives what it emitted, and what it set aside as `[values, error]`. */
export async function feedAll(definition, fields: string[], source, options = {}) {
  const file = join(scratchFolder(), "dead.jsonl");
  const run = feeding(definition, fields, source, { config: { "shamal.dead.letter.file": file }, ...options });
  expect(await run.ended, run.logs.join("\n")).toMatchObject({ clean: true });
  const lines = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  const dead = lines.map((line) => parseJson(line)).map(({ values, error }) => [values, error]);
  return { rows: run.rows, logs: run.logs, dead };
}

/** The message that stops a run of this bolt, which must show no password: each ends in `-word`. */
export async function failureOf(definition, fields = ["id"], source: unknown[][] = [[1]]): Promise<string> {
  const run = feeding(definition, fields, source);
  const error = await run.ended.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Error);
  expect([error.message, ...run.logs].join()).not.toMatch(/-word|^\s+at /m);
  return error.message;
}

/** Feeds a bolt `[id]` for 3,000 ids, and has the server crash after the first third. */
export async function feedThroughCrash(definition, server: { kill(): Promise<void>; start(): Promise<void> }) {
  let crashed: Promise<void> | undefined;
  async function* source() {
    for (let id = 0; id < 3000; id++) {
      if (id === 1000) crashed = server.kill();
      if (id === 2000) await crashed;
      yield [id];
    }
  }
  const run = feeding(definition, ["id"], source());
  await run.hasLogged("Trying again");
  await crashed;
  await server.start();
  expect(await run.ended).toMatchObject({ clean: true });
  expect(run.logs).toEqual([expect.stringMatching(/^warn: cannot /), expect.stringMatching(/^info: can .* again/)]);
  return run.rows;
}
