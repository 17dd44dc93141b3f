// One total for a whole stream, kept by hand as in Storm's transactional topologies: the total is stored with the txid
// that last changed it, so a replay is known. Batch 2 fails once after its write, to show that.
import { field } from "shamal";
import { count, fixedBatchSpout, type State, type StateDefinition, trident } from "shamal/trident";

const ANIMALS = ["cat", "dog", "chicken", "cat", "dog", "apple", "cat", "dog", "apple", "banana", "cat"];
const ROW = { partition: 0, key: '"total"' };

interface Total extends State {
  add(rows: number): Promise<{ txid: number; total: number }>;
}

const total: StateDefinition<Total> = {
  kind: "transactional",
  async open(context) {
    const table = await context.openTable(context.stateName);
    let batch = { txid: 0, attempt: 0 };
    return {
      begin(begun) {
        batch = begun;
      },
      async add(rows) {
        const [row] = await table.get([ROW]);
        const stored = row ? JSON.parse(row.value) : { txid: 0, total: 0 };
        if (stored.txid === batch.txid) return stored;
        const next = { txid: batch.txid, total: stored.total + rows };
        // With the attempt as its stamp, a write that comes late cannot undo a newer one.
        if (await table.write([{ ...ROW, value: JSON.stringify(next) }], batch.attempt)) return next;
        throw new Error("a later attempt has written the total");
      },
      close: () => table.close(),
    };
  },
};

const topology = trident("trident-global-count");
let hasFailed = false;

topology
  .newStream("words", fixedBatchSpout({ fields: ["word"], rows: ANIMALS.map((word) => [word]), batchSize: 3 }))
  .parallelismHint(2)
  // Each task counts its share, and only those counts travel.
  .aggregate({ rows: count() })
  .global()
  .partitionPersist("total", total, {
    outputs: { txid: field<number>(), total: field<number>() },
    update: async (state, [batch], emit) => emit(await state.add(batch?.rows ?? 0)),
  })
  .newValuesStream()
  .peek(({ txid, total }) => {
    if (txid === 2 && !hasFailed) {
      hasFailed = true;
      throw new Error("on purpose, to have the batch replayed");
    }
    console.log(`${total} words after batch ${txid}`);
  });

export default topology;
