// The trees that flame graphs draw. A frame's children are worked out when it is first wide enough to be drawn, so
// turning or folding a tree costs what is visible and not what is stored.
import { type Func, Origin, type Stacks } from "./unpack";
import { type Cost, type Costs, type Weights, marksFor, outermostNodes, sumOf } from "./weights";

export class Frame {
  readonly base: number;
  readonly head: number;
  readonly width: number;
  readonly depth: number;
  private known: Frame[] | undefined;

  constructor(
    readonly func: Func,
    readonly parent: Frame | undefined,
    costs: Costs,
    nodes: readonly number[],
    private readonly expand: (frame: Frame) => Frame[],
    /** Its own cost, with what is folded into it. Unset in a tree of callers. */
    readonly self?: () => Cost,
  ) {
    ({ base: this.base, head: this.head, width: this.width } = sumOf(costs, nodes));
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** Widest first, which is the same order for both sides. */
  get children(): Frame[] {
    this.known ??= this.expand(this).sort((left, right) => right.width - left.width);
    return this.known;
  }
}

export interface Folding {
  libraries: boolean;
  recursion: boolean;
}

type IsFolded = (node: number) => boolean;

/** A folded node is drawn as part of its caller. */
function folder({ func, parent, functions }: Stacks, folding: Folding): IsFolded {
  const isLibrary = (node: number) => {
    const { origin } = functions[func[node]];
    return origin === Origin.Library || origin === Origin.Kernel;
  };
  return (node) =>
    node > 0 &&
    ((folding.recursion && func[node] === func[parent[node]]) ||
      (folding.libraries && isLibrary(node) && isLibrary(parent[node])));
}

function calleeFrame(weights: Weights, isFolded: IsFolded, nodes: number[], func: Func, parent?: Frame): Frame {
  const { stacks, total } = weights;
  const expand = (frame: Frame) => {
    const groups = new Map<number, number[]>();
    for (const node of nodes) {
      for (let child = node + 1; child < stacks.end[node]; child = isFolded(child) ? child + 1 : stacks.end[child]) {
        if (total.width[child] === 0 || isFolded(child)) continue;
        const group = groups.get(stacks.func[child]);
        if (group) group.push(child);
        else groups.set(stacks.func[child], [child]);
      }
    }
    return Array.from(groups, ([callee, group]) =>
      calleeFrame(weights, isFolded, group, stacks.functions[callee], frame),
    );
  };
  const self = () => {
    const drawn = [...nodes];
    for (const node of drawn) {
      for (let child = node + 1; child < stacks.end[node]; child = stacks.end[child]) {
        if (isFolded(child)) drawn.push(child);
      }
    }
    return sumOf(weights.self, drawn);
  };
  return new Frame(func, parent, total, nodes, expand, self);
}

/** Stacks on their way to the root: where each began, which gives its cost, and the node that comes next. */
interface Walks {
  from: number[];
  next: number[];
}

function callerFrame(
  stacks: Stacks,
  costs: Costs,
  isFolded: IsFolded,
  walks: Walks,
  func: Func,
  parent?: Frame,
): Frame {
  return new Frame(func, parent, costs, walks.from, (frame) => {
    const groups = new Map<number, Walks>();
    for (let walk = 0; walk < walks.from.length; walk++) {
      let node = walks.next[walk];
      while (isFolded(node)) node = stacks.parent[node];
      if (node === 0) continue;
      const group = groups.get(stacks.func[node]);
      if (group) {
        group.from.push(walks.from[walk]);
        group.next.push(stacks.parent[node]);
      } else {
        groups.set(stacks.func[node], { from: [walks.from[walk]], next: [stacks.parent[node]] });
      }
    }
    return Array.from(groups, ([caller, group]) =>
      callerFrame(stacks, costs, isFolded, group, stacks.functions[caller], frame),
    );
  });
}

export function topDown(weights: Weights, folding: Folding): Frame {
  return calleeFrame(weights, folder(weights.stacks, folding), [0], weights.stacks.functions[0]);
}

export function bottomUp({ stacks, self }: Weights, folding: Folding): Frame {
  const leaves: number[] = [];
  for (let node = 0; node < self.width.length; node++) if (self.width[node] > 0) leaves.push(node);
  return callerFrame(stacks, self, folder(stacks, folding), { from: leaves, next: leaves }, stacks.functions[0]);
}

export function callersAndCallees(weights: Weights, folding: Folding, func: Func): [Frame, Frame] {
  const { stacks, total } = weights;
  const nodes = outermostNodes(stacks, marksFor(stacks, [func])).filter((node) => total.width[node] > 0);
  const isFolded = folder(stacks, folding);
  return [
    callerFrame(stacks, total, isFolded, { from: nodes, next: nodes.map((node) => stacks.parent[node]) }, func),
    calleeFrame(weights, isFolded, nodes, func),
  ];
}

/** The outermost nodes of the marked functions that the top-down tree draws under their own names. */
export const drawnMatches = (stacks: Stacks, folding: Folding, marked: Uint8Array) =>
  outermostNodes(stacks, marked, folder(stacks, folding));

/** Folding lets one frame of the top-down tree draw several nodes. Gives those of each frame. */
export function groupByFrame(stacks: Stacks, folding: Folding, nodes: number[]): number[][] {
  if (!folding.libraries && !folding.recursion) return nodes.map((node) => [node]);
  const isFolded = folder(stacks, folding);
  // A frame goes by the first node that it draws.
  const frameOf = new Uint32Array(stacks.func.length);
  const frames = new Map<number, number>();
  for (let node = 1; node < frameOf.length; node++) {
    const caller = frameOf[stacks.parent[node]];
    const key = caller * stacks.functions.length + stacks.func[node];
    frameOf[node] = isFolded(node) ? caller : (frames.get(key) ?? node);
    if (frameOf[node] === node) frames.set(key, node);
  }
  const groups = new Map<number, number[]>(nodes.map((node) => [frameOf[node], []]));
  for (const node of nodes) groups.get(frameOf[node])?.push(node);
  return [...groups.values()];
}

/** FNV-1a. It depends on the name alone, so a colour or a link holds for every graph. */
export function hashOf({ name }: Func): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

const keyOf = (func: Func) => (hashOf(func) % 36 ** 5).toString(36);

/** A frame's place in its tree, short enough for a URL. */
export function pathTo(frame: Frame): string {
  const keys: string[] = [];
  for (let at = frame; at.parent; at = at.parent) keys.push(keyOf(at.func));
  return keys.reverse().join(".");
}

/** The place in the top-down tree of the frame that draws this node. */
export function pathToNode(stacks: Stacks, folding: Folding, node: number): string {
  const isFolded = folder(stacks, folding);
  const keys: string[] = [];
  for (let at = node; at > 0; at = stacks.parent[at]) {
    if (!isFolded(at)) keys.push(keyOf(stacks.functions[stacks.func[at]]));
  }
  return keys.reverse().join(".");
}

/** Follows the path as far as this tree has it. */
export function follow(root: Frame, path: string): Frame {
  let frame = root;
  for (const key of path ? path.split(".") : []) {
    const child = frame.children.find((candidate) => keyOf(candidate.func) === key);
    if (!child) break;
    frame = child;
  }
  return frame;
}
