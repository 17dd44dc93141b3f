# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "shamal-storm"
  spec.version = "0.1.0"
  spec.summary = "Spouts and bolts for Shamal and Apache Storm, with the API of storm.rb"
  spec.authors = ["The Shamal project"]
  spec.license = "Apache-2.0"
  spec.required_ruby_version = ">= 3.0"
  spec.files = Dir.glob(["lib/**/*.rb", "sig/*.rbs"], base: __dir__)
  spec.metadata["rubygems_mfa_required"] = "true"
end
