// For benchmarks/viewer: opens one page once, and prints its times in milliseconds as JSON.
import { setTimeout as pause } from "node:timers/promises";
import type { Page } from "puppeteer-core";
import { launch } from "./browsers";

interface Contender {
  /** True in the page once the graph is there to be painted. */
  drawn: string;
  /** True once it can be used in full. */
  ready: string;
  zoom?: (step: number) => string;
  search?: (text: string) => string;
}

const LOADED = "document.readyState === 'complete'";
const SPEEDSCOPE_DRAWN = "document.title.endsWith(' - speedscope')";

const CONTENDERS: Record<string, Contender> = {
  html: {
    drawn: "document.querySelector('canvas[data-painted]')",
    ready: "document.querySelector('canvas[data-painted=whole]')",
    zoom: (step) => `{ const { x, y } = graph.getBoundingClientRect();
      graph.dispatchEvent(new MouseEvent('click', { clientX: x + 5, clientY: y + ${10 + 20 * step} })) }`,
    search: (text) => `search.value = '${text}'; search.dispatchEvent(new Event('input'))`,
  },
  report: { drawn: "document.querySelector('h1')", ready: "document.querySelector('tbody tr')" },
  svg: { drawn: LOADED, ready: LOADED },
  speedscope: { drawn: SPEEDSCOPE_DRAWN, ready: SPEEDSCOPE_DRAWN },
};

const AFTER_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))";

/** Promises the end of the first frame in which the condition holds. */
const watch = (name: string, condition: string) => `window.${name} = new Promise((done) => {
  const poll = () => (${condition}) ? setTimeout(() => done(performance.now())) : requestAnimationFrame(poll);
  requestAnimationFrame(poll) });`;

/** From each action to the end of the frame that shows it. */
async function timeEach(page: Page, actions: string[]): Promise<number[]> {
  const times: number[] = [];
  for (const action of actions) {
    await pause(100);
    const script = `(async () => { const start = performance.now(); ${action}; await ${AFTER_FRAME};
      return performance.now() - start })()`;
    times.push(Number(await page.evaluate(script)));
  }
  return times;
}

const [kind, address] = process.argv.slice(2);
const { drawn, ready, zoom, search } = CONTENDERS[kind];
const browser = await launch("chromium");
setTimeout(() => browser.close(), 60_000).unref();
try {
  const page = await browser.newPage();
  await page.evaluateOnNewDocument(watch("drawnAt", drawn) + watch("readyAt", ready));
  await page.goto(address, { timeout: 0 });
  const times = {
    paint: [await page.evaluate("drawnAt")],
    ready: [await page.evaluate("readyAt")],
    zoom: zoom ? await timeEach(page, [2, 3, 4, 1, 0].map(zoom)) : [],
    search: search ? await timeEach(page, ["e", "parse", "^Index.*7$", "absent", "::"].map(search)) : [],
  };
  process.stdout.write(JSON.stringify(times));
} finally {
  await browser.close();
}
