AllCops:
  TargetRubyVersion: 3.0
  NewCops: disable
  SuggestExtensions: false
  Exclude: ["node_modules/**/*", ".tools/**/*", "dist/**/*"]

Metrics:
  Enabled: false

Style/Documentation:
  Include: ["adapters/ruby/lib/**/*.rb"]

Style/FrozenStringLiteralComment:
  Include: ["adapters/ruby/**/*"]

Style/StringLiterals:
  EnforcedStyle: double_quotes

Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

# These names are storm.rb's.
Naming/MethodName:
  AllowedPatterns: [nextTuple, reportError]

Naming/PredicateName:
  AllowedMethods: [is_heartbeat]

Style/SignalException:
  Enabled: false
