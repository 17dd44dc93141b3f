import { describe, expect, test } from "vitest";
import { adapterContract, DIALECTS, fanOut } from "../../adapters/adapter-contract.ts";
import { numbers, Rig } from "../../support/child-rig.ts";

const child = (rig, source) => rig.script("ruby", "rb", `require "./storm"\n${source}`);

/** A bolt whose `process` has this body. */
const boltOf = (body) => `class B < Storm::Bolt\n  def process(tup)\n${body}\n  end\nend\nB.new.run`;
const ECHO = "emit(tup.values, :anchors => [tup])";

adapterContract({
  child,
  page: "ruby-adapter",
  language: "ruby",
  pageFiles: ["lines.rb", "split.rb", "shout.rb"],
  respell: (text) => text.replace("1.0e+21", "1e+21"),
  scripts: {
    echo: boltOf(`${ECHO}; ack(tup)`),
    naturalEcho: "Storm.bolt { |**fields| emit(fields) }",
    logsRoutesOf10000: boltOf("log(Array.new(10_000) { |n| emit([n]) }.to_json); ack(tup)"),
    reusesItsArray: boltOf("reused = [{ n: [] }]; 100.times { |n| reused[0][:n][0] = n; emit(reused) }; ack(tup)"),
    prints: `$stdout.sync = true; puts "early"\n${boltOf(`STDOUT.puts '{"command": "ack"}'; GC.start; system("cat; echo end"); ack(tup)`)}`,
    failOnZero: [
      ["an exception in a block", "Storm.bolt { |value:| 1 / value }", /ZeroDivisionError[\s\S]*child1\.rb:2/],
      [
        "an emit that cannot be serialized",
        boltOf('emit([tup.values == [0] ? "\\xff" : 1]); ack(tup)'),
        /cannot write \["\\xFF"\] as JSON[\s\S]*child1\.rb:4/,
      ],
      [
        "a misspelt field",
        "Storm.bolt { |n| n.zero? ? emit(valeu: n) : emit(value: n) }",
        /emitted the fields \[valeu\], but the stream default has \[value\]/,
      ],
    ],
    joins: boltOf(`
      return if ((@held ||= []) << tup).size < 2
      emit(["both"], stream: :named, anchors: @held)
      raise "not nil" unless emit(["direct"], stream: "chosen", anchors: @held, direct_task: 4).nil?
      @held.each { |each| ack(each) }`),
    ticks: "Storm.bolt(tick: -> { emit [[tuple.component, tuple.stream, tuple.task, tuple.values]] }) { |value:| }",
    checksItsIds: `
      class S < Storm::Spout
        IDS = [0, "", "7", 1.0, -0.0, Float::NAN, 1e21, 2**64, "é", [1, { "2" => 2.0, "1" => nil }], true]
        def nextTuple = (IDS.each { |id| emit([1], id: id) }; Storm.finish)
        def ack(id)
          log(@heard.inspect == IDS.inspect ? "all the same" : @heard) if ((@heard ||= []) << id).size == IDS.size
        end
      end
      S.new.run`,
    countsUntilFailed: `
      class S < Storm::Spout
        def nextTuple = emit([1], id: @count = (@count || 0) + 1)
        def fail(id) = (log(@count); Storm.finish)
      end
      S.new.run`,
    aborts: boltOf("Storm.abort('no such table')"),
    source: 'Storm.spout { |conf| conf["count"].times.lazy.map { |n| { value: n } } }',
    stalledSource: "Storm.spout(Enumerator.new { |out| out << 1; sleep })",
    brokenSource: "Storm.spout(Enumerator.new { |out| out << 1; raise 'disk on fire' })",
    stallAt499: [
      ["sleeping", boltOf(`${ECHO}; sleep 0.005 while tup.values == [499] && !File.exist?("go"); ack(tup)`)],
      [
        "computing",
        boltOf(`${ECHO}; Thread.new { sleep 0.01 until @go = File.exist?("go") } if tup.values == [0]
          nil while tup.values == [499] && !@go; ack(tup)`),
      ],
    ],
    lingers: `
      Thread.new { sleep }
      puts "early"
      class Storm::Bolt; def prepare(*) = log("ready"); end
      ${boltOf("puts 'printed'; Storm.finish; ack(tup)")}`,
  },
});

describe.each(DIALECTS)("in %s", (_dialect, config) => {
  test("what emit returns acts as an Array", async () => {
    const rig = new Rig();
    const source = boltOf(`
      ids = -> { emit([1]) }
      first, = ids.()
      log [first, ids.() == [4], [4] == ids.(), ids.() != [4], ids.().is_a?(Array), [0] + ids.(), [*ids.()],
           [ids.()].flatten, "#{ids.()}", ids.().map { |id| id + 1 }, ids.()].inspect
      ack(tup)`);
    await fanOut(rig, child(rig, source), numbers(1), { config });
    expect(rig.at("info")).toEqual(['[4, true, true, false, true, [0, 4], [4], [4], "[4]", [5], [4]]']);
  });

  test("task ids may be read after every emit, or after some", async () => {
    const rig = new Rig();
    const source = boltOf(
      "n = tup.values[0]; ids = emit([n]); raise 'wrong' if (n < 50 || n % 997 == 0) && ids != [3 + n % 2]; ack(tup)",
    );
    await fanOut(rig, child(rig, source), numbers(5000), { config });
    expect([rig.complaints, rig.received.length]).toEqual([[], 5000]);
  });

  test("an exception in a Bolt is reported with its cause, and ends the child, as on Storm", async () => {
    const rig = new Rig();
    await rig.bolt(child(rig, boltOf('Integer("x") rescue raise KeyError, "gone \\xff"')), numbers(1), { config });
    expect(rig.verdicts).toEqual([["fail", 0]]);
    expect(rig.at("error").join()).toMatch(/KeyError: gone[\s\S]*Caused by ArgumentError[\s\S]*exited with code 0/);
  });

  test("read_command works inside process", async () => {
    const rig = new Rig();
    const source = boltOf(`
      sync while (other = Storm::Tuple.from_hash(read_command)).is_heartbeat
      emit([tup.values + other.values], anchors: [tup, other]); ack(tup); ack(other)`);
    await rig.bolt(child(rig, source), numbers(4), { config });
    expect([rig.received, rig.complaints]).toEqual([[[[0, 1]], [[2, 3]]], []]);
  });

  test("a signal's handler may log", async () => {
    const rig = new Rig();
    await rig.bolt(
      child(rig, boltOf('trap("USR1") { log "trapped" }; Process.kill("USR1", $$); ack(tup)')),
      numbers(1),
      { config },
    );
    expect([rig.at("info"), rig.complaints]).toEqual([["trapped"], []]);
  });
});

test("a script with a loop of its own speaks plain multilang", async () => {
  const rig = new Rig();
  const source = `
    include Storm::Protocol
    _conf, context = handshake
    loop do
      tup = Storm::Tuple.from_hash(read_command)
      next sync if tup.is_heartbeat
      emit_bolt([context["componentid"]], anchor: tup); ack(tup)
    end`;
  await rig.bolt(child(rig, source), numbers(1));
  expect([rig.received, rig.verdicts, rig.complaints]).toEqual([[["child"]], [["ack", 0]], []]);
  expect(rig.log).toContain("speaks plain multilang");
});

test("a keyword that names no field stops the run at its start", async () => {
  const rig = new Rig();
  const { error } = await rig.bolt(child(rig, "Storm.bolt { |valeu:, other: 1| }"), numbers(1));
  expect(error.message).toContain("child1.rb:2 takes valeu, but the stream default of source has the fields [value]");
});

describe.each(['require "./storm"', 'require "storm"', 'require_relative "storm"'])("%s", (line) => {
  const source = `${line}\nrequire_relative "beside"\nStorm.bolt { emit [[FIRST, BESIDE]] }`;

  test("finds the adapter, and the user's RUBYOPT and RUBYLIB still hold", async () => {
    const rig = new Rig();
    rig.file("first.rb", "FIRST = 1");
    rig.file("beside.rb", "BESIDE = 2");
    await rig.bolt({ ...rig.script("ruby", "rb", source), env: { RUBYOPT: "-w -rfirst", RUBYLIB: "." } }, numbers(1));
    expect([rig.received, rig.complaints, rig.at("info")]).toEqual([[[[1, 2]]], [], []]);
  });

  test("finds the user's own storm.rb, even if that is broken", async () => {
    const rig = new Rig();
    rig.file("storm.rb", 'require "my_own_dependency"');
    const { error } = await rig.bolt({ ...rig.script("ruby", "rb", source), env: { RUBYLIB: "." } }, []);
    expect(error.message).toContain("cannot load such file -- my_own_dependency");
  });
});

test("the adapter is found under Bundler", async () => {
  const rig = new Rig();
  rig.file("Gemfile", "");
  await rig.bolt(
    rig.script("ruby", "rb", 'require "bundler/setup"\nrequire "storm"\nStorm.bolt { |n| emit n }'),
    numbers(1),
  );
  expect([rig.received, rig.complaints]).toEqual([[[0]], []]);
});

test("a spout that is listed as a bolt is told so", async () => {
  const rig = new Rig();
  const { error } = await rig.bolt(child(rig, "Storm.spout([1])"), numbers(1));
  expect(error.message).toContain("is a spout, but was started as a bolt");
});
