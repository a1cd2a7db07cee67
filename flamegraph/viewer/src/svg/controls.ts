// A bar that stays in view and keeps its size on the screen, however the picture is scrolled or scaled.
import { svg } from "../shared/dom";

const HEIGHT = 52;
const BUTTON_WIDTH = 70;
const CHARACTER_WIDTH = 7.3;

/** From the window's pixels. Firefox's getScreenCTM ignores scrolling, so this goes by the picture's background. */
export function picturePoint(x: number, y: number): { x: number; y: number } {
  const background = document.querySelector("rect") as SVGRectElement;
  const { left, top, width } = background.getBoundingClientRect();
  const scale = background.getBBox().width / width;
  return { x: (x - left) * scale, y: (y - top) * scale };
}

export class Controls {
  readonly details = svg("text", { id: "details", x: 10, y: 18 });
  readonly matched = svg("text", { id: "matched", x: 10, y: 40 });
  /** How many characters fit a line. */
  room = 0;
  private readonly buttons: SVGElement;
  private readonly bar: SVGElement;
  private readonly root = document.querySelector("svg") as SVGSVGElement;
  private readonly pictureHeight = this.root.viewBox.baseVal.height;

  constructor(actions: Record<string, () => void>) {
    const button = ([label, onclick]: [string, () => void], at: number) =>
      svg(
        "g",
        { id: label.toLowerCase(), class: "button", transform: `translate(${-(at + 1) * BUTTON_WIDTH})`, onclick },
        svg("rect", { y: 22, width: BUTTON_WIDTH, height: HEIGHT - 22, fill: "#f6f6f4" }),
        svg("text", { x: BUTTON_WIDTH / 2, y: 40, "text-anchor": "middle" }, label),
      );
    this.buttons = svg("g", {}, Object.entries(actions).map(button));
    const ground = svg("rect", { width: 1e6, height: HEIGHT + 1, fill: "#f6f6f4" });
    this.bar = svg("g", { "font-family": "monospace" }, ground, this.details, this.matched, this.buttons);
    this.root.append(this.bar);
    for (const target of [window, visualViewport]) {
      for (const event of ["scroll", "resize"]) target?.addEventListener(event, () => this.place());
    }
    this.place();
  }

  private place(): void {
    const { offsetLeft, offsetTop, width, height, scale } = visualViewport as VisualViewport;
    const [corner, far] = [picturePoint(offsetLeft, offsetTop), picturePoint(offsetLeft + width, offsetTop + height)];
    const pixel = (far.x - corner.x) / (width * scale);
    const box = this.root.viewBox.baseVal;
    // Room below the picture, so that the bar need not cover its last lines.
    box.height = this.pictureHeight + HEIGHT / scale;
    this.root.setAttribute("height", String(box.height));
    const [left, top] = [Math.max(0, corner.x), Math.min(far.y, box.height) - HEIGHT * pixel];
    const length = (Math.min(far.x, box.width) - left) / pixel;
    this.bar.setAttribute("transform", `translate(${left} ${top}) scale(${pixel})`);
    this.buttons.setAttribute("transform", `translate(${length})`);
    this.room = (length - 20) / CHARACTER_WIDTH;
  }
}
