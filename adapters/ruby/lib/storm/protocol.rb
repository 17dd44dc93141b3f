# frozen_string_literal: true

require_relative "session"

module Storm
  # What a component can say to its host.
  module Protocol
    NO_OPTIONS = {}.freeze
    private_constant :NO_OPTIONS

    class << self
      attr_accessor :mode, :pending_taskids, :pending_commands
    end
    self.pending_taskids = []
    self.pending_commands = []

    # Returns the ids of the tasks that the tuple goes to, or nil for a direct emit.
    def emit(tup, args = NO_OPTIONS)
      Protocol.mode == "spout" ? emit_spout(tup, args) : emit_bolt(tup, args)
    end

    def emit_bolt(tup, args = NO_OPTIONS)
      SESSION.dialect.emit_bolt(Codec.encode(tup), args[:anchors] || args[:anchor], args[:stream], args[:direct_task])
    end

    def emit_spout(tup, args = NO_OPTIONS)
      SESSION.dialect.emit_spout(Codec.encode(tup), args[:id], args[:stream], args[:direct_task])
    end

    def ack(tup)
      SESSION.dialect.ack(SESSION.settled = tup.id)
    end

    def fail(tup)
      send_msg_to_parent(command: "fail", id: SESSION.settled = tup.id)
    end

    def reportError(msg)
      send_msg_to_parent(command: "error", msg: Codec.text(msg))
    end

    def log(msg, level = 2)
      send_msg_to_parent(command: "log", msg: Codec.text(msg), level: level)
    end

    %i[logTrace logDebug logInfo logWarn logError].each_with_index do |name, level|
      define_method(name) { |msg| log(msg, level) }
    end

    def sync
      send_msg_to_parent(command: "sync")
    end

    def send_msg_to_parent(msg)
      SESSION.dialect.tell(msg)
    end

    def send_pid(heartbeat_dir)
      SESSION.send_pid(heartbeat_dir)
    end

    # Returns conf and context.
    def handshake
      SESSION.handshake
    end

    def read_message
      SESSION.inbox.message
    end

    def read_command
      SESSION.inbox.command
    end

    def read_task_ids
      SESSION.inbox.task_ids
    end
  end
end
