# frozen_string_literal: true

module Storm
  # Reads a source in a thread of its own, so that one which waits for data holds back no verdict or replay.
  class ReadAhead
    ITEMS = 64
    PATIENCE_SECS = 0.002

    # What the source raised.
    attr_reader :error

    # The block is given a callable, to which it passes each item.
    def initialize
      @items = []
      @room = 0
      @ended = false
      @lock = Mutex.new
      @changed = ConditionVariable.new
      Thread.new do
        @lock.synchronize { await_room }
        yield method(:put)
        @ended = true
      rescue Exception => e # rubocop:disable Lint/RescueException -- Whatever ends this thread must stop the run.
        @error = e
      end
    end

    # The next item, or nil if none comes soon.
    def take
      @lock.synchronize do
        if @items.empty? && !@ended
          @room = ITEMS
          @changed.signal
          @changed.wait(@lock, PATIENCE_SECS)
        end
        @items.shift
      end
    end

    # All that has been read. Reading pauses until the next `take`.
    def drain
      @lock.synchronize do
        @room = 0
        @items.shift(@items.size)
      end
    end

    def exhausted?
      @ended && @items.empty?
    end

    private

    def put(item)
      @lock.synchronize do
        @items << item
        @room -= 1
        @changed.signal
        await_room
      end
    end

    def await_room
      @changed.wait(@lock) until @room.positive?
    end
  end
end
