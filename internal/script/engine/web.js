// @ts-check
// The pure functions of browsers and Node that models take for granted. Text is UTF-8 only.
(() => {
  /** @type {(binary: string) => Uint8Array} */
  const toBytes = (binary) => Uint8Array.from(binary, (char) => {
    if (char > "\xff") throw new RangeError("btoa takes Latin-1: use new TextEncoder().encode(text).toBase64()");
    return char.charCodeAt(0);
  });

  /** @type {(bytes: Uint8Array) => string} */
  const toBinary = (bytes) => {
    let binary = "";
    for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return binary;
  };

  /** @type {(value: any) => any} */
  const structuredClone = (value) => {
    if (value === null || typeof value !== "object") return value;
    if (Array.isArray(value)) return value.map((item) => structuredClone(item));
    if (value instanceof Map || value instanceof Set) return new value.constructor(structuredClone([...value]));
    if (value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value)) return new value.constructor(value);
    return Object.fromEntries(structuredClone(Object.entries(value)));
  };

  /** @type {(reference: string, base: string) => string} */
  const parseURL = globalThis.host_parseURL;
  delete globalThis.host_parseURL;

  /** @type {(text: string) => string} */
  const decodeField = (text) => { try { return decodeURIComponent(text.replaceAll("+", " ")); } catch { return text; } };

  class URLSearchParams {
    /** @type {string[][]} */
    #pairs;
    /** @param {string | Iterable<string[]> | Record<string, unknown>} from */
    constructor(from = "") {
      this.#pairs = typeof from === "string"
        ? from.replace(/^\?/, "").split("&").filter(Boolean).map((pair) => pair.match(/([^=]*)=?(.*)/s).slice(1).map(decodeField))
        : Array.from(Symbol.iterator in from ? from : Object.entries(from), (pair) => pair.map(String));
    }
    /** @param {string} name */
    getAll(name) { return this.#pairs.filter(([key]) => key === name).map(([, value]) => value); }
    /** @param {string} name */
    get(name) { return this.getAll(name)[0] ?? null; }
    /** @param {string} name */
    has(name) { return this.get(name) !== null; }
    /** @param {string} name */
    delete(name) { this.#pairs = this.#pairs.filter(([key]) => key !== name); }
    /** @type {(name: string, value: unknown) => void} */
    append(name, value) { this.#pairs.push([name, String(value)]); }
    /** @type {(name: string, value: unknown) => void} */
    set(name, value) { this.delete(name); this.append(name, value); }
    entries() { return this.#pairs.values(); }
    [Symbol.iterator]() { return this.entries(); }
    toString() { return this.#pairs.map((pair) => pair.map(encodeURIComponent).join("=")).join("&").replaceAll("%20", "+"); }
  }

  /** For taking a URL apart. Its parts cannot be changed. */
  class URL {
    /** @type {(reference: string, base?: string)} */
    constructor(reference, base = "") {
      const parts = JSON.parse(parseURL(String(reference), String(base)));
      if (!parts) throw new TypeError("Invalid URL: " + reference);
      const [scheme, username, password, host, pathname, query, fragment] = parts;
      const [, hostname, port = ""] = host.match(/^(.*?)(?::(\d*))?$/);
      const protocol = scheme + ":", search = query && "?" + query, hash = fragment && "#" + fragment;
      const user = username && username + (password && ":" + password) + "@";
      const href = protocol + (pathname[0] === "/" ? "//" : "") + user + host + pathname + search + hash;
      const searchParams = new URLSearchParams(query);
      searchParams.delete = searchParams.append = () => { throw new TypeError("a URL is read-only here: copy its searchParams"); };
      const all = { href, origin: protocol + "//" + host, protocol, username, password, host, hostname, port, pathname, search, searchParams, hash };
      for (const [name, value] of Object.entries(all)) {
        Object.defineProperty(this, name, { get: () => value, set() { throw new TypeError("a URL is read-only here"); } });
      }
    }
    toString() { return this.href; }
    toJSON() { return this.href; }
  }

  const began = Date.now();

  Object.assign(globalThis, {
    structuredClone,
    URL,
    URLSearchParams,
    performance: { now: () => Date.now() - began },
    /** @type {(then: () => void) => void} */
    queueMicrotask: (then) => void Promise.resolve().then(then),
    /** @type {(binary: string) => string} */
    btoa: (binary) => toBytes(String(binary)).toBase64(),
    /** @type {(base64: string) => string} */
    atob: (base64) => toBinary(Uint8Array.fromBase64(String(base64))),
    TextEncoder: class {
      /** @type {(text?: string) => Uint8Array} */
      encode(text = "") { return toBytes(unescape(encodeURIComponent(String(text).toWellFormed()))); }
    },
    TextDecoder: class {
      /** @type {(bytes: Uint8Array | ArrayBuffer) => string} */
      decode(bytes) { return decodeURIComponent(escape(toBinary(new Uint8Array(bytes)))); }
    },
  });
})();
