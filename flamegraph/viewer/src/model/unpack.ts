import type { SideName } from "./result";

export enum Origin {
  Own = 0,
  Library = 1,
  Kernel = 2,
  Marker = 3,
}

export interface Func {
  index: number;
  name: string;
  label: string;
  place: string;
  origin: Origin;
}

/** From flamegraph/noise.h: a cost may be off by the root of linear × cost + quadratic × cost². */
export interface Noise {
  linear: number;
  quadratic: number;
}

export interface Thread {
  name: string;
  spans: [start: number, end: number, node: number, labels: number][];
}

export interface Side {
  nodes: Uint32Array;
  labels: Uint32Array;
  /** For each sample type. */
  values: Float32Array[];
  noise: Noise[];
  threads: Thread[];
}

/** The call tree of both sides in preorder: the subtree of a node is the range up to its `end`. */
export interface Stacks extends Record<SideName, Side | null> {
  func: Uint32Array;
  parent: Uint32Array;
  end: Uint32Array;
  functions: Func[];
  /** The default first. */
  types: { name: string; unit: string }[];
  labels: Map<string, string>[];
  sideNames: Record<SideName, string>;
  /** The share of the cost whose stacks lost their narrow frames, in a profile too large for a page. */
  leftOut: number;
  isPreview: boolean;
}

interface Header extends Record<SideName, { samples: number; noise: Noise[]; threads: Thread[] } | null> {
  nodes: number;
  leftOut: number;
  types: Stacks["types"];
  labels: [string, string][][];
  functions: [name: string, origin: Origin, label: string, place: string][];
}

class Columns {
  constructor(
    private readonly bytes: Uint8Array,
    private at: number,
  ) {}

  varints(count: number): Uint32Array {
    const numbers = new Uint32Array(count);
    const bytes = this.bytes;
    let at = this.at;
    for (let index = 0; index < count; index++) {
      let number = 0;
      for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
        byte = bytes[at++];
        number |= (byte & 0x7f) << shift;
      }
      numbers[index] = number;
    }
    this.at = at;
    return numbers;
  }

  floats(count: number): Float32Array {
    this.at += 4 * count;
    return new Float32Array(this.bytes.slice(this.at - 4 * count, this.at).buffer);
  }
}

async function inflate(base64: string): Promise<Uint8Array> {
  const binary = atob(base64);
  const deflated = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) deflated[at] = binary.charCodeAt(at);
  const stream = new Response(deflated).body?.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** `rises` says how many levels each node but the root lies above a child of the node before it. */
function linkTree(rises: Uint32Array): Pick<Stacks, "parent" | "end"> {
  const count = rises.length + 1;
  const parent = new Uint32Array(count);
  const end = new Uint32Array(count).fill(count);
  for (let node = 1; node < count; node++) {
    let above = node - 1;
    for (let rise = rises[node - 1]; rise > 0; rise--) {
      end[above] = node;
      above = parent[above];
    }
    parent[node] = above;
  }
  return { parent, end };
}

function readSide(header: Header, name: SideName, columns: Columns): Side | null {
  const side = header[name];
  if (!side) return null;
  const nodes = columns.varints(side.samples);
  for (let sample = 1; sample < nodes.length; sample++) nodes[sample] += nodes[sample - 1];
  const labels = columns.varints(side.samples);
  return { ...side, nodes, labels, values: header.types.map(() => columns.floats(side.samples)) };
}

/** Reads what flamegraph/packing.cpp wrote. */
export async function unpack(base64: string, known: Pick<Stacks, "sideNames" | "isPreview">): Promise<Stacks> {
  const bytes = await inflate(base64);
  const headerEnd = bytes.indexOf("\n".charCodeAt(0));
  const header: Header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, headerEnd)));
  const columns = new Columns(bytes, headerEnd + 1);
  return {
    func: columns.varints(header.nodes),
    ...linkTree(columns.varints(header.nodes - 1)),
    base: readSide(header, "base", columns),
    head: readSide(header, "head", columns),
    functions: header.functions.map(([name, origin, label, place], index) => ({
      index,
      name,
      label: label || name,
      place,
      origin,
    })),
    types: header.types,
    labels: header.labels.map((pairs) => new Map(pairs)),
    leftOut: header.leftOut,
    ...known,
  };
}
