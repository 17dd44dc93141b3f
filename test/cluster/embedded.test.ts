import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ClusterState } from "../../src/cluster/state/cluster-state.ts";
import { EmbeddedZooKeeper } from "../../src/cluster/store/embedded.ts";
import { storeContract } from "./store-contract.ts";

storeContract(() => {
  const server = new EmbeddedZooKeeper();
  return async () => {
    const store = server.connect();
    return {
      store,
      cut: () => store.setConnected(false),
      expire: () => store.expire(),
      mend: () => store.setConnected(true),
    };
  };
});

test.each([
  [gzipSync('{"version":2,"record":{}}'), "/storms/x in ZooKeeper has format 2"],
  [gzipSync("Apache Storm's Thrift"), "/storms/x in ZooKeeper was not written by Shamal"],
])("a record that we cannot read is named (%#)", async (data, message) => {
  const state = new ClusterState(new EmbeddedZooKeeper().connect());
  await state.commit([
    { op: "create", path: "/storms" },
    { op: "create", path: "/storms/x", data },
  ]);
  await expect(state.storms.all()).rejects.toThrow(message);
});

test("a sweep removes the reports on topologies that are gone, and no others", async () => {
  const state = new ClusterState(new EmbeddedZooKeeper().connect());
  await state.storms.put("live", {});
  for (const id of ["live", "gone"]) await state.errors(id).put("split", []);
  await state.sweep();
  expect(await state.store.children("/errors")).toEqual(["live"]);
});
