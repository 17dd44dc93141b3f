// A cluster is slow to start, so this one file starts it and imports every suite.
import { afterAll, beforeAll } from "vitest";
import { cluster } from "./support/cluster.ts";
import "./commands.suite.ts";
import "./submit.suite.ts";

beforeAll(() => cluster.start());
afterAll(() => cluster.stop());
