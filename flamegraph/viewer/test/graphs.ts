import assert from "node:assert/strict";
import { statSync } from "node:fs";
import type { KeyInput } from "puppeteer-core";
import {
  boxOf,
  clickFrame,
  clickText,
  colorAt,
  enter,
  framePoint,
  goBack,
  painted,
  press,
  shows,
  texts,
} from "./actions";
import { MARKUP, made, shell, visit, write } from "./support";

export const FOLDED = `main;parse;parse;parse;scan 500
main;render;scan 100
main;render;std::sort<Row*>;std::__introsort_loop;compare 300
main;${MARKUP} 100
`;

export const drawn = (name: string, folded: () => string, options = "") =>
  made(name, () => {
    write(`${name}.folded`, folded());
    shell(`"$WHYSLOW" flamegraph ${name}.folded ${options} -o ${name}`);
  });

export const chain = (name: string, depth: number) => Array.from({ length: depth }, (_, at) => name + at).join(";");

export const small = drawn("small.html", () => FOLDED);

visit("a zoom survives a reload, and Back undoes it but not the theme", small, {}, async (page) => {
  await clickFrame(page, "#graph", 2, 0.7);
  await shows(page, ".status", "render 400 samples, 40%");
  await page.reload();
  await clickFrame(page, "#graph", 3, 0.9);
  await shows(page, ".status", "scan 100 samples, 10%");
  await page.click("#theme");
  await goBack(page);
  await shows(page, ".status", "render 400");
  await goBack(page);
  await shows(page, ".status", "all 1,000 samples");
  assert.ok(await page.$("html[data-theme=dark]"));
});

visit("the keyboard reaches every frame, bottom-up and folded", small, {}, async (page) => {
  const after = async (keys: KeyInput[], text: string) => {
    await painted(page);
    await page.focus("#graph");
    await press(page, ...keys);
    await shows(page, ".status", text);
  };
  await painted(page);
  await page.click("#fold-recursion");
  await after(["ArrowDown", "ArrowDown", "ArrowDown"], "scan 500");
  await page.click("#fold-libraries");
  await after(["ArrowDown", "ArrowDown", "ArrowRight", "Enter", "ArrowDown"], "std::sort<Row*> 300");
  await after(["ArrowDown"], "compare 300");
  await after(["Escape"], "all 1,000");
  await page.click("#direction-up");
  await after(["ArrowDown"], "scan 600");
  await after(["ArrowDown", "ArrowRight"], "render 100");
  await after(["X"], "all 600");
});

visit("a function has callers and callees", small, {}, async (page) => {
  await clickText(page, "tbody button", /^scan/);
  await clickFrame(page, "#callers", 1, 0.95);
  await shows(page, "#function .status", "render 100");
  await clickText(page, "tbody button", "render");
  await clickFrame(page, "#callees", 1, 0.1);
  await shows(page, "#function .status", "std::sort<Row*> 300");
});

visit("a function's stacks can be left out and brought back", small, {}, async (page) => {
  await clickFrame(page, "#graph", 3, 0.85);
  await shows(page, ".status", "scan 100");
  await clickText(page, "button", "Leave out");
  await shows(page, ".status", "all 400 samples");
  await page.reload();
  await clickText(page, ".chip", "scan");
  await shows(page, ".status", "all 1,000 samples");
});

const own = drawn("own.html", () => "walk 10\nwalk;walk 20\nwalk;walk;visit 70\n");
visit("a frame's self cost includes what is folded into it", own, {}, async (page) => {
  await page.mouse.move(...(await framePoint(page, "#graph", 1, 0.1)));
  await shows(page, ".tooltip", "Self: 10 samples");
  await page.click("#fold-recursion");
  await page.mouse.move(...(await framePoint(page, "#graph", 1, 0.1)));
  await shows(page, ".tooltip", "Self: 30 samples");
});

export const twoSides = drawn("diff.html", () => "grown 1000 3000\nsame 2000 2010\ngone 1000 0\n");
visit("the difference shows growth, noise and vanished code", twoSides, {}, async (page) => {
  const colors = await Promise.all([0.1, 0.45, 0.7, 0.95].map((across) => colorAt(page, "#graph", 1, across)));
  assert.deepEqual(colors, ["f4884a", "fbdcc6", "dedcd8", "5aa7e8"]);
  await page.click("#side-both");
  await clickFrame(page, "#head", 1, 0.1);
  await shows(page, ".pane:has(#base) .status", "grown 1,000");
  assert.equal(await colorAt(page, "#base", 1, 0.5), "000000", "the base is a third as wide, on the shared scale");
});

visit("the functions stay sorted on another side", twoSides, {}, async (page) => {
  await clickText(page, "th button", "total in head");
  await clickText(page, "th button", "total in head");
  await page.click("#side-head");
  await shows(page, "th[aria-sort=ascending]", "total");
  assert.deepEqual(await texts(page, "tbody code"), ["same", "grown"]);
});

const large = drawn("large.html", () => {
  const many = Array.from({ length: 40_000 }, (_, at) => `main;f${at % 200};g${at} 1\n`);
  return `${many.join("")}${chain("d", 3000)} 50000\n`;
});
visit("a large, deep profile loses nothing", large, { at: "q=^g39999$" }, async (page) => {
  await painted(page);
  await shows(page, ".matches", "Matched: 1 sample,");
  await page.$eval(".flame", (element) => {
    element.scrollIntoView();
    element.scrollTo(0, element.scrollHeight);
  });
  const { x, bottom } = await boxOf(page, ".flame");
  await page.mouse.click(x + 20, bottom - 5);
  await shows(page, ".status", "d2999 50,000");
});

const huge = drawn("huge.html", () => {
  const middle = chain("", 50);
  const many = Array.from({ length: 25_000 }, (_, at) => `main;f${at};${middle};leaf${at % 2} 1\n`);
  return `${many.join("")}main;wide;leaf0 75000\n`;
});
visit("a profile too large for a page says what it left out", huge, {}, async (page) => {
  await painted(page);
  assert.ok(statSync(huge()).size < 1e6);
  await shows(page, ".warning", /Stacks with 25% of its cost have “\[left out\]”/);
  await enter(page, "#search", "leaf1");
  await shows(page, ".matches", "12,500 samples");
  assert.deepEqual(await texts(page, "th"), ["function", "self"]);
});
