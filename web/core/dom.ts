import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export function hasSelectionIn(element: Element | null): boolean {
  const selection = getSelection();
  return selection?.isCollapsed === false && element?.contains(selection.anchorNode) === true;
}

export function useSize<E extends Element>() {
  const ref = useRef<E>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => setSize({ width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, size] as const;
}

export function useTitle(...parts: readonly (string | undefined)[]): void {
  const title = [...parts.filter(Boolean), "Shamal"].join(" · ");
  useEffect(() => {
    document.title = title;
  }, [title]);
}
