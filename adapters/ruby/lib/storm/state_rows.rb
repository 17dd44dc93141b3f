# frozen_string_literal: true

require_relative "state_values"

module Storm
  # The keys of a task's state that are in memory, and which of them have changed.
  class StateRows
    ABSENT = Object.new.freeze
    # An Array or a Hash whose loan has ended.
    Stored = Struct.new(:text)
    UNDECLARED = "this component uses Storm.state, but was given none. Declare `state: true` on the bolt. " \
                 "Only Shamal keeps a script's state, and only for a bolt that calls run."

    def initialize
      @values = {}
      @changed = {}
      # The Arrays and Hashes that the script may be changing in place, with their JSON as last seen.
      @lent = {}
      @expiries = {}
      # The stored rows that an iteration has come to.
      @page = {}
      @link = @ttl_secs = @now = nil
      @complete = false
    end

    def used?
      !@values.empty?
    end

    def start(link, complete, ttl_ms)
      @link = link
      @complete = complete
      @ttl_secs = ttl_ms && (ttl_ms / 1000.0)
    end

    # Stands in for the values, so that the usual path needs no check.
    def refuse_use(stop_run)
      stop_run.call(UNDECLARED) if used?
      @values = Object.new
      %i[fetch []= dup].each { |name| @values.define_singleton_method(name) { |*| stop_run.call(UNDECLARED) } }
    end

    def read(slot)
      value = @values.fetch(slot) { @complete ? ABSENT : load(slot) }
      return ABSENT if expired?(slot)

      value.is_a?(Enumerable) ? lend(slot, value) : value
    end

    def write(slot, value)
      value = adopt(slot, value) unless value.is_a?(Integer) || value.equal?(ABSENT)
      @values[slot] = value
      @changed[slot] = true
      @expiries.delete(slot) unless @expiries.empty?
    end

    # The keys may be changed or deleted on the way.
    def each_slot(&block)
      now # Before the host reads any page.
      known = @values.dup
      known.each_key { |slot| yield slot unless @values.fetch(slot, ABSENT).equal?(ABSENT) || expired?(slot) }
      @link.each_page { |rows| each_stored(rows, known, &block) } if @link && !@complete
    end

    # What is in memory is never older than a row from the host.
    def admit(rows)
      rows.each do |row|
        slot = StateValues.slot(row[0])
        next if @values.key?(slot)

        @values[slot] = row.size > 1 ? frozen_text(row[1]) : ABSENT
        @expiries[slot] = row[2] / 1000.0 if row[2]
      end
    end

    def take_changes
      @lent.each_key { |slot| end_loan(slot) }
      deleted, kept = @changed.keys.partition { |slot| @values[slot].equal?(ABSENT) }
      @changed.clear
      @now = nil
      kept.each { |slot| @expiries[slot] = Time.now.to_f + @ttl_secs } if @ttl_secs
      %("keys":#{Codec.encode(kept)},"values":#{values_text(kept)},"deleted":#{Codec.encode(deleted)})
    end

    def forget
      @complete = false
      [@values, @expiries, @page].each(&:clear)
    end

    private

    def values_text(slots)
      values = slots.map { |slot| @values[slot] }
      return Codec.encode(values) if values.none?(Stored)

      "[#{values.map { |value| value.is_a?(Stored) ? value.text : Codec.encode(value) }.join(",")}]"
    end

    def expired?(slot)
      !@expiries.empty? && @expiries.fetch(slot, Float::INFINITY) <= now
    end

    # Time stands still until the next checkpoint, so that a key which a call has seen is there when it is read.
    def now
      @now ||= Time.now.to_f
    end

    def frozen_text(value)
      value.is_a?(String) ? -value : value
    end

    def lend(slot, value)
      return @values[slot] = Codec.decode((@lent[slot] = value.text).b) if value.is_a?(Stored)

      @lent[slot] ||= Codec.encode(value)
      value
    end

    def adopt(slot, value)
      return value if @lent.key?(slot) && value.equal?(@values[slot])

      StateValues.check(value, slot)
      return frozen_text(value) unless value.is_a?(Enumerable)
      return Stored.new(Codec.encode(value)) if value.frozen?

      @lent[slot] = ""
      value
    end

    # Notes a change made in place, and freezes the value, so that a later one raises instead of being lost.
    def end_loan(slot)
      before = @lent.delete(slot)
      value = @values[slot]
      return unless value.is_a?(Array) || value.is_a?(Hash)

      StateValues.check(value, slot)
      @values[slot] = Stored.new(Codec.encode(StateValues.freeze_all(value)))
      @changed[slot] = true if @values[slot].text != before
    end

    def each_stored(rows, known)
      page = @page = rows.to_h { |row| [StateValues.slot(row[0]), row] }.reject { |slot, _| known.key?(slot) }
      page.each_key { |slot| yield slot unless @values[slot].equal?(ABSENT) }
      leave(page)
    end

    # So that an iteration does not bring the whole state into memory.
    def leave(page)
      @page = {}
      page.each_key do |slot|
        end_loan(slot) if @lent.key?(slot)
        [@values, @expiries].each { |table| table.delete(slot) } unless @changed.key?(slot)
      end
    end

    def load(slot)
      admit(@page.key?(slot) ? [@page[slot]] : @link&.get(slot) || [[slot]])
      @values[slot]
    end
  end
end
