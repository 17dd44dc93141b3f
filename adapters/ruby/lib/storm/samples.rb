# frozen_string_literal: true

require_relative "codec"

module Storm
  # What `Storm.metrics` has been told, until it is added up and sent.
  class Samples
    def initialize
      # Kind, name and value in turn. One thread may add while another takes, which a table of totals would not allow.
      @items = []
    end

    # Returns how many there are.
    def add(kind, name, value)
      @items.push(kind, name, value).size / 3
    end

    def clear
      @items.clear
    end

    # A message for each metric. What is wrong goes alone, so that the host can say why and the rest still counts.
    def take_frames
      return [] if @items.empty?

      groups = { counter: {}, gauge: {}, histogram: {} }
      frames = []
      @items.slice!(0..).each_slice(3) do |kind, name, value|
        value = number_or_text(value) unless value.is_a?(Integer)
        sound?(kind, value) ? (groups[kind][name] ||= []) << value : frames << frame(kind, name, value)
      end
      frames + groups.flat_map { |kind, named| named.map { |name, values| frame(kind, name, combine(kind, values)) } }
    end

    private

    def number_or_text(value)
      return value.to_f if value.is_a?(Numeric) && value.real?

      Codec.text(value.is_a?(String) ? value : value.inspect)[0, 100]
    end

    def sound?(kind, value)
      value.is_a?(Numeric) && value.finite? && (kind != :counter || value >= 0)
    end

    def combine(kind, values)
      return values if kind == :histogram

      kind == :counter ? values.sum : values.last
    end

    def frame(kind, name, value)
      Codec.encode(command: "metrics", name: Codec.text(name), params: kind == :counter ? value : { kind => value })
    end
  end
end
