// A program for `shamal shell`. Usage: submit.mjs NAME HOST PORT LOCATION
import process from "node:process";
import { withNimbus } from "../../../../dist/storm/nimbus/client.js";

const [name, host, port, location] = process.argv.slice(2);
const spout = {
  spout_object: { shell: { execution_command: "python3", script: "ones.py" } },
  common: {
    inputs: new Map(),
    streams: new Map([["default", { output_fields: ["n"], direct: false }]]),
    parallelism_hint: 2,
  },
};
const topology = { spouts: new Map([["ones", spout]]), bolts: new Map(), state_spouts: new Map() };
await withNimbus({ nimbus: `${host}:${port}` }, (nimbus) =>
  nimbus.submit({ name, location, jsonConf: "{}", topology }),
);
