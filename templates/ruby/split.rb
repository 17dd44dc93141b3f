# frozen_string_literal: true

require "storm"

# Emits each word of a line.
class Split < Storm::Bolt
  def process(tuple)
    tuple.values[0].downcase.split.each { |word| emit([word], anchor: tuple) }
    ack(tuple)
  end
end

Split.new.run
