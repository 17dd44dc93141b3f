import { expect, test } from "vitest";
import { shamal } from "../../../cli/shamal.ts";
import { scratchFolder } from "../../../support/scratch-folder.ts";
import { kafka, newTopic, PASSWORD, read, readAll, write } from "./rig.ts";

const part = (json) => Buffer.from(JSON.stringify(json)).toString("base64url");
const unsignedToken = () => `${part({ alg: "none" })}.${part({ sub: "ada", exp: Date.now() / 1000 + 600 })}.`;
const withSasl = (sasl) => ({ brokers: kafka.broker.addressOf("SASL_SSL"), tls: { ca: kafka.cert }, sasl });
const withPassword = (mechanism, password = PASSWORD) => withSasl({ mechanism, username: "ada", password });

test.each([
  ["PLAIN", () => withPassword("plain")],
  ["SCRAM-SHA-256", () => withPassword("scram-sha-256")],
  ["SCRAM-SHA-512 [ci]", () => withPassword("scram-sha-512")],
  ["OAUTHBEARER", () => withSasl({ mechanism: "oauthbearer", token: unsignedToken })],
  [
    "a client's certificate",
    () => ({ brokers: kafka.broker.addressOf("SSL"), tls: { ca: kafka.cert, cert: kafka.cert, key: kafka.key } }),
  ],
])("a sink and a spout log in over TLS by %s", async (_name, access) => {
  const topic = await newTopic();
  await write([{ value: "sealed" }], { topic, value: "value", ...access() }).ended;
  expect((await readAll({ topics: topic, ...access() })).values()).toEqual(["sealed"]);
});

test.each([
  ["a wrong password", () => withPassword("scram-sha-256", "wrong"), 'refused the credentials. Check "sasl"'],
  ["an unknown authority", () => ({ ...withPassword("plain"), tls: true }), "TLS failed: self-signed certificate"],
  [
    "no certificate",
    () => ({ brokers: kafka.broker.addressOf("SSL"), tls: { ca: kafka.cert } }),
    /TLS failed: .*certificate/,
  ],
  [
    "SASL where there is none",
    () => ({ sasl: { username: "ada", password: PASSWORD } }),
    "the broker expects no SASL on that port",
  ],
])("%s stops the run, with the cause", async (_name, access, cause) => {
  await expect(read({ topics: "any", ...access() }).ended).rejects.toThrow(cause);
});

test.each([
  ["SASL", () => withSasl(undefined)],
  ["TLS", () => ({ brokers: kafka.broker.addressOf("SSL") })],
])("a port that wants %s, and only hangs up, gets a hint", async (_name, access) => {
  const { logs } = read({ topics: "any", ...access() });
  await expect.poll(() => logs.join()).toContain('Check that "tls" and "sasl" fit that port. Trying again');
});

test("YAML takes the password from a secret, and shows it nowhere", async () => {
  const topics = await newTopic();
  await kafka.java.send(topics, [{ value: "sealed" }]);
  const secrets = scratchFolder({ right: `${PASSWORD}\n`, wrong: "not-the-password" });
  const runWith = (name) => {
    const access = withPassword("plain", `secret:file:${secrets}/${name}`);
    const yaml = JSON.stringify({
      spouts: [{ id: "in", builtin: "kafka", options: { topics, group: name, follow: false, ...access } }],
      bolts: [{ id: "out", builtin: "stdout" }],
      streams: [{ from: "in", to: "out" }],
    });
    return shamal("run t.yaml --log-level debug", { "t.yaml": yaml });
  };
  const [right, wrong] = [await runWith("right"), await runWith("wrong")];
  expect(right).toMatchObject({ status: 0, stdout: expect.stringContaining('"value":"sealed"') });
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("refused the credentials") });
  expect(right.stderr + wrong.stderr).not.toMatch(/north-wind|not-the-password|\n\s+at /);
});
