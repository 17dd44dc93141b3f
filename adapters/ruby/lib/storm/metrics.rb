# frozen_string_literal: true

module Storm
  # Counters, gauges and histograms, with no registration.
  class Metrics
    def initialize(session)
      @session = session
    end

    # Adds to a counter.
    def count(name, by = 1)
      @session.measure(:counter, name, by)
    end

    # Sets a value that may rise and fall.
    def gauge(name, value)
      @session.measure(:gauge, name, value)
    end

    # Notes one value of a distribution.
    def histogram(name, value)
      @session.measure(:histogram, name, value)
    end
  end
end
