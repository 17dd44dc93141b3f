import { render } from "preact";
import { App } from "./shell/app.tsx";
import { restoreTheme } from "./shell/theme.tsx";
import "./styles/index.css";

restoreTheme();
addEventListener("DOMContentLoaded", () => render(<App />, document.body));
