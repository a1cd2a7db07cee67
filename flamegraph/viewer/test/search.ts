import assert from "node:assert/strict";
import { boxOf, enter, painted, press, shows, texts } from "./actions";
import { chain, drawn, small, twoSides } from "./graphs";
import { MARKUP, visit } from "./support";

visit("a search counts each stack once, and filters the table", small, {}, async (page) => {
  await painted(page);
  await press(page, "/");
  await page.keyboard.type("^(parse|scan)");
  await shows(page, ".matches", "600 samples, 60%");
  assert.deepEqual(await texts(page, "tbody code"), ["scan", "parse"]);
  await enter(page, "#search", "sort<row*>");
  await shows(page, ".matches", "300 samples");
  await enter(page, "#search", "[sleep]");
  await shows(page, ".matches", "No match");
  await enter(page, "#search", MARKUP);
  await shows(page, "tbody code", "script");
  await shows(page, ".matches", "100 samples");
});

visit("a function of the other side is no match", twoSides, { at: "side=head&q=gone" }, async (page) => {
  await shows(page, ".matches", "No match");
});

visit("Enter steps through the matches, and Escape zooms out", small, { at: "direction=up" }, async (page) => {
  await painted(page);
  await enter(page, "#search", "scan");
  for (const [backwards, position, frame] of [
    [false, "1 of 2", "scan 500"],
    [false, "2 of 2", "scan 100"],
    [true, "1 of 2", "scan 500"],
  ] as const) {
    if (backwards) await page.keyboard.down("Shift");
    await press(page, "Enter");
    if (backwards) await page.keyboard.up("Shift");
    await shows(page, ".position", position);
    await shows(page, ".status", frame);
  }
  await press(page, "Escape");
  await shows(page, ".status", "all 1,000");
  await shows(page, ".matches:not([hidden])", "600 samples");
});

const spread = drawn("spread.html", () =>
  [2, 60, 20, 100].map((depth, at) => `main;${chain(`path${at}_`, depth)};target ${400 - 100 * at}\n`).join(""),
);
visit("on a phone, taps in one place step through the matches, each in view", spread, { phone: true }, async (page) => {
  await painted(page);
  await enter(page, "#search", "target");
  await shows(page, ".matches", "Matched");
  const next = await boxOf(page, "#zoom-next");
  for (const number of [1, 2, 3, 4]) {
    await page.touchscreen.tap(next.x + next.width / 2, next.y + next.height / 2);
    await shows(page, ".position", `${number} of 4`);
    await shows(page, ".status", `target ${500 - 100 * number}`);
    const [row, graph, bar] = await Promise.all([".mark", ".flame", ".matches"].map((part) => boxOf(page, part)));
    assert.ok(
      row.top >= Math.max(0, graph.top) && row.bottom <= Math.min(graph.bottom + 1, bar.top),
      `match ${number}`,
    );
  }
});

const folds = drawn("folds.html", () => {
  const recursive = Array.from({ length: 20 }, (_, depth) => `main;${"walk;".repeat(depth + 1)}visit 5\n`);
  return `${recursive.join("")}main;visit 30\nmain;std::vector::grow;__libc_malloc 60\nmain;__libc_calloc 20\n`;
});
visit("with recursion folded, one drawn frame is one stop", folds, { at: "q=visit" }, async (page) => {
  await painted(page);
  await page.click("#zoom-next");
  await shows(page, ".position", "1 of 21");
  await page.click("#fold-recursion");
  await page.click("#zoom-next");
  await shows(page, ".position", "1 of 2");
  await shows(page, ".status", "visit 100");
});

visit("with libraries folded, a hidden match is said to be", folds, { at: "fold-libraries=1" }, async (page) => {
  await painted(page);
  await enter(page, "#search", "malloc");
  await shows(page, ".matches", /60 samples.*all of it is folded away/);
  await press(page, "Enter");
  await shows(page, ".status", "all 210");
  await enter(page, "#search", "alloc");
  await shows(page, ".matches", /80 samples.*75% of it is folded away/);
  await press(page, "Enter");
  await shows(page, ".position", "1 of 1");
  await shows(page, ".status", "__libc_calloc 20");
});
