# frozen_string_literal: true

module Storm
  # Translates between values in order and values by name, from the handshake's context.
  class Fields
    def initialize(context)
      @inputs = context["source->stream->fields"] || {}
      # A host that does not name the fields gets values in order, unchecked.
      @outputs = context["stream->outputfields"]
    end

    # Where each keyword of a block lies among a stream's values.
    def positions(block, component, stream)
      fields = (@inputs.dig(component, stream) || []).map(&:to_sym)
      missing = names(block, :keyreq) - fields
      unless missing.empty?
        raise ArgumentError, "the block at #{block.source_location&.join(":")} takes #{missing.join(", ")}, but the " \
                             "stream #{stream} of #{component} has the fields [#{fields.join(", ")}]. " \
                             "Rename the keyword, or give it a default"
      end
      taken = names(block, :keyrest).empty? ? fields & names(block, :keyreq, :key) : fields
      taken.to_h { |name| [name, fields.index(name)] }
    end

    # An Array is the values, a Hash has them by field, and anything else is the only one.
    def values(item, stream = nil)
      case item
      when Array then item
      when Hash then in_order(item.transform_keys(&:to_s), (stream || "default").to_s)
      else [item]
      end
    end

    private

    def names(block, *kinds)
      block.parameters.filter_map { |kind, name| name || kind if kinds.include?(kind) }
    end

    def in_order(named, stream)
      fields = @outputs ? @outputs.fetch(stream, []) : named.keys
      return named.values_at(*fields) if named.size == fields.size && fields.all? { |field| named.key?(field) }

      raise ArgumentError,
            "emitted the fields [#{named.keys.join(", ")}], but the stream #{stream} has [#{fields.join(", ")}]"
    end
  end
end
