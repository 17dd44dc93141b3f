# frozen_string_literal: true

# Loaded into each Ruby child through RUBYOPT. Where a script requires `storm` and Ruby finds none, it gets Shamal's.
module ShamalFallback
  ADAPTER = File.expand_path("../lib/storm.rb", __dir__)
  NAMES = %w[storm storm.rb ./storm ./storm.rb].freeze

  # Whether the file asked for is missing, and not one that it requires in turn.
  def self.missing?(name, path, error)
    NAMES.include?(name.to_s) && error.path == path.to_s
  end

  # Stands in front of Kernel, so RubyGems and Bundler may redefine its `require` as they please.
  module Requiring
    private

    def require(name)
      super
    rescue LoadError => e
      ShamalFallback.missing?(name, name, e) ? super(ADAPTER) : Kernel.raise
    end

    # Ruby's own would take this file for the caller.
    def require_relative(name)
      location = Kernel.caller_locations(1, 1).first
      path = File.absolute_path(name, File.dirname(location.absolute_path || location.path))
      super(path)
    rescue LoadError => e
      ShamalFallback.missing?(name, path, e) ? super(ADAPTER) : Kernel.raise
    end
  end

  Object.include(Requiring)
end
