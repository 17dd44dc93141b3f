// Prints what ZooKeeper holds, as JSON. Its argument is a daemon's storm.yaml.
import process from "node:process";
import { daemonConfig } from "../../../../dist/cluster/daemon-config.js";
import { ClusterState } from "../../../../dist/cluster/state/cluster-state.js";
import { ZooKeeperStore } from "../../../../dist/cluster/store/zookeeper.js";
import { readStormConf } from "../../../../dist/storm/storm-conf.js";

const store = new ZooKeeperStore(daemonConfig(await readStormConf(process.argv[2])).zookeeper, () => {});
const state = new ClusterState(store);
await new Promise((resolve) => store.watch("/", () => store.connected && resolve()));
const records = async (table) => [...(await table.all()).values()];
const hosts = async (table) => (await records(table)).map(({ host }) => host).sort();
console.log(
  JSON.stringify({
    leader: (await state.leader())?.host,
    nimbuses: await hosts(state.nimbuses),
    supervisors: await hosts(state.supervisors),
    seats: (await records(state.assignments)).flatMap(({ run, seats }) => seats.map((seat) => ({ run, ...seat }))),
  }),
);
await store.close();
