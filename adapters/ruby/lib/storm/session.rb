# frozen_string_literal: true

require_relative "dialects"
require_relative "inbox"
require_relative "metrics"
require_relative "samples"
require_relative "state"
require_relative "state_link"
require_relative "wire"

module Storm
  # This process's conversation with its host. It keeps all state out of the user's objects.
  class Session
    CAPABILITIES = %w[batch state].freeze
    MAX_SAMPLES = 4096
    OWN_FRAME = %r{\A#{Regexp.escape(__dir__.b)}(/|\.rb)|/shamal_fallback\.rb:}n

    attr_reader :dialect, :finished, :inbox, :metrics, :state
    # The id of the tuple that was last acked or failed.
    attr_accessor :settled

    def initialize
      @wire = Wire.new
      # Shamal's child may print before it calls `run`. A unit test or a console keeps its streams.
      @wire.take_standard_streams if defined?(::ShamalFallback) && File.pipe?("/dev/fd/0") && File.pipe?("/dev/fd/1")
      @inbox = Inbox.new(@wire)
      @dialect = Plain.new(@wire, @inbox)
      @rows = StateRows.new
      @state = State.new(@rows)
      @samples = Samples.new
      @metrics = Metrics.new(self)
      @settled = @role = nil
      @finished = @host_is_shamal = false
    end

    # A script with a loop of its own stays plain.
    def handshake
      setup = inbox.message
      @host_is_shamal = setup.key?("shamal")
      taken = CAPABILITIES & ((@role && setup.dig("shamal", "capabilities")) || [])
      answer = @role && @host_is_shamal ? { role: @role } : {}
      send_pid(setup["pidDir"], taken.empty? ? answer : answer.merge(shamal: { version: 1, capabilities: taken }))
      take_up(taken)
      setup.values_at("conf", "context")
    end

    def send_pid(folder, extra = {})
      File.write(File.join(folder, Process.pid.to_s), "")
      dialect.tell(pid: Process.pid, **extra)
    end

    # Runs a component until its host leaves or it raises.
    def serve(role, &block)
      @role = role
      reporting(&block)
    rescue HostGone
      nil
    end

    def finish
      dialect.tell(command: "finish") if @host_is_shamal && !@finished
      @finished = true
      nil
    end

    def abort(message)
      dialect.tell(command: @host_is_shamal ? "abort" : "error", msg: Codec.text(message))
      nil
    end

    # Without Shamal some samples are still kept, since the handshake may be yet to come.
    def measure(kind, name, value)
      full = @samples.add(kind, name, value) >= MAX_SAMPLES
      if dialect.is_a?(Batch) then dialect.flush if full
      elsif @host_is_shamal then @samples.take_frames.each { |frame| @wire.write { frame } }
      elsif full then @samples.clear
      end
      nil
    end

    def report(error)
      dialect.tell(command: "error", msg: describe(error))
    end

    # The message, the backtrace less this library's own frames, and the same for each cause.
    def describe(error)
      frames = (error.backtrace || []).reject { |frame| OWN_FRAME.match?(frame.b) }
      lines = ["#{error.class}: #{Codec.text(error.message)}", *frames.map { |frame| "  from #{Codec.text(frame)}" }]
      lines << "Caused by #{describe(error.cause)}" if error.cause
      lines.join("\n")
    end

    private

    def take_up(capabilities)
      @dialect = Batch.new(@wire, inbox, @samples) if capabilities.include?("batch")
      return @rows.refuse_use(method(:stop_run)) unless capabilities.include?("state")

      StateLink.new(@rows, dialect.outbox, inbox, method(:stop_run)).start
    end

    # For a mistake that a restart would only repeat.
    def stop_run(message)
      self.abort(message)
      exit 1
    end

    def reporting
      yield
    rescue HostGone, SystemExit, SignalException
      raise
    rescue Exception => e # rubocop:disable Lint/RescueException -- A stack overflow or a failed `require` is reported too.
      report(e)
    ensure
      dialect.flush
    end
  end

  SESSION = Session.new
end
