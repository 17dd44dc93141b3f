import { basicBolt, run } from "shamal";
import { drpcClient, linearDrpc } from "shamal/drpc";
import { describe, expect, test } from "vitest";
import { freePort } from "../support/free-port.ts";
import { echo, get, serving } from "./support.ts";

const TEXT = "naïve 🌪 a/b?c=%d&e+f\r\n";

describe("HTTP", () => {
  test("Storm's three routes give the bare result", async () => {
    const { url } = await serving(echo);
    expect(await get(`${url}echo/${encodeURIComponent(TEXT)}`)).toEqual([200, TEXT]);
    expect(await get(`${url}echo`, { method: "POST", body: TEXT })).toEqual([200, TEXT]);
    expect(await get(`${url}echo/a/b+c?ignored`)).toEqual([200, "a/b+c"]);
    expect([await get(`${url}echo`), await get(`${url}echo/`)]).toEqual([200, 200].map((status) => [status, ""]));
    const { headers } = await fetch(`${url}echo/%3Cscript%3E`);
    expect(headers.get("content-type")).toBe("text/plain; charset=utf-8");
  });

  test("each failure has its status, its type and its cause", async () => {
    const { url } = await serving(echo, { "drpc.request.timeout.secs": 0.3, "drpc.max_buffer_size": 1000 });
    for (const [path, init, status, error, cause] of [
      ["ecko/a", {}, 404, "UNKNOWN_FUNCTION", 'Did you mean "echo"?'],
      ["echo/throw", {}, 400, "FAILED_REQUEST", 'a bolt of the topology "echo" failed it'],
      ["echo/drop", {}, 504, "SERVER_TIMEOUT", "no answer reached the result bolt"],
      ["echo/100%", {}, 400, "FAILED_REQUEST", "Write % as %25"],
      ["echo", { method: "POST", body: new Uint8Array([0xff]) }, 400, "FAILED_REQUEST", "not UTF-8"],
      ["echo", { method: "POST", body: "x".repeat(3e6) }, 413, "TOO_LARGE", "1,000 bytes"],
      ["echo", { method: "PUT" }, 405, "METHOD_NOT_ALLOWED", "Use GET"],
      ["../elsewhere", {}, 404, "NOT_FOUND", "Use GET"],
    ]) {
      const [found, body] = await get(url + path, init);
      expect([found, JSON.parse(body)]).toEqual([status, { error, errorMessage: expect.stringContaining(cause) }]);
    }
    expect(await get(`${url}echo/still`)).toEqual([200, "still"]);
  });
});

describe("the client", () => {
  test("overlapping calls each get their own result, past a server that is down", async () => {
    const { server } = await serving(echo);
    const client = drpcClient({ servers: [`127.0.0.1:${await freePort()}`, server] });
    const all = [TEXT, "", "x".repeat(2 ** 20), ...Array.from({ length: 50 }, (_, index) => String(index))];
    expect(await Promise.all(all.map((args) => client.execute("echo", args)))).toEqual(all);
  });

  test("its errors have types, and it goes on after each", async () => {
    const { server, url } = await serving(echo);
    const client = drpcClient({ servers: [server], timeoutMs: 500 });
    await expect(client.execute("ecko")).rejects.toMatchObject({ name: "DrpcError", type: "UNKNOWN_FUNCTION" });
    await expect(client.execute("echo", "throw")).rejects.toMatchObject({ type: "FAILED_REQUEST" });
    await expect(client.execute("echo", "drop")).rejects.toMatchObject({ type: "SERVER_TIMEOUT" });
    await expect(client.execute("echo", "x".repeat(2 ** 20 + 1))).rejects.toMatchObject({ type: "TOO_LARGE" });
    await expect(client.execute("echo", { a: 1 })).rejects.toThrow("Use JSON.stringify");
    const signal = AbortSignal.timeout(20);
    await expect(client.execute("echo", "drop", { signal })).rejects.toMatchObject({ name: "TimeoutError" });
    expect(await client.execute("echo", "still")).toBe("still");
    await expect(drpcClient({ servers: [new URL(url).host] }).execute("echo")).rejects.toThrow("speaks HTTP");
    expect(() => drpcClient({ servers: [url] })).toThrow("Give a list of HOST or HOST:PORT");
    expect(() => drpcClient({ server })).toThrow('Did you mean "servers"?');
  });

  test("it can wait for ever", async () => {
    const { server } = await serving(echo, { "drpc.request.timeout.secs": 0.1 });
    const client = drpcClient({ servers: [server], timeoutMs: Number.POSITIVE_INFINITY });
    await expect(client.execute("echo", "drop")).rejects.toThrow("no answer reached the result bolt");
  });

  test("closing it ends a call that is still connecting", async () => {
    const { server } = await serving(echo);
    const client = drpcClient({ servers: [server, server] });
    const call = client.execute("echo", "late");
    client.close();
    await expect(call).rejects.toMatchObject({ type: "UNREACHABLE" });
  });

  test("it hears of a shutdown, and outlives the server", async () => {
    const port = await freePort();
    const client = drpcClient({ servers: [`127.0.0.1:${port}`] });
    await expect(client.execute("echo")).rejects.toThrow(
      `cannot reach a DRPC server at 127.0.0.1:${port} (ECONNREFUSED)`,
    );
    const first = await serving(echo, { "drpc.port": port });
    const unanswered = client.execute("echo", "drop").catch(({ type }) => type);
    expect(await client.execute("echo", "a")).toBe("a");
    await first.end();
    expect(await unanswered).toBe("SERVER_SHUTDOWN");
    await serving(echo, { "drpc.port": port });
    expect(await client.execute("echo", "b")).toBe("b");
  });
});

test("a run does not start on a taken port, or open to all unasked", async () => {
  const { port } = new URL((await serving(echo)).url);
  const runWith = (config) => run(echo, { config: { "drpc.http.port": Number(port), ...config }, log() {} });
  await expect(runWith({})).rejects.toThrow(`${port} (EADDRINUSE). Stop what listens there, or change drpc.http.port.`);
  await expect(runWith({ "shamal.drpc.bind": "0.0.0.0" })).rejects.toThrow("Set SHAMAL_SECRET, or accept that");
});

test("a drain answers what the topology has taken, through all of a chain's steps", async () => {
  let proceed: () => void;
  const slow = basicBolt({
    outputs: ["request", "word"],
    create: () => ({
      async execute({ values }, out) {
        await new Promise<void>((resolve) => (proceed = resolve));
        out.emit(values);
      },
    }),
  });
  const { url, end } = await serving(linearDrpc("f").bolt("slow", slow).gather("all").reply());
  const result = get(`${url}f/a`);
  await expect.poll(() => proceed).toBeDefined();
  const ended = end();
  proceed();
  expect([await result, (await ended).clean]).toEqual([[200, '[["a"]]'], true]);
});
