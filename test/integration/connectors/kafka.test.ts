import { describe } from "vitest";
import { useKafka } from "./kafka/rig.ts";

// One broker serves them all, since starting it takes longer than most tests.
useKafka();

describe("the Kafka spout", () => import("./kafka/spout.suite.ts"));
describe("the Kafka sink", () => import("./kafka/sink.suite.ts"));
describe("Kafka's security", () => import("./kafka/security.suite.ts"));
describe("Kafka in Trident", () => import("./kafka/trident.suite.ts"));
describe("the Kafka page", () => import("./kafka/docs.suite.ts"));
describe("the example log-counts", () => import("./kafka/example.suite.ts"));
describe("Kafka under faults", () => import("./kafka/faults.suite.ts"));
