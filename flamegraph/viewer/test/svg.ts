import assert from "node:assert/strict";
import { FOLDED } from "./graphs";
import { MARKUP, shell, shows, visit, write } from "./support";

export async function testSvg(): Promise<void> {
  for (const [name, option] of [
    ["flame", ""],
    ["icicle", "--inverted"],
  ]) {
    const prepare = () => {
      write("svg.folded", `${FOLDED}main;render;sliver 0.5\n`);
      shell(`"$WHYSLOW" flamegraph svg.folded --title "$MARKUP" ${option} -o ${name}.svg`);
    };
    await visit(
      `the ${name} SVG zooms, searches and keeps markup as text`,
      `${name}.svg`,
      { prepare },
      async (page) => {
        const frame = (text: string) => page.locator("#frames rect", { hasText: text }).first();
        assert.equal(await page.textContent("#title"), MARKUP);
        assert.equal(await frame(MARKUP).count(), 1);
        assert.equal(await frame("sliver").count(), 0);
        await frame("render").click();
        assert.ok(Number(await frame("render").getAttribute("width")) > 1170);
        assert.equal(await frame("parse").count(), 0);
        assert.equal(await frame("sliver").count(), 1, "a frame that was too narrow appears");
        await frame("compare").hover();
        await shows(page, "#details", "compare (300 samples");
        await page.click("#reset");
        page.once("dialog", (dialog) => dialog.accept("parse|scan"));
        await page.click("#search");
        await shows(page, "#matched", "600 samples, 60%");
        assert.match((await frame("compare").getAttribute("class")) ?? "", /faint/);
      },
    );
  }
}
