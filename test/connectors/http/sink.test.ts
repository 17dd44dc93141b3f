import { expect, test, vi } from "vitest";
import { bodyOf, itemEncoder } from "../../../src/connectors/http/sending/encode.ts";
import { httpSink } from "../../../src/connectors/index.ts";
import { eventually } from "../support.ts";
import { sending, serving } from "./support.ts";

const numbers = (count) => Array.from({ length: count }, (_, index) => index);

test.each([
  [{}, "application/json", '{"v":"a"}'],
  [{ batchSize: 2, value: "v" }, "application/json", '["a"]'],
  [{ batchSize: 2, format: "json-lines" }, "application/x-ndjson", '{"v":"a"}\n'],
  [{ batchSize: 2, format: "text", value: "v" }, "text/plain; charset=utf-8", "a\n"],
  [{ format: "text", value: "v", headers: { "Content-Type": "text/csv" } }, "text/csv", "a"],
])("with %j it sends %s", async (options, type, expected) => {
  const { url, requests, bodies } = await serving();
  await sending({ url, ...options }, ["a"]).ended;
  expect([requests[0].headers["content-type"], bodies()]).toEqual([type, [expected]]);
});

test.each([
  ["json", '["a",1]'],
  ["json-lines", '"a"\n1\n'],
  ["text", "a\n1\n"],
])("a batch makes one body as %s", (format, expected) => {
  const options = httpSink.about.options.parse({ url: "http://127.0.0.1", format, value: "v", batchSize: 2 });
  const items = ["a", 1].map((value) => itemEncoder(options)({ fields: ["v"], values: [value] }));
  expect(String(bodyOf(items, options))).toBe(expected);
});

test.each([
  [["a", "b"], ["x", [1, { c: null }]], '{"a":"x","b":[1,{"c":null}]}'],
  [["a", "1"], [1, 2], '{"a":1,"1":2}'],
  [["__proto__"], [{}], '{"__proto__":{}}'],
  [["a", "b"], [2n ** 70n, -0], '{"a":1180591620717411303424,"b":-0.0}'],
])("a batch of whole tuples keeps the fields %j and their values exact", (fields, values, expected) => {
  const options = httpSink.about.options.parse({ url: "http://127.0.0.1", batchSize: 2 });
  const tuples = [
    { fields: ["v"], values: [0] },
    { fields, values },
  ];
  expect(bodyOf(tuples.map(itemEncoder(options)), options)).toBe(`[{"v":0},${expected}]`);
});

test("a value stays a value in the URL, the headers and the body", async () => {
  const { url, requests } = await serving();
  const values = [
    `"it's"`,
    "$& $1 $x {v}",
    "../../a/b",
    "a\r\nX-Evil: 1",
    "'; DROP TABLE t; --",
    "?a=1&b#%2F",
    " é😀 ",
  ];
  const options = { url: `${url}/in/{v}/é?q={v}`, headers: { "X-V": "{v}" }, batchSize: 10, concurrency: 1 };
  const run = sending(options, [...values, "..", ".", ""]);
  await run.ended;
  const places = requests.map(({ url: path, headers, body }) => {
    const { pathname, searchParams } = new URL(path, url);
    const segments = pathname.split("/").map(decodeURIComponent);
    return [segments, [...searchParams], decodeURIComponent(headers["x-v"]), headers["x-evil"], JSON.parse(body)];
  });
  expect(places).toEqual(values.map((v) => [["", "in", v, "é"], [["q", v]], v, undefined, [{ v }]]));
  expect(run.dead().map(({ values }) => values[0])).toEqual(["..", ".", ""]);
});

test("a line end cannot add a record to a batch of text", async () => {
  const { url, bodies } = await serving();
  const run = sending({ url, format: "text", value: "v", batchSize: 9 }, ["a", "b\nc"]);
  await run.ended;
  expect([bodies(), run.dead().length]).toEqual([["a\n"], 1]);
});

test.each([
  [422, {}],
  [500, { giveUpAfter: "0s" }],
])("a tuple that gets %i goes to the dead-letter file, and the rest of its batch is sent", async (status, more) => {
  const taken = [];
  const { url } = await serving(({ body }) => {
    if (JSON.parse(body).includes(13)) return [status, {}, "13 is\nunlucky"];
    taken.push(...JSON.parse(body));
    return [204];
  });
  const run = sending({ url, value: "v", batchSize: 50, concurrency: 1, ...more }, numbers(50));
  expect(await run.ended).toMatchObject({ clean: true });
  expect(taken).toEqual(numbers(50).filter((n) => n !== 13));
  expect(run.dead()).toMatchObject([{ values: [13], error: expect.stringMatching(`${status} .*: 13 is unlucky`) }]);
});

test("it retries after silence and after an error, no sooner than Retry-After", async () => {
  const answers = [undefined, [502], [429, { "retry-after": "1" }], [200]];
  const { url, requests } = await serving((_, count) => answers[count - 1]);
  const run = sending({ url: `${url}/private-path`, timeout: "300ms" }, [1]);
  expect(await run.ended).toMatchObject({ clean: true });
  expect(requests[3].atMs - requests[2].atMs).toBeGreaterThanOrEqual(1000);
  expect(run.logs).toContain(`warn: cannot send to ${url}: no answer came within 300 ms. Trying again`);
  expect(run.logs.join()).not.toContain("private-path");
});

test("no more than concurrency requests are under way, and one that is stuck holds up no other", async () => {
  const held = [];
  const { url, requests } = await serving(() => new Promise((resolve) => held.push(() => resolve([200]))));
  const run = sending({ url, concurrency: 3 }, numbers(10));
  for (let count = 3; count <= 10; count++) {
    await eventually(() => expect(requests).toHaveLength(count));
    held.pop()();
  }
  for (const answer of held) answer();
  expect(await run.ended).toMatchObject({ clean: true });
});

test("a redirect keeps the credentials only on the same server", async () => {
  const other = await serving();
  const own = await serving(({ url }) => [url === "/a" ? 308 : 307, { location: url === "/a" ? "/b" : other.url }]);
  await sending({ url: `${own.url}/a`, token: "t0ken", headers: { "X-Key": "k" } }, [1]).ended;
  const seen = [...own.requests, ...other.requests];
  expect(seen.map(({ headers, body }) => [headers.authorization, headers["x-key"], body])).toEqual([
    ["Bearer t0ken", "k", '{"v":1}'],
    ["Bearer t0ken", "k", '{"v":1}'],
    [undefined, undefined, '{"v":1}'],
  ]);
});

test.each([
  [401, 'Check "token"'],
  [403, 'Check "token"'],
  [404, 'Check "url"'],
  [302, "Give the final address"],
])("a first answer of %i stops the run, and sets nothing aside", async (status, fix) => {
  const run = sending({ url: (await serving(() => [status, { location: "/login" }])).url }, [1]);
  await expect(run.ended).rejects.toThrow(fix);
  expect(run.dead()).toEqual([]);
});

test("a misspelt field stops the run, and sets nothing aside", async () => {
  const run = sending({ url: (await serving()).url, value: "vv" }, [1]);
  await expect(run.ended).rejects.toThrow('no field "vv". Did you mean "v"?');
  expect(run.dead()).toEqual([]);
});

test("after a success, a 403 refuses its tuple alone", async () => {
  const { url } = await serving(({ body }) => [body === "2" ? 403 : 200]);
  const run = sending({ url, value: "v", concurrency: 1 }, [1, 2, 3]);
  await run.ended;
  expect(run.dead()).toMatchObject([{ values: [2] }]);
});

test("the parts of a request that the server quotes are masked", async () => {
  const { url } = await serving(({ url, headers }) => [400, {}, `${url} ${headers.authorization} ${headers["x-key"]}`]);
  const run = sending(
    { url: `${url}/hooks/T0KEN?key=T0KEN`, token: "the-T0KEN", headers: { "X-Key": "a-T0KEN-too" } },
    [1],
  );
  await run.ended;
  expect(run.dead()[0].error).toMatch(/Bad Request: \*\*\*\?\*\*\* Bearer \*\*\* \*\*\*$/);
  expect(run.logs.join()).not.toContain("T0KEN");
});

test("a secret that the server quotes stays out of the log and the dead-letter file", async () => {
  const { url, requests } = await serving(({ headers, url }) => [400, {}, `${headers.authorization} ${url}`]);
  vi.stubEnv("HOOK_PASSWORD", "hunter22");
  const run = sending({ url, username: "ann", password: "secret:env:HOOK_PASSWORD" }, [1]);
  await run.ended;
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("ann:hunter22")}`);
  expect(run.dead()[0].error).toContain("Basic *** /");
  expect(run.logs.join()).not.toContain(btoa("ann:hunter22"));
});

test.each([
  [{ url: "https://ann:hunter2@{host}/hunter2" }, "fields only in its path and query"],
  [{ url: "example.com/hunter2" }, "a URL such as"],
  [{ headers: { "X-Key": "hunter2\n" } }, "one line of ASCII"],
  [{ headers: { "Content-Length": "1" } }, "no such header"],
  [{ token: "hunter2 x" }, "without spaces"],
  [{ token: "hunter2", username: "ann" }, "left out"],
  [{ tls: true }, "an https:// URL"],
])("%j is refused without showing a secret", (options, words) => {
  const { fault } = httpSink({ url: "http://127.0.0.1/hunter2", ...options });
  expect(fault).toContain(words);
  expect(fault).not.toContain("hunter2");
});
