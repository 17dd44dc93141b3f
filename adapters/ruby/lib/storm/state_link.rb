# frozen_string_literal: true

require_relative "codec"

module Storm
  # The dialect's `state` capability: keeps `Storm.state` and the host in step.
  class StateLink
    CHECKPOINT_SECS = 0.02
    TOO_EARLY = "Storm.state was used before run, when it had not been loaded. Use it in `prepare`, or later."

    def initialize(rows, outbox, inbox, stop_run)
      @rows = rows
      @outbox = outbox
      @inbox = inbox
      @stop_run = stop_run
      @reply = nil
      @due = 0
    end

    def start
      @stop_run.call(TOO_EARLY) if @rows.used?
      @outbox.state = @inbox.state = self
      @rows.start(self, *reply.values_at("complete", "ttl"))
    end

    # Whether the message was one that cannot wait for its turn.
    def take(message)
      case message["command"]
      when "state_rows" then @rows.admit(message["rows"])
      when "state_start", "state_page" then @reply = message
      end
    end

    # Sends the changes, which is what makes the acks before them count. No call may be under way.
    def checkpoint
      @outbox.send_now(%({"command":"state_change",#{@rows.take_changes}}))
      @due = Process.clock_gettime(Process::CLOCK_MONOTONIC) + CHECKPOINT_SECS
    rescue TypeError, EncodeError => e
      @stop_run.call(e.message)
    end

    def checkpoint_if_due(now)
      checkpoint if now >= @due
    end

    def forget
      @rows.forget
      @outbox.send_now('{"command":"state_forgot"}')
    end

    def get(key)
      ask(command: "state_get", key: key)["rows"]
    end

    def each_page
      cursor = nil
      loop do
        rows, cursor = ask(command: "state_scan", cursor: cursor).values_at("rows", "cursor")
        yield rows
        break unless cursor
      end
    end

    private

    def ask(request)
      @outbox.send_now(Codec.encode(request))
      reply
    end

    def reply
      @inbox.receive until @reply
      @reply.tap { @reply = nil }
    end
  end
end
