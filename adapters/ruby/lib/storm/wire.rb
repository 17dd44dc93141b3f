# frozen_string_literal: true

module Storm
  # The host has closed the conversation.
  class HostGone < EOFError; end

  # Multilang's frames, on descriptors that the user's prints and subprocesses cannot reach.
  class Wire
    END_LINE = "\nend\n".b.freeze
    READ_BYTES = 1 << 16

    # Without streams, it takes over stdin and stdout when it is first used.
    def initialize(input = nil, output = nil)
      @input = input
      @output = output
      @buffer = "".b
      @chunk = "".b
      @frames = []
      @lock = Mutex.new
    end

    # The next frame's bytes. Yields before it waits for them.
    def read
      while @frames.empty?
        yield
        fill
      end
      @frames.shift
    end

    def frame?
      !@frames.empty?
    end

    # Writes the block's result, if it has one. One thread's block and write precede the next's.
    def write
      take_standard_streams unless @output
      exclusively do
        text = yield
        @output.write("#{text}\nend\n") if text
      end
    rescue Errno::EPIPE
      raise HostGone, "the host has closed this component's output"
    end

    def take_standard_streams
      # Through other IO objects, since `$stdout` would first flush what has been printed so far into the protocol.
      input, output = [[0, "r"], [1, "w"]].map { |number, mode| IO.for_fd(number, mode, autoclose: false) }
      @input = input.dup.binmode
      @output = output.dup.binmode
      @output.sync = true
      File.open(File::NULL) { |nothing| input.reopen(nothing) }
      output.reopen(IO.for_fd(2, "w", autoclose: false))
      # `reopen` has copied the other file's mode, with which collecting these objects would close the descriptors.
      input.autoclose = output.autoclose = false
      $stdout.flush.sync = true
    end

    private

    def exclusively(&block)
      @lock.synchronize(&block)
    rescue ThreadError
      yield # A signal's handler may take no lock.
    end

    def fill
      take_standard_streams unless @input
      searched = [@buffer.bytesize - END_LINE.bytesize, 0].max
      @buffer << @input.readpartial(READ_BYTES, @chunk)
      return unless @buffer.index(END_LINE, searched)

      *@frames, @buffer = @buffer.split(END_LINE, -1)
    rescue EOFError
      raise HostGone, "end of file reached"
    end
  end
end
