// The test components of docs/conformance.md, for Shamal's JavaScript adapter or Storm's storm.js.
const storm = require("./storm");

const ignore = () => {};

function report(component, kind, value) {
  component.emit({ tuple: [kind, value], stream: "report" }, ignore);
}

function perform(component, action, value, link, done) {
  const emit = (tuple, onTaskIds = ignore) => component.emit({ tuple, ...link }, onTaskIds);
  if (action === "route") {
    return emit([value], (taskIds) => {
      report(component, value, taskIds);
      done();
    });
  }
  if (action === "sleep") {
    emit([value]);
    return setTimeout(done, value * 1000);
  }
  if (action === "echo") emit([value]);
  if (action === "direct") component.emitDirect({ tuple: [value], stream: "direct", task: 7, ...link });
  if (action === "count") for (const values = [1]; values[0] <= 3; values[0]++) emit(values);
  if (action === "log") component.logWarn(value);
  if (action === "metric") storm.metrics?.count("seen", value);
  if (action === "print") console.log(value);
  if (action === "throw") throw new Error(value);
  if (action === "unwritable") emit([globalThis]);
  if (action === "finish") storm.finish?.();
  if (action === "abort") storm.abort?.(value);
  done();
}

class Bolt extends storm.BasicBolt {
  held = [];

  initialize(conf, context, done) {
    if (conf["conformance.greeting"]) this.log(`${conf["conformance.greeting"]} ${context.taskid}`);
    done();
  }

  process(tuple, done) {
    const [action, value] = tuple.isTickTuple() ? ["tick", ...tuple.values] : tuple.values;
    if (action === "fail") return this.fail(tuple);
    if (action === "hold") return this.held.push(tuple);
    if (action === "release") {
      this.emit({ tuple: [value], anchorTupleId: this.held.map(({ id }) => id) }, ignore);
      for (const held of this.held.splice(0)) this.ack(held);
    }
    if (action === "tick") report(this, "tick", value);
    if (action === "origin") report(this, "origin", [tuple.component, tuple.stream, tuple.task]);
    if (action === "set") storm.state.set(...value);
    if (action === "delete") storm.state.delete(value);
    if (action === "get") report(this, value, storm.state.get(value) ?? null);
    if (action === "keys") report(this, "keys", [...storm.state.keys()].sort());
    perform(this, action, value, { anchorTupleId: tuple.id }, done);
  }
}

class Spout extends storm.Spout {
  initialize(conf, _context, done) {
    this.script = conf["conformance.script"];
    done();
  }

  nextTuple(done) {
    const [action, value] = this.script.shift() ?? [];
    perform(this, action, value, { id: value }, done);
  }

  tell(kind, value, done) {
    report(this, kind, value);
    done();
  }

  activate = (done) => this.tell("activate", null, done);
  deactivate = (done) => this.tell("deactivate", null, done);
  ack = (id, done) => this.tell("ack", id, done);
  fail = (id, done) => this.tell("fail", id, done);
}

class IdleSpout extends storm.Spout {
  nextTuple(done) {
    done();
  }
}

new ({ bolt: Bolt, spout: Spout, "idle-spout": IdleSpout })[process.argv.at(-1)]().run();
