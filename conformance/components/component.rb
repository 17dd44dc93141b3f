# frozen_string_literal: true

# The test components of docs/conformance.md, for Shamal's Ruby adapter or Storm's storm.rb.
require "./storm"

# What the bolt and the spout both do.
module Actions
  def report(kind, value) = emit([kind, value], stream: "report")

  def perform(action, value, link)
    case action
    when "echo" then emit([value], link)
    when "route" then report(value, emit([value], link).to_a)
    when "direct" then emit([value], link.merge(stream: "direct", direct_task: 7))
    when "count" then (1..3).each_with_object([]) { |number, values| emit(values.replace([number]), link) }
    when "sleep"
      emit([value], link)
      sleep(value)
    when "log" then logWarn(value)
    when "metric" then Storm.metrics.count("seen", value) if Storm.respond_to?(:metrics)
    when "print" then puts(value)
    when "throw" then raise(value)
    when "unwritable" then emit([[].tap { |cycle| cycle << cycle }], link)
    when "finish" then Storm.finish if Storm.respond_to?(:finish)
    when "abort" then Storm.abort(value) if Storm.respond_to?(:abort)
    end
  end
end

# Performs the action that each tuple names.
class TestBolt < Storm::Bolt
  include Actions

  def prepare(conf, context)
    @held = []
    log("#{conf["conformance.greeting"]} #{context["taskid"]}") if conf["conformance.greeting"]
  end

  def process(tuple)
    action, value = tuple.stream == "__tick" ? ["tick", *tuple.values] : tuple.values
    case action
    when "fail" then return fail(tuple)
    when "hold" then return @held << tuple
    when "release"
      emit([value], anchors: @held)
      ack(@held.pop) until @held.empty?
    when "tick" then report("tick", value)
    when "origin" then report("origin", [tuple.component, tuple.stream, tuple.task])
    when "set" then Storm.state[value[0]] = value[1]
    when "delete" then Storm.state.delete(value)
    when "get" then report(value, Storm.state[value])
    when "keys" then report("keys", Storm.state.keys.sort)
    else perform(action, value, { anchors: [tuple] })
    end
    ack(tuple)
  end
end

# Performs one action of its script at each call.
class TestSpout < Storm::Spout
  include Actions

  def open(conf, _context) = @script = conf["conformance.script"]
  def activate = report("activate", nil)
  def deactivate = report("deactivate", nil)
  def ack(id) = report("ack", id)
  def fail(id) = report("fail", id)

  def nextTuple
    action, value = @script.shift
    perform(action, value, { id: value })
  end
end

# Leaves every other callback to the adapter.
class IdleSpout < Storm::Spout
  def nextTuple; end
end

{ "bolt" => TestBolt, "spout" => TestSpout, "idle-spout" => IdleSpout }.fetch(ARGV.last).new.run
