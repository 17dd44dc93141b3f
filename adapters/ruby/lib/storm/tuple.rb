# frozen_string_literal: true

module Storm
  # A bolt's input.
  class Tuple
    attr_accessor :id, :component, :stream, :task, :values

    def self.from_hash(hash)
      new(hash["id"], hash["comp"], hash["stream"], hash["task"], hash["tuple"])
    end

    def initialize(id, component, stream, task, values)
      @id = id
      @component = component
      @stream = stream
      @task = task
      @values = values
    end

    def is_heartbeat
      @task == -1 && @stream == "__heartbeat"
    end
  end
end
