import { expect, test } from "vitest";
import { shamal } from "./shamal.ts";

test.each([
  // An address that is reserved for documentation, so no machine has it.
  ["-c shamal.bind=192.0.2.1 -c shamal.open=true", /^error: workers cannot listen on 192.0.2.1 .*shamal.bind.*\n$/],
  ["-c shamal.tls.cert.file=x.pem -c shamal.tls.key.file=x.pem", /^error: cannot set up TLS from .*x.pem.*\n$/],
])("a supervisor whose workers could not listen does not start: %s", async (flags, message) => {
  expect(await shamal(`supervisor --config storm.yaml ${flags}`, { "x.pem": "text", "storm.yaml": "" })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message),
  });
});
