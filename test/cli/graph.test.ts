import { expect, test } from "vitest";
import { shamal } from "./shamal.ts";

test("prints each component and edge, with names that stay text", async () => {
  const yaml = `
spouts: [{ id: end, command: python3 my_spout.py, outputs: { default: [word], "a|b": [x] } }]
bolts: [{ id: '<b>"%%é"</b>', builtin: log, parallelism: 2 }]
streams:
  - { from: end, to: '<b>"%%é"</b>', grouping: { fields: [word] } }
  - { from: end, to: '<b>"%%é"</b>', stream: "a|b", grouping: all }`;
  expect((await shamal("graph t.yaml", { "t.yaml": yaml })).stdout).toBe(`flowchart LR
  n0(["end<br>python3 my_spout.py"])
  n1["#60;b#62;#34;#37;#37;é#34;#60;/b#62; ×2"]
  n0 -->|"fields(word)"| n1
  n0 -->|"a#124;b: all"| n1
`);
});
