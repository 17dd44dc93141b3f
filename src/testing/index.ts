// The public API of `shamal/testing`.

export { type TestOptions, type TopologyTest, testTopology } from "./test-topology.ts";
