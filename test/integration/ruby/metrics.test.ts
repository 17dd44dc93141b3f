import { metricsContract } from "../../adapters/metrics-contract.ts";

const SOURCE = `
require "./storm"
Storm.bolt do |value:|
  Storm.metrics.count(:seen)
  Storm.metrics.count("sum", value)
  Storm.metrics.gauge("last", value)
  Storm.metrics.histogram("half", Rational(value, 2))
  Storm.metrics.count("seen", "x")
end`;

metricsContract("Ruby", (rig) => rig.script("ruby", "rb", SOURCE));
