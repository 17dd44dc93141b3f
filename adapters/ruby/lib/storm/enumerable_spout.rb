# frozen_string_literal: true

require_relative "components"
require_relative "fields"
require_relative "read_ahead"

module Storm
  # Tracks each item of a source, replays those that fail, and finishes when all are acked.
  class EnumerableSpout < Spout
    # The pause before each replay of one item. The last is repeated.
    REPLAY_DELAYS_SECS = [0.1, 0.2, 0.4, 0.8, 1.6, 3.2, 6.4, 10].freeze
    # Reading pauses at this many, or a bolt that fails everything would pull the whole source into memory.
    MAX_WAITING_REPLAYS = 10_000

    def initialize(make_source)
      super()
      @make_source = make_source
      @last_id = 0
      @unacked = {}
      @failures = Hash.new(0)
      # A queue for each delay, so each is in order of time.
      @replays = REPLAY_DELAYS_SECS.map { [] }
      @waiting = 0
    end

    def open(conf, context)
      fields = Fields.new(context)
      source = @make_source.call(conf, context)
      raise TypeError, "Storm.spout needs an Enumerable, not #{source.inspect}" unless source.respond_to?(:each_entry)

      @source = ReadAhead.new { |put| source.each_entry { |item| put.call(Codec.encode(fields.values(item))) } }
    end

    def nextTuple
      return if replay || @waiting >= MAX_WAITING_REPLAYS

      values = @source.take
      values ? track(values) : end_if_due
    end

    def deactivate
      @source.drain.each { |values| track(values) }
    end

    def ack(id)
      @unacked.delete(id)
      @failures.delete(id)
    end

    def fail(id)
      step = [@failures[id], REPLAY_DELAYS_SECS.size - 1].min
      @failures[id] += 1
      @replays[step] << [now + REPLAY_DELAYS_SECS[step], id]
      @waiting += 1
    end

    private

    def track(values)
      @unacked[@last_id += 1] = values
      deliver(@last_id)
    end

    def deliver(id)
      SESSION.dialect.emit_spout(@unacked[id], id, nil, nil)
    end

    def replay
      queue = @waiting.positive? && @replays.find { |each| each.any? && each[0][0] <= now }
      return false unless queue

      @waiting -= 1
      deliver(queue.shift[1])
      true
    end

    def end_if_due
      if @source.error
        # A restart would read the source from its beginning, and repeat every item.
        SESSION.abort(SESSION.describe(@source.error))
        exit 1
      end
      SESSION.finish if @source.exhausted? && @unacked.empty?
    end

    def now
      Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end
  end
end
