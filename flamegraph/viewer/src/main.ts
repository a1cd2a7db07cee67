import { loading } from "./model/loading";
import { page } from "./model/report";
import { fill, html } from "./shared/dom";
import { change, linkTo, parameter, parameters } from "./ui/address";
import { hideTooltip } from "./ui/tooltip";
import { type View, still } from "./ui/view";
import { answerView } from "./views/answer";
import { casesView } from "./views/cases";
import { caseMenu, currentGraphs } from "./views/current";
import { graphsView } from "./views/graphs";
import { methodView } from "./views/method";
import { locksView, memoryView } from "./views/pairs";
import { timelineView } from "./views/timeline";

interface Tab {
  id: string;
  label: string;
  build(): View;
}

/** The views that have something to show for the current case. */
function availableTabs(): Tab[] {
  const tab = <Input>(
    id: string,
    label: string,
    input: Input | null | undefined | false,
    view: (input: Input) => View,
  ) => (input ? [{ id, label, build: () => view(input) }] : []);
  const graphs = currentGraphs();
  const [threads, locks, memory] = [
    graphs.find((graph) => graph.timeline),
    graphs.find((graph) => graph.kind === "lock"),
    graphs.find((graph) => graph.kind === "alloc"),
  ];
  const hasScores = page.report?.columns.some((column) => column.isFigure);
  return [
    ...tab("answer", "Answer", page.report, answerView),
    ...tab("cases", "Cases", hasScores && page.report, casesView),
    ...tab("graphs", "Flame graphs", graphs.length > 0 && graphs, graphsView),
    ...tab("timeline", "Timeline", threads, timelineView),
    ...tab("locks", "Locks", locks, locksView),
    ...tab("memory", "Memory", memory, memoryView),
    ...tab("method", "Method", page.report, methodView),
  ];
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (parameter("theme") ? parameter("theme") === "dark" : prefersDark.matches);

const header = html("header", { class: "top" });
const main = html("main");
document.body.prepend(header, main);
let view = still();
let shown = parameters();

function drawHeader(tabs: Tab[], current: Tab): void {
  const links = tabs.map(({ id, label }, at) => {
    const href = linkTo({ view: id });
    return html(
      "a",
      { id: `tab-${id}`, href, title: `Key ${at + 1}`, "aria-current": id === current.id && "page" },
      label,
    );
  });
  const other = isDark() ? "light" : "dark";
  const onclick = () => change({ theme: other }, "replace");
  fill(
    header,
    html("b", { class: "brand" }, "whyslow"),
    html("nav", {}, tabs.length > 1 && links),
    current.id !== "cases" && caseMenu(),
    html(
      "button",
      { id: "theme", "aria-label": `Use the ${other} theme`, title: `Use the ${other} theme`, onclick },
      "◐",
    ),
  );
}

function show(rebuild: boolean): void {
  const now = parameters();
  const changed = [...now.keys(), ...shown.keys()].filter((name) => now.get(name) !== shown.get(name));
  shown = now;
  const focused = document.activeElement?.id ?? "";
  const tabs = availableTabs();
  const tab = tabs.find(({ id }) => id === parameter("view")) ?? tabs[0];
  const anew = rebuild || changed.some((name) => !view.follows.includes(name));
  if (anew || changed.includes("case")) drawHeader(tabs, tab);
  if (anew) {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    hideTooltip();
    // Canvases get their height a moment later; without this the page would shrink and lose its place.
    main.style.minHeight = changed.includes("view") ? "" : `${scrollY + innerHeight - main.offsetTop}px`;
    view = tab.build();
    main.className = `${tab.id}-view`;
    fill(main, view.content);
  }
  view.update();
  if (changed.includes("view")) scrollTo(0, 0);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

addEventListener("popstate", () => show(false));
loading.addEventListener("load", () => show(true));
prefersDark.addEventListener("change", () => show(true));
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key === "Enter" && event.target === search) {
    document.getElementById(event.shiftKey ? "previous-match" : "next-match")?.click();
  }
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select")) return;
  if (/^[1-9]$/.test(event.key)) header.querySelectorAll("a")[Number(event.key) - 1]?.click();
  if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
});
show(true);
