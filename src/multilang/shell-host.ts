import type { HostContext, HostedCode } from "../engine/hosting.ts";
import type { ComponentSpec, ShellSpec, TopologySpec } from "../topology/spec.ts";
import type { ConversationOptions } from "./conversation.ts";
import { introducer } from "./handshake.ts";
import { launchOf } from "./launch.ts";
import { Nursery } from "./nursery.ts";
import { ShellBolt } from "./shell-bolt.ts";
import { ShellSpout } from "./shell-spout.ts";
import { Suspects } from "./suspects.ts";

/** Turns a topology's shell components into components that the engine runs like any other. */
export class ShellHost {
  readonly #spec: TopologySpec;
  readonly #nursery = new Nursery();
  /** In the shape of Storm's topology ids. */
  readonly #runId: string;

  constructor(spec: TopologySpec) {
    this.#spec = spec;
    this.#runId = `${spec.name}-1-${Math.floor(Date.now() / 1000)}`;
  }

  codeFor(component: ComponentSpec): HostedCode {
    const introduce = introducer(this.#spec, component, this.#runId);
    const optionsFor = ({ resources, settings, taskId, clock, log, abort }: HostContext): ConversationOptions => {
      const launch = launchOf(component.shell as ShellSpec, resources, settings);
      return { launch, introduction: introduce(taskId), nursery: this.#nursery, settings, clock, log, abort };
    };
    if (component.role === "spout") {
      return { role: "spout", create: (context) => new ShellSpout(context, optionsFor(context)) };
    }
    const suspects = new Suspects();
    const create = (context: HostContext) => new ShellBolt(context, optionsFor(context), suspects);
    return { role: "bolt", acking: "manual", concurrency: 1, ordered: true, create };
  }

  close(): Promise<void> {
    return this.#nursery.close();
  }
}
