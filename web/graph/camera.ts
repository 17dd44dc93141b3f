import { useRef, useState } from "preact/hooks";
import type { Point } from "../charts/scale.ts";
import type { Size } from "./layout.ts";

/** The point of the drawing that is in the middle of the frame, and its scale. */
interface View extends Point {
  readonly scale: number;
}

const PADDING = 20;
const MOST_SCALE = 2;
/** Below this even a name cannot be read, so the first view is of a part. */
const LEAST_FIRST_SCALE = 0.25;
const READING_SCALE = 0.9;
const KEY_STEP = 80;
const DRAG_THRESHOLD = 4;
export const ZOOM_STEP = 1.35;

/** Zoom and pan. Until the user moves it, it shows the whole drawing, or else the surroundings of `start`. */
export function useCamera(drawing: Size, frame: Size, start: Point | undefined) {
  const [chosen, setView] = useState<View>();
  const drag = useRef<{ from: Point; view: View }>(undefined);

  const room = (side: keyof Size) => Math.max(frame[side] - 2 * PADDING, 1) / drawing[side];
  const whole = { x: drawing.width / 2, y: drawing.height / 2, scale: Math.min(room("width"), room("height"), 1) };
  const closeTo = ({ x, y }: Point) => ({ x, y, scale: Math.max(chosen?.scale ?? 0, whole.scale, READING_SCALE) });
  const view = chosen ?? (whole.scale < LEAST_FIRST_SCALE && start ? closeTo(start) : whole);

  const within = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);
  const pan = ({ x, y, scale }: View, right: number, down: number) =>
    setView({ x: within(x + right / scale, 0, drawing.width), y: within(y + down / scale, 0, drawing.height), scale });

  /** `fixed` stays where it is. It is in pixels from the middle of the frame. */
  function zoom(factor: number, fixed: Point = { x: 0, y: 0 }) {
    const scale = within(view.scale * factor, Math.min(whole.scale, 0.5), MOST_SCALE);
    const shift = scale / view.scale - 1;
    pan({ ...view, scale }, fixed.x * shift, fixed.y * shift);
  }
  const fit = () => setView(whole.scale < LEAST_FIRST_SCALE ? whole : undefined);

  const keys: Readonly<Record<string, () => void>> = {
    ArrowLeft: () => pan(view, -KEY_STEP, 0),
    ArrowRight: () => pan(view, KEY_STEP, 0),
    ArrowUp: () => pan(view, 0, -KEY_STEP),
    ArrowDown: () => pan(view, 0, KEY_STEP),
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    "0": fit,
  };

  const handlers = {
    onKeyDown(event: KeyboardEvent) {
      const move = keys[event.key];
      if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      move();
    },
    // A plain wheel is left to scroll the page. A pinch arrives as a wheel with Ctrl.
    onWheel(event: WheelEvent & { currentTarget: Element }) {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
      const pointer = { x: event.clientX - left - width / 2, y: event.clientY - top - height / 2 };
      zoom(ZOOM_STEP ** within(-event.deltaY / 30, -1, 1), pointer);
    },
    onPointerDown({ clientX, clientY }: PointerEvent) {
      drag.current = { from: { x: clientX, y: clientY }, view };
    },
    onPointerMove({ buttons, clientX, clientY, currentTarget, pointerId }: PointerEvent & { currentTarget: Element }) {
      if (buttons !== 1) drag.current = undefined;
      if (!drag.current) return;
      const [right, down] = [drag.current.from.x - clientX, drag.current.from.y - clientY];
      if (Math.hypot(right, down) < DRAG_THRESHOLD) return;
      // Capturing also keeps a drag that began on a component from being a click on it.
      currentTarget.setPointerCapture(pointerId);
      pan(drag.current.view, right, down);
    },
  };

  const offset = (side: keyof Size, at: number) => Math.round(frame[side] / 2 - at * view.scale);
  const transform = `translate(${offset("width", view.x)}px, ${offset("height", view.y)}px) scale(${view.scale})`;
  return { scale: view.scale, transform, handlers, zoom, fit, show: (point: Point) => setView(closeTo(point)) };
}
