// What the three map states must do on any store. Attempts are driven by hand, so that each race is met for certain.
import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import type { StateStore, StateTable } from "../../src/topology/state-store.ts";
import { type MapState, nonTransactionalMap, opaqueMap, transactionalMap } from "../../src/trident/index.ts";
import { ownerOf, partitionOf } from "../../src/values/partition.ts";

type Counts = Record<string, number>;
/** Comes before each read and write of a task. It may wait, or throw. */
type Gate = (operation: "get" | "write") => unknown;

const MAPS = { opaque: opaqueMap, transactional: transactionalMap, "non-transactional": nonTransactionalMap };
const QUIET = { trace() {}, debug() {}, info() {}, warn() {}, error() {} };
const SUPERSEDED = /refused this attempt at batch \d+, since a later one has begun/;

/** One state of one topology, whose tasks come and go. */
export class Stage {
  readonly #store: StateStore;
  readonly #topology = `maps-${randomUUID()}`;
  readonly #lifetime = new AbortController();
  #attempt = Date.now() * 1000;

  constructor(store: StateStore) {
    this.#store = store;
    onTestFinished(() => this.#lifetime.abort());
  }

  batch(txid: number) {
    return { txid, attempt: this.#attempt++, lineage: "only" };
  }

  table(table: string): Promise<StateTable> {
    return this.#store.open({ topology: this.#topology, table }, { log: QUIET, signal: this.#lifetime.signal });
  }

  tasks(kind: keyof typeof MAPS, taskCount = 1, { gate = (() => {}) as Gate, config = {} } = {}): Promise<MapState[]> {
    const openTable = async (name: string): Promise<StateTable> => {
      const table = await this.table(name);
      const gated =
        (operation) =>
        async (...given) => {
          await gate(operation);
          return table[operation](...given);
        };
      return { get: gated("get"), write: gated("write"), scan: table.scan?.bind(table), close: () => table.close() };
    };
    const open = (taskIndex) => MAPS[kind]().open({ stateName: "counts", taskIndex, taskCount, config, openTable });
    return Promise.all(Array.from({ length: taskCount }, (_, index) => open(index)));
  }

  /** As a task that has just started reads them. */
  async stored(kind: keyof typeof MAPS, words: readonly string[]): Promise<Counts> {
    const [state] = await this.tasks(kind);
    const values = await state.multiGet(words.map((word) => [word]));
    return Object.fromEntries(words.flatMap((word, at) => (values[at] === undefined ? [] : [[word, values[at]]])));
  }
}

/** Each task adds its share. One with no share gets `begin` and `commit` alone, as in a run. */
export async function add(tasks: readonly MapState[], batch, counts: Counts): Promise<void> {
  const results = await Promise.allSettled(
    tasks.map(async (state, index) => {
      const words = Object.keys(counts).filter((word) => ownerOf(partitionOf([word], [0]), tasks.length) === index);
      await state.begin(batch);
      const keys = words.map((word) => [word]);
      if (keys.length > 0) await state.multiUpdate(keys, (stored = 0, at) => stored + counts[words[at]]);
      await state.commit(batch);
    }),
  );
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

/** A gate that, once armed, holds the operation with that number until it is released. */
function pause() {
  const [reached, released] = [deferred(), deferred()];
  let left = Number.POSITIVE_INFINITY;
  const gate = () => {
    if (left-- !== 0) return;
    reached.resolve();
    return released.promise;
  };
  const arm = (operations: number) => {
    left = operations;
  };
  return { gate, arm, reached: reached.promise, release: released.resolve };
}

function deferred() {
  let resolve: () => void;
  const promise = new Promise<void>((given) => {
    resolve = given;
  });
  return { promise, resolve };
}

/** `connect` is called once in each test, and cleans up after itself. */
export function mapStateContract(name: string, connect: () => StateStore | Promise<StateStore>): void {
  const newStage = async () => new Stage(await connect());

  describe(`map states on ${name}`, () => {
    test.for(["the same task", "a new task"])("opaque: a key that the replay lacks is put back by %s", async (who) => {
      const stage = await newStage();
      const first = await stage.tasks("opaque");
      await add(first, stage.batch(1), { kept: 10, both: 1 });
      await add(first, stage.batch(2), { kept: 1, fresh: 1, both: 1 });
      const tasks = who === "a new task" ? await stage.tasks("opaque") : first;
      await add(tasks, stage.batch(2), { both: 5 });
      expect(await tasks[0].multiGet([["kept"], ["fresh"], ["both"]])).toEqual([10, undefined, 6]);
      await add(tasks, stage.batch(3), { kept: 1, fresh: 1 });
      expect(await stage.stored("opaque", ["kept", "fresh", "both"])).toEqual({ kept: 11, fresh: 1, both: 6 });
    });

    test.for([
      [2, 2],
      [3, 2],
      [1, 5],
    ])("opaque: a replay with no rows undoes what %i tasks wrote, in %i", async ([before, after]) => {
      const stage = await newStage();
      const words = [..."abcdefghijklmnop"];
      const ones = Object.fromEntries(words.map((word) => [word, 1]));
      const old = await stage.tasks("opaque", before);
      await add(old, stage.batch(1), ones);
      await add(old, stage.batch(2), { ...ones, fresh: 1 });
      await add(await stage.tasks("opaque", after), stage.batch(2), {});
      expect(await stage.stored("opaque", [...words, "fresh"])).toEqual(ones);
    });

    test("opaque: undoes a batch with more keys than one row of its log can list", async () => {
      const stage = await newStage();
      const words = Array.from({ length: 1500 }, (_, index) => `${index} ${'"é'.repeat(100)}`);
      await add(await stage.tasks("opaque"), stage.batch(1), Object.fromEntries(words.map((word) => [word, 1])));
      await add(await stage.tasks("opaque"), stage.batch(1), { [words[0]]: 7 });
      expect(await stage.stored("opaque", words)).toEqual({ [words[0]]: 7 });
    });

    test.for(["opaque", "transactional"] as const)(
      "%s: an older attempt changes nothing, at whichever step it was held up",
      async (kind) => {
        const store = await connect();
        const lost = { old: 1, shared: 1, fresh: 1 };
        const replayed = kind === "opaque" ? { shared: 3 } : lost;
        const expected = kind === "opaque" ? { old: 10, shared: 114 } : { old: 11, shared: 112, fresh: 1 };
        let held = 0;
        for (const isRestarted of [false, true]) {
          for (let step = 0; ; step++) {
            const [stage, stop] = [new Stage(store), pause()];
            const slow = await stage.tasks(kind, 1, stop);
            await add(isRestarted ? await stage.tasks(kind) : slow, stage.batch(1), { old: 10, shared: 11 });
            stop.arm(step);
            const older = add(slow, stage.batch(2), lost);
            if (await Promise.race([older.then(() => true), stop.reached])) break;
            const tasks = await stage.tasks(kind, 2);
            await add(tasks, stage.batch(2), replayed);
            await add(tasks, stage.batch(3), { shared: 100 });
            stop.release();
            await expect(older).rejects.toThrow(SUPERSEDED);
            expect(await stage.stored(kind, Object.keys(lost))).toEqual(expected);
            held++;
          }
        }
        expect(held).toBeGreaterThanOrEqual(9);
      },
    );

    test("transactional: a replay adds only to the keys that the failed attempt did not reach", async () => {
      const stage = await newStage();
      await add(await stage.tasks("transactional"), stage.batch(1), { a: 1 });
      await add(await stage.tasks("transactional", 2), stage.batch(1), { a: 1, b: 2 });
      expect(await stage.stored("transactional", ["a", "b"])).toEqual({ a: 1, b: 2 });
    });

    test("non-transactional: a replay adds again", async () => {
      const stage = await newStage();
      const tasks = await stage.tasks("non-transactional");
      for (const txid of [1, 1]) await add(tasks, stage.batch(txid), { a: 1 });
      expect(await stage.stored("non-transactional", ["a"])).toEqual({ a: 2 });
    });

    test("opaque: attempts that overlap, break off and change parallelism leave the sum of those that committed", async () => {
      const store = await connect();
      const words = [..."abcde"];
      const counts = fc.dictionary(fc.constantFrom(...words), fc.integer({ min: 1, max: 9 }));
      const attempt = fc.record({ counts, tasks: fc.integer({ min: 1, max: 3 }), steps: fc.nat(20) });
      const batches = fc.array(fc.array(attempt, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
      const property = fc.asyncProperty(batches, fc.boolean(), async (plan, wakesEarly) => {
        const [stage, model, sleepers] = [new Stage(store), {}, []];
        for (const [index, attempts] of plan.entries()) {
          for (const { counts, tasks, steps } of attempts.slice(1)) {
            const stop = pause();
            const states = await stage.tasks("opaque", tasks, stop);
            stop.arm(steps);
            const ended = add(states, stage.batch(index + 1), counts).catch((error) => {
              expect(error.message).toMatch(SUPERSEDED);
            });
            await Promise.race([ended, stop.reached]);
            sleepers.push({ ...stop, ended });
          }
          const [{ counts, tasks }] = attempts;
          const committed = add(await stage.tasks("opaque", tasks), stage.batch(index + 1), counts);
          if (wakesEarly) for (const { release } of sleepers) release();
          await committed;
          for (const [word, count] of Object.entries(counts)) model[word] = (model[word] ?? 0) + count;
        }
        for (const { release } of sleepers) release();
        await Promise.all(sleepers.map(({ ended }) => ended));
        expect(await stage.stored("opaque", words)).toEqual(model);
      });
      await fc.assert(property, { seed: 9, numRuns: 15 });
    });
  });
}
