import { loading } from "./model/loading";
import { page } from "./model/report";
import { fill, html } from "./shared/dom";
import { change, linkTo, parameter, parameters } from "./ui/address";
import { applyTheme, onSystemTheme, themeButton } from "./ui/theme";
import { hideTooltip } from "./ui/tooltip";
import { type View, still } from "./ui/view";
import { answerView } from "./views/answer";
import { casesView } from "./views/cases";
import { caseMenu, currentGraphs } from "./views/current";
import { graphsView } from "./views/graphs";
import { methodView } from "./views/method";
import { locksView, memoryView } from "./views/pairs";
import { timelineView } from "./views/timeline";

// In the order of their keys, which are the same for every case.
const VIEWS = ["answer", "cases", "graphs", "timeline", "locks", "memory", "method"] as const;

interface Tab {
  id: (typeof VIEWS)[number];
  label: string;
  build(): View;
}

/** The views that have something to show for the current case. */
function availableTabs(): Tab[] {
  const tab = <Input>(
    id: Tab["id"],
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

const header = html("header", { class: "top" });
const main = html("main");
document.body.prepend(header, main);
let view = still();
let shown = parameters();
/** How each view was left, so that its tab leads back there. */
const visited = new Map<string, URLSearchParams>();

const redraw = () => show(true);

function drawHeader(tabs: Tab[], current: Tab): void {
  const links = tabs.map(({ id, label }) => {
    const title = `Key ${VIEWS.indexOf(id) + 1}`;
    return html("a", { id: `tab-${id}`, title, "aria-current": id === current.id && "page" }, label);
  });
  fill(
    header,
    html("b", { class: "brand" }, "whyslow"),
    html("nav", {}, tabs.length > 1 && links),
    current.id !== "cases" && caseMenu(),
    themeButton(redraw),
  );
}

/** Gives a function that puts the focus and the scrolled lists back as they are now. */
function rememberPlace(): () => void {
  const focused = document.activeElement?.id ?? "";
  const lists = [...main.querySelectorAll(".keeps-scroll")].map(({ id, scrollTop }) => ({ id, scrollTop }));
  return () => {
    for (const { id, scrollTop } of lists) document.getElementById(id)?.scrollTo(0, scrollTop);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  };
}

function show(rebuild: boolean): void {
  applyTheme();
  const now = parameters();
  const changed = [...now.keys(), ...shown.keys()].filter((name) => now.get(name) !== shown.get(name));
  shown = now;
  const restorePlace = rememberPlace();
  const tabs = availableTabs();
  const tab = tabs.find(({ id }) => id === parameter("view")) ?? tabs[0];
  const isElsewhere = changed.includes("view") || (tab.id === "answer" && changed.includes("case"));
  const anew = rebuild || changed.some((name) => !view.follows.includes(name));
  if (anew || changed.includes("case")) drawHeader(tabs, tab);
  visited.set(tab.id, now);
  for (const { id } of tabs) {
    document.getElementById(`tab-${id}`)?.setAttribute("href", linkTo({ view: id }, visited.get(id)));
  }
  hideTooltip();
  // Canvases get their height a moment later; without this the page would shrink and lose its place.
  main.style.minHeight = isElsewhere ? "" : `${scrollY + innerHeight - main.offsetTop}px`;
  if (anew) {
    view = tab.build();
    main.className = `${tab.id}-view`;
    fill(main, view.content);
  }
  view.update();
  if (isElsewhere) scrollTo(0, 0);
  restorePlace();
}

function press(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  const search = document.getElementById("search");
  if (event.key === "Enter" && event.target === search) {
    main.querySelector<HTMLElement>(`.matches:not([hidden]) .${event.shiftKey ? "previous" : "next"}:enabled`)?.click();
  }
  if (event.key === "Escape" && (parameter("zoom") || parameter("second-zoom"))) {
    event.preventDefault(); // It would clear the search too.
    change({ zoom: "", "second-zoom": "" });
  }
  if (event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select")) return;
  document.getElementById(`tab-${VIEWS[Number(event.key) - 1]}`)?.click();
  if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
}

addEventListener("popstate", () => show(false));
addEventListener("keydown", press);
loading.addEventListener("load", redraw);
onSystemTheme(redraw);
redraw();
