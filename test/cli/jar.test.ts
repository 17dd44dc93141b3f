import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch-folder.ts";
import { zip } from "../support/zip.ts";
import { COMMAND, shamal, start } from "./shamal.ts";

const FLUX = "org.apache.storm.flux.Flux";
const SPOUT = `#!/usr/bin/env python3
import os, storm
class S(storm.Spout):
    def initialize(self, conf, context):
        storm.log("opened in " + os.getcwd())
        self.left = [[conf.get(key) for key in "abc"]]
    def nextTuple(self):
        if self.left: storm.emit([self.left.pop()], id=1)
S().run()`;
const flux = (config = "{}") => `
name: app
config: ${config}
spouts:
  - { id: s, className: org.apache.storm.flux.wrappers.spouts.FluxShellSpout, constructorArgs: [[./s.py], [v]] }
bolts:
  - { id: log, className: org.apache.storm.flux.wrappers.bolts.LogInfoBolt }
streams:
  - { from: s, to: log, grouping: { type: SHUFFLE } }`;

function withJar(entries, files = {}) {
  const folder = scratchFolder(files);
  zip(join(folder, "app.jar"), { "resources/s.py": SPOUT, ...entries });
  return folder;
}

const logged = ({ stderr }) => stderr.match(/(?<=stream: default, ).*/g);
const IDLE = "--exit-when-idle 0.1";

test("runs a YAML file on disk with a jar's scripts, and removes them afterwards", async () => {
  const folder = withJar({}, { "t.yaml": flux("{a: 1}") });
  const result = await shamal(`jar app.jar ${FLUX} --remote --jars x.jar t.yaml ${IDLE}`, folder);
  expect([result.status, logged(result)]).toEqual([0, ["[[1,null,null]]"]]);
  expect(result.stdout).toMatch(/s \[1\] \(\.\/s\.py\)\n[\s\S]*s --SHUFFLE--> log/);
  await expect.poll(() => existsSync(/opened in (.*)/.exec(result.stderr)[1])).toBe(false);
});

test("--resource reads the YAML, its filter and its includes from the jar", async () => {
  const includes = "\nincludes: [{ resource: true, file: /conf/more.yaml }]";
  const folder = withJar({
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Flux's placeholder
    "flux/t.yaml": flux('{a: "${x}"}') + includes,
    "conf/more.yaml": "config: {b: included}",
    "dev.properties": "x=filtered",
  });
  const result = await shamal(`jar app.jar ${FLUX} -nq -R /flux/t.yaml --filter dev.properties ${IDLE}`, folder);
  expect([result.stdout, logged(result)]).toEqual(["", ['[["filtered","included",null]]']]);
});

test.each([
  `-c c=given --config my.yaml jar app.jar ${FLUX} t.yaml`,
  `jar --config my.yaml app.jar -c c=given ${FLUX} t.yaml`,
  `jar app.jar ${FLUX} t.yaml --storm_config_opts c=given --config=my.yaml`,
  "run app.jar --topology t.yaml -c c=given --config my.yaml",
])("storm.yaml lies beneath the topology, and -c above it: %s", async (args) => {
  const files = { "t.yaml": flux("{b: own, c: own}"), "my.yaml": "\uFEFFa: base\r\nb: base\r\nc: base\r\n" };
  expect(logged(await shamal(`${args} ${IDLE}`, withJar({}, files)))).toEqual(['[["base","own","given"]]']);
});

test("~/.storm/storm.yaml is found before STORM_CONF_DIR's, and JVM keys are reported once", async () => {
  const folder = withJar(
    { "t.yaml": flux("{topology.worker.childopts: -Xmx1g, topology.kryo.register: [x]}") },
    { "home/.storm/storm.yaml": "a: home\nnimbus.host: old\nworker.childopts: x", "conf/storm.yaml": "a: conf" },
  );
  const run = (home) =>
    start(
      [
        "env",
        `HOME=${folder}/${home}`,
        "STORM_CONF_DIR=conf",
        "XDG_CACHE_HOME=",
        ...COMMAND,
        "validate",
        "app.jar",
        "-c",
        "topology.debug=true",
      ],
      folder,
    ).ended;
  writeFileSync(join(folder, "conf/storm.yaml"), "\ntopology.workers: many");
  expect(await run("home")).toMatchObject({ status: 0 });
  expect((await run("elsewhere")).stderr).toMatch(/^conf\/storm.yaml:2:1: error: config "topology.workers" is "many"/);
  const { stderr } = await shamal(`run app.jar --config home/.storm/storm.yaml ${IDLE}`, folder);
  expect(stderr.match(/(?<=no effect here: ).*/g)).toEqual([
    "topology.kryo.register, topology.worker.childopts, worker.childopts",
  ]);
});

test.each([`local --local-ttl 0.2 app.jar ${FLUX} -R t.yaml`, `jar app.jar ${FLUX} --local --sleep 200 -R t.yaml`])(
  "%s ends by itself",
  async (args) => {
    const result = await shamal(args, withJar({ "t.yaml": flux() }));
    expect([result.status, logged(result).length]).toEqual([0, 1]);
  },
);

test("--inactive starts the spout and asks nothing of it, and --dry-run starts nothing", async () => {
  const folder = withJar({ "t.yaml": flux() });
  const inactive = await shamal(`local --local-ttl 1 app.jar ${FLUX} -i -R t.yaml`, folder);
  expect([inactive.status, logged(inactive), inactive.stderr]).toEqual([0, null, expect.stringContaining("opened")]);
  expect(await shamal(`jar app.jar ${FLUX} -d -R t.yaml`, folder)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Topology Name: app"),
    stderr: "",
  });
});

test("run finds the jar's one topology among other YAML", async () => {
  const folder = withJar({
    "t.yaml": "includes: [{resource: true, file: part.yaml}]",
    "part.yaml": flux(),
    "log.yaml": "level: 1",
  });
  expect(logged(await shamal(`run app.jar ${IDLE}`, folder))).toHaveLength(1);
});

test("a Java main class is refused, with YAML that runs the jar's scripts", async () => {
  const split = "import storm\nclass B(storm.BasicBolt):\n  def process(self, tup): storm.emit(['seen'])\nB().run()";
  const folder = withJar({
    "resources/my split.py": split,
    "resources/util.py": "",
    "resources/storm.rb": "class Bolt",
  });
  const { status, stderr } = await shamal("jar app.jar com.example.Main --verbose prod", folder);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/"com.example.Main" is Java.*s.py, my split.py, util.py\.\n/),
  ]);
  const [, yaml, args] = /\n\n(.*)\n\nThen run: shamal (.*)\n/s.exec(stderr);
  writeFileSync(join(folder, "topology.yaml"), yaml);
  expect(logged(await shamal(`${args} ${IDLE}`, folder))).toEqual(['["seen"]']);
});

test.each([
  ["run app.jar", 1, "several topologies: a.yaml, b.yaml. Choose one with --topology"],
  ["validate app.jar --topology b.yaml", 1, /^app\.jar!\/b\.yaml:9:\d+: error: a stream leads to "lgo"/m],
  ["validate a.yaml --topology b.yaml", 1, "this is no jar"],
  [`jar app.jar ${FLUX} a.yaml`, 1, "in the jar, not on disk. Add --resource"],
  [`jar app.jar ${FLUX} -R c.yaml`, 1, 'there is no "c.yaml" in this jar'],
  [`jar app.jar ${FLUX.toLowerCase()} a.yaml`, 1, `Did you mean ${FLUX}?`],
  [`jar ap.jar ${FLUX} a.yaml`, 1, 'does not exist. Did you mean "app.jar"?'],
  [`jar app.jar ${FLUX}`, 2, "Flux takes one YAML file, and was given none"],
  [`jar app.jar ${FLUX} --resorce a.yaml`, 2, "unknown option '--resorce'"],
  ["jar app.jar a.yaml", 2, "put the main class before the YAML file"],
  ["run app.jar --config none.yaml", 1, "none.yaml: error: this config file does not exist"],
])("%s is explained", async (args, status, message) => {
  const result = await shamal(args, withJar({ "a.yaml": flux(), "b.yaml": flux().replace("to: log", "to: lgo") }));
  expect(result.stderr).toMatch(message);
  expect([result.status, result.stderr]).toEqual([status, expect.not.stringMatching(/\n\s+at /)]);
});
