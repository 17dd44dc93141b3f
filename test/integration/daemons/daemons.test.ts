// A cluster is slow to start, so this one file starts it and imports every suite.
import { afterAll, beforeAll } from "vitest";
import { daemons } from "./support/daemons.ts";
import "./own-commands.suite.ts";
import "./storm-clients.suite.ts";

beforeAll(() => daemons.start());
afterAll(() => daemons.stop());
