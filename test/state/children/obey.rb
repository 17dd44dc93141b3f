# Does to its state what each tuple says, and emits the result.
require "storm"

state = Storm.state
held = nil
actions = {
  "get" => ->(key) { state[key] },
  "set" => ->(key, value) { (state[key] = value).then { nil } },
  "delete" => ->(key) { state.delete(key) },
  "append" => ->(key, item) { ((state[key] ||= []) << item).then { nil } },
  "append to all" => ->(item) { state.each { |_, value| value << item if value.is_a?(Array) }.then { nil } },
  "entries" => -> { state.to_a },
  "read slowly" => ->(secs) { state.keys.map { |key| sleep(secs).then { state[key] } } },
  "size" => -> { state.size },
  "hold" => ->(key) { (held = state[key] ||= []).then { nil } },
  "append to held" => ->(item) { (held << item).then { nil } },
  "set unfit" => ->(key) { state[key] = { "inner" => 1..2 } },
  "crash midway" => lambda do |key|
    next if File.exist?("crashed")

    File.write("crashed", "")
    state.delete(key)
    exit!(3)
  end
}

Storm.bolt { |value:| emit [actions.fetch(value[0]).call(*value.drop(1))] }
