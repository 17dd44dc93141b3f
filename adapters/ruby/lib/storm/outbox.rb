# frozen_string_literal: true

require_relative "wire"

module Storm
  # The batched dialect's items. They leave when a batch is full, when input runs out, and when they are due.
  #
  # A timer thread sends them while the script sleeps or waits. While it computes, Ruby lets another thread run only
  # every 100 ms. So at first, and after each call that computes for long, the next few items are sent one by one.
  class Outbox
    BATCH_CHARACTERS = 16 * 1024
    HOLD_SECS = 0.004
    SLOW_CALL_SECS = 0.005
    EAGER_ITEMS = 16

    # The `StateLink`, if the bolt has state.
    attr_writer :state

    def initialize(wire, samples)
      @wire = wire
      @samples = samples
      @state = nil
      # Each with a comma in front. An Array of them would have the collector take every one for long-lived.
      @items = +""
      @room = @due = @cpu_secs = 0
      @eager = EAGER_ITEMS
      @done = @sent_done = "0"
      @armed = false
      @alarm = Queue.new
      start_call
      Thread.new { run_timer }.name = "storm outbox"
    end

    # The item comes with its comma.
    def add(item)
      @items << item
      make_room if (@room -= item.size) < 1
    end

    def send_now(message)
      @items << ",#{message}"
      flush
    end

    def flush
      @wire.write do
        # Other threads may be adding, so take all in one step, and no `done` that is ahead of them.
        done = @done
        items = @items.slice!(0..)
        # Ahead of the acks, so that a tuple that is done has been counted.
        frames = @samples.take_frames
        unless items.empty? && done == @sent_done
          frames << %({"command":"batch","done":#{done},"items":[#{items.delete_prefix(",")}]})
        end
        @sent_done = done
        frames.join("\nend\n") unless frames.empty?
      end
    end

    def start_call
      @call_started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end

    # Notes that the script has returned, from the tuple with this id if it is a bolt. Returns the time.
    def end_call(done = @done)
      @done = done
      now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      return @call_started = now if now < @due

      send_due(now)
    end

    private

    def send_due(now)
      cpu_before = @cpu_secs
      @cpu_secs = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      if now - @call_started > SLOW_CALL_SECS && @cpu_secs - cpu_before > SLOW_CALL_SECS
        @eager = EAGER_ITEMS
        @room = 0
      end
      @state&.checkpoint_if_due(now)
      flush
      @due = start_call + HOLD_SECS
      @call_started
    end

    def make_room
      if @eager.positive?
        @eager -= 1
        flush
      else
        @room = BATCH_CHARACTERS
        @armed ? flush : @alarm << (@armed = true)
      end
    end

    # With no room, the next item arms the timer again. So an idle child uses no CPU.
    def run_timer
      while @alarm.pop
        sleep HOLD_SECS
        @armed = false
        @room = 0
        flush
      end
    rescue HostGone
      # The main thread finds out at its next read.
    end
  end
end
