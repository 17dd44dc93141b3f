# frozen_string_literal: true

require "./storm"

counts = Hash.new(0)
Storm.bolt { |word:| emit([word, counts[word] += 1]) }
