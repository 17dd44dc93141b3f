# frozen_string_literal: true

require "json"
require "minitest/autorun"
require "open3"

class SplitTest < Minitest::Test
  def emitted(text)
    output, status = Open3.capture2("shamal", "feed", "--json", "--", "ruby", "split.rb", stdin_data: text)
    assert status.success?, "each line must be acked"
    events = output.lines.map { |line| JSON.parse(line) }
    events.select { |event| event["event"] == "emit" }.map { |event| event["values"] }
  end

  def test_emits_each_word_in_lower_case
    assert_equal [["north"], ["wind"]], emitted("North wind\n")
  end
end
