import { expect, test } from "vitest";
import { startShamal } from "../../../cli/shamal.ts";
import { blocks } from "../../../docs/blocks.ts";
import { kafka } from "./rig.ts";

test("its topology runs", async () => {
  for (const topic of ["orders", "totals"]) await kafka.java.create(topic);
  await kafka.java.send("orders", [{ value: '{"customer": "ada", "price": 3, "quantity": 4}' }]);
  const files = { "t.yaml": blocks("kafka", "yaml")[0], "total.py": blocks("kafka", "python")[0] };
  startShamal(`run t.yaml -c brokers=${kafka.broker.address}`, files);
  await expect
    .poll(() => kafka.java.read("totals"))
    .toMatchObject([{ key: "ada", value: '{"customer":"ada","total":12}' }]);
});
