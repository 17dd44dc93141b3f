# frozen_string_literal: true

require_relative "codec"
require_relative "tuple"

module Storm
  # Sorts what the host sends into commands, tuples and task ids.
  class Inbox
    ROUTES_PREFIX = '{"command":"task_ids"'

    # The batched dialect's `Outbox`, `Routes` and `StateLink`, once they have been agreed.
    attr_writer :outbox, :routes, :state

    def initialize(wire)
      @wire = wire
      @outbox = @routes = @state = nil
      # What is left of the latest `tuples` message.
      @rows = []
    end

    def message
      Codec.decode(frame)
    end

    def command
      tuple = next_row
      return hash_of(tuple) if tuple

      message = next_command
      open_run(message) ? command : message
    end

    # The next tuple that is not a heartbeat. Yields for each one that is.
    def tuple
      until (tuple = next_row)
        next if open_run(message = next_command)

        tuple = Tuple.from_hash(message)
        tuple.is_heartbeat ? yield : break
      end
      tuple
    end

    # The next tuple of the latest `tuples` message, if it has one left.
    def next_row
      values = @rows.shift
      Tuple.new((@id += 1).to_s, @component, @stream, @task, values) if values
    end

    def task_ids
      receive while Protocol.pending_taskids.empty?
      Protocol.pending_taskids.shift
    end

    def receive
      bytes = frame
      # Most routes are never read, so they are not parsed here if that can be helped.
      return @routes.take(bytes) if @routes && bytes.start_with?(ROUTES_PREFIX)

      message = Codec.decode(bytes)
      return Protocol.pending_taskids << message if message.is_a?(Array)
      return if @state&.take(message)

      @routes && message["command"] == "task_ids" ? @routes.take(bytes.b) : Protocol.pending_commands << message
    end

    private

    def frame
      bytes = @wire.read { @outbox&.flush }
      @outbox&.start_call
      bytes
    end

    def next_command
      return next_command_with_state if @state

      receive while Protocol.pending_commands.empty?
      Protocol.pending_commands.shift
    end

    # No call is under way here, so the state is whole. It is sent before any wait, and before any `sync`.
    def next_command_with_state
      commands = Protocol.pending_commands
      receive while commands.empty? && @wire.frame?
      @state.checkpoint unless commands.first&.key?("tuples")
      loop do
        receive while commands.empty?
        return commands.shift unless commands.first["command"] == "state_forget"

        commands.shift
        @state.forget
      end
    end

    def open_run(message)
      return false unless message["command"] == "tuples"

      @rows, @component, @stream, @task = message.values_at("tuples", "comp", "stream", "task")
      @id = message["id"] - 1
      true
    end

    def hash_of(tuple)
      { "id" => tuple.id, "comp" => @component, "stream" => @stream, "task" => @task, "tuple" => tuple.values }
    end
  end
end
