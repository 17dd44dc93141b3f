# frozen_string_literal: true

require_relative "codec"

module Storm
  # Stands for the Array that `emit` returns in the batched dialect, and waits for the host only when it is read.
  class TaskIds < BasicObject
    def initialize(page, emit)
      @page = page
      @emit = emit
    end

    def ==(other)
      to_ary == other
    end

    def to_ary
      @page.route(@emit)
    end

    def method_missing(name, ...)
      to_ary.public_send(name, ...)
    end

    def respond_to_missing?(name, _include_private)
      [].respond_to?(name)
    end
  end

  # Numbers the short emits, and gets their task ids from the host.
  #
  # Ruby cannot tell in time whether a `TaskIds` has been dropped. So each page's routes are asked for before the host
  # forgets them, without waiting, and are parsed only if read.
  class Routes
    # The host remembers 4,096.
    PAGE_EMITS = 4000

    # The routes of a run of emits. It lives as long as one of their `TaskIds` does.
    class Page
      attr_reader :first, :replies

      def initialize(first, owner)
        @first = first
        @owner = owner
        @routes = []
        @replies = []
      end

      def route(emit)
        until (route = @routes[emit - @first])
          from, bytes = @replies.shift
          next @owner.fetch(self) unless bytes

          tasks = Codec.decode(bytes)["tasks"]
          @routes[from - @first, tasks.size] = tasks
        end
        route
      end

      def first_unknown
        @first + @routes.size
      end
    end

    attr_reader :emits

    def initialize(inbox, outbox)
      @inbox = inbox
      @outbox = outbox
      @emits = 0
      @awaited = []
      open_page
    end

    def emit(item)
      turn_page if @emits >= @page_end
      task_ids = TaskIds.new(@page, @emits)
      @emits += 1
      @outbox.add(item)
      task_ids
    end

    def fetch(page)
      ask(page) unless @awaited.assoc(page)
      @inbox.receive
    end

    def take(reply)
      page, from = @awaited.shift
      page.replies << [from, reply]
    end

    private

    def open_page
      @page = Page.new(@emits, self)
      @page_end = @emits + PAGE_EMITS
    end

    def turn_page
      full = @page
      open_page
      ask(full)
    end

    def ask(page)
      from = page.first_unknown
      @awaited << [page, from]
      @outbox.add(%(,{"command":"task_ids","from":#{from}}))
    end
  end
end
