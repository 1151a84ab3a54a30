// Reading a tier's file: safetensors, with our header among its metadata.

/** @import { Source, Tensors } from "../static/doublecross.mjs" */
import { shown } from "./checks.js";

const VERSION = 3;
const MAX_ROUNDS = 32;
const INDEX_STARTS = 8; // after its own length

/** @type {(source: unknown) => source is string | URL} */
const isAddress = source => typeof source === "string" || source instanceof URL;

/** @param {Source} source */
const nameOf = source => (isAddress(source) && !/^data:/.test(String(source)) ? source : "The file");

/**
 * Returns where another file of the same export is. Bytes have no folder, so that is beside this module.
 * @type {(source: Source, file: string) => string}
 */
export function beside(source, file) {
  const here = isAddress(source) && !/^(data|blob):/.test(String(source)) ? String(source) : import.meta.url;
  return here.replace(/[^/\\?]*(\?.*)?$/, `${file}$1`);
}

/**
 * Whether a checksum is wrong. Browsers offer digests only to pages served by HTTPS or from localhost.
 * @type {(parts: BlobPart[], checksum: string) => Promise<boolean>}
 */
async function differs(parts, checksum) {
  const digest = await globalThis.crypto?.subtle?.digest("SHA-256", await new Blob(parts).arrayBuffer());
  const inHex = (/** @type {number} */ byte) => byte.toString(16).padStart(2, "0");
  return Boolean(digest) && Array.from(new Uint8Array(digest), inHex).join("") !== checksum;
}

/**
 * @param {Source} source
 * @returns {Promise<Uint8Array>}
 */
async function bytesOf(source) {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  // A buffer from another realm, such as jsdom's, is no instance of our ArrayBuffer.
  if (/ArrayBuffer]$/.test(Object.prototype.toString.call(source))) return new Uint8Array(/** @type {ArrayBuffer} */ (source));
  if (!isAddress(source)) throw new Error(`Give a tier's bytes, or its URL, not ${shown(source)}.`);
  // Node's fetch reads no files. This way of getting at them leaves bundlers nothing to resolve.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("node:fs/promises");
  if (files && !/^(https?|data|blob):/i.test(String(source))) {
    return files.readFile(String(source).startsWith("file:") ? new URL(source) : source);
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`Cannot fetch ${source}: ${response.status} ${response.statusText}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * Says what a file is, when it is no safetensors file.
 * @param {Uint8Array} bytes
 */
function impostor(bytes) {
  const start = new TextDecoder().decode(bytes.subarray(0, 200));
  if (/^\s*</.test(start)) return ", but an HTML page. Check its URL: some servers send a page in place of a missing file";
  return start.startsWith("version https://git-lfs") ? ", but a Git LFS pointer. Fetch the file with git lfs pull" : "";
}

/** @param {Source} source */
async function readFile(source) {
  const bytes = await bytesOf(source);
  const refusal = (/** @type {string} */ problem) => new Error(`${nameOf(source)} ${problem}.`);
  const damaged = (/** @type {string} */ how) => refusal(`is damaged: ${how}. Use another copy`);
  const parsed = (/** @type {string} */ text) => {
    try {
      return Object(JSON.parse(text));
    } catch {
      throw damaged("its header is cut short or garbled");
    }
  };
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (bytes[INDEX_STARTS] !== "{".charCodeAt(0)) throw refusal(`is not a safetensors file${impostor(bytes)}`);
  const dataStarts = INDEX_STARTS + Number(view.getBigUint64(0, true));
  const { __metadata__: metadata, ...index } = parsed(new TextDecoder().decode(bytes.subarray(INDEX_STARTS, dataStarts)));
  if (typeof metadata?.doublecross !== "string") throw refusal("is not a doublecross checkpoint or tier");
  const header = parsed(metadata.doublecross);
  if (header.version > VERSION) {
    throw refusal(`has format version ${header.version}, and this module reads up to ${VERSION}. Export it again with --web`);
  }
  if (!(header.version >= 1)) throw refusal("has no valid format version");
  if (header.shares && !/^\w[\w.-]*$/.test(header.shares.file)) throw damaged("it shares its weights with no file");
  if (!header.shape) throw refusal("holds a custom network, which runs only in Python or as ONNX");

  const data = (/** @type {string} */ name) => {
    const [start, end] = [0, 1].map(side => dataStarts + index[name]?.data_offsets?.[side]);
    if (!(dataStarts <= start && start <= end && end <= bytes.length)) throw damaged("it is cut short");
    return new Uint8Array(bytes.subarray(start, end)); // a copy, and so aligned
  };
  const values = Object.keys(index).sort().map(data);
  if (await differs([metadata.doublecross, ...values], metadata.sha256)) throw damaged("its checksum is wrong");
  if (!(header.shape.rounds >= 1 && header.shape.rounds <= MAX_ROUNDS)) throw damaged("its shape is impossible");

  /** @type {Tensors} */
  const tensors = (name, ...shape) => {
    const { dtype, shape: stored, data_offsets: offsets } = index[`network.${name}`] ?? {};
    const size = shape.reduce((product, side) => product * side, Float32Array.BYTES_PER_ELEMENT);
    if (dtype !== "F32" || String(stored) !== String(shape) || offsets[1] - offsets[0] !== size) {
      throw damaged(`${name} is missing, or has the wrong shape or type`);
    }
    return new Float32Array(data(`network.${name}`).buffer);
  };
  return { header, tensors, values };
}

/**
 * Returns a tier's header and its weights, which may be in another file that it names.
 * @param {Source} source
 */
export async function readTier(source) {
  const tier = await readFile(source);
  const { shares } = tier.header;
  if (!shares) return tier;
  /** @type {(problem: string) => never} */
  const refuse = problem => {
    throw new Error(`${nameOf(source)} shares its weights with ${shares.file}. ${problem} Keep the two together, or export with --no-share.`);
  };
  const home = await readFile(beside(source, shares.file)).catch(error => refuse(error.message));
  if (await differs(home.values, shares.sha256)) refuse("That file has changed.");
  return { ...home, header: { ...tier.header, shares: null } };
}
