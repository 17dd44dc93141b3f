import type { Span } from "../../engine/insight/findings.ts";
import { describe } from "../../topology/describe.ts";
import { suggest } from "../../topology/suggest.ts";
import { layOutTasks } from "../../topology/task-layout.ts";
import { configView } from "../config-view.ts";
import type { Monitor } from "../monitor/monitor.ts";
import { type Layout, type Site, SiteError } from "../site.ts";
import type { Views } from "../views.ts";
import { Board } from "./board.ts";
import { failuresView } from "./failures.ts";
import { answersOf, componentIn, Names, silencesOf } from "./names.ts";
import { traceBrief, traceView } from "./traces.ts";

const LISTED = 200;
const TAP_MS = 1000;

/** What the pages and the commands show of a site. */
export function viewsOf(site: Site, monitor: Monitor): Views {
  const boardOf = async (topology: string) => {
    const reading = await monitor.read(topology);
    return { board: new Board(reading, monitor.historyOf(reading)), layout: reading.layout };
  };
  const rootsOf = async (layout: Layout): Promise<Span[]> =>
    answersOf(layout, await site.ask(layout, "spans", {}))
      .flat()
      .sort((a, b) => b.emittedMs - a.emittedMs);
  return {
    overview: async () => ({ ...(await site.overview()), config: configView(site.config) }),

    async topology({ topology }) {
      const { board, layout } = await boardOf(topology);
      const found = (await site.ask(layout, "failures", { limit: 0 })).flatMap(({ answer }) => answer ?? []);
      const { causes } = failuresView(found, new Names(layout), 0);
      return { ...board.topology(), actions: site.actionsOf(layout), causes };
    },

    async component({ topology, component, task }) {
      const detail = (await boardOf(topology)).board.component(component, task);
      const tasks = detail.tasks.map((each) => each.task);
      if (task === undefined || tasks.includes(task)) return detail;
      throw new SiteError("unknown", `${component} has no task ${task}. Its tasks are ${tasks[0]} to ${tasks.at(-1)}.`);
    },

    async failures({ topology, messageId }) {
      const layout = await site.layout(topology);
      const replies = await site.ask(layout, "failures", { limit: LISTED, messageId });
      const view = failuresView(answersOf(layout, replies), new Names(layout), LISTED);
      return { ...view, gaps: silencesOf(layout, replies) };
    },

    async traces({ topology }) {
      const layout = await site.layout(topology);
      const names = new Names(layout);
      return (await rootsOf(layout)).slice(0, LISTED).map((root) => traceBrief(root, names));
    },

    async trace({ topology, trace }) {
      const layout = await site.layout(topology);
      const [root, rival] = (await rootsOf(layout)).filter((each) => each.trace.startsWith(trace.toLowerCase()));
      if (!root)
        throw new SiteError(
          "unknown",
          `"${layout.name}" has no trace ${describe(trace)}. Workers keep only the latest.`,
        );
      if (rival) throw new SiteError("refused", `several traces begin with ${describe(trace)}. Give more of the id.`);
      const replies = await site.ask(layout, "spans", { trace: root.trace });
      return traceView(root, answersOf(layout, replies).flat(), new Names(layout), silencesOf(layout, replies));
    },

    async tap({ topology, component, stream, limit = 10 }) {
      const layout = await site.layout(topology);
      const { streams, inputs } = componentIn(layout, component);
      const known = streams.length > 0 ? streams.map(({ id }) => id) : inputs.map((input) => input.stream);
      if (stream !== undefined && !known.includes(stream))
        throw new SiteError("unknown", `${component} has no stream ${describe(stream)}. ${suggest(stream, known)}`);
      const tasks = layOutTasks(layout.spec).get(component) ?? [];
      const seats = [...layout.places.keys()].filter((seat) =>
        layout.places[seat]?.tasks.some((task) => tasks.includes(task)),
      );
      const share = Math.ceil(limit / Math.max(1, seats.length));
      const replies = await site.ask(layout, "tap", { component, stream, limit: share, waitMs: TAP_MS });
      // The others answer at once, with nothing.
      const own = { ...layout, places: layout.places.filter((_, seat) => seats.includes(seat)) };
      const tapped = answersOf(
        own,
        replies.filter((_, seat) => seats.includes(seat)),
      ).flat();
      return tapped.sort((a, b) => a.timeMs - b.timeMs).slice(0, limit);
    },

    async logs({ topology, ...query }) {
      const layout = await site.layout(topology);
      if (query.component !== undefined) componentIn(layout, query.component);
      if (query.task !== undefined && new Names(layout).componentOf(query.task) === "")
        throw new SiteError(
          "unknown",
          `"${layout.name}" has no task ${query.task}. A record's tag ends with its task.`,
        );
      return site.logs(layout, query);
    },

    async act({ topology, ...action }) {
      await site.act(await site.layout(topology), action);
      return {};
    },
  };
}
