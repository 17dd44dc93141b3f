# frozen_string_literal: true

# Loaded into each Ruby child through RUBYOPT. Where a script requires `storm` and Ruby finds none, it gets Shamal's.
# Under --use-adapters it also gets Shamal's where Ruby finds Storm's.
module ShamalFallback
  ADAPTER = File.expand_path("../lib/storm.rb", __dir__)
  NAMES = %w[storm storm.rb ./storm ./storm.rb].freeze
  # src/multilang/known-clients.ts has the same.
  STOCK_MARKS = ["def send_msg_to_parent", "def read_task_ids"].freeze
  REPLACING = ENV["SHAMAL_USE_ADAPTERS"] == "1"

  # What to require in place of a name.
  def self.choose(name)
    REPLACING && File.basename(name, ".rb") == "storm" && stock?(name) ? ADAPTER : name
  end

  def self.stock?(name)
    kind, file = $LOAD_PATH.resolve_feature_path(name)
    kind == :rb && STOCK_MARKS.all? { |mark| File.binread(file).include?(mark) }
  rescue LoadError # Ruby 3.0 raises where later ones answer nil.
    false
  end

  # Whether the file asked for is missing, and not one that it requires in turn.
  def self.missing?(name, path, error)
    NAMES.include?(name.to_s) && error.path == path.to_s
  end

  # Stands in front of Kernel, so RubyGems and Bundler may redefine its `require` as they please.
  module Requiring
    private

    def require(name)
      super(ShamalFallback.choose(name))
    rescue LoadError => e
      ShamalFallback.missing?(name, name, e) ? super(ADAPTER) : Kernel.raise
    end

    # Ruby's own would take this file for the caller.
    def require_relative(name)
      location = Kernel.caller_locations(1, 1).first
      path = File.absolute_path(name, File.dirname(location.absolute_path || location.path))
      super(ShamalFallback.choose(path))
    rescue LoadError => e
      ShamalFallback.missing?(name, path, e) ? super(ADAPTER) : Kernel.raise
    end
  end

  Object.include(Requiring)
end
