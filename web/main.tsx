import { render } from "preact";
import { App } from "./shell/app.tsx";
import { addFont } from "./shell/font.ts";
import { restoreTheme } from "./shell/theme.tsx";
import "./styles/index.css";

addFont();
restoreTheme();
addEventListener("DOMContentLoaded", () => render(<App />, document.body));
