import { type Frame, follow, pathTo } from "../model/frames";
import type { Weights } from "../model/weights";
import { fill, html } from "../shared/dom";
import { change, parameter } from "../ui/address";
import { hideTooltip, showTooltip } from "../ui/tooltip";
import { type View, clearedContext, onWidth } from "../ui/view";
import { describeFrame, describeSelf } from "./describe";
import { leaveOut } from "./filter";
import { type Measure, type Placed, layOut, placedAt } from "./layout";
import { ROW, paint } from "./paint";
import { searchMatches } from "./search";

const KEYS = "Arrow keys move, Enter zooms in, Escape zooms out, x leaves a function out.";

export interface PaneOptions {
  id: string;
  title: string;
  weights: Weights;
  root: Frame;
  measure: Measure;
  /** The parameter that holds the zoom. Panes with the same one zoom together. */
  zoom: string;
  /** Draw at the scale of the larger side, so that two panes compare by eye. */
  sharedScale?: boolean;
  /** Offer the zoomed function's callers and callees. */
  selects?: boolean;
}

/** One flame graph. The canvas is only as high as what is in view, however deep the stacks are. */
export class Pane implements View {
  readonly content: HTMLElement;
  readonly follows: string[];
  private readonly canvas: HTMLCanvasElement;
  private readonly sheet = html("div");
  private readonly scroller = html("div", { class: "flame", onscroll: () => this.paint() }, this.sheet);
  /** Lies on the zoomed frame's row, for others to scroll to. */
  private readonly mark = html("div", { class: "mark" });
  private readonly status = html("div", { class: "status", "aria-live": "polite" });
  private rows: Placed[][] = [];
  private zoomed: Frame;
  private cursor: Frame | undefined;
  private width = 0;

  constructor(private readonly options: PaneOptions) {
    this.zoomed = options.root;
    this.follows = [options.zoom, "q", "function"];
    this.canvas = html("canvas", {
      id: options.id,
      tabindex: 0,
      role: "application",
      "aria-label": `${options.title || "Flame graph"}. ${KEYS}`,
      onclick: (event: MouseEvent) => this.zoomTo(this.placedUnder(event)?.frame),
      onpointermove: (event: PointerEvent) => this.hover(event),
      onpointerleave: hideTooltip,
      onkeydown: (event: KeyboardEvent) => this.press(event),
    });
    this.mark.dataset.zoom = options.zoom;
    this.sheet.append(this.canvas, this.mark);
    const heading = options.title !== "" && html("h3", {}, options.title);
    const keys = html("small", { class: "keys" }, KEYS, options.selects && " c shows callers and callees.");
    this.content = html("div", { class: "pane" }, heading, this.status, this.scroller, keys);
    onWidth(this.scroller, (width) => {
      this.width = width;
      this.layOut();
      this.reveal(this.rows.findIndex((row) => row.some(({ frame }) => frame?.func.name === parameter("function"))));
      this.paint();
    });
  }

  update(): void {
    const zoomed = follow(this.options.root, parameter(this.options.zoom));
    if (zoomed !== this.zoomed) {
      this.zoomed = zoomed;
      this.cursor &&= zoomed;
      this.layOut();
      this.reveal(zoomed.depth);
    }
    this.describe();
    this.paint();
  }

  private layOut(): void {
    const { measure, sharedScale } = this.options;
    const full = sharedScale ? Math.max(this.zoomed.base, this.zoomed.head) : this.zoomed[measure];
    this.rows = layOut(this.zoomed, measure, full, this.width);
    this.sheet.style.height = `${this.rows.length * ROW}px`;
    this.mark.style.top = `${this.zoomed.depth * ROW}px`;
    this.mark.hidden = this.zoomed[measure] === 0;
  }

  private reveal(depth: number): void {
    const { scrollTop, clientHeight } = this.scroller;
    const hidden = depth * ROW < scrollTop || (depth + 2) * ROW > scrollTop + clientHeight;
    if (depth >= 0 && hidden) this.scroller.scrollTop = depth * ROW - clientHeight / 3;
  }

  private paint(): void {
    if (this.width === 0) return;
    const { weights, measure } = this.options;
    const { rows, zoomed, cursor } = this;
    const height = Math.min(this.scroller.clientHeight, rows.length * ROW);
    const marks = { matches: searchMatches(weights.stacks), selected: parameter("function") };
    const context = clearedContext(this.canvas, this.width, height);
    paint(context, { weights, measure, rows, zoomed, cursor, ...marks }, this.scroller.scrollTop, height);
    this.canvas.dataset.painted = weights.stacks.isPreview ? "preview" : "whole";
  }

  private describe(): void {
    const { weights, measure, root, selects } = this.options;
    const frame = this.cursor ?? this.zoomed;
    const button = (label: string, onclick: () => void) => html("button", { class: "link", onclick }, label);
    fill(
      this.status,
      html("span", {}, root[measure] > 0 ? describeFrame(weights, measure, frame) : "Nothing was recorded."),
      selects && frame.parent && button("Callers and callees", () => selectFunction(frame.func.name)),
      frame.parent && button("Leave out", () => this.leaveOut(frame)),
      this.zoomed.parent && button("Reset zoom", () => this.zoomTo(root)),
    );
  }

  private placedUnder({ offsetX, offsetY }: MouseEvent): Placed | undefined {
    return placedAt(this.rows[Math.floor((offsetY + this.scroller.scrollTop) / ROW)], offsetX);
  }

  private hover(event: PointerEvent): void {
    const { weights, measure } = this.options;
    const placed = this.placedUnder(event);
    this.canvas.style.cursor = placed?.frame ? "pointer" : "";
    if (!placed || event.pointerType === "touch") hideTooltip();
    else if (placed.frame)
      showTooltip(event, [describeFrame(weights, measure, placed.frame), describeSelf(weights, measure, placed.frame)]);
    else showTooltip(event, "Functions too narrow to draw. Zoom in to see them.");
  }

  private zoomTo(frame: Frame | undefined): void {
    if (frame) change({ [this.options.zoom]: pathTo(frame) });
  }

  private leaveOut(frame: Frame): void {
    if (frame.parent) leaveOut(frame.func, frame === this.zoomed ? { [this.options.zoom]: "" } : {});
  }

  private press(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const at = this.cursor ?? this.zoomed;
    const drawn = (depth: number) => (this.rows[depth] ?? []).flatMap(({ frame }) => frame ?? []);
    const beside = (step: number) => drawn(at.depth)[drawn(at.depth).indexOf(at) + step];
    const moveTo = (frame: Frame | undefined) => {
      this.cursor = frame ?? at;
      this.reveal(this.cursor.depth);
      this.update();
    };
    const actions: Record<string, (() => void) | undefined> = {
      ArrowUp: () => moveTo(at.parent),
      ArrowDown: () => moveTo(drawn(at.depth + 1).find((frame) => frame.parent === at)),
      ArrowLeft: () => moveTo(beside(-1)),
      ArrowRight: () => moveTo(beside(1)),
      Enter: () => this.zoomTo(at),
      Escape: () => this.zoomTo(this.options.root),
      x: () => this.leaveOut(at),
      c: () => this.options.selects && at.parent && selectFunction(at.func.name),
    };
    const action = actions[event.key] ?? actions[event.key.toLowerCase()];
    if (action) event.preventDefault();
    action?.();
  }
}

export function selectFunction(name: string): void {
  change({ function: name, callers: "", callees: "" });
  document.getElementById("function")?.scrollIntoView({ block: "nearest" });
}
