import { useState } from "preact/hooks";
import type { Pulse } from "../../src/ui/views.ts";
import { useSize } from "../core/dom.ts";
import { type Format, time } from "../core/format.ts";
import { type Point, roundUp, unbrokenRuns } from "./scale.ts";

export interface Series {
  readonly label: string;
  readonly field: Exclude<keyof Pulse, "timeMs">;
  /** Each has a colour and a dash of its own. */
  readonly look: "main" | "second" | "bad";
}

interface Props {
  readonly title: string;
  readonly history: readonly Pulse[];
  readonly series: readonly Series[];
  readonly format: Format;
  /** The top of the scale, if it is not to follow the values. */
  readonly top?: number;
}

const MARGIN = { left: 52, right: 6, top: 8, bottom: 22 };
const LEAST_SPAN_MS = 30_000;

// The closing `h0` makes a dot of a lone point.
const line = (run: readonly Point[]) => `M${run.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}h0`;

export function Chart({ title, history, series, format, top }: Props) {
  const [box, { width, height }] = useSize<HTMLDivElement>();
  const [pickedMs, setPickedMs] = useState<number>();

  const endMs = history.at(-1)?.timeMs ?? Date.now();
  const spanMs = Math.max(LEAST_SPAN_MS, endMs - (history[0]?.timeMs ?? endMs));
  const most = top ?? roundUp(Math.max(...history.flatMap((pulse) => series.map(({ field }) => pulse[field] ?? 0))));
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const xOf = (ms: number) => right - ((endMs - ms) / spanMs) * (right - MARGIN.left);
  const yOf = (value: number) => bottom - Math.min(value / most, 1) * (bottom - MARGIN.top);
  const runsOf = ({ field }: Series) =>
    unbrokenRuns(
      history.map(({ timeMs, [field]: value }) => (value === undefined ? value : { x: xOf(timeMs), y: yOf(value) })),
    );

  const last = history.length - 1;
  const place = pickedMs === undefined ? last : history.findIndex(({ timeMs }) => timeMs >= pickedMs);
  const shown = history[place];
  const readings = series.map(({ label, field }) => `${label} ${format(shown?.[field])}`).join(", ");

  function pickAt({ clientX }: PointerEvent) {
    const x = clientX - (box.current?.getBoundingClientRect().left ?? 0);
    setPickedMs(history.find(({ timeMs }) => xOf(timeMs) >= x - 2)?.timeMs);
  }
  function pickByKey(event: KeyboardEvent) {
    const wanted = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: last }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    setPickedMs(wanted >= last ? undefined : history[Math.max(wanted, 0)]?.timeMs);
  }

  return (
    <section class="card chart" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted">{pickedMs !== undefined && `at ${time(shown?.timeMs)}`}</span>
      </header>
      <ul class="legend">
        {series.map(({ label, field, look }) => (
          <li key={field} data-look={look}>
            {label} <strong>{format(shown?.[field])}</strong>
          </li>
        ))}
      </ul>
      <div
        ref={box}
        class="plot"
        role="slider"
        tabIndex={0}
        aria-label={`${title} over time`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={place}
        aria-valuetext={`${time(shown?.timeMs)}: ${readings}`}
        onPointerMove={pickAt}
        onPointerLeave={() => setPickedMs(undefined)}
        onBlur={() => setPickedMs(undefined)}
        onKeyDown={pickByKey}
      >
        <svg aria-hidden="true">
          {[0, most / 2, most].map((value, tick) => (
            <g key={tick}>
              <path class="rule" d={`M${MARGIN.left} ${Math.round(yOf(value)) + 0.5}H${right}`} />
              <text x={MARGIN.left - 8} y={yOf(value) + 4} text-anchor="end">
                {value === 0 ? 0 : format(value)}
              </text>
            </g>
          ))}
          <text x={MARGIN.left} y={height - 4}>
            {time(endMs - spanMs)}
          </text>
          <text x={right} y={height - 4} text-anchor="end">
            {time(endMs)}
          </text>
          {series.map((one) => {
            const runs = runsOf(one);
            return (
              <g key={one.field} data-look={one.look}>
                <path class="area" d={runs.map((run) => `${line(run)}V${bottom}H${run[0]?.x}z`).join("")} />
                <path class="line" d={runs.map(line).join("")} />
              </g>
            );
          })}
          {pickedMs !== undefined && shown && <path class="cursor" d={`M${xOf(shown.timeMs)} 0V${bottom}`} />}
        </svg>
      </div>
    </section>
  );
}
