// The word count that kill-rig.ts strikes at. Its config chooses the spout's kind and the state's.
import { setTimeout as delay } from "node:timers/promises";
import { fileBatchSpout } from "shamal/connectors";
import { count, nonTransactionalMap, opaqueMap, shellFunction, transactionalMap, trident } from "shamal/trident";

const MAPS = { opaque: opaqueMap, transactional: transactionalMap, "non-transactional": nonTransactionalMap };
const BATCH_SIZES = [7, 40, 150];

/** Each plan has a size of its own, so an opaque replay does differ. It logs how far it has committed. */
function lines(path, kind) {
  const spouts = BATCH_SIZES.map((batchSize) => fileBatchSpout({ path, kind, batchSize, follow: true }));
  async function coordinator(context) {
    const all = await Promise.all(spouts.map((spout) => spout.coordinator(context)));
    return {
      plan: (previous, txid) => all[Math.floor(Math.random() * all.length)].plan(previous, txid),
      success: ([[, { to }]]) => context.log.info(`committed ${to.lines} lines`),
      close: () => Promise.all(all.map((each) => each.close())),
    };
  }
  return { ...spouts[0], coordinator };
}

export default function wordCount(config) {
  const topology = trident("killed");
  const counts = topology
    .newStream("lines", lines(config.input, config.spout))
    .shuffle()
    .flatMap(shellFunction({ command: ["python3", "words.py"], outputs: ["word"] }))
    .parallelismHint(2)
    .groupBy("word")
    .persistentAggregate("counts", MAPS[config.state](), { count: count() })
    .parallelismHint(Number(config.tasks));
  // Most kills should come where they hurt: after the state's write, and before the commit is on record.
  counts
    .newValuesStream()
    .aggregate({ keys: count() })
    .peek(() => delay(10));
  topology
    .newDRPCStream("count")
    .flatMap(["word"], ({ args }) => args.split(" ").map((word) => [word]))
    .stateQuery(counts, "word");
  return topology;
}
