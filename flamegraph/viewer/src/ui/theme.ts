// The theme is in the address, for links and reloads, but it is no step of the history: Back keeps it.
import { html } from "../shared/dom";
import { amend, parameter } from "./address";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let chosen = parameter("theme");

const isDark = () => (chosen ? chosen === "dark" : prefersDark.matches);

export function applyTheme(): void {
  amend({ theme: chosen });
  document.documentElement.dataset.theme = isDark() ? "dark" : "light";
}

export const onSystemTheme = (redraw: () => void) => prefersDark.addEventListener("change", redraw);

export function themeButton(redraw: () => void): HTMLElement {
  const other = isDark() ? "light" : "dark";
  const title = `Use the ${other} theme`;
  const onclick = () => {
    chosen = other;
    redraw();
  };
  return html("button", { id: "theme", "aria-label": title, title, onclick }, "◐");
}
