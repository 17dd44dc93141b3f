# frozen_string_literal: true

require_relative "protocol"

module Storm
  # Anchors and acks by hand. An exception is reported, and ends the component; an `EncodeError` only fails the input.
  class Bolt
    include Protocol

    def prepare(conf, context); end

    def process(tuple); end

    def run
      Protocol.mode = "bolt"
      SESSION.serve("bolt") do
        prepare(*handshake)
        SESSION.dialect.each_tuple do |tuple|
          process(tuple)
        rescue EncodeError => e
          SESSION.report(e)
          self.fail(tuple) unless SESSION.settled == tuple.id
        end
      end
    end
  end

  # An exception is reported, and ends the component.
  class Spout
    include Protocol

    def open(conf, context); end

    def activate; end

    def deactivate; end

    def nextTuple; end

    def ack(id); end

    def fail(id); end

    def run
      Protocol.mode = "spout"
      SESSION.serve("spout") do
        self.open(*handshake)
        while (message = read_command)
          storm_obey(message)
          sync
        end
      end
    end

    private

    def storm_obey(message)
      case (command = message["command"])
      when "turn" then storm_take_turn(message)
      when "next" then nextTuple unless SESSION.finished
      when "ack", "fail" then __send__(command, message["id"])
      when "activate", "deactivate" then __send__(command)
      end
    end

    def storm_take_turn(turn)
      turn["acks"].each { |id| ack(id) }
      turn["fails"].each { |id| self.fail(id) }
      SESSION.dialect.take_turn(turn["credit"]) { nextTuple unless SESSION.finished }
    end
  end
end
