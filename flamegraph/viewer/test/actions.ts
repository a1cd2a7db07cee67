// What a reader does and sees.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import type { ElementHandle, KeyInput, Page } from "puppeteer-core";

const PATIENCE_MS = 30_000;
const ROW = 20;

export const texts = (page: Page, selector: string) =>
  page.$$eval(selector, (elements) => elements.map((element) => element.textContent ?? ""));

/** In place of waitForFunction, whose eval the page's security policy blocks in older releases of Firefox. */
export async function until(holds: () => Promise<boolean>): Promise<void> {
  for (const start = Date.now(); !(await holds()); await pause(20)) {
    assert.ok(Date.now() - start < PATIENCE_MS, `it never held that ${holds}`);
  }
}

/** Waits until an element that the selector finds has this text, and gives its place among them. */
export async function shows(page: Page, selector: string, wanted: string | RegExp): Promise<number> {
  for (const start = Date.now(); ; await pause(20)) {
    const found = await texts(page, selector);
    const at = found.findIndex((text) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text)));
    if (at >= 0) return at;
    assert.ok(Date.now() - start < PATIENCE_MS, `${selector} does not show ${wanted}, but ${found.join(" | ")}`);
  }
}

export async function withText(page: Page, selector: string, text: string | RegExp): Promise<ElementHandle> {
  const at = await shows(page, selector, text);
  return (await page.$$(selector))[at];
}

export const clickText = async (page: Page, selector: string, text: string | RegExp) =>
  (await withText(page, selector, text)).click();

export async function press(page: Page, ...keys: KeyInput[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

/** Replaces the text of an input. */
export async function enter(page: Page, selector: string, text: string): Promise<void> {
  await page.focus(selector);
  await page.$eval(selector, (input) => (input as HTMLInputElement).select());
  await page.keyboard.type(text);
}

export const goBack = (page: Page) =>
  page.evaluate(
    () =>
      new Promise<void>((arrived) => {
        addEventListener("popstate", () => arrived(), { once: true });
        history.back();
      }),
  );

/** In the window's pixels. */
export const boxOf = (page: Page, selector: string) =>
  page.$eval(selector, (element) => element.getBoundingClientRect().toJSON() as DOMRect);

export const painted = (page: Page, canvas = "canvas") => page.waitForSelector(`${canvas}[data-painted=whole]`);

/** A point of a flame graph: in a row, at a fraction of its width. */
export async function framePoint(page: Page, canvas: string, row: number, across: number): Promise<[number, number]> {
  await painted(page, canvas);
  await page.$eval(canvas, (element) => element.scrollIntoView({ block: "center" }));
  const { x, y, width } = await boxOf(page, canvas);
  return [x + across * width, y + (row + 0.5) * ROW];
}

export const clickFrame = async (page: Page, canvas: string, row: number, across: number) =>
  page.mouse.click(...(await framePoint(page, canvas, row, across)));

/** The colour at the top of a row, clear of its label, as "rrggbb". */
export async function colorAt(page: Page, canvas: string, row: number, across: number): Promise<string> {
  await painted(page, canvas);
  return page.$eval(
    canvas,
    (element, x, y) => {
      const drawn = element as HTMLCanvasElement;
      const pixel = drawn.getContext("2d")?.getImageData(x * drawn.width, y, 1, 1).data ?? [];
      return [...pixel.slice(0, 3)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
    },
    across,
    row * ROW + 2,
  );
}

/** What the clipboard holds, read as a reader would: by pasting it. */
export async function pasted(page: Page): Promise<string> {
  const area = await page.evaluateHandle(() => document.body.appendChild(document.createElement("textarea")));
  await area.focus();
  await page.keyboard.down("Control");
  await page.keyboard.press("v");
  await page.keyboard.up("Control");
  await until(() => area.evaluate((element) => element.value !== ""));
  return area.evaluate((element) => element.value);
}

export const fitsTheWindow = async (page: Page) =>
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 390), page.url());
