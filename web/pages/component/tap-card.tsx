import { useRef, useState } from "preact/hooks";
import type { Tapped } from "../../../src/engine/insight/findings.ts";
import type { ComponentView, TopologyView } from "../../../src/ui/views.ts";
import { read } from "../../core/api.ts";
import { preciseTime } from "../../core/format.ts";
import { useRepeat } from "../../core/poll.ts";
import { Card } from "../../parts/card.tsx";
import { Icon } from "../../parts/icon.tsx";
import { Refusal } from "../../parts/notice.tsx";
import { Select } from "../../parts/select.tsx";
import { Steady } from "../../parts/steady.tsx";
import { type Column, Table } from "../../parts/table.tsx";

const KEPT = 50;

type Row = Tapped & { readonly serial: number };

const COLUMNS: Column<Row>[] = [
  { title: "Time", cell: ({ timeMs }) => <time class="muted">{preciseTime(timeMs)}</time> },
  { title: "Task", kind: "number", cell: ({ task }) => task },
  {
    title: "Values",
    kind: "data",
    cell: ({ fields, values }) =>
      values.map((value, place) => (
        <span key={place} class="tuple-field">
          <span class="muted">{fields[place]}</span> {value}
        </span>
      )),
  },
];

/** The streams that it emits, and then those that it reads. */
function sourcesOf({ edges }: TopologyView, { id, streams }: ComponentView) {
  const outputs = streams.map((stream) => ({ component: id, stream: stream.id, label: `Out: ${stream.id}` }));
  const inputs = edges
    .filter(({ from, to }) => to === id && from !== id)
    .map(({ from, stream }) => ({ component: from, stream, label: `In: ${stream} of ${from}` }));
  return [...outputs, ...inputs];
}

export function TapCard({ topology, component }: { topology: TopologyView; component: ComponentView }) {
  const sources = sourcesOf(topology, component);
  const [place, setPlace] = useState(0);
  const [isOn, setOn] = useState(false);
  const [rows, setRows] = useState<readonly Row[]>([]);
  const serial = useRef(0);
  const source = sources[place];

  const error = useRepeat(`${place} ${isOn}`, async (isCurrent) => {
    if (!isOn || !source) return;
    const tuples = await read("tap", { topology: topology.id, component: source.component, stream: source.stream });
    const fresh = tuples.map((tuple) => ({ ...tuple, serial: serial.current++ })).reverse();
    if (isCurrent()) setRows((kept) => [...fresh, ...kept].slice(0, KEPT));
  });
  function choose(value: string) {
    setPlace(Number(value));
    setRows([]);
  }

  if (!source) return null;
  const options = sources.map(({ label }, index) => [String(index), label] as const);
  const tools = (
    <>
      <Select label="Stream" value={String(place)} options={options} onChange={choose} />
      <button type="button" onClick={() => setOn(!isOn)}>
        <Icon name={isOn ? "pause" : "play"} />
        {isOn ? "Stop the tap" : "Start the tap"}
      </button>
    </>
  );
  const empty = isOn ? "Waiting for a tuple…" : "Start the tap to see tuples as they pass.";
  return (
    <Card title="Tap" note="A sample of live tuples" tools={tools}>
      <Refusal error={error} />
      <Steady items={rows}>
        {(shown) => <Table columns={COLUMNS} rows={shown} keyOf={(row) => row.serial} empty={empty} />}
      </Steady>
    </Card>
  );
}
