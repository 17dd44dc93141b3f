# frozen_string_literal: true

require_relative "components"
require_relative "fields"

module Storm
  # `self` inside the block of `Storm.bolt`. Its one instance variable is named to keep clear of the block's own.
  class Scope
    def initialize(bolt)
      @storm_bolt = bolt
    end

    %i[conf context tuple].each { |name| define_method(name) { @storm_bolt.public_send(name) } }

    def emit(item, options = {})
      @storm_bolt.emit_item(item, options[:stream], options[:direct_task])
    end

    def log(message, level = 2)
      @storm_bolt.log(message, level)
    end

    # Ruby quotes this in a NameError.
    def inspect
      "the block of Storm.bolt"
    end
  end

  # Anchors each emit to the input, and acks that. An exception is reported, and fails the input.
  class BlockBolt < Bolt
    attr_reader :conf, :context, :tuple

    def initialize(block, tick)
      super()
      @block = block
      @tick = tick
      @positional = block.parameters.none? { |kind, _| kind.start_with?("key") }
      @positions = Hash.new { |by_stream, component| by_stream[component] = {} }
    end

    def prepare(conf, context)
      @conf = conf
      @context = context
      @fields = Fields.new(context)
      @scope = Scope.new(self)
      context["source->stream->grouping"]&.each do |component, streams|
        streams.each_key { |stream| positions(component, stream) unless component == "__system" }
      end
    end

    def process(tuple)
      @tuple = tuple
      call_block(tuple)
      ack(tuple)
    rescue HostGone
      raise
    rescue StandardError => e
      SESSION.report(e)
      self.fail(tuple)
    end

    def emit_item(item, stream, task)
      SESSION.dialect.emit_bolt(Codec.encode(@fields.values(item, stream)), @tuple, stream, task)
    end

    private

    def call_block(tuple)
      values = tuple.values
      if tuple.task == -1 && tuple.stream == "__tick"
        @scope.instance_exec(&@tick) if @tick
      elsif @positional
        @scope.instance_exec(*values, &@block)
      else
        @scope.instance_exec(**positions(tuple.component, tuple.stream).transform_values { |at| values[at] }, &@block)
      end
    end

    def positions(component, stream)
      @positions[component][stream] ||= @fields.positions(@block, component, stream)
    end
  end
end
