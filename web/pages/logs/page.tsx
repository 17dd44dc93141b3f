import { useEffect, useState } from "preact/hooks";
import { LOG_LEVELS } from "../../../src/engine/log.ts";
import { linkTo, replaceRoute, taskIn } from "../../core/route.ts";
import { Card } from "../../parts/card.tsx";
import { Icon } from "../../parts/icon.tsx";
import { SearchBox } from "../../parts/search-box.tsx";
import { Select } from "../../parts/select.tsx";
import { LogPane } from "./pane.tsx";

const TYPING_PAUSE_MS = 250;
const LEVELS = [["", "All levels"], ...LOG_LEVELS.slice(1).map((level) => [level, `From ${level}`] as const)] as const;

interface Props {
  readonly topology: string;
  /** The filter is kept in the address, so that it can be shared. */
  readonly query: URLSearchParams;
  /** A logviewer does not know them. */
  readonly components?: readonly string[];
}

export function LogsPage({ topology, query, components }: Props) {
  const [isFollowing, setFollowing] = useState(true);
  const filter = {
    component: query.get("component") ?? "",
    task: taskIn(query),
    level: LOG_LEVELS.find((level) => level === query.get("level")),
    search: query.get("search") ?? "",
  };
  const change = (part: object) => replaceRoute(linkTo.logs(topology, { ...filter, ...part }));
  const chooseComponent = (component: string) => change({ component, task: undefined });

  // A search reads files on every worker, so it waits for a pause in the typing.
  const wanted = JSON.stringify(filter);
  const [asked, setAsked] = useState({ key: wanted, filter });
  useEffect(() => {
    const timer = setTimeout(() => setAsked({ key: wanted, filter }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [wanted]);

  const tools = (
    <>
      <SearchBox label="Search the logs" value={filter.search} onChange={(search) => change({ search })} />
      {components ? (
        <Select
          label="Component"
          value={filter.component}
          options={[["", "All components"], ...components.map((id) => [id, id] as const)]}
          onChange={chooseComponent}
        />
      ) : (
        <SearchBox label="Component" value={filter.component} onChange={chooseComponent} />
      )}
      {filter.task !== undefined && (
        <button type="button" title="Show every task" onClick={() => change({ task: undefined })}>
          Task {filter.task}
          <Icon name="stop" />
        </button>
      )}
      <Select label="Level" value={filter.level ?? ""} options={LEVELS} onChange={(level) => change({ level })} />
      <button type="button" aria-pressed={isFollowing} onClick={() => setFollowing(!isFollowing)}>
        <Icon name={isFollowing ? "check" : "play"} />
        Follow
      </button>
    </>
  );
  return (
    <Card title="Logs" tools={tools}>
      <LogPane
        key={asked.key}
        query={{ topology, ...asked.filter }}
        isFollowing={isFollowing}
        setFollowing={setFollowing}
      />
    </Card>
  );
}
