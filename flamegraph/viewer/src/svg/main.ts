// Zoom and search for the SVG files, which are complete pictures without this script.
import { byId, fill, svg } from "../shared/dom";
import { formatChange, formatDelta, formatPercent, formatValue } from "../shared/format";
import { fitLabel } from "../shared/label";
import { matcherFor } from "../shared/pattern";
import { Controls, picturePoint } from "./controls";
import { type Box, picture, readBoxes } from "./picture";

const ROW = Math.abs(picture.step);
const boxes = readBoxes();
const root = boxes[0];
let zoomed = root;
let query = "";
let matched = new Set<Box>();
let cursor: Box | undefined;

const describeCost = ({ base, head }: Pick<Box, "base" | "head">) =>
  picture.differential
    ? formatChange(base, head, picture.unit)
    : `${formatValue(head, picture.unit)}, ${formatPercent(head / root.head)}`;

function showDetails(box: Box | undefined): void {
  const cost = box ? ` (${describeCost(box)})` : "";
  const hint = "Click to zoom, or use the arrow keys and Enter.";
  controls.details.textContent = box ? fitLabel(box.name, controls.room - cost.length) + cost : hint;
}

/** Where each visible box lies. The zoomed box and those it stands on fill the width. */
function* placed(): Generator<[box: Box, x: number, width: number]> {
  for (let box: Box | undefined = zoomed; box; box = box.parent) yield [box, picture.left, picture.width];
  const scale = picture.width / zoomed.width;
  for (let at = boxes.indexOf(zoomed) + 1; at < boxes.length && boxes[at].depth > zoomed.depth; at++) {
    yield [boxes[at], picture.left + (boxes[at].start - zoomed.start) * scale, boxes[at].width * scale];
  }
}

function draw(): void {
  const elements: SVGElement[] = [];
  const slivers = new Map<string, string>();
  for (const [box, x, width] of placed()) {
    const y = picture.rootY + box.depth * picture.step;
    const height = ROW - 1;
    const faint = box.depth < zoomed.depth || (query !== "" && !matched.has(box)) ? " faint" : "";
    const change = picture.differential && box.color > 0 ? Math.abs(box.head - box.base) / box.width : 0;
    if (width < 1) {
      const style = `c${box.color + (change > 0.5 ? 1 : 0)}${faint}`;
      slivers.set(style, `${slivers.get(style) ?? ""}M${x.toFixed(2)} ${y}v${height}h${width.toFixed(2)}V${y}z`);
      continue;
    }
    const drawn = width > 3 ? width - 0.5 : width;
    const title = svg("title", {}, `${box.name} (${describeCost(box)})`);
    const id = box === cursor && "cursor";
    elements.push(svg("rect", { id, x, y, width: drawn, height, class: `c${box.color}${faint}` }, title));
    if (change > 0) {
      elements.push(svg("rect", { x, y, width: change * drawn, height, class: `part c${box.color + 1}${faint}` }));
    }
    const label = fitLabel(box.label, (width - 5) / picture.characterWidth, () => {
      if (!picture.differential) return formatValue(box.head, picture.unit);
      return change > 0 ? formatDelta(box.head - box.base, picture.unit) : "";
    });
    if (label) elements.push(svg("text", { x: x + 3, y: y + 11, class: faint && "note" }, label));
  }
  for (const [style, d] of slivers) elements.push(svg("path", { class: style, d }));
  fill(byId("frames"), elements);
}

function search(text: string): void {
  query = text;
  const matches = matcherFor(
    text,
    boxes.slice(1).map(({ name }) => name),
  );
  matched = new Set(text === "" ? [] : boxes.filter((box) => box !== root && matches(box.name)));
  let base = 0;
  let head = 0;
  let insideBelow = Number.POSITIVE_INFINITY; // A match that stands on a match is counted already.
  for (const box of boxes) {
    if (box.depth > insideBelow) continue;
    insideBelow = matched.has(box) ? box.depth : Number.POSITIVE_INFINITY;
    if (matched.has(box)) [base, head] = [base + box.base, head + box.head];
  }
  controls.matched.textContent = text && (matched.size > 0 ? `Matched: ${describeCost({ base, head })}` : "No match");
  draw();
}

function boxAt(event: MouseEvent): Box | undefined {
  const point = picturePoint(event.clientX, event.clientY);
  const depth = Math.floor((point.y - picture.rootY) / ROW) * Math.sign(picture.step);
  for (const [box, x, width] of placed()) {
    if (box.depth === depth && point.x >= x && point.x <= x + width) return box;
  }
  return undefined;
}

function zoomTo(box: Box | undefined): void {
  zoomed = box ?? zoomed;
  cursor &&= zoomed;
  draw();
}

function reset(): void {
  zoomTo(root);
  search("");
}

function askForSearch(): void {
  search(prompt("Search for functions, by text or regular expression", query) ?? query);
}

function moveTo(box: Box | undefined): void {
  cursor = box ?? cursor ?? zoomed;
  draw();
  showDetails(cursor);
  document.getElementById("cursor")?.scrollIntoView({ block: "center", inline: "nearest" });
}

function press(event: KeyboardEvent): void {
  const at = cursor ?? zoomed;
  const row = (depth: number) =>
    [...placed()].flatMap(([box, , width]) => (box.depth === depth && width >= 1 ? box : []));
  const beside = (step: number) => moveTo(row(at.depth)[row(at.depth).indexOf(at) + step]);
  const [inward, outward] = picture.step > 0 ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"];
  const actions: Record<string, (() => void) | undefined> = {
    [inward]: () => moveTo(row(at.depth + 1).find((box) => box.parent === at)),
    [outward]: () => moveTo(at.parent),
    ArrowLeft: () => beside(-1),
    ArrowRight: () => beside(1),
    Enter: () => zoomTo(at),
    Escape: reset,
    "/": askForSearch,
  };
  const isFind = event.key === "f" && (event.ctrlKey || event.metaKey);
  const action = isFind ? askForSearch : !(event.altKey || event.ctrlKey || event.metaKey) && actions[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

let controls: Controls;
if (root.width > 0) {
  controls = new Controls({ Search: askForSearch, Reset: reset });
  showDetails(undefined);
  byId("frames").addEventListener("click", (event) => zoomTo(boxAt(event)));
  byId("frames").addEventListener("mousemove", (event) => showDetails(boxAt(event)));
  addEventListener("keydown", press);
}
