# frozen_string_literal: true

require_relative "codec"
require_relative "outbox"
require_relative "routes"

module Storm
  # An emit's anchors may be nil, a tuple, or several.
  module Anchors
    def self.ids(anchors)
      return [] unless anchors

      anchors.is_a?(Enumerable) ? anchors.map(&:id) : [anchors.id]
    end
  end

  # Says everything in plain multilang. Here and in `Batch`, an emit's values come as JSON.
  class Plain
    def initialize(wire, inbox)
      @wire = wire
      @inbox = inbox
    end

    def emit_bolt(values, anchors, stream, task)
      emit(values, %("anchors":#{Codec.encode(Anchors.ids(anchors))}), stream, task)
    end

    def emit_spout(values, id, stream, task)
      emit(values, id && %("id":#{Codec.encode(id)}), stream, task)
    end

    def ack(id)
      tell(command: "ack", id: id)
    end

    def tell(message)
      text = Codec.encode(message)
      @wire.write { text }
    end

    def each_tuple
      while (tuple = @inbox.tuple { tell(command: "sync") })
        yield tuple
      end
    end

    def flush; end

    private

    def emit(values, link, stream, task)
      members = [%("tuple":#{values}), link, stream && %("stream":#{Codec.encode(stream)})]
      members << %("task":#{Codec.encode(task)}) if task
      @wire.write { %({"command":"emit",#{members.select(&:itself).join(",")}}) }
      @inbox.task_ids unless task
    end
  end

  # Says everything in the batched dialect.
  class Batch
    TURN_SECS = 0.005

    attr_reader :outbox

    def initialize(wire, inbox, samples)
      @inbox = inbox
      inbox.outbox = @outbox = Outbox.new(wire, samples)
      inbox.routes = @routes = Routes.new(inbox, @outbox)
      # The tuple in hand, whose id is known to be digits.
      @tuple = Object.new
      @id = "0"
    end

    def emit_bolt(values, anchors, stream, task)
      link = anchors == @tuple || anchors_only_to_input?(anchors) ? @id : Codec.encode(Anchors.ids(anchors))
      stream || task ? emit_to(values, link, stream, task) : @routes.emit(",[#{link},#{values}]")
    end

    def emit_spout(values, id, stream, task)
      link = id.is_a?(Integer) ? id : Codec.encode(id || nil)
      stream || task ? emit_to(values, link, stream, task) : @routes.emit(",[#{link},#{values}]")
    end

    def ack(id)
      @outbox.add(id == @id ? ",#{id}" : %(,{"command":"ack","id":#{Codec.encode(id)}}))
    end

    # Sends at once, so that a log line is not lost with a process that crashes next.
    def tell(message)
      @outbox.send_now(Codec.encode(message))
    end

    def each_tuple
      while (@tuple = @inbox.next_row || @inbox.tuple { tell(command: "sync") })
        @id = @tuple.id
        yield @tuple
        @outbox.end_call(@id)
      end
    end

    def flush
      @outbox.flush
    end

    # Yields until the block emits nothing, or the credit or the time is used up.
    def take_turn(credit)
      limit = @routes.emits + credit
      deadline = @outbox.start_call + TURN_SECS
      while (before = @routes.emits) < limit
        yield
        break if @outbox.end_call > deadline || @routes.emits == before
      end
    end

    private

    def anchors_only_to_input?(anchors)
      anchors.is_a?(Array) && anchors.size == 1 && anchors[0] == @tuple
    end

    def emit_to(values, link, stream, task)
      task_ids = @routes.emit(",[#{link},#{values},#{Codec.encode(stream || nil)},#{Codec.encode(task || nil)}]")
      task_ids unless task
    end
  end
end
