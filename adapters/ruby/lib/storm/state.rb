# frozen_string_literal: true

require_relative "state_rows"

module Storm
  # `Storm.state`. Keys are compared by value. With no host, as in a unit test, it only keeps them in memory.
  class State
    include Enumerable

    ABSENT = StateRows::ABSENT
    private_constant :ABSENT

    def initialize(rows)
      @rows = rows
    end

    # An Array or a Hash may be changed in place until the call that got it ends. After that, get it again.
    def [](key)
      fetch(key, nil)
    end

    def []=(key, value)
      @rows.write(key.instance_of?(String) ? key : StateValues.slot(key), value)
    end

    def fetch(key, default = ABSENT)
      value = @rows.read(key.instance_of?(String) ? key : StateValues.slot(key))
      return value unless value.equal?(ABSENT)
      return yield key if block_given?
      raise KeyError.new("key not found: #{key.inspect}", receiver: self, key: key) if default.equal?(ABSENT)

      default
    end

    def key?(key)
      !@rows.read(StateValues.slot(key)).equal?(ABSENT)
    end
    alias include? key?
    alias member? key?
    alias has_key? key?

    def delete(key)
      value = fetch(key) { return nil }
      @rows.write(StateValues.slot(key), ABSENT)
      value
    end

    def clear
      each_key { |key| delete(key) }
    end

    def each_key(&block)
      return enum_for(:each_key) unless block

      @rows.each_slot(&block)
      self
    end

    def each
      return enum_for(:each) unless block_given?

      each_key { |key| yield [key, self[key]] }
    end
    alias each_pair each

    def keys
      each_key.to_a
    end

    def values
      map { |_, value| value }
    end

    def size
      each_key.count
    end
    alias length size

    def empty?
      each_key.none? { true }
    end

    def inspect
      "Storm.state"
    end
  end
end
