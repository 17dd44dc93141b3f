require "./storm"

Storm.bolt { |name:, value:| emit [name, value] }
