// The public API of `shamal/testing`.

export type { ContractCheck } from "./contracts/check.ts";
export { type SpoutRig, spoutContract } from "./contracts/spout.ts";
export { stateStoreContract } from "./contracts/store.ts";
export { type TestOptions, type TopologyTest, testTopology } from "./test-topology.ts";
