import { type Child, fill, html } from "../shared/dom";
import { parameter } from "./address";

/** A part of the page. It is built anew when the address changes, unless it follows that parameter itself. */
export interface View {
  content: Child;
  follows: string[];
  update(): void;
}

export const still = (...content: Child[]): View => ({ content, follows: [], update() {} });

export function together(...parts: View[]): View {
  return {
    content: parts.map((part) => part.content),
    follows: parts.flatMap((part) => part.follows),
    update() {
      for (const part of parts) part.update();
    },
  };
}

export const wrapped = (style: string, view: View): View => ({
  ...view,
  content: html("div", { class: style }, view.content),
});

/** Builds only this part anew when one of these parameters changes, so that the rest keeps its focus. */
export function rebuiltOn(names: string[], build: () => View): View {
  const state = () => names.map(parameter).join();
  let [shown, view] = [state(), build()];
  const element = html("div", {}, view.content);
  return {
    content: element,
    follows: [...names, ...view.follows],
    update() {
      if (state() !== shown) {
        [shown, view] = [state(), build()];
        fill(element, view.content);
      }
      view.update();
    },
  };
}

/** Calls `draw` once the element has a width, and whenever that changes. It watches an empty child, whose height stays. */
export function onWidth(element: HTMLElement, draw: (width: number) => void): void {
  let drawn = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === drawn || element.clientWidth === 0) return;
    drawn = element.clientWidth;
    if (element.isConnected) draw(drawn);
  }).observe(element.appendChild(html("div")));
}

/** Sizes the canvas for the screen's density, and gives a context that works in CSS pixels. */
export function clearedContext(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

export const section = (heading: string, ...content: Child[]) => html("section", {}, html("h2", {}, heading), content);

export const bullets = (sentences: readonly string[], style = "") =>
  sentences.length > 0 &&
  html(
    "ul",
    { class: style },
    sentences.map((sentence) => html("li", {}, sentence)),
  );

export const legend = (keys: readonly [color: string, meaning: string][]) =>
  html(
    "span",
    { class: "legend" },
    keys.map(([color, meaning]) => html("span", {}, html("i", { style: `background:${color}` }), meaning)),
  );

export const cssPercent = (fraction: number) => `${(100 * fraction).toFixed(2)}%`;
