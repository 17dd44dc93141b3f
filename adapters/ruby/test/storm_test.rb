# frozen_string_literal: true

require "minitest/autorun"
require "open3"
require "rbconfig"
require "tmpdir"
require_relative "../lib/storm"

class CodecTest < Minitest::Test
  CODEC = Storm.const_get(:Codec)

  def test_awkward_values_leave_as_they_came
    ["[1.0,-0.0,NaN,-Infinity,#{10**40}]", '{"2":0,"1":"é😀"}', '["\\ud800","a\\udfffé","\\\\ud800"]',
     '{"\\ud800":[1.0]}', ("[" * 900) + ("]" * 900)].each do |text|
      assert_equal text, CODEC.encode(CODEC.decode(text.b))
    end
  end

  def test_a_surrogate_pair_is_one_character
    assert_equal ["😀"], CODEC.decode('["\\ud83d\\ude00"]'.b)
  end

  def test_text_in_another_encoding_is_converted
    assert_equal '["é"]', CODEC.encode(["é".encode("ISO-8859-1")])
  end

  def test_what_json_cannot_hold_is_refused_and_leaves_no_trace
    cycle = []
    cycle << cycle
    600.times { assert_raises(Storm::EncodeError) { CODEC.encode([["\xff"]]) } }
    assert_match(/cannot write \[\[\.\.\.\]\]/, assert_raises(Storm::EncodeError) { CODEC.encode(cycle) }.message)
    assert_equal "[[1]]", CODEC.encode([[1]])
  end
end

class FieldsTest < Minitest::Test
  FIELDS = Storm.const_get(:Fields).new(
    "source->stream->fields" => { "up" => { "default" => %w[a b c] } },
    "stream->outputfields" => { "default" => %w[x y] }
  )

  def test_a_block_takes_only_the_fields_that_it_names
    assert_equal({ a: 0, c: 2 }, FIELDS.positions(proc { |c:, a: 0, z: 0| [c, a, z] }, "up", "default"))
    assert_equal({ a: 0, b: 1, c: 2 }, FIELDS.positions(proc { |**| }, "up", "default"))
  end

  def test_an_item_becomes_values
    assert_equal([[1, 2], [1, 2], ["one"]], [[1, 2], { y: 2, "x" => 1 }, "one"].map { |item| FIELDS.values(item) })
    assert_raises(ArgumentError) { FIELDS.values({ x: 1 }) }
  end
end

class WireTest < Minitest::Test
  def test_frames_may_be_split_anywhere
    reader, writer = IO.pipe
    wire = Storm.const_get(:Wire).new(reader, writer)
    bytes = %(["é"]\nend\n[2]\nend\n).b.chars
    frames = Array.new(2) { wire.read { writer.write(bytes.shift) } }
    assert_equal ['["é"]'.b, "[2]"], frames
    assert_raises(EOFError) { wire.read { writer.close } }
  end
end

class ConversationTest < Minitest::Test
  def test_a_spout_turn_delivers_verdicts_and_keeps_to_its_credit
    script = <<~RUBY
      class S < Storm::Spout
        def nextTuple = emit(["a"], id: 9)
        def fail(id) = emit([id], stream: "again")
      end
      S.new.run
    RUBY
    pid, *batches = converse(script, { shamal: { version: 1, capabilities: ["batch"] } },
                             { command: "turn", acks: [1], fails: [2], credit: 1 })
    assert_equal ["batch"], pid.dig("shamal", "capabilities")
    assert_equal([[nil, [2], "again", nil], [9, ["a"]], { "command" => "sync" }], batches.flat_map { _1["items"] })
  end

  def test_task_ids_may_arrive_behind_other_tuples
    tuples = %w[a b].map { |id| { id: id, comp: "up", stream: "default", task: 1, tuple: [] } }
    answers = converse("Storm.bolt { log emit([]) }", {}, *tuples, [4], [5])
    assert_equal(%w[[4] a [5] b], answers.filter_map { |answer| answer["msg"] || answer["id"] })
  end

  private

  def converse(script, offer, *messages)
    Dir.mktmpdir do |folder|
      frames = [{ conf: {}, context: {}, pidDir: folder, **offer }, *messages].map { "#{JSON.generate(_1)}\nend\n" }
      library = File.expand_path("../lib/storm", __dir__)
      output, status = Open3.capture2(RbConfig.ruby, "-r", library, "-e", script, stdin_data: frames.join)
      assert_predicate status, :success?
      output.split("\nend\n").map { JSON.parse(_1) }
    end
  end
end
