import { byId } from "../shared/dom";
import { type Graph, page } from "./report";
import { sideNames } from "./result";
import { type Stacks, unpack } from "./unpack";

const loaded = new Map<Graph, Stacks | Error | undefined>();

/** Gets a "load" event whenever `stacksOf` has something better to give. */
export const loading = new EventTarget();

function arrive(graph: Graph, stacks: Stacks | Error): void {
  loaded.set(graph, stacks);
  loading.dispatchEvent(new Event("load"));
}

async function load(graph: Graph): Promise<void> {
  const number = page.graphs.indexOf(graph);
  const read = (text: string, isPreview: boolean) => unpack(text, { sideNames: sideNames(graph.modes), isPreview });
  const preview = document.getElementById(`preview-${number}`)?.textContent;
  if (preview) {
    arrive(graph, await read(preview, true));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  }
  if (document.readyState === "loading") await new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));
  arrive(graph, await read(byId(`graph-${number}`).textContent ?? "", false));
}

/** A graph is unpacked only when a view first asks for it; until then there is nothing. */
export function stacksOf(graph: Graph): Stacks | Error | undefined {
  if (!loaded.has(graph)) {
    loaded.set(graph, undefined);
    load(graph).catch((error: Error) => arrive(graph, error));
  }
  return loaded.get(graph);
}
