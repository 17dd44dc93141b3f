import { useMemo, useState } from "preact/hooks";
import type { TopologyView } from "../../src/ui/views.ts";
import { useSize } from "../core/dom.ts";
import { Card } from "../parts/card.tsx";
import { IconButton } from "../parts/icon.tsx";
import { holds, SearchBox } from "../parts/search-box.tsx";
import { useCamera, ZOOM_STEP } from "./camera.ts";
import { draw } from "./layout.ts";
import { Links, linksOf } from "./links.tsx";
import { Node } from "./node.tsx";

/** Below this scale a box shows only its name, in larger letters. */
const DETAIL_SCALE = 0.62;

export function GraphCard({ topology }: { topology: TopologyView }) {
  const { components, edges, bottleneck, causes } = topology;
  const ids = components.map(({ id }) => id);
  const links = linksOf(edges);
  // Every poll brings new arrays, but seldom a new shape.
  const drawing = useMemo(() => draw(ids, links), [JSON.stringify([ids, links])]);
  const [frame, frameSize] = useSize<HTMLDivElement>();
  const [start] = useState(bottleneck?.component ?? ids[0] ?? "");
  const camera = useCamera(drawing, frameSize, drawing.centres.get(start));
  const [pointed, setPointed] = useState<string>();
  const [search, setSearch] = useState({ text: "", turn: 0 });

  // The shortest first, so that a whole name finds itself.
  const matching = (text: string) =>
    text.trim() === "" ? [] : ids.filter((id) => holds(id, text)).sort((a, b) => a.length - b.length);
  const matches = matching(search.text);
  const current = matches[search.turn % matches.length];

  function show(id: string | undefined) {
    const centre = id === undefined ? id : drawing.centres.get(id);
    if (centre) camera.show(centre);
  }
  function find(text: string, turn: number) {
    const found = matching(text);
    setSearch({ text, turn });
    show(found[turn % found.length]);
  }
  function matchOf(id: string) {
    if (matches.length === 0) return undefined;
    if (id === current) return "current";
    return matches.includes(id) ? "yes" : "no";
  }

  const tools = (
    <>
      <output class="muted">
        {search.text && (current === undefined ? "No match" : `${matches.indexOf(current) + 1} of ${matches.length}`)}
      </output>
      <SearchBox
        label="Find a component"
        value={search.text}
        onChange={(text) => find(text, 0)}
        onEnter={() => find(search.text, search.turn + 1)}
      />
      {bottleneck && (
        <IconButton icon="bottleneck" label="Show the bottleneck" onClick={() => show(bottleneck.component)} />
      )}
      <IconButton icon="minus" label="Zoom out" onClick={() => camera.zoom(1 / ZOOM_STEP)} />
      <IconButton icon="plus" label="Zoom in" onClick={() => camera.zoom(ZOOM_STEP)} />
      <IconButton icon="fit" label="Fit the whole graph" onClick={camera.fit} />
    </>
  );
  return (
    <Card title="Graph" note="Drag to pan, Ctrl and scroll to zoom" tools={tools}>
      <div
        ref={frame}
        class="graph"
        role="application"
        aria-label="The topology's graph. Arrows pan, plus and minus zoom, and 0 fits it."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the keys that pan and zoom.
        tabIndex={0}
        data-far={camera.scale < DETAIL_SCALE}
        style={{ "--drawing-height": `${drawing.height}px` }}
        {...camera.handlers}
      >
        <div class="drawing" style={{ transform: camera.transform, "--scale": String(camera.scale) }}>
          <Links drawing={drawing} edges={edges} lit={pointed ?? current} />
          {components.map((component) => (
            <Node
              key={component.id}
              topology={topology.id}
              component={component}
              centre={drawing.centres.get(component.id) ?? { x: 0, y: 0 }}
              isBottleneck={component.id === bottleneck?.component}
              causes={causes.filter(({ blame }) => blame?.component === component.id)}
              match={matchOf(component.id)}
              onPoint={setPointed}
            />
          ))}
        </div>
      </div>
    </Card>
  );
}
