import { execFile, execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { withStormEcho } from "../../../bench/drpc/on-storm.ts";
import { echo, example, serving } from "../../drpc/support.ts";
import { scratchFolder } from "../../support/scratch-folder.ts";
import { daemons, OUTWARD, SECRET } from "../daemons/support/daemons.ts";
import { Host } from "../faults/support/network.ts";
import { cliPath, projectDir, stormHome } from "../support/tools.ts";

const JAVA_CLIENT = [
  ...["java", "-XX:TieredStopAtLevel=1", "-cp", join(stormHome, "lib/*")],
  join(projectDir, "test/integration/trident/DrpcCalls.java"),
];
const outcomes = ({ stdout }) => [...stdout.matchAll(/^=> (.*)$/gm)].map(([, outcome]) => outcome);

test("[ci] Storm's Java client gets results and typed errors", async () => {
  const { server } = await serving(echo, { "drpc.request.timeout.secs": 1 });
  const text = encodeURIComponent("naïve/🌪\n");
  const calls = ["echo", text, "ecko", "a", "echo", "throw", "echo", "drop", "echo", ""];
  const [java, ...args] = [...JAVA_CLIENT, ...server.split(":"), ...calls];
  expect(outcomes(await promisify(execFile)(java, args))).toEqual([
    text,
    'FAILED_REQUEST: there is no function "ecko". Did you mean "echo"?',
    expect.stringMatching(/^FAILED_REQUEST: .*failed it/),
    expect.stringMatching(/^SERVER_TIMEOUT: .*in 1 second/),
    "",
  ]);
});

test("our client calls Storm's server, with a secret that Storm does not know of", async () => {
  await withStormEcho({ "drpc.request.timeout.secs": 4 }, async (cluster) => {
    const env = { SHAMAL_SECRET: SECRET };
    expect(await cluster.shamal(["drpc-client", "echo", "naïve 🌪", "nobody", "a"], { env })).toEqual({
      status: 1,
      stdout: 'echo "naïve 🌪" => "naïve 🌪"\n',
      stderr: expect.stringContaining("Timed Out"),
    });
  });
});

/** Prints the status and the body. Its arguments are the URL and a token. */
const FETCH = [
  ...[process.execPath, "--input-type=module", "-e"],
  `const response = await fetch(process.argv[1], { headers: { authorization: "Bearer " + process.argv[2] } });
   console.log(response.status, await response.text());`,
];

test("a cluster's topology answers through shamal drpc, which other machines need the secret for", async () => {
  onTestFinished(() => daemons.stop());
  await daemons.start();
  const secret = `-c shamal.secret.file=${daemons.secretFile}`;
  const launchServer = () =>
    daemons.run([
      ...["bash", "-c", '"$@" >>drpc.log 2>&1 & echo $!', "-", process.execPath, cliPath],
      ...`drpc -c shamal.bind=${OUTWARD} ${secret}`.split(" "),
    ]);
  const pid = (await launchServer()).stdout.trim();
  const submit = `submit ${example("reach/topology.ts")} -c topology.workers=2 -c drpc.servers=["${OUTWARD}"]`;
  expect(await daemons.shamal(submit)).toMatchObject({ status: 0 });
  const call = (options) => daemons.shamal(`drpc-client ${options} reach example.com/tides`);
  const answers = async () => (await call(`--server ${OUTWARD} ${secret}`)).stdout.endsWith('=> "8"\n');
  await daemons.until("an answer", answers);

  expect((await call(`--server ${OUTWARD}`)).stderr).toContain("it needs the cluster's secret");
  const java = async (host) =>
    outcomes(await daemons.run([...JAVA_CLIENT, host, "3772", "reach", "example.com/storms"]));
  expect(await java("127.0.0.1")).toEqual(["7"]);
  expect(await java(OUTWARD)).toEqual([expect.stringMatching(/^AuthorizationException: .*SSH tunnel/)]);

  const token = (await daemons.shamal(`drpc-client --print-token ${secret}`)).stdout.trim();
  const get = async (host, shown) =>
    (await daemons.run([...FETCH, `http://${host}:3774/drpc/reach/example.com/tides`, shown])).stdout;
  expect([await get(OUTWARD, token), await get("127.0.0.1", "none")]).toEqual(["200 8\n", "200 8\n"]);
  expect(await get(OUTWARD, "wrong")).toMatch(/^403 .*NOT_AUTHORIZED/);

  await daemons.run(["kill", "-KILL", pid]);
  await daemons.until("a warning", () => daemons.log("worker").includes("no link to the DRPC server"));
  await launchServer();
  await daemons.until("an answer from the new server", answers);
});

test("[ci] with TLS, other machines need it on both ports, and loopback does not", async () => {
  const folder = scratchFolder({ secret: SECRET });
  const [cert, key, log] = ["cert.pem", "key.pem", "drpc.log"].map((name) => join(folder, name));
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=drpc -addext subjectAltName=IP:${OUTWARD}`;
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const namespaces = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--fork", "--kill-child"];
  const host = await Host.boot(namespaces, { HOME: folder, NODE_EXTRA_CA_CERTS: cert });
  onTestFinished(() => host.halt());
  await host.bash(`ip link set lo up; ip address add ${OUTWARD}/32 dev lo`);
  const shamal = (line) => [
    "env",
    "-C",
    folder,
    process.execPath,
    cliPath,
    ...`${line} -c shamal.secret.file=secret`.split(" "),
  ];
  await host.launch(
    shamal(`drpc -c shamal.bind=${OUTWARD} -c shamal.tls.cert.file=cert.pem -c shamal.tls.key.file=key.pem`),
    log,
  );
  await expect.poll(() => readFileSync(log, "utf8")).toContain("DRPC takes HTTP");

  // No topology is there, so a caller who gets in is told that the function is unknown.
  const call = async (options) => (await host.run(shamal(`drpc-client f a --server ${options}`))).stderr;
  expect(await call(`${OUTWARD} -c shamal.tls.ca.file=cert.pem`)).toContain("there is no function");
  expect(await call("127.0.0.1")).toContain("there is no function");
  expect(await call(OUTWARD)).toContain("it takes only TLS");
  const token = (await host.run(shamal("drpc-client --print-token"))).stdout.trim();
  const get = async (origin, shown) => (await host.run([...FETCH, `${origin}:3774/drpc/f`, shown])).stdout;
  expect(await get(`https://${OUTWARD}`, token)).toMatch(/^404 .*UNKNOWN_FUNCTION/);
  expect(await get("http://127.0.0.1", "none")).toMatch(/^404 .*UNKNOWN_FUNCTION/);
  expect(await get(`https://${OUTWARD}`, SECRET)).toMatch(/^403 .*Bearer TOKEN/);
  expect(await get(`http://${OUTWARD}`, token)).toMatch(/^403 .*only HTTPS/);
});
