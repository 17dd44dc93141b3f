# frozen_string_literal: true

require_relative "storm/block_bolt"
require_relative "storm/components"
require_relative "storm/enumerable_spout"

# Spouts and bolts in Ruby, with the API of Apache Storm's storm.rb.
# A component speaks the batched dialect to a host that offers it, and plain multilang to any other.
module Storm
  class << self
    # Runs a block as a bolt. Its keywords name the input's fields; its emits are anchored, and the input acked.
    def bolt(tick: nil, &block)
      raise ArgumentError, "Storm.bolt needs a block, such as { |line:| emit [line.upcase] }" unless block

      BlockBolt.new(block, tick).run
    end

    # Runs an Enumerable, or the one that the block makes of conf and context, as a spout that replays and finishes.
    def spout(source = nil, &block)
      raise ArgumentError, "Storm.spout needs an Enumerable, or a block that returns one" unless source || block

      EnumerableSpout.new(block || proc { source }).run
    end

    # A Hash of sorts that survives a crash, for a bolt that has `state` declared.
    def state
      SESSION.state
    end

    # Counters, gauges and histograms. Only Shamal is told: Storm dies of a name that it lacks.
    def metrics
      SESSION.metrics
    end

    # Says that this spout has nothing more: `nextTuple` is not called again, and on Shamal the run can end.
    def finish
      SESSION.finish
    end

    # Stops the whole run with an error. Another host only hears of the error.
    def abort(message)
      SESSION.abort(message)
    end
  end

  private_constant :Anchors, :Batch, :BlockBolt, :Codec, :EnumerableSpout, :Fields, :HostGone, :Inbox, :Outbox,
                   :Plain, :ReadAhead, :Routes, :Samples, :Scope, :Session, :SESSION, :StateLink, :StateRows,
                   :StateValues, :TaskIds, :Wire
end
