# frozen_string_literal: true

require_relative "codec"

module Storm
  # What state can hold: only what reads the same after it has been stored as JSON.
  module StateValues
    # Deeper than any host allows, and shallow enough to stop a value that contains itself.
    MAX_DEPTH = 300

    class << self
      # A key in the one form that the host's spelling of it also has.
      def slot(key)
        case key
        when Integer, true, false, nil then key
        when String, Symbol then -key.to_s
        when Float then key.finite? && key == key.to_i ? key.to_i : key
        else compound_slot(key)
        end
      end

      def check(value, slot)
        fault = fault_in(value, MAX_DEPTH)
        raise TypeError, "cannot keep Storm.state[#{slot.inspect}]: #{fault}" if fault
      end

      def freeze_all(value)
        (value.is_a?(Hash) ? value.values : value).each { |item| freeze_all(item) } if value.is_a?(Enumerable)
        value.freeze
      end

      private

      def compound_slot(key)
        return key.map { |item| slot(item) }.freeze if key.is_a?(Array)
        return key.to_h { |name, item| [name.to_s, slot(item)] }.freeze if key.is_a?(Hash)

        raise TypeError, "a key of Storm.state is a #{key.class}. Use text, a number, or an Array of those"
      end

      def fault_in(value, room)
        case value
        when String, Integer, Float, true, false, nil then nil
        when Array then fault_among(value, room)
        when Hash then fault_in_hash(value) || fault_among(value.values, room)
        else "it holds a #{value.class}, and state is JSON. Convert it, as with to_s or to_a"
        end
      end

      def fault_in_hash(hash)
        return "it holds a Hash with a default, which would be lost. Use fetch" if hash.default || hash.default_proc

        odd = hash.keys.grep_v(String)
        "it holds a Hash with the key #{odd[0].inspect}, which would come back as a String. Use to_s" unless odd.empty?
      end

      def fault_among(items, room)
        return "it is nested too deep, or contains itself" if room.zero?

        fault = nil
        items.any? { |item| fault = fault_in(item, room - 1) }
        fault
      end
    end
  end
end
