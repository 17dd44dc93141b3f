// The word count on Storm's stock client or ours, whichever is found first. It keeps to the method of workload.py.
const { readdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const storm = require("./storm");

const REPORT_ID = -1;
const SENTENCES = readFileSync("sentences.txt", "utf8").trim().split("\n");

function ignoreTaskIds() {}

class Lines extends storm.Spout {
  emitted = 0;
  acked = 0;
  failed = 0;
  measured = 0;
  reportSent = false;

  initialize(conf, _context, done) {
    this.out = conf["workload.out"];
    this.measureSecs = Number(conf["workload.measure.secs"]);
    this.measureFrom = performance.now() + 1000 * Number(conf["workload.warmup.secs"]);
    this.measureTo = this.measureFrom + 1000 * this.measureSecs;
    done();
  }

  activate(done) {
    done();
  }

  deactivate(done) {
    done();
  }

  nextTuple(done) {
    if (performance.now() < this.measureTo) {
      const line = this.emitted++;
      this.emit({ tuple: [SENTENCES[line % SENTENCES.length]], id: line }, ignoreTaskIds);
    } else if (!this.reportSent && this.acked + this.failed >= this.emitted) {
      this.reportSent = true;
      this.emit({ tuple: [this.out], stream: "report", id: REPORT_ID }, ignoreTaskIds);
    }
    done();
  }

  ack(line, done) {
    if (line === REPORT_ID) {
      this.writeResult();
    } else {
      const now = performance.now();
      this.acked++;
      if (now >= this.measureFrom && now < this.measureTo) this.measured++;
    }
    done();
  }

  fail(line, done) {
    this.failed++;
    if (line === REPORT_ID) this.writeResult();
    done();
  }

  writeResult() {
    const { out, emitted, acked, failed } = this;
    const expected = new Map();
    for (const [index, sentence] of SENTENCES.slice(0, emitted).entries()) {
      const times = Math.ceil((emitted - index) / SENTENCES.length);
      for (const word of sentence.split(" ")) expected.set(word, (expected.get(word) ?? 0) + times);
    }
    // Compared as lists, so a word that reached two tasks is a mismatch.
    const files = readdirSync(out).filter((name) => name.startsWith("counts-"));
    const counted = files.flatMap((name) => JSON.parse(readFileSync(`${out}/${name}`, "utf8")));
    const counts_ok = failed === 0 && acked > 0 && String(counted.sort()) === String([...expected].sort());
    const lines_per_sec = Math.round(this.measured / this.measureSecs);
    writeFileSync(`${out}/result.tmp`, JSON.stringify({ counts_ok, lines_per_sec, emitted, acked, failed }));
    renameSync(`${out}/result.tmp`, `${out}/result.json`);
  }
}

class Split extends storm.BasicBolt {
  process(tuple, done) {
    for (const word of tuple.values[0].split(" ")) this.emit({ tuple: [word], anchorTupleId: tuple.id }, ignoreTaskIds);
    done();
  }
}

class Count extends storm.BasicBolt {
  counts = new Map();

  initialize(_conf, context, done) {
    this.task = context.taskid;
    done();
  }

  process(tuple, done) {
    const [value] = tuple.values;
    if (tuple.stream === "report") writeFileSync(`${value}/counts-${this.task}.json`, JSON.stringify([...this.counts]));
    else this.counts.set(value, (this.counts.get(value) ?? 0) + 1);
    done();
  }
}

new ({ lines: Lines, split: Split, count: Count })[process.argv[2]]().run();
