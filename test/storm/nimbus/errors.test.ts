import { expect, test } from "vitest";
import { explain } from "../../../src/storm/nimbus/errors.ts";
import { ApplicationError } from "../../../src/thrift/client.ts";

test.each([
  ["it is busy", "it is busy."],
  ["it is busy.", "it is busy."],
  ['Did you mean "sink"?', 'Did you mean "sink"?'],
])("a refusal ends in one mark: %s", (reason, shown) => {
  const { message } = explain(new ApplicationError({ message: reason }), { address: "n:1", method: "setLogConfig" });
  expect(message).toBe(`Nimbus at n:1 refuses: ${shown}`);
});
