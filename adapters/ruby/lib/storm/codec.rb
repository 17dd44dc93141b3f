# frozen_string_literal: true

require "json"

module Storm
  # A value that JSON cannot hold. In a bolt, it fails the input.
  class EncodeError < StandardError; end

  # JSON that keeps NaN, deep nesting and lone surrogates, in any locale.
  module Codec
    # Deeper than any host allows, and shallow enough to stop a value that contains itself before the stack ends.
    MAX_DEPTH = 1000
    GENERATOR = JSON::State.new(allow_nan: true, max_nesting: MAX_DEPTH)
    PARSING = { allow_nan: true, max_nesting: false }.freeze
    MAYBE_LONE_SURROGATE = /\\ud[89ab]\h\h(?!\\ud[c-f])|(?<!\\ud[89ab]\h\h)\\ud[c-f]|\\\\ud[89ab]/in
    ESCAPE = /\\(?:ud[89ab]\h\h\\ud[c-f]\h\h|u(d[89a-f]\h\h)|.)/in
    SURROGATE_BYTES = /(\xED[\xA0-\xBF][\x80-\xBF])/n

    class << self
      # Takes a frame's bytes. Ruby's parser mangles or refuses a lone surrogate, so it gets that as three raw bytes.
      def decode(bytes)
        if bytes.include?("\\u") && MAYBE_LONE_SURROGATE.match?(bytes)
          bytes = bytes.gsub(ESCAPE) { |escape| (lone = Regexp.last_match(1)) ? [lone.hex].pack("U").b : escape }
        end
        JSON.parse(bytes.force_encoding(Encoding::UTF_8), PARSING)
      end

      def encode(value)
        GENERATOR.generate(value)
      rescue StandardError => e
        GENERATOR.depth = 0
        encode_again(value, e)
      end

      # Anything as valid UTF-8, for the log.
      def text(message)
        string = message.to_s
        unlabelled = [Encoding::BINARY, Encoding::US_ASCII].include?(string.encoding)
        string = string.dup.force_encoding(Encoding::UTF_8) if unlabelled
        string.encode(Encoding::UTF_8, invalid: :replace, undef: :replace).scrub
      end

      private

      def encode_again(value, error)
        raise error unless error.is_a?(JSON::GeneratorError)

        with_surrogates(value, MAX_DEPTH)
      rescue StandardError => e
        GENERATOR.depth = 0
        raise EncodeError, "cannot write #{text(value.inspect)[0, 200]} as JSON: #{e.message}", cause: nil
      end

      def with_surrogates(value, room)
        raise JSON::NestingError, "it is nested too deep, or contains itself" if room.zero?

        case value
        when Array then "[#{value.map { |item| with_surrogates(item, room - 1) }.join(",")}]"
        when Hash then "{#{value.map { |k, v| "#{quote(k.to_s)}:#{with_surrogates(v, room - 1)}" }.join(",")}}"
        when String then quote(value)
        else GENERATOR.generate(value)
        end
      end

      def quote(string)
        return GENERATOR.generate(string) if string.valid_encoding?

        parts = string.b.split(SURROGATE_BYTES).each_with_index.map do |part, index|
          index.odd? ? format("\\u%04x", part.unpack1("U")) : GENERATOR.generate(part.force_encoding("UTF-8"))[1...-1]
        end
        "\"#{parts.join}\""
      end
    end
  end
end
