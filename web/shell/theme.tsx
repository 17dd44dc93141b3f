import { Store, useStore } from "../core/store.ts";
import { IconButton } from "../parts/icon.tsx";

const KEY = "shamal.theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemDark.matches ? "dark" : "light");
const theme = new Store<string>(systemTheme());

/** A browser may forbid storage. The choice then lasts as long as the page. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function restoreTheme(): void {
  const update = () => theme.set(withStorage((storage) => storage.getItem(KEY)) ?? systemTheme());
  update();
  systemDark.addEventListener("change", update);
  theme.listen((name) => document.documentElement.setAttribute("data-theme", name));
}

/** To choose the system's theme is to follow the system again. */
function choose(name: string): void {
  withStorage((storage) => (name === systemTheme() ? storage.removeItem(KEY) : storage.setItem(KEY, name)));
  theme.set(name);
}

export function ThemeToggle() {
  const other = useStore(theme) === "dark" ? "light" : "dark";
  const icon = other === "dark" ? "moon" : "sun";
  return <IconButton icon={icon} label={`Use the ${other} theme`} onClick={() => choose(other)} />;
}
